package server_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/server"
)

// watched is a member that notes the most requests in flight, and its open connections.
// It answers nothing until its limit has been reached once.
type watched struct {
	federation.Member
	mu             sync.Mutex
	inFlight, most int
	connections    atomic.Int64
	// during, unless nil, runs while a request counts as in flight.
	during http.Handler
}

func watch(t *testing.T, name string, limit int, handler http.Handler) *watched {
	m := &watched{}
	full, fill := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(fill)
	count := func(change int) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.inFlight += change
		if m.most = max(m.most, m.inFlight); m.most == limit {
			fill()
		}
	}
	mock := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count(1)
		<-full.Done()
		time.Sleep(time.Millisecond)
		if m.during != nil {
			m.during.ServeHTTP(w, r)
		}
		count(-1)
		handler.ServeHTTP(w, r)
	}))
	mock.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		m.connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	mock.Start()
	t.Cleanup(mock.Close)
	m.Member = federation.Member{
		ServiceIRIs: []string{ex + name}, Protocol: federation.SPARQL, Address: mock.URL, Access: federation.Access{ParallelLimit: limit},
	}
	return m
}

func Test500ClientsAtOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow under the race detector")
	}
	const clients = 500
	// The door stays shut until all clients are in the server.
	d := newDoor()
	a, b := watch(t, "a", 3, d.before(numbers(clients, "a"))), watch(t, "b", 7, numbers(clients, "b"))
	d.arrived = make(chan struct{}, 10*clients)
	s := start(t, over(a.Member, b.Member), server.Options{})
	before := goleak.IgnoreCurrent()

	var group sync.WaitGroup
	for i := range clients {
		group.Go(func() {
			got := s.csv(fmt.Sprintf("SELECT ?s ?b { SERVICE :a { ?s :value 'a%d' } SERVICE :b { ?s :value ?b } }", i))
			if got.err != nil || got.body != fmt.Sprintf("s,b\r\n%sn%d,b%[2]d\r\n", ex, i) {
				t.Errorf("client %d: status %d (%v): %q", i, got.status, got.err, got.body)
			}
		})
	}
	s.awaitMetric("fedquery_queries_waiting 452")
	s.awaitMetric("fedquery_queries_running 48")
	close(d.opened)
	group.Wait()
	s.awaitMetric("fedquery_queries_running 0")

	s.client.CloseIdleConnections()
	if err := s.Shutdown(t.Context()); err != nil {
		t.Error(err)
	}
	for _, m := range []*watched{a, b} {
		await(t, "the connections to close", func() bool { return m.connections.Load() == 0 })
		m.mu.Lock()
		if m.most != m.Access.ParallelLimit {
			t.Errorf("%s had %d requests at once, with a limit of %d", m.ServiceIRIs[0], m.most, m.Access.ParallelLimit)
		}
		m.mu.Unlock()
	}
	goleak.VerifyNone(t, before)
}

func TestHeavyQueryDoesNotStarveALightOne(t *testing.T) {
	// The member answers one request each time that the test takes its text.
	requests, endpoint := make(chan string), numbers(2, "v")
	m := member(t, "m", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case requests <- standin.QueryText(r):
			endpoint.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}))
	m.Access.ParallelLimit, m.BindJoin, m.BatchSize = 1, members.BindAlways, 1
	s := start(t, over(m), server.Options{})
	const heavyRequests = 2000
	var keys strings.Builder
	for i := range heavyRequests {
		fmt.Fprintf(&keys, ":heavy%d ", i)
	}
	s.later("SELECT * { VALUES ?s { " + keys.String() + "} SERVICE :m { ?s :value ?v } }")
	<-requests
	light := s.later(lookup)
	s.awaitMetric("fedquery_queries_running 2")
	overtaken := 0
	for strings.Contains(<-requests, "heavy") {
		overtaken++
	}
	(<-light).is(t, 200, "v1")
	if overtaken > heavyRequests/2 {
		t.Errorf("the light query waited for %d requests of the heavy one", overtaken)
	}
}

func TestClientsOfASlowMemberLeaveRoomForOthers(t *testing.T) {
	d := newDoor()
	s := start(t, over(member(t, "slow", d.before(numbers(2, "v"))), member(t, "m", numbers(2, "v"))),
		server.Options{MaxRunning: 8})
	var slow []<-chan reply
	for i := range 20 {
		// These name the fast member too, which must not count against its other clients.
		slow = append(slow, s.later(fmt.Sprintf("ASK { SERVICE :m { ?s ?p ?o } SERVICE :slow { ?s :value 'v%d' } }", i)))
	}
	s.awaitMetric("fedquery_queries_waiting 14")
	s.csv(lookup).is(t, 200, "v1")
	close(d.opened)
	for _, answer := range slow {
		(<-answer).is(t, 200, "")
	}
}

func TestReloadsKeepAMembersLimit(t *testing.T) {
	d := newDoor()
	m := watch(t, "m", 1, numbers(2, "v"))
	m.during = d.before(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	engine := over(m.Member)
	engine.Prefixes = map[string]string{"": ex}
	s := start(t, engine, server.Options{})
	var answers []<-chan reply
	for i := range 4 {
		answers = append(answers, s.later(lookup))
		s.awaitMetric(fmt.Sprint("fedquery_queries_running ", i+1))
		if err := s.Reload(engine); err != nil {
			t.Fatal(err)
		}
	}
	close(d.opened)
	for _, answer := range answers {
		(<-answer).is(t, 200, "v1")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.most != 1 {
		t.Errorf("%d requests were in flight at once", m.most)
	}
}

func TestBusyServerQueuesAndThenRefuses(t *testing.T) {
	d := newDoor()
	s := start(t, over(member(t, "m", d.before(numbers(2, "v")))), server.Options{MaxRunning: 1, MaxWaiting: 1})
	running := s.later(lookup)
	<-d.arrived
	s.get("/readyz").is(t, 200, "ok")
	waiting := s.later("ASK {}")
	s.awaitMetric("fedquery_queries_waiting 1")
	refused := s.ask("ASK {}")
	if refused.is(t, 503, "busy"); refused.header.Get("Retry-After") == "" {
		t.Error(refused.header)
	}
	s.do("POST", "/workbench/run", "ASK {}").is(t, 503, "busy")
	s.get("/readyz").is(t, 503, "full")
	s.get("/healthz").is(t, 200, "ok")
	close(d.opened)
	(<-running).is(t, 200, "v1")
	(<-waiting).is(t, 200, "true")
}

func TestTimeLimit(t *testing.T) {
	d := newDoor()
	s := start(t, over(member(t, "m", d.before(nil))), server.Options{Timeout: 200 * time.Millisecond})
	s.ask(lookup).is(t, 504, "time limit of 200ms")
	await(t, "the request to be cancelled", func() bool { return len(d.left) == len(d.arrived) })
	// The connection is still good.
	s.get("/healthz").is(t, 200, "ok")
}

func TestClientThatDoesNotReadLosesItsTurn(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the server's time limit")
	}
	t.Parallel()
	s := start(t, over(), server.Options{Timeout: 300 * time.Millisecond})
	var endless strings.Builder
	for i := range 12 {
		fmt.Fprintf(&endless, "VALUES ?v%d { 0 1 2 3 4 5 6 7 8 9 } ", i)
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	response, err := s.open(ctx, "GET", pathOf("SELECT * { "+endless.String()+"}"), "")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	s.awaitMetric("fedquery_queries_running 0")
}
