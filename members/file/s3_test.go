package file_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

const secretKey = "a-secret-of-some-length"

// serveBucket points the AWS_* variables at a store with the bucket "b", which lists two keys a page.
// intercept, unless nil, may reply in its place.
func serveBucket(t *testing.T, objects map[string]string, intercept func(http.ResponseWriter, *http.Request) bool) {
	tag := func(key string) string { return fmt.Sprintf(`"%.8x"`, sha256.Sum256([]byte(objects[key]))) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, query := strings.TrimPrefix(r.URL.Path, "/b/"), r.URL.Query()
		content, exists := objects[key]
		switch {
		case intercept != nil && intercept(w, r):
		case r.URL.Path == "/b":
			keys := slices.DeleteFunc(slices.Sorted(maps.Keys(objects)), func(key string) bool {
				return !strings.HasPrefix(key, query.Get("prefix")) || key <= query.Get("continuation-token")
			})
			fmt.Fprint(w, "<ListBucketResult><EncodingType>url</EncodingType>")
			for _, key := range keys[:min(2, len(keys))] {
				fmt.Fprintf(w, "<Contents><Key>%s</Key><ETag>%s</ETag><Size>%d</Size></Contents>", url.QueryEscape(key), tag(key), len(objects[key]))
			}
			if len(keys) > 2 {
				fmt.Fprintf(w, "<IsTruncated>true</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", keys[1])
			}
			fmt.Fprint(w, "</ListBucketResult>")
		case exists:
			w.Header().Set("ETag", tag(key))
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		default:
			refuse(w, http.StatusNotFound, "NoSuchBucket", "It does not exist.")
		}
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"ENDPOINT_URL_S3": server.URL, "ACCESS_KEY_ID": "id", "SECRET_ACCESS_KEY": secretKey, "SESSION_TOKEN": "", "REGION": "here-1",
	} {
		t.Setenv("AWS_"+name, value)
	}
}

func refuse(w http.ResponseWriter, status int, code, message string) bool {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message><RequestId>1</RequestId></Error>", code, message)
	return true
}

var cityObjects = map[string]string{
	"cities/": "", "cities/a b+c%41.csv": "name\nAlta\n", "cities/k=1//é.csv": "name\nBonn\n", "cities/k=1/z.csv": "name\nCork\n",
	"cities/k=1_$folder$": "", "cities/notes.txt": "x", "cities-old/a.csv": "name\nOld\n",
}

func TestABucketIsListedAndKept(t *testing.T) {
	serveBucket(t, cityObjects, nil)
	engine := open(t, t.TempDir(), `fq:location <s3://b/cities> ; fq:nameFilter "*.csv"`, cityMap)
	first, second := ask(t, engine, names).is(t, "Alta Bonn Cork"), ask(t, engine, names).is(t, "Alta Bonn Cork")
	if first.requests != 7 || second.requests != 4 {
		t.Errorf("got %d and %d requests, want a HEAD and three pages each time, and three files once", first.requests, second.requests)
	}
	ask(t, open(t, t.TempDir(), `fq:location "s3://b/cities/a b+c%41.csv"`, cityMap), names).is(t, "Alta")
	ask(t, open(t, t.TempDir(), `fq:location <s3://b/towns>`, cityMap), names).fails(t, "s3://b/towns", "no object with this key")
}

func TestParquetInABucket(t *testing.T) {
	serveBucket(t, map[string]string{"t/a.parquet": paddedParquet(t), "t/b.parquet": paddedParquet(t), "empty.parquet": ""}, nil)
	got := ask(t, open(t, t.TempDir(), `fq:location <s3://b/t/>`, idMap), sumOfIDs).is(t, "552")
	if got.requests != 11 || got.bytes > 2*66<<10 {
		t.Errorf("got %d requests for %d bytes, want a listing and five ranges of each file", got.requests, got.bytes)
	}
	ask(t, open(t, t.TempDir(), `fq:location <s3://b/empty.parquet>`, idMap), sumOfIDs).fails(t, "it is empty")
}

func TestRefusalsOfABucket(t *testing.T) {
	for want, intercept := range map[string]func(http.ResponseWriter, *http.Request) bool{
		"403 Forbidden: SignatureDoesNotMatch: Not [redacted]; check AWS_SECRET_ACCESS_KEY": func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, http.StatusForbidden, "SignatureDoesNotMatch", "Not "+secretKey+".")
		},
		"AccessDenied: No; the keys need the rights": func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, http.StatusForbidden, "AccessDenied", "No")
		},
		"is no listing of a bucket": func(w http.ResponseWriter, _ *http.Request) bool {
			fmt.Fprint(w, "<html>Log in</html>")
			return true
		},
		"listing is incomplete": func(w http.ResponseWriter, _ *http.Request) bool {
			fmt.Fprint(w, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>")
			return true
		},
	} {
		serveBucket(t, cityObjects, intercept)
		ask(t, open(t, t.TempDir(), `fq:location <s3://b/cities/>`, cityMap), names).fails(t, "s3://b/cities/", want)
	}
	serveBucket(t, cityObjects, nil)
	ask(t, open(t, t.TempDir(), `fq:location <s3://other>`, cityMap), names).fails(t, "NoSuchBucket", "check the bucket's name")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	ask(t, open(t, t.TempDir(), `fq:location <s3://b>`, cityMap), names).fails(t, "set both AWS_ACCESS_KEY_ID and")
}

func TestABucketSlowsDownAndNamesItsRegion(t *testing.T) {
	slowed := false
	serveBucket(t, cityObjects, func(w http.ResponseWriter, r *http.Request) bool {
		if !slowed {
			slowed = true
			return refuse(w, http.StatusServiceUnavailable, "SlowDown", "")
		}
		w.Header().Set("X-Amz-Bucket-Region", "there-2")
		signature := r.Header.Get("Authorization")
		signed := strings.Contains(signature, "Credential=own/") && strings.Contains(signature, "/there-2/s3/")
		return !signed && refuse(w, http.StatusMovedPermanently, "PermanentRedirect", "")
	})
	t.Setenv("FILES_USER", "own")
	t.Setenv("FILES_PASSWORD", "password")
	ask(t, open(t, t.TempDir(), `fq:location <s3://b/cities-old/> ; `+basicLogin, cityMap), names).is(t, "Old")
}

func TestKeysDoNotFollowARedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "name\nsent:%s%s\n", r.Header.Get("Authorization"), r.Header.Get("X-Amz-Security-Token"))
	}))
	defer elsewhere.Close()
	serveBucket(t, cityObjects, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/b" {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}
		return r.URL.Path != "/b"
	})
	t.Setenv("AWS_SESSION_TOKEN", "token")
	ask(t, open(t, t.TempDir(), `fq:location <s3://b/cities-old/>`, cityMap), names).is(t, "sent:")
}
