package access

import (
	"net/http"
	"time"
)

// Validator returns the header of a reply that changes with its content, or "". A Last-Modified that is as new as
// the reply itself does not count: many servers put the time of the request there.
func Validator(header http.Header) string {
	if tag := header.Get("ETag"); tag != "" {
		return tag
	}
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	sent, dateErr := http.ParseTime(header.Get("Date"))
	if dateErr != nil {
		sent = time.Now()
	}
	if err != nil || sent.Sub(modified) < 2*time.Second {
		return ""
	}
	return header.Get("Last-Modified")
}
