package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/members/webapi"
	"github.com/fedquery/fedquery/rdf"
)

// lineBytes is how much of a body one line of the preview pays for, so that JSON on one line is cut too.
const lineBytes = 200

var errEnough = errors.New("the preview has all that it shows")

func (j *Job) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(j.Preview, format, args...)
	return err
}

func (j *Job) previewCall(ctx context.Context, member *webapi.Member, input webapi.Input) error {
	if err := j.previewRequest(member, input); err != nil {
		return err
	}
	err := member.Write(ctx, input, func(reply *webapi.Reply) error {
		content, err := reply.Bytes()
		if err != nil {
			return err
		}
		heading := "# Reply"
		if reply.Page > 1 {
			heading = fmt.Sprintf("# Page %d, from %s", reply.Page, reply.Request.URL)
		}
		err = j.printf("%s\n%s\n%s\n%s\n", heading, statusLine(reply.Status),
			headerLines(reply.Header, "Content-Type", "Content-Disposition", "Link"), j.excerpt(bytes.NewReader(content)))
		if err == nil {
			err = j.previewQuads(func(add func(rdf.Quad) error) error { return member.Map(ctx, reply, add) })
		}
		if err == nil && j.Lines > 0 && reply.More && !member.Writes() {
			return cmp.Or(j.printf("# Further pages are not shown; --lines 0 shows all.\n\n"), errEnough)
		}
		return err
	})
	if refusal, ok := errors.AsType[*access.StatusError](err); ok {
		_ = j.printf("# Reply\n%s\n%s\n%s\n", statusLine(refusal.Status), headerLines(refusal.Header, "Content-Type"), j.excerpt(strings.NewReader(refusal.Reply)))
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func statusLine(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

// previewRequest shows secrets by the names of their variables. A request that cannot be built is reported when it is made.
func (j *Job) previewRequest(member *webapi.Member, input webapi.Input) error {
	request, err := member.Preview(input)
	if err != nil {
		return nil
	}
	for _, header := range j.Member.Access.Headers {
		if header.ValueEnv != "" {
			header.Value = "$" + header.ValueEnv
		}
		request.Header.Set(header.Name, header.Value)
	}
	text := fmt.Sprintf("# Request\n%s %s\n%s", request.Method, request.URL, headerLines(request.Header, slices.Sorted(maps.Keys(request.Header))...))
	if auth := j.Member.Access.Auth; auth.Scheme != "" {
		text += fmt.Sprintf("(with %s credentials from $%s)\n", auth.Scheme, cmp.Or(auth.TokenEnv, auth.UsernameEnv+" and $"+auth.PasswordEnv))
	}
	if len(request.Body) > 0 {
		text += "\n" + j.excerpt(bytes.NewReader(request.Body))
	}
	return j.printf("%s\n", text)
}

func headerLines(header http.Header, names ...string) (text string) {
	for _, name := range names {
		for _, value := range header.Values(name) {
			text += name + ": " + value + "\n"
		}
	}
	return text
}

// excerpt returns the first lines of a text, or a word on what is not text.
func (j *Job) excerpt(content io.Reader) string {
	limited := content
	if j.Lines > 0 {
		limited = io.LimitReader(content, int64(j.Lines)*lineBytes)
	}
	start, err := io.ReadAll(limited)
	rest, restErr := io.Copy(io.Discard, content)
	switch err := cmp.Or(err, restErr); {
	case err != nil:
		return fmt.Sprintf("(cannot be read: %v)\n", err)
	case len(start) == 0:
		return "(empty)\n"
	case !strings.HasPrefix(http.DetectContentType(start), "text/") || bytes.IndexByte(start, 0) >= 0:
		return fmt.Sprintf("(%d bytes that are not text; save them with -o)\n", int64(len(start))+rest)
	}
	if lines := bytes.SplitAfterN(start, []byte("\n"), j.Lines+1); j.Lines > 0 && len(lines) > j.Lines {
		start, rest = start[:len(start)-len(lines[j.Lines])], rest+int64(len(lines[j.Lines]))
	}
	text := strings.TrimRight(strings.ReplaceAll(string(start), "\r\n", "\n"), "\n") + "\n"
	if rest > 0 {
		text += fmt.Sprintf("… and %d more bytes\n", rest)
	}
	return text
}

// previewQuads reads all the quads, so that a fault far down is seen too.
func (j *Job) previewQuads(load func(add func(rdf.Quad) error) error) error {
	if err := j.printf("# Triples\n"); err != nil {
		return err
	}
	count := 0
	err := load(func(quad rdf.Quad) error {
		count++
		if j.Lines > 0 && count > j.Lines {
			return nil
		}
		if quad.Graph.IsZero() {
			return j.printf("%v %v %v .\n", readable(quad.Subject), quad.Predicate, readable(quad.Object))
		}
		return j.printf("%v %v %v %v .\n", readable(quad.Subject), quad.Predicate, readable(quad.Object), readable(quad.Graph))
	})
	switch {
	case errors.Is(err, file.ErrNotRDF), errors.Is(err, webapi.ErrNotRDF):
		return j.printf("(none: %v)\n\n", err)
	case err != nil:
		return err
	case count == 0:
		return j.printf("(none)\n\n")
	case j.Lines > 0 && count > j.Lines:
		return j.printf("… and %d more\n\n", count-j.Lines)
	}
	return j.printf("\n")
}

// readable drops the control character from the label of a row's blank node.
func readable(term rdf.Term) rdf.Term {
	if term.IsBlank() {
		return rdf.Blank(strings.ReplaceAll(term.Value(), "\x1f", "row"))
	}
	return term
}

func (j *Job) previewFiles(files []*file.File, load func(func(rdf.Quad) error) error) error {
	for i, f := range files {
		if j.Lines > 0 && i == j.Lines {
			if err := j.printf("# … and %d more files\n\n", len(files)-i); err != nil {
				return err
			}
			break
		}
		if err := withContent(f, func(content io.Reader) error { return j.printf("# File %s\n%s\n", f.Name, j.excerpt(content)) }); err != nil {
			return err
		}
	}
	return j.previewQuads(load)
}
