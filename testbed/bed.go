package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/world"
)

// ReuseVariable names the environment variable that lists running servers, as "name=host:port,…".
// A Bed uses those and starts the rest.
const ReuseVariable = "FEDQUERY_TESTBED"

// A Server is a program that the testbed can run.
type Server struct {
	Name string
	// Port stands for the server in the descriptions of examples/world, as 127.0.0.1:Port.
	Port int
	// Path is where an HTTP server takes queries.
	Path string
	// Service is the member's IRI, and Triples its RDF view, which the oracle holds as the graph of that name.
	// Both are unset for a server that is no member.
	Service string
	Triples func(world.Data) ([]rdf.Triple, error)
	// NeedsParameters keeps the member out of the oracle's default graph.
	NeedsParameters bool
	// Install fetches the program and returns its place, which Start finds in Launch.Installed. It may be nil.
	Install func(context.Context) (string, error)
	// Start returns once the server answers at Launch.Host with all its data.
	Start func(context.Context, *Launch) error
}

var servers []*Server

func register(s *Server) *Server {
	servers = append(servers, s)
	return s
}

// Servers lists every server.
func Servers() []*Server { return slices.Clone(servers) }

// A Bed is a set of running servers. It is safe for concurrent use.
type Bed struct {
	// ExamplePorts makes each server listen on its Port rather than on a free one. Set it before any has started.
	ExamplePorts bool

	data   world.Data
	dir    string
	ctx    context.Context
	cancel context.CancelFunc
	hosts  map[*Server]func() (string, error)
	// running counts launches and the processes and listeners that they started.
	running sync.WaitGroup
}

// New makes a Bed with no server started. Its servers stop when ctx ends or at Close.
func New(ctx context.Context) (*Bed, error) {
	data, err := world.Find()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "fedquery-testbed-")
	if err != nil {
		return nil, err
	}
	b := &Bed{data: data, dir: dir, hosts: map[*Server]func() (string, error){}}
	b.ctx, b.cancel = context.WithCancel(ctx)
	for _, s := range servers {
		b.hosts[s] = sync.OnceValues(func() (string, error) { return b.reuseOrLaunch(s) })
	}
	return b, nil
}

func (b *Bed) reuseOrLaunch(s *Server) (string, error) {
	for entry := range strings.SplitSeq(os.Getenv(ReuseVariable), ",") {
		if name, host, _ := strings.Cut(entry, "="); name == s.Name && host != "" {
			return host, nil
		}
	}
	host, err := b.launch(s)
	if err != nil {
		return "", fmt.Errorf("starting %s: %w", s.Name, err)
	}
	return host, nil
}

// Close stops the servers that the Bed started and removes their files.
func (b *Bed) Close() error {
	b.cancel()
	b.running.Wait()
	return os.RemoveAll(b.dir)
}

// Host returns a server's "host:port", after installing and starting it if this is the first call.
func (b *Bed) Host(s *Server) (string, error) { return b.hosts[s]() }

// Hosts is Host for several servers, which start side by side.
func (b *Bed) Hosts(wanted ...*Server) (Hosts, error) {
	var group errgroup.Group
	for _, s := range wanted {
		group.Go(func() error {
			_, err := b.Host(s)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	hosts := Hosts{}
	for _, s := range wanted {
		hosts[s], _ = b.Host(s)
	}
	return hosts, nil
}

// Members starts the servers that a description of examples/world names.
func (b *Bed) Members(description string) (Hosts, error) {
	return b.Hosts(slices.DeleteFunc(Servers(), func(s *Server) bool {
		return !strings.Contains(description, s.exampleHost())
	})...)
}

// Hosts says where each server listens.
type Hosts map[*Server]string

// URL is where a server takes queries.
func (h Hosts) URL(s *Server) string { return "http://" + h[s] + s.Path }

// Relocate replaces the example addresses in a description by these.
func (h Hosts) Relocate(description string) string {
	var pairs []string
	for s, host := range h {
		pairs = append(pairs, s.exampleHost(), host)
	}
	return strings.NewReplacer(pairs...).Replace(description)
}

// String gives the value of ReuseVariable.
func (h Hosts) String() string {
	var entries []string
	for s, host := range h {
		entries = append(entries, s.Name+"="+host)
	}
	slices.Sort(entries)
	return strings.Join(entries, ",")
}

func (s *Server) exampleHost() string { return fmt.Sprintf("127.0.0.1:%d", s.Port) }

// Example reads a file of examples/world.
func Example(name string) (string, error) {
	root, err := world.ProjectRoot()
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(root, "examples", "world", name))
	return string(text), err
}
