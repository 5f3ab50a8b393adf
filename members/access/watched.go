package access

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/fedquery/fedquery/internal/journal"
)

// A watch is shown mostParameters parameters of an address, and parameterLength characters of each.
const mostParameters, parameterLength = 20, 1000

// parameters returns what the query has put into an address at the member's origin. It leaves out the parameters
// that the description spells out, since one may be a key that was never declared a secret.
func (c *call) parameters() (pairs []string) {
	if !c.client.IsHome(c.target) {
		return nil
	}
	for pair := range strings.SplitSeq(c.target.RawQuery, "&") {
		name, _, _ := strings.Cut(pair, "=")
		text, err := url.QueryUnescape(c.client.Redact(pair))
		if err == nil && pair != "" && !c.client.fixes(name) && len(pairs) < mostParameters {
			pairs = append(pairs, journal.Shorten(c.client.Redact(text), parameterLength))
		}
	}
	return pairs
}

// fixes reports whether the described address gives a parameter a value that is no variable.
func (c *Client) fixes(name string) bool {
	for _, mark := range []string{"?", "&"} {
		if _, value, found := strings.Cut(c.address, mark+name+"="); found && !strings.HasPrefix(value, "{") {
			return true
		}
	}
	return false
}

// followShared shows a watch the wait for another caller's request, until end is called.
func (c *call) followShared(ctx context.Context) (end func(*Response, error)) {
	now := time.Now()
	record := journal.Request{
		Member: c.client.member, Summary: c.summary(c.client.IsHome(c.target)), Queued: now, Started: now,
	}
	update := journal.Follow(ctx, func() journal.Watched {
		return journal.Watched{Request: record, Parameters: c.parameters(), Shared: true}
	})
	return func(response *Response, err error) {
		record.Ended = time.Now()
		if response != nil {
			record.Status = response.Status
		}
		if err != nil {
			record.Failure = c.client.Redact(err.Error())
		}
		update(record)
	}
}
