package s3

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/access"
)

// Bucket is safe for concurrent use.
type Bucket struct {
	client *access.Client
	name   string

	mu sync.Mutex
	// settings are read by the first request.
	settings *settings
}

type settings struct {
	// endpoint is "" for Amazon's own.
	endpoint, region string
	keys
}

// NewBucket makes no request, and reads no variable.
func NewBucket(client *access.Client, name string) *Bucket {
	return &Bucket{client: client, name: name}
}

func variable(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, strings.TrimSpace(os.Getenv(name)))
	}
	return value
}

func (b *Bucket) current(ctx context.Context) (settings, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.settings != nil {
		return *b.settings, nil
	}
	s := settings{
		endpoint: strings.TrimSuffix(variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), "/"),
		region:   cmp.Or(variable("AWS_REGION", "AWS_DEFAULT_REGION"), "us-east-1"),
		keys:     keys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN")},
	}
	own, err := b.client.Credentials(ctx)
	if err != nil {
		return s, err
	} else if own.Username != "" && b.client.IsHome(&url.URL{Scheme: "s3", Host: b.name}) {
		s.keys = keys{id: own.Username, secret: own.Password}
	}
	b.client.Hide(s.secret)
	b.client.Hide(s.token)
	address, err := url.Parse(s.endpoint)
	isHTTP := err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
	switch {
	case (s.id == "") != (s.secret == ""):
		return s, diag.Errorf("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither for a public bucket")
	case s.endpoint != "" && !isHTTP:
		return s, diag.Errorf("AWS_ENDPOINT_URL must be an address that starts with https:// or http://")
	case !isRegion(s.region):
		return s, diag.Errorf("AWS_REGION must be a name such as eu-west-1, not %.40q", s.region)
	}
	b.settings = &s
	return s, nil
}

// isRegion takes only what can be one label of a host's name.
func isRegion(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// address returns that of an object, or of the bucket for the key "".
func (s settings) address(bucket, key string, query url.Values) string {
	domain := "s3." + s.region + ".amazonaws.com"
	if strings.HasPrefix(s.region, "cn-") {
		domain += ".cn"
	}
	address := "https://" + bucket + "." + domain + "/" + escapePath(key)
	// Amazon's certificate does not cover a name with dots.
	if s.endpoint != "" || strings.ContainsAny(bucket, "._") || bucket != strings.ToLower(bucket) {
		address = cmp.Or(s.endpoint, "https://"+domain) + "/" + bucket
		if key != "" {
			address += "/" + escapePath(key)
		}
	}
	if len(query) > 0 {
		address += "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	return address
}

// Do is [access.Client.Do] for an object, or for the bucket if the key is "". It sets the request's URL.
func (b *Bucket) Do(ctx context.Context, key string, query url.Values,
	request access.Request) (*access.Response, error) {
	s, err := b.current(ctx)
	if err != nil {
		return nil, err
	}
	response, err := b.send(ctx, s, key, query, request)
	// A bucket that is in another region says which.
	if refusal, ok := errors.AsType[*access.StatusError](err); ok {
		if region := refusal.Header.Get("X-Amz-Bucket-Region"); isRegion(region) && region != s.region {
			s.region = region
			b.mu.Lock()
			b.settings.region = region
			b.mu.Unlock()
			response, err = b.send(ctx, s, key, query, request)
		}
	}
	if refusal, ok := errors.AsType[*access.StatusError](err); ok {
		if fault := faultOf(refusal.Reply); fault.Code != "" {
			refusal.Excerpt = fault.String()
		}
	}
	return response, err
}

func (b *Bucket) send(ctx context.Context, s settings, key string, query url.Values,
	request access.Request) (*access.Response, error) {
	request.URL, request.Unrepeatable = s.address(b.name, key, query), true
	request.Sign = func(sent *http.Request) { s.sign(sent, s.region, time.Now()) }
	request.Classify = func(status int, _ http.Header, start func() string) access.Class {
		if status < http.StatusMultipleChoices {
			return access.Class{}
		}
		code := faultOf(start()).Code
		return access.Class{Throttled: code == "SlowDown", Advice: s.advice(status, code)}
	}
	return b.client.Do(ctx, request)
}

// fault is the body of a refusal.
type fault struct{ Code, Message string }

func faultOf(reply string) (f fault) {
	_ = xml.Unmarshal([]byte(reply), &f) // A proxy's page has no code.
	return f
}

func (f fault) String() string {
	text := []rune(strings.Join(strings.FieldsFunc(f.Code+": "+f.Message, func(r rune) bool { return r <= ' ' }), " "))
	return strings.TrimRight(string(text[:min(len(text), 300)]), ".:")
}

func (s settings) advice(status int, code string) string {
	switch {
	case code == "NoSuchBucket":
		return "check the bucket's name, and AWS_ENDPOINT_URL"
	case code == "NoSuchKey":
		return "the object was removed after it was listed"
	case code == "InvalidAccessKeyId":
		return "check AWS_ACCESS_KEY_ID, and AWS_ENDPOINT_URL if the store is not Amazon's"
	case code == "SignatureDoesNotMatch":
		return "check AWS_SECRET_ACCESS_KEY"
	case code == "ExpiredToken", code == "InvalidToken":
		return "renew the keys and AWS_SESSION_TOKEN"
	case code == "RequestTimeTooSkewed":
		return "set this machine's clock"
	case code == "InvalidObjectState":
		return "restore the object from its archive"
	case code == "AuthorizationHeaderMalformed", status == http.StatusMovedPermanently:
		return "set AWS_REGION to the bucket's region"
	case status != http.StatusForbidden && status != http.StatusUnauthorized:
		return ""
	case s.id == "":
		return "no keys were sent; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (profiles and roles are not read)"
	}
	return "the keys need the rights s3:GetObject and, for a prefix, s3:ListBucket"
}
