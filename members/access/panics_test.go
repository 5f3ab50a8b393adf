package access

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
)

func TestPanicFailsItsRequestAndFreesTheSlot(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { say(w, strings.Repeat("a", 4*smallBody)) })
	for _, share := range []bool{false, true} {
		pool := Pool{Share: share}
		c := pool.Client(federation.Member{Address: address, Access: federation.Access{ParallelLimit: 1}})
		faulty := func(int, http.Header, func() string) Class { panic("classifier") }
		_, err := fetch(t.Context(), c, Request{URL: address, Classify: faulty})
		wantError(t, err, "classifier")

		observed := journal.Observe(t.Context(), func(context.Context, journal.Request) { panic("observer") })
		_, err = fetch(observed, c, Request{URL: address})
		wantError(t, err, "observer")

		wantError(t, c.Run(t.Context(), "", func(context.Context) (int64, error) { panic("driver") }), "driver")
		if c.Busy() {
			t.Error("the slot is still taken")
		}
		pool.Close()
	}
}
