package file

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file/s3"
)

// bucket is a location in an S3-compatible store: one object, or those whose keys start with it and a slash.
type bucket struct {
	*Member
	place location
	store *s3.Bucket
	// objects and directories hold the listing, by the path in the location.
	objects     map[string]listedObject
	directories map[string][]entry
}

func newBucket(m *Member, place location) *bucket {
	return &bucket{Member: m, place: place, store: s3.NewBucket(m.client, place.Host)}
}

type listedObject struct {
	Key, ETag string
	Size      int64
}

// version is the validator that a download of the object has.
func (o listedObject) version() string {
	if o.ETag == "" {
		return ""
	}
	return condition(http.Header{"Etag": {`"` + strings.Trim(o.ETag, `"`) + `"`}})
}

func (b *bucket) stat(ctx context.Context) (entry, error) {
	key := strings.TrimPrefix(b.place.Path, "/")
	b.objects, b.directories = map[string]listedObject{}, map[string][]entry{}
	if key == "" || strings.HasSuffix(key, "/") {
		return entry{isDirectory: true}, b.list(ctx, key)
	}
	// To read one object needs no right to list. The refusal of a HEAD names no cause, which that of a listing does.
	response, err := b.store.Do(ctx, key, nil, access.Request{Method: http.MethodHead})
	if err == nil {
		response.Body.Close()
		object := listedObject{Key: key, ETag: response.Header.Get("ETag")}
		_, _ = fmt.Sscan(response.Header.Get("Content-Length"), &object.Size) // without one it is downloaded
		// Some stores pass a folder off as an empty object.
		if object.Size == 0 && b.list(ctx, key+"/") == nil {
			return entry{isDirectory: true}, nil
		}
		b.objects[""] = object
		return entry{version: object.version()}, nil
	}
	if statusOf(err)/100 != 4 {
		return entry{}, err
	}
	return entry{isDirectory: true}, b.list(ctx, key+"/")
}

type listing struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	Contents              []listedObject
	EncodingType          string
	IsTruncated           bool
	NextContinuationToken string
}

// list asks for all keys below a prefix at once, a thousand a request, and not for each folder's.
func (b *bucket) list(ctx context.Context, prefix string) error {
	query := url.Values{"list-type": {"2"}, "prefix": {prefix}, "encoding-type": {"url"}}
	for tokens := map[string]bool{"": true}; ; {
		page, err := b.listPage(ctx, query)
		for i := 0; i < len(page.Contents) && err == nil; i++ {
			object := page.Contents[i]
			if page.EncodingType == "url" {
				object.Key, err = url.QueryUnescape(object.Key)
			}
			if err == nil {
				err = b.note(prefix, object)
			}
		}
		switch token := page.NextContinuationToken; {
		case err != nil:
			return err
		case !page.IsTruncated && len(b.objects) == 0:
			return errors.New("the bucket has no object with this key, or below it")
		case !page.IsTruncated:
			return nil
		case tokens[token]:
			return errors.New("the store's listing is incomplete, and does not lead on to the rest")
		case int64(len(tokens)) > limits.Pages(0):
			return fmt.Errorf("the listing has more than the limit of %d pages; give a longer prefix", limits.Pages(0))
		default:
			tokens[token] = true
			query.Set("continuation-token", token)
		}
	}
}

func (b *bucket) listPage(ctx context.Context, query url.Values) (page listing, err error) {
	response, err := b.store.Do(ctx, "", query, access.Request{Await: int64(limits.Record)})
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	if err := xml.NewDecoder(limits.Record.Reader(response.Body, "a listing")).Decode(&page); err != nil {
		return page, fmt.Errorf("the reply is no listing of a bucket (%w); check AWS_ENDPOINT_URL", err)
	}
	return page, nil
}

// note adds an object, with the folders on its way.
func (b *bucket) note(prefix string, object listedObject) error {
	rest, ok := strings.CutPrefix(object.Key, prefix)
	if !ok {
		return fmt.Errorf("the store lists %q, which was not asked for", object.Key)
	}
	// Consoles and Hadoop mark folders with objects.
	if rest == "" || strings.HasSuffix(rest, "/") || strings.HasSuffix(rest, "_$folder$") {
		return nil
	}
	relative := path.Clean("/" + rest)[1:]
	if other, taken := b.objects[relative]; taken {
		return fmt.Errorf("the keys %q and %q stand for the same path", other.Key, object.Key)
	}
	b.objects[relative] = object
	e := entry{version: object.version()}
	for known := false; !known && relative != ""; e = (entry{isDirectory: true}) {
		relative, e.name = path.Split(relative)
		relative = strings.TrimSuffix(relative, "/")
		_, known = b.directories[relative]
		b.directories[relative] = append(b.directories[relative], e)
	}
	return nil
}

func (b *bucket) entries(_ context.Context, directory string) ([]entry, error) {
	return b.directories[directory], nil
}

func (*bucket) version(_ context.Context, f *File) (string, error) { return f.listedVersion, nil }

func (*bucket) close() {}

// originOf gives each file an origin of its own, so that they are fetched side by side.
func (b *bucket) originOf(f *File) origin {
	listed := b.objects[f.relative]
	return object{web{b.Member, b.place, b.store, listed.Key}, listed.Size}
}

// object is a file in a bucket.
type object struct {
	web
	size int64
}

func (object) version(_ context.Context, f *File) (string, error) { return f.listedVersion, nil }

func (o object) download(ctx context.Context, f *File, known label, to *draft) (unchanged bool, err error) {
	if f.ranges != nil && o.size > 0 {
		f.ranges.server = o.web // Every store gives ranges, so nothing is asked before the file is opened.
		return false, nil
	}
	f.ranges = nil
	if known.Validator != "" && known.Validator == f.listedVersion && strings.HasPrefix(f.Name, known.Name) {
		return true, nil
	}
	return o.web.download(ctx, f, label{}, to)
}
