package replicas

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/fedquery/fedquery/members/access/cache"
)

// maxValue keeps one transfer short, since Redis serves the limits on the same thread.
const maxValue = 4 << 20

// Get implements [cache.Store].
func (r *Redis) Get(ctx context.Context, key string) *cache.Entry {
	if r.isGone() {
		return nil
	}
	stored, err := r.client.Get(context.WithoutCancel(ctx), prefix+"reply:"+key).Bytes()
	if err != nil {
		r.loseUnlessRefused(err)
		return nil
	}
	return cache.Decode(key, stored)
}

// Put implements [cache.Store]. That Redis is gone is no error.
func (r *Redis) Put(ctx context.Context, key string, entry *cache.Entry, useful time.Duration) error {
	if r.isGone() {
		return nil
	}
	stored, err := cache.Encode(key, entry)
	if err != nil || len(stored) > maxValue {
		return err
	}
	if err := r.client.Set(ctx, prefix+"reply:"+key, stored, useful).Err(); err != nil && !r.loseUnlessRefused(err) {
		return err
	}
	return nil
}

// loseUnlessRefused tells a broken connection from a reply such as "no such key" or "out of memory".
func (r *Redis) loseUnlessRefused(err error) (lost bool) {
	if _, refused := errors.AsType[redis.Error](err); refused {
		return false
	}
	r.lose(err)
	return true
}
