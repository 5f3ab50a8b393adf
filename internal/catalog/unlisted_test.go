package catalog

import (
	"context"
	"fmt"
	"testing"

	"github.com/fedquery/fedquery/planner/plan"
)

func TestUnlistedEndpointsDoNotPileUp(t *testing.T) {
	c, err := New(nil, Options{AllowUnlisted: true})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	// No request is made to these.
	named := func(name any) *plan.Member {
		member, err := c.Unlisted(fmt.Sprint("http://endpoint.test/", name))
		if err != nil {
			t.Fatal(err)
		}
		return member
	}
	busy, frequent, idle := named("busy"), named("frequent"), named("idle")
	err = c.unlisted[busy.Name].client.Run(t.Context(), "", func(context.Context) (int64, error) {
		for i := range maxUnlisted + 100 {
			named(i)
			named("frequent")
		}
		return 0, nil
	})
	if err != nil || len(c.unlisted) != maxUnlisted {
		t.Errorf("%d endpoints are kept (%v)", len(c.unlisted), err)
	}
	if named("busy") != busy || named("frequent") != frequent {
		t.Error("an endpoint in use was forgotten, and its limit with it")
	}
	if again := named("idle"); again.ID == idle.ID {
		t.Error("the idle endpoint was kept, or its number used again")
	}
}
