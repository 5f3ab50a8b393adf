package langtag_test

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/langtag"
)

func TestSpellings(t *testing.T) {
	ctx := journal.With(t.Context(), &journal.Journal{})
	for _, spelling := range []string{"DE", "de", "DE", "pt-BR", "PT-br"} {
		langtag.Note(ctx, spelling)
	}
	for tag, want := range map[string]string{
		"en": "en", "en-gb": "en-gb en-GB", "zh-hant-tw": "zh-hant-tw zh-Hant-TW", "es-419": "es-419",
		"de-ch-1996": "de-ch-1996 de-CH-1996", "en-x-ab": "en-x-ab", "de": "de DE", "pt-br": "pt-br pt-BR PT-br",
	} {
		if got := strings.Join(langtag.Spellings(ctx, tag), " "); got != want {
			t.Errorf("%s: got %s, want %s", tag, got, want)
		}
	}
	if got := langtag.Spellings(journal.With(t.Context(), &journal.Journal{}), "de"); len(got) != 1 {
		t.Errorf("another query tries %q", got)
	}
}
