package s3

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// keys are credentials. They are zero for a public bucket.
type keys struct{ id, secret, token string }

// escapePath percent-encodes all but slashes and unreserved characters, as a signature needs it.
func escapePath(key string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key))
}

// sign adds Signature Version 4 to a request without a body, whose path and query are in their canonical form.
func (k keys) sign(request *http.Request, region string, now time.Time) {
	if k.id == "" {
		return
	}
	moment, emptyBody := now.UTC().Format("20060102T150405Z"), fmt.Sprintf("%x", sha256.Sum256(nil))
	request.Header.Set("X-Amz-Date", moment)
	request.Header.Set("X-Amz-Content-Sha256", emptyBody)
	if k.token != "" {
		request.Header.Set("X-Amz-Security-Token", k.token)
	}
	names, values := []string{"host"}, map[string]string{"host": cmp.Or(request.Host, request.URL.Host)}
	for name, all := range request.Header {
		if name = strings.ToLower(name); strings.HasPrefix(name, "x-amz-") {
			names, values[name] = append(names, name), strings.Join(strings.Fields(strings.Join(all, ",")), " ")
		}
	}
	slices.Sort(names)
	lines, signed := []string{request.Method, request.URL.EscapedPath(), request.URL.RawQuery}, strings.Join(names, ";")
	for _, name := range names {
		lines = append(lines, name+":"+values[name])
	}
	canonical := strings.Join(append(lines, "", signed, emptyBody), "\n")

	steps := []string{moment[:len("20060102")], region, "s3", "aws4_request"}
	scope := strings.Join(steps, "/")
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", moment, scope, sha256.Sum256([]byte(canonical)))
	signature := []byte("AWS4" + k.secret)
	for _, step := range append(steps, text) {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(step))
		signature = mac.Sum(nil)
	}
	request.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%x",
		k.id, scope, signed, signature))
}
