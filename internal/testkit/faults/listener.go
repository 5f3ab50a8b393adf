package faults

import (
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
)

// Fault is one way in which a reply goes wrong.
type Fault string

// station is what both proxies are: a loopback listener that knows its open connections and the faults it has dealt.
type station struct {
	net.Listener

	mu     sync.Mutex
	open   map[*connection]bool
	dealt  []Fault
	healed bool
}

func (s *station) listen() (err error) {
	s.open = map[*connection]bool{}
	s.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	return err
}

// Accept implements [net.Listener].
func (s *station) Accept() (net.Conn, error) {
	accepted, err := s.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{accepted.(*net.TCPConn), s}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[c] = true
	return c, nil
}

// Close stops listening, and closes the connections that are left.
func (s *station) Close() error {
	err := s.Listener.Close()
	s.mu.Lock()
	left := slices.Collect(maps.Keys(s.open))
	s.mu.Unlock()
	for _, c := range left {
		err = errors.Join(err, c.Close())
	}
	return err
}

// Open returns the number of connections that clients have not closed.
func (s *station) Open() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.open)
}

// Heal ends the faults, and returns those that have been dealt.
func (s *station) Heal() []Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.healed = true
	return s.dealt
}

// deal records a fault, and reports whether it may happen.
func (s *station) deal(fault Fault) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.healed {
		s.dealt = append(s.dealt, fault)
	}
	return !s.healed
}

type connection struct {
	*net.TCPConn
	station *station
}

func (c *connection) Close() error {
	c.station.mu.Lock()
	delete(c.station.open, c)
	c.station.mu.Unlock()
	return c.TCPConn.Close()
}

// reset closes the connection with an RST.
func (c *connection) reset() {
	_ = c.SetLinger(0)
	_ = c.Close()
}

// awaitClient leaves the closing to the client, so that one that forgets to shows in Open.
func (c *connection) awaitClient() {
	_, _ = io.Copy(io.Discard, c.TCPConn)
	_ = c.Close()
}
