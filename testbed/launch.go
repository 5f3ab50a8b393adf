package testbed

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/fedquery/fedquery/testbed/world"
)

// startLimit allows for a JVM on a busy machine.
const startLimit = 3 * time.Minute

// A Launch is what a Server's Start works with.
type Launch struct {
	// Host is the loopback address to listen on, and Port its port.
	Host, Port string
	// Dir is the server's own empty folder, and the working directory of its processes.
	Dir string
	// Installed is what the Server's Install returned.
	Installed string
	Data      world.Data

	server *Server
	bed    *Bed
	// abort ends Start's context, with the reason.
	abort context.CancelCauseFunc
}

func (b *Bed) launch(s *Server) (string, error) {
	b.running.Add(1)
	defer b.running.Done()
	l := &Launch{Host: s.exampleHost(), Dir: filepath.Join(b.dir, s.Name), Data: b.data, server: s, bed: b}
	err := os.Mkdir(l.Dir, 0o755)
	if err == nil && s.Install != nil {
		l.Installed, err = s.Install(b.ctx)
	}
	if err != nil {
		return "", err
	}
	if !b.ExamplePorts {
		l.Host = "127.0.0.1:0"
	}
	if l.Host, err = freeHost(l.Host); err != nil {
		return "", err
	}
	_, l.Port, _ = net.SplitHostPort(l.Host)

	ctx, cancel := context.WithTimeout(b.ctx, startLimit)
	defer cancel()
	ctx, l.abort = context.WithCancelCause(ctx)
	if err := s.Start(ctx, l); err != nil {
		log, _ := os.ReadFile(filepath.Join(l.Dir, "output.log"))
		return "", fmt.Errorf("%w\n%s", err, log[max(0, len(log)-4000):])
	}
	return l.Host, nil
}

// freeHost checks that nothing listens on an address, and picks a port if the address has port 0.
func freeHost(host string) (string, error) {
	listener, err := net.Listen("tcp", host)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// WriteFile writes a file in the server's folder.
func (l *Launch) WriteFile(name, text string) error {
	return os.WriteFile(filepath.Join(l.Dir, name), []byte(text), 0o644)
}

// WriteTriples writes the member's RDF view as N-Triples in the server's folder.
func (l *Launch) WriteTriples(name string) error {
	triples, err := l.server.Triples(l.Data)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(l.Dir, name), world.NTriples(triples), 0o644)
}

// Spawn starts a process that lives until the Bed closes. It must not fork a daemon.
func (l *Launch) Spawn(program string, args ...string) error {
	log, err := os.OpenFile(filepath.Join(l.Dir, "output.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.CommandContext(l.bed.ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.Dir, log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	l.bed.running.Go(func() {
		_ = cmd.Wait() // The process state says how it ended.
		l.abort(fmt.Errorf("%s ended: %s", program, cmd.ProcessState))
	})
	return nil
}

// Serve runs a handler at Host until the Bed closes.
func (l *Launch) Serve(handler http.Handler) error {
	listener, err := net.Listen("tcp", l.Host)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler}
	context.AfterFunc(l.bed.ctx, func() { _ = server.Close() })
	l.bed.running.Go(func() { l.abort(server.Serve(listener)) })
	return nil
}

// AwaitHTTP waits until a GET of the server's Path with a query string succeeds.
func (l *Launch) AwaitHTTP(ctx context.Context, query string) error {
	return l.Await(ctx, func() error {
		_, err := send(ctx, http.MethodGet, "http://"+l.Host+l.server.Path+query, "", nil)
		return err
	})
}

// Await calls ready until it succeeds, the server's process ends, or time runs out.
func (l *Launch) Await(ctx context.Context, ready func() error) error {
	for {
		err := ready()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w (last attempt: %w)", context.Cause(ctx), err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
