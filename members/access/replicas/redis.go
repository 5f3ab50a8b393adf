package replicas

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

const (
	prefix = "fedquery:1:"
	// patience is how long Redis may take before it counts as gone.
	patience = 2 * time.Second
	// heartbeat is how often leases are renewed, and how often a Redis that is gone is looked for.
	heartbeat = time.Second
)

// silenceDriver stops the driver's log, which is global, from repeating on standard error what queries get as a warning.
var silenceDriver = sync.OnceFunc(logging.Disable)

// Redis is one process's connection to the others. It is safe for concurrent use.
type Redis struct {
	client *redis.Client
	// outage is why Redis counts as gone, or nil.
	outage atomic.Pointer[error]

	// waiting maps the names of this process's tickets to the functions that grant them a slot.
	waiting sync.Map
	listen  func()
	// subscribed is set once Redis has confirmed that it will send notices.
	subscribed atomic.Bool

	// ctx ends at Close.
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
}

// Open checks a redis:, rediss: or unix: URL. It does not connect.
func Open(address string) (*Redis, error) {
	options, err := redis.ParseURL(address)
	if err != nil { // The error may quote the password.
		return nil, diag.Errorf("the address of Redis is not a URL such as redis://host:6379/0, rediss://user@host or unix:///path/redis.sock")
	}
	silenceDriver()
	options.Password = cmp.Or(options.Password, os.Getenv("FEDQUERY_REDIS_PASSWORD"))
	options.DialTimeout, options.ReadTimeout = cmp.Or(options.DialTimeout, patience), cmp.Or(options.ReadTimeout, patience)
	options.MaxRetries, options.DialerRetries = -1, 1
	options.Protocol, options.DisableIdentity = 2, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	r := &Redis{client: redis.NewClient(options)}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.listen = sync.OnceFunc(r.subscribe)
	return r, nil
}

// Close gives back this process's slots, and disconnects.
func (r *Redis) Close() error {
	r.cancel()
	r.background.Wait()
	if err := r.client.Close(); !errors.Is(err, redis.ErrClosed) {
		return err
	}
	return nil
}

// start runs a task in the background. Its panic counts as an outage.
func (r *Redis) start(task func()) {
	r.background.Go(func() {
		if err := panics.Call(func() error { task(); return nil }); err != nil {
			r.lose(err)
		}
	})
}

// run calls a script for a number. It reports false, and at once, while Redis is gone.
func (r *Redis) run(script *redis.Script, keys []string, args ...any) (result int64, ok bool) {
	if r.isGone() {
		return 0, false
	}
	result, err := script.Run(context.Background(), r.client, keys, args...).Int64()
	if err != nil {
		r.lose(err)
	}
	return result, err == nil
}

func (r *Redis) isGone() bool { return r.outage.Load() != nil }

// lose counts Redis as gone until it answers again, so that no request has to wait for its timeouts meanwhile.
func (r *Redis) lose(cause error) {
	if r.ctx.Err() != nil || !r.outage.CompareAndSwap(nil, &cause) {
		return
	}
	r.start(func() {
		for {
			select {
			case <-time.After(heartbeat):
			case <-r.ctx.Done():
				return
			}
			if r.client.Ping(r.ctx).Err() == nil {
				r.outage.Store(nil)
				return
			}
		}
	})
}

func (r *Redis) warnIfGone(ctx context.Context) {
	if cause := r.outage.Load(); cause != nil {
		journal.WarnOnce(ctx, r, "Redis cannot be used (%v), so members' limits hold for this process alone until it is back", *cause)
	}
}
