package replicas

import "github.com/redis/go-redis/v9"

// prelude names a Limiter's keys. Times are in microseconds, which Lua would print with too few digits.
const prelude = `
local queue, leases, next = KEYS[1], KEYS[2], KEYS[3]
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local function whole(number) return string.format('%.0f', number) end
local function earliest() return math.max(now, tonumber(redis.call('GET', next)) or 0) end
local function holdUntil(start) redis.call('SET', next, whole(start), 'PX', whole((start - now) / 1000 + 1000)) end
`

// enterScript drops the tickets that have expired, adds or renews one, and returns its place. One that holds a slot
// already goes to the head.
var enterScript = redis.NewScript(prelude + `
local ticket, lease, holding = ARGV[1], ARGV[2], ARGV[3] == '1'
for _, expired in ipairs(redis.call('ZRANGEBYSCORE', leases, '-inf', whole(now))) do
	redis.call('ZREM', queue, expired)
	redis.call('ZREM', leases, expired)
end
local last = tonumber(redis.call('ZRANGE', queue, -1, -1, 'WITHSCORES')[2]) or 0
redis.call('ZADD', queue, 'NX', holding and 0 or whole(last + 1), ticket)
redis.call('ZADD', leases, whole(now + lease * 1000), ticket)
redis.call('PEXPIRE', queue, lease)
redis.call('PEXPIRE', leases, lease)
return redis.call('ZRANK', queue, ticket)
`)

// leaveScript removes a ticket. If that frees a slot, it starts the pause and names the ticket that gets the slot.
// A user who may not use the channel still leaves.
var leaveScript = redis.NewScript(prelude + `
local ticket, limit, pause, channel = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
local place = redis.call('ZRANK', queue, ticket)
redis.call('ZREM', queue, ticket)
redis.call('ZREM', leases, ticket)
if place and place < limit then
	if pause > 0 then holdUntil(math.max(earliest(), now + pause)) end
	local heir = redis.call('ZRANGE', queue, limit - 1, limit - 1)[1]
	if heir then redis.pcall('PUBLISH', channel, heir) end
end
return 0
`)

// paceScript returns the wait for the next start, and books that if it is within the horizon.
var paceScript = redis.NewScript(prelude + `
local interval, horizon = tonumber(ARGV[1]), tonumber(ARGV[2])
local start = earliest()
if start - now <= horizon then holdUntil(start + interval) end
return start - now
`)
