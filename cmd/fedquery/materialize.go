package main

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/cmd/fedquery/internal/rmlfiles"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func init() { register(materializeCommand) }

const quadFormats = "nquads, ntriples, ttl, trig, jsonld, rdfxml"

type materializeFlags struct {
	engine                                engineFlags
	mapping, base, member, format, output string
	maxMemory                             string
	compress, distinct                    bool
}

func materializeCommand() *cobra.Command {
	var f materializeFlags
	command := &cobra.Command{
		Use:   "materialize (--mapping FILE | --fd FILE --member IRI)",
		Short: "Write all the RDF of an RML mapping or of a member",
		Long:  "Write all the RDF of a mapping or of a member. Without --distinct, a statement may come twice.",
		Args:  noArguments,
		RunE:  func(command *cobra.Command, _ []string) error { return f.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.mapping, "mapping", "", "run the RML or YARRRML mapping in `FILE` over the files that it names")
	flags.StringVar(&f.base, "base", "", "resolve the mapping's relative results against `IRI`")
	f.engine.addDescriptions(flags)
	flags.StringVar(&f.member, "member", "", "write the member with this service `IRI`, if there are several")
	flags.StringVar(&f.format, "results", "", "the `FORMAT`: "+quadFormats+" (default: by the extension of -o, else nquads)")
	offer(command, "results", quadFormats)
	addOutputFlag(flags, &f.output)
	flags.BoolVar(&f.distinct, "distinct", false, "write each statement once")
	flags.StringVar(&f.maxMemory, "max-memory", "1GiB",
		"let --distinct use a `SIZE` of memory, and temporary files beyond it")
	// These are the flags with which hefquin-rmlmat and hefquin-pgmat choose their output.
	for _, name := range []string{"output", "formatted", "stream"} {
		flags.StringVar(&f.format, name, "", "")
		flags.Lookup(name).Hidden = true
	}
	flags.BoolVar(&f.compress, "compress", false, "")
	flags.Lookup("compress").Hidden = true
	return command
}

func (f *materializeFlags) run(ctx context.Context) error {
	format, err := quadFormat(f.format, f.output)
	if err != nil {
		return err
	}
	if err := spareInputs(append(f.engine.inputs(), f.mapping), f.output); err != nil {
		return err
	}
	size, err := parseSize("--max-memory", f.maxMemory)
	if err != nil {
		return err
	}
	write := func(prefixes map[string]string, produce producer) error {
		if f.distinct {
			produce = distinct(ctx, size, produce)
		}
		return f.write(format, prefixes, produce)
	}
	described, base := len(f.engine.options.Descriptions) > 0, bareIRI(f.base)
	switch {
	case base != "" && !lexical.IsAbsoluteIRI(base):
		return diag.Errorf("--base %q is not an absolute IRI such as http://example.org/", f.base)
	case f.mapping != "" && !described && f.member == "":
		return write(nil, func(emit func(rdf.Quad) error) error {
			return rmlfiles.Materialize(ctx, f.mapping, base, func(message string) { warn(message) }, emit)
		})
	case f.mapping != "" || base != "" || !described:
		return diag.Errorf("give either --mapping FILE [--base IRI], or --fd FILE --member IRI")
	}
	engine, err := f.engine.open(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	member, err := chooseMember(f.member, engine.Prefixes(), engine.Members(), func(m fedquery.MemberInfo) []string { return m.ServiceIRIs })
	if err != nil {
		return err
	}
	return write(engine.Prefixes(), func(emit func(rdf.Quad) error) error {
		warnings, err := engine.Materialize(ctx, member.ServiceIRIs[0], emit)
		warn(warnings...)
		return err
	})
}

// producer gives emit the statements to write.
type producer func(emit func(rdf.Quad) error) error

func quadFormat(name, output string) (syntax.Format, error) {
	if format, ok := syntax.FormatOfName(name); ok {
		return format, nil
	}
	if name != "" {
		return 0, diag.Errorf("--results %q is not an RDF format; use one of %s", name, quadFormats)
	}
	if format, err := syntax.FormatOfFile(output); err == nil {
		return format, nil
	}
	return syntax.NQuads, nil
}

func (f *materializeFlags) write(format syntax.Format, prefixes map[string]string, produce producer) error {
	var written atomic.Int64
	status := func() string { return count(written.Load(), "statement") }
	write := func(w io.Writer) error {
		return withProgress(w, status, func(w io.Writer) error {
			out := syntax.NewWriter(w, format, prefixes)
			outcome := produce(func(quad rdf.Quad) error {
				written.Add(1)
				return out.Write(quad)
			})
			if outcome == nil || exitCode(outcome) == exitPartial {
				if err := out.Close(); err != nil {
					return err
				}
			}
			return outcome
		})
	}
	if f.compress || isGzip(f.output) {
		write = gzipped(write)
	}
	return writeOutput(f.output, write)
}
