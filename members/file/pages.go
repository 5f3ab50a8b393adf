package file

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/internal/paging"
)

// nextOf returns the digest of the address that a reply's Link header gives for the next page, or "".
func nextOf(response *access.Response) string {
	if target, found := paging.NextLink(response.URL, response.Header); found {
		return addressDigest(response.URL, target)
	}
	return ""
}

func addressDigest(base *url.URL, reference string) string {
	if address, err := base.Parse(reference); err == nil {
		reference = address.String()
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(reference)))
}

// warnOfUnreadPages makes the answer partial if a file that was fetched over HTTP is a page, and the next one is not
// among the member's locations. enough, unless nil, reports whether the query needs no more.
func (v *visit) warnOfUnreadPages(ctx context.Context, enough func() bool) error {
	if v.settings.FirstPage {
		return nil
	}
	var fetched []*File
	own := map[string]bool{}
	for _, f := range intact(v.files) {
		if server, ok := f.origin.(web); ok && f.content.path != "" {
			fetched, own[addressDigest(&server.place.URL, "")] = append(fetched, f), true
		}
	}
	for _, f := range fetched {
		more, err := v.unreadAfter(f, own, fetched)
		if err != nil {
			return fmt.Errorf("%s: %w", f.shown, err)
		}
		if more.Kind == paging.None {
			continue
		}
		if enough != nil && enough() {
			return nil
		}
		f.Partial = true
		journal.From(ctx).WarnPartial("%s: %s has more pages than were read, as %s shows; to read them, describe it "+
			"with fd:GenericWebAPIProtocol and an fd:endpointAddress, and add %s; if the first page is all that is "+
			"wanted, add fq:pagination [ a fq:FirstPage ]", v.client.Member(), f.shown, more.Place, more.Line())
	}
	return nil
}

// unreadAfter returns the evidence of a page after a file, unless the member has that too.
func (v *visit) unreadAfter(f *File, own map[string]bool, fetched []*File) (paging.Evidence, error) {
	page := paging.Page{URL: new(f.origin.(web).place.URL), Header: http.Header{}}
	page.Header.Set("Content-Type", v.mediaTypeOf(f))
	if v.inspector.Reads(page) {
		var err error
		if page.Content, err = contentOfPage(f); err != nil {
			return paging.Evidence{}, err
		}
	}
	found := v.inspector.Inspect(page)
	switch {
	case f.next != "" && !found.Last && !own[f.next]:
		return paging.ByLinkHeader, nil
	case f.next != "", found.More.Address != "" && own[addressDigest(page.URL, found.More.Address)]:
		return paging.Evidence{}, nil
	}
	// Where pages are listed one by one and give no address, only the last can show that some are missing.
	later := fetched[slices.Index(fetched, f)+1:]
	if found.More.Address == "" && slices.ContainsFunc(later, func(other *File) bool { return other.shown == f.shown }) {
		return paging.Evidence{}, nil
	}
	return found.More, nil
}

func (v *visit) mediaTypeOf(f *File) string {
	if v.mapping == nil && v.settings.MediaType != "" {
		return v.settings.MediaType
	}
	return f.MediaType
}

// contentOfPage returns nil for a file that is too large to be a page.
func contentOfPage(f *File) ([]byte, error) {
	if info, err := os.Stat(f.content.path); err != nil || info.Size() > paging.MaxSize {
		return nil, nil //nolint:nilerr // A file that is gone has been reported where it was read.
	}
	opened, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(opened)
}
