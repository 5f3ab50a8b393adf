package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
)

// maxDepth ends a directory tree that a server makes up as it goes.
const maxDepth = 64

// visit is one use of a member's files.
type visit struct {
	*Member
	origins []origin
	files   []*File
	// strict overrides the member's leave to skip files. skipped is set once a location or directory was skipped.
	strict, skipped bool
}

func (m *Member) newVisit() *visit { return &visit{Member: m} }

func (v *visit) close() {
	for _, o := range v.origins {
		o.close()
	}
	for _, f := range v.files {
		f.content.release()
	}
}

func (v *visit) originOf(place location) origin {
	switch place.Scheme {
	case "":
		return local{place.Path}
	case "ftp":
		return newFTP(v.Member, place)
	case "sftp":
		return newSFTP(v.Member, place)
	case "s3":
		return newBucket(v.Member, place)
	}
	return web{Member: v.Member, place: place}
}

// list finds the files of all locations, each once, in the order of the locations and then of their names.
func (v *visit) list(ctx context.Context) error {
	for _, place := range v.locations {
		o, before := v.originOf(place), len(v.files)
		v.origins = append(v.origins, o)
		top, err := o.stat(ctx)
		switch {
		case err != nil:
		case !top.isDirectory:
			v.add(o, place, "", top)
		default:
			if err := v.walk(ctx, o, place, ""); err != nil {
				return err
			}
			if len(v.files) == before && len(v.settings.NameFilters) > 0 {
				err = fmt.Errorf("no file in the directory matches %q; check fq:nameFilter", v.settings.NameFilters)
			} else if len(v.files) == before {
				err = errors.New("the directory has no file")
			}
		}
		if err != nil {
			v.skipped = true
			if err := v.skip(ctx, place.shown(), err); err != nil {
				return err
			}
		}
		// Many locations on one server must not hold a connection each.
		if len(v.locations) > 1 {
			o.close()
		}
	}
	seen := map[string]bool{}
	v.files = slices.DeleteFunc(v.files, func(f *File) bool {
		identity := cmp.Or(f.content.path, f.Address)
		repeated := seen[identity]
		seen[identity] = true
		return repeated
	})
	return nil
}

func (v *visit) add(o origin, place location, relative string, e entry) {
	f := place.fileAt(relative)
	f.origin, f.listedVersion = o, e.version
	switch o := o.(type) {
	case local:
		o.place(f)
	case *bucket:
		f.origin = o.originOf(f)
	}
	v.files = append(v.files, f)
}

func (v *visit) walk(ctx context.Context, o origin, place location, directory string) error {
	entries, err := o.entries(ctx, directory)
	if strings.Count(directory, "/") >= maxDepth {
		err = fmt.Errorf("directories are nested deeper than the limit of %d", maxDepth)
	}
	if err != nil {
		v.skipped = true
		return v.skip(ctx, place.fileAt(directory).shown, err)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	for _, e := range entries {
		switch relative := path.Join(directory, e.name); {
		case e.name == "_delta_log" && v.readsParquet():
			return fmt.Errorf("%s is a Delta Lake table, whose files still hold deleted rows; export it as Parquet",
				place.fileAt(directory).shown)
		case isHidden(e.name), v.isBookkeeping(e.name):
		case strings.Contains(e.name, "/"):
			return fmt.Errorf("%s: the server lists %q, which is not the name of a file", place.shown(), e.name)
		case e.isDirectory && e.link:
			journal.From(ctx).Warn("%s: the link to a directory at %s is not followed; to read it, give it as an fq:location",
				v.client.Member(), place.fileAt(relative).shown)
		case e.isDirectory:
			if err := v.walk(ctx, o, place, relative); err != nil {
				return err
			}
		case v.passesFilter(relative):
			v.add(o, place, relative, e)
		}
	}
	return nil
}

// isHidden knows dot files, and what Office, macOS and Windows leave beside documents.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || slices.Contains([]string{"", "__MACOSX", "Thumbs.db", "desktop.ini"}, name)
}

// isBookkeeping knows what Spark and Hive leave beside their data, such as _SUCCESS, _metadata and _temporary.
func (v *visit) isBookkeeping(name string) bool {
	return name == "_SUCCESS" || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") &&
		path.Ext(name) == "" && v.readsParquet()
}

func (v *visit) passesFilter(relative string) bool {
	return len(v.settings.NameFilters) == 0 || slices.ContainsFunc(v.settings.NameFilters, func(pattern string) bool {
		name := relative
		if !strings.Contains(pattern, "/") {
			name = path.Base(relative)
		}
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)) // a malformed pattern matches nothing
		return matches
	})
}

// download brings files onto the disk: those of one location in turn, and locations side by side.
// Of a file that can be read by ranges it brings at most the end, and ctx must then last until it has been read.
func (v *visit) download(ctx context.Context, files []*File) error {
	meter, byOrigin := journal.DownloadsOf(ctx), map[remote][]*File{}
	for _, f := range files {
		if server, ok := f.origin.(remote); ok && !f.failed && f.content.path == "" && f.ranges == nil {
			byOrigin[server] = append(byOrigin[server], f)
			meter.Wanted.Add(1)
			if _, overHTTP := server.(interface{ request(string) access.Request }); overHTTP && v.wantsRanges(f) {
				f.ranges = &ranges{ctx: ctx}
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(v.client.Limit())
	for server, files := range byOrigin {
		group.Go(func() (err error) {
			defer server.close()
			for _, f := range files {
				if err == nil {
					err = v.leaveOut(ctx, f, v.fetch(ctx, server, f))
				}
				meter.Done.Add(1)
			}
			return err
		})
	}
	return group.Wait()
}

// leaveOut is skip for one file, and does nothing without a failure.
func (v *visit) leaveOut(ctx context.Context, f *File, failure error) error {
	if failure == nil {
		return nil
	}
	f.failed = true
	return v.skip(ctx, f.shown, failure)
}

// skip returns nil if the member's settings say to go on after a failure, which it has then recorded.
func (v *visit) skip(ctx context.Context, name string, failure error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, isSetting := errors.AsType[*diag.Error](failure); isSetting {
		return failure
	}
	if v.strict {
		return fmt.Errorf("%s: %w", name, failure)
	}
	parameters := map[string]string{"file": name}
	failure = v.client.RedactError(v.client.Settle(ctx, failure, parameters))
	switch {
	case errors.Is(failure, members.ErrNotFound):
		return nil
	case errors.Is(failure, members.ErrSkipped):
	case v.settings.SkipFailed:
		if err := journal.Reject(ctx, journal.Rejection{Member: v.client.Member(), Parameters: parameters, Reason: failure.Error()}); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s: %w", name, failure)
	}
	journal.From(ctx).WarnPartial("%s: %s was left out: %v", v.client.Member(), name, failure)
	return nil
}
