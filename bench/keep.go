package main

import (
	"context"
	"fmt"
	"os"

	"github.com/fedquery/fedquery/testbed"
)

// keep writes a federation's queries to a folder, with a description for each latency, and serves it until ctx ends.
func keep(ctx context.Context, bed *testbed.Bed, f *federation, o options) error {
	if err := os.MkdirAll(o.keep, 0o755); err != nil {
		return err
	}
	var s *setting
	for _, latency := range o.latencies {
		var err error
		if s, err = newSetting(ctx, bed, *f, o.keep, fmt.Sprintf("federation-%dms.ttl", latency.Milliseconds())); err != nil {
			return err
		}
		s.network.latency.Store(int64(latency))
		fmt.Println("#", s.description)
	}
	for _, q := range f.queries {
		file, err := s.write(q.name+".rq", q.text)
		if err == nil && q.withServices != "" {
			_, err = s.write(q.name+".assigned.rq", q.withServices)
		}
		if err != nil {
			return err
		}
		fmt.Printf("# %s: %d rows\n", file, q.want.Rows())
	}
	fmt.Printf("export %s=%s\n# Ready. Ctrl-C stops the servers.\n", testbed.ReuseVariable, f.servers)
	<-ctx.Done()
	return nil
}
