package server

import (
	"errors"
	"sync"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/agent"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/stored"
)

// generation is the engine from one reading of the descriptions.
type generation struct {
	engine   *fedquery.Engine
	prefixes map[string]string
	queries  []*stored.Query
	// members holds the meters of each described member, by its first service IRI.
	members map[string]*memberMeters
	users   sync.WaitGroup
}

func (s *Server) openGeneration(options fedquery.Options) (_ *generation, err error) {
	defer panics.Catch(&err)
	if s.options.MCP && options.AllowUnlisted {
		return nil, agent.ErrUnlisted
	}
	options.RestrictForwarding = true
	engine, err := fedquery.Open(options)
	if err != nil {
		return nil, err
	}
	for _, warning := range engine.Warnings() {
		s.options.Logger.Warn(warning)
	}
	g := &generation{engine: engine, prefixes: engine.Prefixes(), members: map[string]*memberMeters{}}
	if g.queries, err = s.readQueries(engine); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	for _, member := range engine.Members() {
		g.members[member.ServiceIRIs[0]] = s.meters.member(member.ServiceIRIs[0])
	}
	return g, nil
}

// use returns the current generation, which stays open until users.Done is called.
func (s *Server) use() (*generation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		return nil, errDraining
	}
	s.current.users.Add(1)
	return s.current, nil
}

// retire closes a generation that can get no new users.
func (s *Server) retire(g *generation) {
	defer s.engines.Done()
	g.users.Wait()
	if err := g.engine.Close(); err != nil {
		s.options.Logger.Warn("the engine did not close cleanly", "error", err)
	}
}
