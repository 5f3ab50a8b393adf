package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/members/webapi"
	"github.com/fedquery/fedquery/rdf"
)

// Job says what to fetch. Warnings and skipped calls go to the context's journal.
type Job struct {
	Member federation.Member
	// Values has the parameters of each call, and Bodies the files or directories of files to send with each.
	Values []map[string]string
	Bodies []string
	// AllowWrites lets a call that changes something be made.
	AllowWrites bool
	// CacheDir keeps the downloads of a file member.
	CacheDir string

	// Without Save, a preview goes to Preview. Lines is how much of each reply and of its triples that shows, and 0
	// is all.
	Preview io.Writer
	Lines   int
	// Save stores what content gives. It is called for one reply at a time only if InOrder is set.
	Save    func(name Name, content io.Reader) error
	InOrder bool
}

// Name says what a reply or a file is called.
type Name struct {
	// Own is a relative path with slashes. Number tells it from the others, as "-02" does; it may be "".
	Own, Number string
	// Several is set if the job may save more than one thing, and Origin names this one's call.
	Several bool
	Origin  string
	// Partial is set if it shows that there is more, which was not read.
	Partial bool
}

// Run does the job. Faults in its settings are of type *diag.Error.
func (j *Job) Run(ctx context.Context) error {
	descriptor := j.Member
	switch {
	case descriptor.Protocol != federation.WebAPI && descriptor.Protocol != federation.File:
		return diag.Errorf("fetch is for web APIs and files, and this is a %s member; see its requests with explain, "+
			"and its triples with materialize", descriptor.Protocol)
	case len(j.Bodies) > 0 && len(descriptor.Call.Parts) > 0:
		return diag.Errorf("the member's body is a form, so a file cannot replace it; " +
			"name the file in its fq:part, with --overlay")
	case len(j.Bodies) > 0 && descriptor.Protocol == federation.WebAPI:
		descriptor = webapi.WithoutBody(descriptor)
	}
	member, client, err := catalog.Direct(descriptor, j.CacheDir)
	defer client.Close()
	if err != nil {
		return err
	}
	if files, ok := member.(*file.Member); ok {
		defer files.Close()
		return client.RedactError(j.runFiles(ctx, files))
	}
	return client.RedactError(j.runCalls(ctx, member.(*webapi.Member), descriptor.Parameters))
}

func (j *Job) runFiles(ctx context.Context, member *file.Member) error {
	if len(j.Bodies) > 0 || len(j.Values) != 1 || len(j.Values[0]) > 0 {
		return diag.Errorf("a file member takes no parameters and no body; to change its location use --overlay")
	}
	return member.Fetch(ctx, func(files []*file.File, load func(func(rdf.Quad) error) error) error {
		if j.Save == nil {
			return j.previewFiles(files, load)
		}
		for i, name := range namesOf(files) {
			name.Partial = files[i].Partial
			if err := withContent(files[i], func(content io.Reader) error { return j.Save(name, content) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func withContent(f *file.File, use func(io.Reader) error) error {
	content, err := f.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	defer content.Close()
	return use(content)
}

func (j *Job) runCalls(ctx context.Context, member *webapi.Member, parameters []members.Parameter) error {
	calls, err := j.completeCalls(parameters)
	if err != nil {
		return err
	}
	if member.Writes() && !j.AllowWrites {
		return j.refuseWrites(member, calls)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(member.Traits().Parallel)
	if member.Writes() || j.Save == nil || j.InOrder {
		group.SetLimit(1)
	}
	var missing atomic.Int64
	for i, c := range calls {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			err := panics.Call(func() error { return j.runCall(groupCtx, member, c, numbered(i, len(calls))) })
			refusal, _ := errors.AsType[*access.StatusError](err)
			switch {
			case err == nil:
				return nil
			case errors.Is(err, members.ErrNotFound) && missing.Add(1) < int64(len(calls)):
				journal.From(ctx).Warn("there is nothing for %s", c)
			case errors.Is(err, members.ErrSkipped), refusal != nil && refusal.Action == federation.KeepRow:
				journal.From(ctx).WarnPartial("%s", about(c, err))
			case member.Writes() && len(calls) > 1:
				return fmt.Errorf("%w; this was write %d of %d, and none after it was sent", about(c, err), i+1, len(calls))
			default:
				return about(c, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func about(c call, err error) error {
	if c.String() == "" {
		return err
	}
	return fmt.Errorf("for %s: %w", c, err)
}

// completeCalls returns the calls, of which none lacks a required value.
func (j *Job) completeCalls(parameters []members.Parameter) ([]call, error) {
	calls, err := j.calls(parameters)
	if err != nil {
		return nil, err
	}
	for _, c := range calls {
		for _, parameter := range parameters {
			if parameter.Required && c.arguments[parameter.Name].IsZero() {
				return nil, about(c, diag.Errorf("the parameter %q has no value; give it with --param %[1]s=VALUE or in a column of --values", parameter.Name))
			}
		}
	}
	return calls, nil
}

func (c call) input() (input webapi.Input, err error) {
	input.Arguments = c.arguments
	if c.bodyFile != "" {
		input.Body, err = os.ReadFile(c.bodyFile)
		input.ContentType = mime.TypeByExtension(filepath.Ext(c.bodyFile))
	}
	return input, err
}

// refuseWrites shows what would be sent.
func (j *Job) refuseWrites(member *webapi.Member, calls []call) error {
	for _, c := range calls {
		if input, err := c.input(); err == nil && j.Save == nil {
			if err := j.previewRequest(member, input); err != nil {
				return err
			}
		}
	}
	return diag.Errorf("the member's call counts as a write, so nothing was sent; to send it add --allow-writes")
}

func (j *Job) runCall(ctx context.Context, member *webapi.Member, c call, number string) error {
	input, err := c.input()
	if err != nil {
		return err
	}
	if j.Save == nil {
		return j.previewCall(ctx, member, input)
	}
	return member.Write(ctx, input, func(reply *webapi.Reply) error {
		name := Name{Own: replyName(reply), Number: number, Origin: c.String(), Partial: reply.Partial}
		if kind := j.Member.Call.Pagination.Kind; kind != "" && kind != federation.FirstPage {
			name.Number += fmt.Sprintf("-%04d", reply.Page)
		}
		name.Several = name.Number != ""
		return j.Save(name, reply.Open())
	})
}
