package access

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
)

func TestSecretsAreHiddenHoweverTheyAreEscaped(t *testing.T) {
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}
	encodings := []func(string) string{
		url.QueryEscape, url.PathEscape, html.EscapeString, inJSON,
		func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) },
		strings.NewReplacer("%", "%25", "/", "%2f", "=", "%3d").Replace,
	}
	for _, secret := range []string{"Zq7KxWv3Jm5Tb8Rn==", `Zq7K/+ "ö&%41\Wv3J😀`, "/Zq7K+Wv3Jm5Tb8Rn<", "a/Zq7K/b/Wv3J/c"} {
		var s secrets
		s.add(secret)
		inBase64 := base64.StdEncoding.EncodeToString
		texts := []string{secret}
		for depth, from := 0, 0; depth < 3; depth++ {
			for _, text := range texts[from:] {
				from++
				for _, encode := range encodings {
					texts = append(texts, encode(text))
				}
			}
		}
		deep := secret
		for range 20 {
			deep = url.QueryEscape(deep)
		}
		hidden := map[string]string{deep: "Wv3J"}
		for _, text := range texts {
			hidden[text] = "Wv3J"
		}
		for _, text := range []string{secret, url.QueryEscape(secret), inBase64([]byte(secret))} {
			encoded := inBase64([]byte(text))
			hidden[url.QueryEscape(url.QueryEscape(encoded))] = encoded[8:12]
		}
		for text, telltale := range hidden {
			page := "before " + text + " after"
			masked, err := io.ReadAll(s.masked(iotest.HalfReader(strings.NewReader(page)), func() {}))
			for _, got := range []string{s.redact(page), string(masked)} {
				if strings.Contains(got, telltale) || !strings.HasPrefix(got, "before ") || !strings.HasSuffix(got, " after") {
					t.Fatalf("%q in %q gives %q", secret, page, got)
				}
			}
			if err != nil || len(masked) != len(page) || !s.occurIn([]byte(page)) {
				t.Fatalf("%q in %q gives %q, %v", secret, page, masked, err)
			}
		}
	}
}

func TestMaskingAtEveryCutOfAReply(t *testing.T) {
	var s secrets
	s.add("Zq7Kx/Wv3Jm5Tb8Rn=")
	// All but the first only resemble the secret, and the text ends as it begins.
	const others = " Zq7Kx/Wv3Jm5Tb8Rn Zq7Kx%2BWv3Jm5Tb8Rn= Zq7Kx%2FWv3 Zq7"
	const echo = "Zq7Kx%252FWv3Jm5Tb8Rn%253D"
	got, err := io.ReadAll(s.masked(iotest.OneByteReader(strings.NewReader(echo+others)), func() {}))
	if want := strings.Repeat("*", len(echo)) + others; string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
