package faults

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// The faults of both proxies.
const (
	Reset    Fault = "reset"    // an RST, at any byte
	Stall    Fault = "stall"    // silence for ever, from any byte
	Truncate Fault = "truncate" // an orderly close, at any byte
	Drip     Fault = "drip"     // the right reply, slowly and in pieces
	Noise    Fault = "noise"    // bytes that break the protocol's framing
)

// The faults of HTTP alone.
const (
	Cut        Fault = "cut"        // the start of a JSON or XML document or of a gzip stream, sent as if it were whole
	ErrorText  Fault = "error text" // a document that turns into a server's error message
	FlippedBit Fault = "bit"        // one wrong bit in a gzip stream
	Range      Fault = "range"      // the start of the body, with status 206
	WebPage    Fault = "web page"   // a login page with status 200
	Throttle   Fault = "throttle"   // 429, or 503 with Retry-After
	Refuse     Fault = "refuse"     // 500, 502, 504, 400, 403 or 304
	Redirect   Fault = "redirect"   // 301, 302, 307 or 308 to an address that works
	Loop       Fault = "loop"       // redirects without end
)

// HTTPFaults lists the faults that an [HTTPProxy] can deal.
var HTTPFaults = []Fault{Reset, Stall, Truncate, Drip, Noise, Cut, ErrorText, FlippedBit, Range, WebPage, Throttle, Refuse, Redirect, Loop}

// Plan says how a proxy misbehaves.
type Plan struct {
	Seed uint64
	// Rate is the share of replies that get one of Faults.
	Rate   float64
	Faults []Fault
}

func (p Plan) draw(random *rand.Rand) (Fault, bool) {
	return pick(random, p.Faults...), random.Float64() < p.Rate
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// The paths to which redirects lead start with these.
const moved, looping = "/moved", "/looping"

// HTTPProxy stands before a handler. The fate of a reply follows from the seed, the request and how often that has
// come, and so not from the order in which requests arrive.
type HTTPProxy struct {
	station
	plan     Plan
	upstream http.Handler
	attempts map[uint64]uint64
}

// NewHTTPProxy starts a proxy, which must be closed.
func NewHTTPProxy(upstream http.Handler, plan Plan) (*HTTPProxy, error) {
	p := &HTTPProxy{plan: plan, upstream: upstream, attempts: map[uint64]uint64{}}
	if err := p.listen(); err != nil {
		return nil, err
	}
	server := &http.Server{Handler: http.HandlerFunc(p.serve), ReadHeaderTimeout: time.Hour}
	go func() { _ = server.Serve(&p.station) }() // It ends with Close.
	return p, nil
}

// URL returns the proxy's address, without a path.
func (p *HTTPProxy) URL() string { return "http://" + p.Addr().String() }

func (p *HTTPProxy) randomFor(r *http.Request, body []byte) *rand.Rand {
	hash := fnv.New64a()
	fmt.Fprint(hash, r.Method, r.RequestURI, string(body))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.attempts[hash.Sum64()]++
	return rand.New(rand.NewPCG(p.plan.Seed, hash.Sum64()+p.attempts[hash.Sum64()]))
}

func (p *HTTPProxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	random := p.randomFor(r, body)
	if path, ok := strings.CutPrefix(r.RequestURI, looping); ok {
		http.Redirect(w, r, looping+path, http.StatusTemporaryRedirect)
		return
	}
	r.Body, r.URL.Path = io.NopCloser(bytes.NewReader(body)), strings.TrimPrefix(r.URL.Path, moved)
	recorded := httptest.NewRecorder()
	p.upstream.ServeHTTP(recorded, r)
	reply := newReply(r, recorded, random)

	fault, due := p.plan.draw(random)
	if !due || !reply.canShow(fault) || !p.deal(fault) {
		fault = ""
	}
	reply.spoil(fault)
	if fault == "" && reply.framing != byClose {
		reply.sendWhole(w)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err == nil {
		reply.sendRaw(client.(*connection), fault)
	}
}
