package access

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
)

func TestAWatchSeesARequestUnderWayWithoutItsSecrets(t *testing.T) {
	var watch journal.Watch
	underWay := make(chan []journal.Watched, 1)
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { underWay <- watch.Changes() }))
	defer site.Close()
	client := New("urn:member", federation.Access{}, site.URL+"/?q={q}&key=undeclared{&echo}")
	defer client.Close()
	const secret = "a declared secret"
	client.Hide(secret)

	address := site.URL + "/?q=a%20b&key=undeclared&echo=a+declared+secret"
	response, err := client.Do(journal.WithWatch(t.Context(), &watch), Request{URL: address})
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	want := []string{"q=a b", "echo=" + client.Redact(secret)}
	if seen := <-underWay; len(seen) != 1 || seen[0].Started.IsZero() || !seen[0].Ended.IsZero() ||
		!slices.Equal(seen[0].Parameters, want) {
		t.Errorf("while it ran: %+v", seen)
	}
	if seen := watch.Changes(); len(seen) != 1 || seen[0].Ended.IsZero() || seen[0].Status != http.StatusOK {
		t.Errorf("after it: %+v", seen)
	}
}
