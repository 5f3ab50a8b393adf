package s3

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

// No test here sends a request.

func TestAddresses(t *testing.T) {
	for want, got := range map[string]string{
		"https://b.s3.eu-west-1.amazonaws.com/k%3D1/a%20b%2Bc~": settings{region: "eu-west-1"}.address("b", "k=1/a b+c~", nil),
		"https://s3.cn-north-1.amazonaws.com.cn/b.c/k":          settings{region: "cn-north-1"}.address("b.c", "k", nil),
		"http://127.0.0.1:9/b?a=1&prefix=x%20y%2F": settings{endpoint: "http://127.0.0.1:9"}.
			address("b", "", url.Values{"prefix": {"x y/"}, "a": {"1"}}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// The keys and the signature are those of Amazon's published example of a listing.
func TestSignature(t *testing.T) {
	address, _ := url.Parse("https://examplebucket.s3.amazonaws.com/?max-keys=2&prefix=J")
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{}}
	keys{id: "AKIAIOSFODNN7EXAMPLE", secret: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}.
		sign(request, "us-east-1", time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC))
	got := request.Header.Get("Authorization")
	if !strings.HasSuffix(got, "Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7") {
		t.Errorf("got %s", got)
	}
}
