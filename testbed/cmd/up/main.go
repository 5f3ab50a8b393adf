// Command up starts the testbed's servers and keeps them running until it is interrupted.
//
//	go run ./testbed/cmd/up [-install] [-free-ports] [-description FILE] [SERVER]...
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/testbed"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "up:", err)
		os.Exit(1)
	}
}

func run() error {
	installOnly := flag.Bool("install", false, "install the servers and start none")
	freePorts := flag.Bool("free-ports", false, "listen on free ports, not on those of examples/world/federation.ttl")
	description := flag.String("description", "", "write the example description with the servers' addresses to this `file`")
	flag.Parse()
	servers, err := named(flag.Args())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if *installOnly {
		return install(ctx, servers, flag.NArg() == 0)
	}

	bed, err := testbed.New(ctx)
	if err != nil {
		return err
	}
	defer bed.Close()
	bed.ExamplePorts = !*freePorts
	hosts, err := bed.Hosts(servers...)
	if err != nil {
		return err
	}
	if *description != "" {
		text, err := testbed.Example("federation.ttl")
		if err != nil {
			return err
		}
		if err := os.WriteFile(*description, []byte(hosts.Relocate(text)), 0o644); err != nil {
			return err
		}
	}
	for _, s := range servers {
		address := hosts.URL(s)
		if s == testbed.PostgreSQL || s == testbed.MariaDB {
			address, err = bed.LoadChinook(ctx, s)
			if err != nil {
				return fmt.Errorf("filling %s: %w", s.Name, err)
			}
		}
		fmt.Printf("# %-11s %-40s %s\n", s.Name, address, s.Service)
	}
	fmt.Printf("export %s=%s\nexport %s=%s\n", testbed.ReuseVariable, hosts, testbed.TokenVariable, testbed.Token)
	fmt.Printf("export CHINOOK_USER=%s CHINOOK_PASSWORD=%s\n", testbed.DatabaseUser, testbed.DatabasePassword)
	fmt.Println("# Ready. Ctrl-C stops the servers.")
	<-ctx.Done()
	return nil
}

// named gives the servers with these names, or all of them for no names.
func named(names []string) ([]*testbed.Server, error) {
	all := testbed.Servers()
	if len(names) == 0 {
		return all, nil
	}
	var servers []*testbed.Server
	for _, name := range names {
		i := slices.IndexFunc(all, func(s *testbed.Server) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no server is named %q", name)
		}
		servers = append(servers, all[i])
	}
	return servers, nil
}

func install(ctx context.Context, servers []*testbed.Server, clientsToo bool) error {
	var group errgroup.Group
	if clientsToo {
		group.Go(func() error { return testbed.InstallClients(ctx) })
	}
	for _, s := range servers {
		if s.Install != nil {
			group.Go(func() error {
				_, err := s.Install(ctx)
				return err
			})
		}
	}
	return group.Wait()
}
