//go:build interop

package testbed

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/fedquery/fedquery/internal/testkit/faults"
	"github.com/fedquery/fedquery/members/access/replicas"
)

// sharedLimit is the member's fd:parallelRequestLimit.
const sharedLimit = 4

func TestReplicasKeepTheParallelLimitInSum(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "")
	c.expectPeak(sharedLimit, c.replicas...)
}

func TestReplicasKeepTheRateAndThePauseInSum(t *testing.T) {
	t.Parallel()
	// Each allows one call in an hour.
	for _, setting := range []string{"fq:requestsPerSecond 0.00027", `fq:pause "1h"`} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, "; "+setting)
			c.askEach(1, c.replicas[0])()
			c.askEach(1, c.replicas[1:]...)
			c.awaitRenewals(len(c.replicas) - 1)
			if calls := c.member.calls.Load(); calls != 1 {
				t.Errorf("%d calls were made", calls)
			}
		})
	}
}

// Redis 7 gives a new user no channels.
func TestReplicasNeedNoChannel(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "", "ACL", "SETUSER", "default", "resetchannels")
	c.expectPeak(sharedLimit, c.replicas...)
	for _, r := range c.replicas {
		if warning := must(r.ask(c.newKeys(1)))(t); warning != "" || r.loggedRedis.Load() {
			t.Errorf("a replica has lost Redis: %q", warning)
		}
	}
}

func TestReplicasShareTheCache(t *testing.T) {
	t.Parallel()
	c := startCluster(t, `; fq:cacheLifetime "1h"`)
	keys := c.newKeys(10)
	for _, r := range c.replicas {
		must(r.ask(keys))(t)
	}
	if calls := c.member.calls.Load(); calls != int64(len(keys)) {
		t.Errorf("%d keys took %d calls", len(keys), calls)
	}
}

func TestSlotsOfAKilledReplicaComeBack(t *testing.T) {
	t.Parallel()
	c := startCluster(t, "")
	letGo, doomed, failed := c.member.hold(), c.replicas[0], make(chan error)
	go func() {
		_, err := doomed.ask(c.newKeys(2 * sharedLimit))
		failed <- err
	}()
	c.awaitInFlight(sharedLimit)
	wait := c.askEach(sharedLimit, c.replicas[1:]...)
	// A replica that lives keeps its slots, by renewing their leases.
	c.awaitRenewals(sharedLimit * len(c.replicas))
	if calls := c.member.calls.Load(); calls != sharedLimit {
		t.Fatalf("%d calls were made while the first replica held every slot", calls)
	}

	must(0, doomed.process.Kill())(t)
	if <-failed == nil {
		t.Error("the killed replica answered")
	}
	c.eventually("all slots are used again", func() bool { return c.member.calls.Load() == 2*sharedLimit })
	letGo()
	wait()
	c.expectPeak(sharedLimit, c.replicas[1:]...)
}

func TestReplicasGoOnWhileRedisIsGone(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, "")
			local := sharedLimit * len(c.replicas)

			// Requests that are waiting for a shared slot go on too.
			letGo := c.member.hold()
			wait := c.askEach(2*sharedLimit, c.replicas...)
			c.awaitInFlight(sharedLimit)
			must(0, c.redis.Process.Signal(signal))(t)
			c.awaitInFlight(local)
			letGo()
			wait()

			c.expectPeak(local, c.replicas...)
			for _, r := range c.replicas {
				if warning := must(r.ask(c.newKeys(1)))(t); !strings.Contains(warning, "limits hold for this process alone") {
					t.Errorf("the warning is %q", warning)
				}
				c.eventually("the log tells of Redis", r.loggedRedis.Load)
			}

			if signal == syscall.SIGSTOP {
				must(0, c.redis.Process.Signal(syscall.SIGCONT))(t)
			} else {
				_ = c.redis.Wait() // It was killed.
				c.startRedis()
			}
			for _, r := range c.replicas {
				c.eventually("the warning ends", func() bool { return must(r.ask(c.newKeys(1)))(t) == "" })
			}
			c.expectPeak(sharedLimit, c.replicas...)
		})
	}
}

// An entry in Redis has the bytes of one in a folder, so the same sample stands for both.
func TestRedisEntryOfVersion1IsRead(t *testing.T) {
	host := must(bed.Host(Redis))(t)
	samples := must(filepath.Glob("../members/access/testdata/replies-1/*/*"))(t)
	if len(samples) == 0 {
		t.Fatal("there is no sample")
	}
	client, store := redis.NewClient(&redis.Options{Addr: host}), must(replicas.Open("redis://"+host))(t)
	defer client.Close()
	defer store.Close()
	for _, sample := range samples {
		key := filepath.Base(sample)
		must(0, client.Set(t.Context(), "fedquery:1:reply:"+key, must(os.ReadFile(sample))(t), time.Minute).Err())(t)
		if entry := store.Get(t.Context(), key); entry == nil || !strings.HasPrefix(string(entry.Body), "stored") {
			t.Errorf("%s is read as %+v", key, entry)
		}
	}
}

// cluster is three replicas of "fedquery serve", their Redis, and the web API that is their one member.
type cluster struct {
	t         *testing.T
	member    *countingAPI
	redisHost string
	redis     *exec.Cmd
	client    *redis.Client
	replicas  []*replica
	keys      atomic.Int64
}

// startCluster adds the settings to the member's interface, and gives Redis the command, if there is one.
func startCluster(t *testing.T, settings string, command ...any) *cluster {
	c := &cluster{t: t, member: new(countingAPI)}
	server := httptest.NewServer(c.member)
	t.Cleanup(server.Close)
	description := must(bed.WriteDescription(fmt.Sprintf(`
		PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#> PREFIX hydra: <http://www.w3.org/ns/hydra/core#>
		[] fd:serviceURI <urn:api> ; fd:parallelRequestLimit %d ; fd:interface [
			a fd:TemplateBasedInterface ; fd:supportedProtocol fd:GenericWebAPIProtocol ;
			fd:uriTemplate [ hydra:template "%s/{key}" ; hydra:mapping [ hydra:variable "key" ; hydra:required true ] ] %s ] .`,
		sharedLimit, server.URL, settings), nil))(t)
	must(program())(t)
	c.startRedis()
	c.client = redis.NewClient(&redis.Options{Addr: c.redisHost})
	t.Cleanup(func() { c.client.Close() })
	if command != nil {
		must(0, c.client.Do(t.Context(), command...).Err())(t)
	}
	for range 3 {
		// On a busy machine the usual two seconds could pass for an outage.
		c.replicas = append(c.replicas, startReplica(t, "--fd", description, "--redis", "redis://"+c.redisHost+"?read_timeout=4s&dial_timeout=4s"))
	}
	return c
}

// startRedis starts one that the test may kill, at the address of the last.
func (c *cluster) startRedis() {
	installed := must(Redis.Install(c.t.Context()))(c.t)
	if c.redisHost == "" {
		c.redisHost = must(freeHost("127.0.0.1:0"))(c.t)
	}
	_, port, _ := net.SplitHostPort(c.redisHost)
	c.redis = exec.CommandContext(c.t.Context(), "env", redisArguments(installed, port)...)
	c.redis.Dir = c.t.TempDir()
	startUntilCleanup(c.t, c.redis)
	c.eventually("Redis listens", func() bool { return listens(c.redisHost) == nil })
}

func startUntilCleanup(t *testing.T, cmd *exec.Cmd) {
	dieWithParent(cmd)
	must(0, cmd.Start())(t)
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has killed it.
}

func (c *cluster) eventually(what string, holds func() bool) {
	c.t.Helper()
	must(0, faults.Eventually(func() error {
		if !holds() {
			return fmt.Errorf("waited in vain until %s; the member has %d calls in flight", what, c.member.inFlight())
		}
		return nil
	}))(c.t)
}

func (c *cluster) awaitInFlight(calls int) {
	c.t.Helper()
	c.eventually(fmt.Sprint(calls, " calls are in flight"), func() bool { return c.member.inFlight() == calls })
}

// awaitRenewals waits until so many requests have stayed long enough, in a slot or in the queue, to renew their leases.
func (c *cluster) awaitRenewals(tickets int) {
	c.t.Helper()
	ctx, first, renewed := c.t.Context(), map[any]float64{}, map[any]bool{}
	c.eventually(fmt.Sprint(tickets, " leases are renewed"), func() bool {
		for _, key := range c.client.Keys(ctx, "fedquery:1:limit:*:leases").Val() {
			for _, lease := range c.client.ZRangeWithScores(ctx, key, 0, -1).Val() {
				if first[lease.Member] == 0 {
					first[lease.Member] = lease.Score
				} else if lease.Score > first[lease.Member] {
					renewed[lease.Member] = true
				}
			}
		}
		return len(renewed) >= tickets
	})
}

// newKeys returns keys that no cache has seen, in the order of an answer.
func (c *cluster) newKeys(count int) (keys []string) {
	for range count {
		keys = append(keys, fmt.Sprintf("k%05d", c.keys.Add(1)))
	}
	return keys
}

// askEach sends each replica a query of so many calls. The function that it returns waits for the answers.
func (c *cluster) askEach(calls int, replicas ...*replica) (wait func()) {
	outcomes := make(chan error, len(replicas))
	for _, r := range replicas {
		go func() {
			_, err := r.ask(c.newKeys(calls))
			outcomes <- err
		}()
	}
	return func() {
		c.t.Helper()
		for range replicas {
			must(0, <-outcomes)(c.t)
		}
	}
}

// expectPeak loads the replicas, and checks that the calls in flight reach a number and never pass it.
func (c *cluster) expectPeak(want int, replicas ...*replica) {
	c.t.Helper()
	c.member.takePeak()
	letGo := c.member.hold()
	wait := c.askEach(10*sharedLimit, replicas...)
	c.awaitInFlight(want)
	letGo()
	wait()
	if peak := c.member.takePeak(); peak != want {
		c.t.Errorf("%d calls were in flight at once, want %d", peak, want)
	}
}

// countingAPI answers each call with its key, after a moment.
type countingAPI struct {
	calls atomic.Int64

	mu        sync.Mutex
	now, peak int
	// gate, unless nil, keeps every call waiting until it is closed.
	gate chan struct{}
}

func (a *countingAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.calls.Add(1)
	a.mu.Lock()
	a.now++
	a.peak = max(a.peak, a.now)
	gate := a.gate
	a.mu.Unlock()
	if gate != nil {
		select {
		case <-gate:
		case <-r.Context().Done():
		}
	}
	time.Sleep(10 * time.Millisecond)
	a.mu.Lock()
	a.now--
	a.mu.Unlock()
	w.Header().Set("Content-Type", "text/turtle")
	fmt.Fprintf(w, "<urn:s> <urn:p> %q .", r.URL.Path[1:])
}

func (a *countingAPI) hold() (letGo func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	gate := make(chan struct{})
	a.gate = gate
	return func() { close(gate) }
}

func (a *countingAPI) inFlight() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.now
}

// takePeak returns the most calls that were in flight since it was last asked.
func (a *countingAPI) takePeak() (peak int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	peak, a.peak = a.peak, 0
	return peak
}

type replica struct {
	endpoint string
	process  *os.Process
	// loggedRedis is set once a line of the log has told of an outage.
	loggedRedis atomic.Bool
}

func startReplica(t *testing.T, flags ...string) *replica {
	cmd := exec.CommandContext(t.Context(), must(program())(t), append([]string{"serve", "--port", "0", "--log-format", "json"}, flags...)...)
	log := bufio.NewScanner(must(cmd.StderrPipe())(t))
	startUntilCleanup(t, cmd)
	var first struct{ Endpoint string }
	if !log.Scan() || json.Unmarshal(log.Bytes(), &first) != nil || first.Endpoint == "" {
		t.Fatalf("the server says: %s", log.Text())
	}
	r := &replica{endpoint: first.Endpoint, process: cmd.Process}
	go func() {
		for log.Scan() {
			if strings.Contains(log.Text(), "Redis cannot be used") {
				r.loggedRedis.Store(true)
			}
		}
	}()
	return r
}

// ask makes a call for each key and checks the answer. It returns the server's warnings.
func (r *replica) ask(keys []string) (warnings string, err error) {
	query := `SELECT ?o { VALUES ?key { "` + strings.Join(keys, `" "`) + `" } SERVICE <urn:api> PARAMS(?key AS "key") { ?s ?p ?o } } ORDER BY ?o`
	client := http.Client{Timeout: time.Minute}
	response, err := client.PostForm(r.endpoint, url.Values{"query": {query}, "format": {"csv"}})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if !slices.Equal(strings.Fields(string(body)), append([]string{"o"}, keys...)) {
		return "", errors.Join(fmt.Errorf("the answer for %q is %s: %q", keys, response.Status, body), err)
	}
	return response.Header.Get("Fedquery-Warning") + response.Trailer.Get("Fedquery-Warning"), err
}
