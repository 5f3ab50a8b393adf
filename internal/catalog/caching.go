package catalog

import (
	"time"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/access/cache"
	"github.com/fedquery/fedquery/members/access/replicas"
)

// jobLifetime is how long Options.CacheDir keeps a reply whose headers give no lifetime: long enough to run a failed
// job again, and short enough that a daily one gets new data.
const jobLifetime = 12 * time.Hour

// setUpReuse gives a pool the cache and the Redis that the options ask for.
func setUpReuse(pool *access.Pool, options Options) error {
	if options.CacheMemory < 0 {
		return diag.Errorf("the size of the cache must be positive")
	}
	pool.Share = !options.NoCache
	replies := new(cache.Cache)
	if options.CacheMemory > 0 {
		replies.Stores = append(replies.Stores, cache.InMemory(options.CacheMemory))
	}
	if options.CacheDir != "" {
		folder, err := cache.InFolder(options.CacheDir)
		if err != nil {
			return diag.Errorf("cannot use the cache folder: %v", err)
		}
		replies.Stores, replies.Unstated = append(replies.Stores, folder), jobLifetime
	}
	if options.Redis != "" {
		shared, err := replicas.Open(options.Redis)
		if err != nil {
			return err
		}
		pool.Replicas, replies.Stores = shared, append(replies.Stores, shared)
	}
	if len(replies.Stores) > 0 {
		pool.Cache = replies
	}
	return nil
}
