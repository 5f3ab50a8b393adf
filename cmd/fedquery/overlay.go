package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/payload"
)

// execID is the value of --exec-id, and is made up when it is first needed.
var execID string

// withExecID fills in the macro {{execId}}.
func withExecID(text string) string {
	if execID == "" {
		execID = payload.NewExecID()
	}
	return strings.ReplaceAll(text, payload.ExecMacro, execID)
}

// overlayFlags change the descriptions for one run.
type overlayFlags struct {
	files, queries []string
	// stdin is kept for a server that reads its descriptions again.
	stdin []byte
}

func (f *overlayFlags) add(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.files, "overlay", nil, "add members and override settings with the RDF in `FILE`, or on standard input for - (repeatable)")
	flags.StringArrayVar(&f.queries, "overlay-query", nil, "do the same with the result of the CONSTRUCT query in `FILE` (repeatable)")
	flags.StringVar(&execID, "exec-id", "", "the `TEXT` for {{execId}} in addresses and output names (default: the time and a random part)")
}

// resolve adds the overlays to the options: first the files, then the queries, each of which sees all before it.
func (f *overlayFlags) resolve(ctx context.Context, options *fedquery.Options) error {
	options.ExecID = withExecID(payload.ExecMacro)
	for _, path := range f.files {
		overlay := federation.Overlay{Name: path}
		if path == "-" && f.stdin == nil {
			text, err := interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(os.Stdin) })
			if err != nil {
				return fileFault("read", path, err)
			}
			if len(bytes.TrimSpace(text)) == 0 {
				return diag.Errorf("--overlay - got nothing on standard input, which only one flag can read")
			}
			f.stdin = text
		}
		if path == "-" {
			overlay = federation.Overlay{Name: "<stdin>", Text: f.stdin}
		}
		options.Overlays = append(options.Overlays, overlay)
	}
	queries, err := (&queryFlags{files: f.queries}).all(ctx)
	if err != nil {
		return err
	}
	for _, query := range queries {
		text, err := construct(ctx, *options, query)
		if errors.Is(err, fedquery.ErrPartial) {
			return fmt.Errorf("%s: its answer is partial, so it cannot serve as an overlay", query.name)
		} else if err != nil {
			return err
		}
		if len(text) == 0 {
			warn(query.name + ": the query constructs nothing, so the overlay changes nothing")
			continue
		}
		options.Overlays = append(options.Overlays, federation.Overlay{Name: query.name + " (its result)", Text: text})
	}
	return nil
}

func construct(ctx context.Context, options fedquery.Options, query source) ([]byte, error) {
	engine, err := interruptibly(ctx, func() (*fedquery.Engine, error) { return fedquery.Open(options) })
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	result, err := engine.Query(ctx, query.text, fedquery.WithFile(query.name), fedquery.WithBase(query.base))
	if err != nil {
		return nil, err
	}
	defer result.Close()
	if result.Form() != fedquery.FormTriples {
		return nil, diag.At(diag.Position{File: query.name}, "an overlay is RDF, so --overlay-query needs a CONSTRUCT query")
	}
	var text bytes.Buffer
	err = result.Write(&text, "ntriples")
	warn(result.Warnings()...)
	return text.Bytes(), err
}
