package cache

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pquerna/cachecontrol/cacheobject"
)

// Rule says how long a member's replies hold. It follows RFC 9111 for a private cache, since an entry is only ever
// used with the credentials that fetched it.
type Rule struct {
	// Own, unless zero, is the lifetime in the member's description. It outranks every header.
	Own time.Duration
	// Unstated is the lifetime of a reply whose headers give none.
	Unstated time.Duration
}

// Forbids reports whether a reply's headers forbid storing it.
func (r Rule) Forbids(header http.Header) bool {
	control, err := directives(header)
	return r.Own == 0 && (err != nil || control.NoStore || strings.Contains(strings.Join(header.Values("Vary"), ","), "*"))
}

// Remaining returns how much longer an entry may be used without asking the member. It is worked out on each use, so
// a changed description applies to what is stored already.
func (r Rule) Remaining(entry *Entry) time.Duration {
	lifetime, age := r.lifetime(entry), time.Since(entry.Received)
	if age < -time.Minute || age >= lifetime { // a time in the future comes from a clock that was wrong
		return 0
	}
	return lifetime - age
}

func (r Rule) lifetime(entry *Entry) time.Duration {
	if r.Own > 0 {
		return r.Own
	}
	header := entry.Header
	control, err := directives(header)
	var lifetime time.Duration
	switch {
	case err != nil, control.NoStore, control.NoCachePresent,
		header.Get("Cache-Control") == "" && strings.EqualFold(header.Get("Pragma"), "no-cache"):
		return 0
	case control.MaxAge >= 0:
		lifetime = time.Duration(control.MaxAge) * time.Second
	case header.Get("Expires") != "":
		expires, err := http.ParseTime(header.Get("Expires"))
		if err != nil || expires.Before(entry.date()) {
			return 0
		}
		lifetime = expires.Sub(entry.date())
	default:
		return r.Unstated
	}
	age, _ := strconv.ParseUint(header.Get("Age"), 10, 31) // 0 if there is none
	lifetime -= time.Duration(age) * time.Second
	if entry.Redirected != "" {
		// The headers speak for the last address: /latest may lead to /v5, which holds for ever.
		return min(lifetime, r.Unstated)
	}
	return lifetime
}

func directives(header http.Header) (*cacheobject.ResponseCacheDirectives, error) {
	return cacheobject.ParseResponseCacheControl(strings.Join(header.Values("Cache-Control"), ", "))
}

// date is the time of the reply on the member's own clock.
func (e *Entry) date() time.Time {
	if date, err := http.ParseTime(e.Header.Get("Date")); err == nil {
		return date
	}
	return e.Received
}

// Conditions returns the headers that ask the member whether the entry still holds, or nil if it has no validator.
func (e *Entry) Conditions() http.Header {
	if e.Status != http.StatusOK {
		return nil
	}
	if tag := e.Header.Get("ETag"); tag != "" {
		return http.Header{"If-None-Match": {tag}}
	}
	// A second change within the second of the reply would not show in the date.
	if modified, err := http.ParseTime(e.Header.Get("Last-Modified")); err == nil && e.date().Sub(modified) >= time.Second {
		return http.Header{"If-Modified-Since": {e.Header.Get("Last-Modified")}}
	}
	return nil
}
