package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/holdings"
)

func init() { register(describeCommand) }

type describeFlags struct {
	engine         engineFlags
	members        []string
	search, format string
}

func describeCommand() *cobra.Command {
	var f describeFlags
	command := &cobra.Command{
		Use:   "describe (--fd FILE | --at IRI | --data FILE)... [--member IRI]... [--search TEXT]",
		Short: "List the classes, predicates and sample values of members",
		Long: "List the classes, predicates, parameters and sample values of each member, and the links between " +
			"members. A member that is in the --summary is sent no request, and any other a few small ones.",
		Example: "  fedquery describe --fd federation.ttl\n  fedquery describe --fd federation.ttl --search name",
		Args:    noArguments,
		RunE:    func(command *cobra.Command, _ []string) error { return f.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.members, "member", nil, "describe only the member `IRI` (repeatable)")
	flags.StringVar(&f.search, "search", "", "show only the terms with `TEXT` in a name or sample value")
	flags.StringVar(&f.format, "format", "text", "print the catalog as text or json")
	offer(command, "format", "text, json")
	f.engine.addAll(flags)
	return command
}

func (f *describeFlags) run(ctx context.Context) error {
	if f.engine.namesNothing() {
		return diag.Errorf("there is nothing to describe; give --fd FILE, --at IRI or --data FILE")
	}
	format := strings.ToLower(f.format)
	if format != "text" && format != "json" {
		return diag.Errorf("--format %q is not text or json", f.format)
	}
	engine, err := f.engine.open(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	prefixes := engine.Prefixes()
	for i, name := range f.members {
		f.members[i] = holdings.Expand(name, prefixes)
	}
	stop := showProgress(func() string { return "asking the members" })
	all, err := holdings.Of(engine).Catalog(ctx, f.members...)
	stop()
	if err != nil {
		return err
	}
	found := all.Search(f.search, prefixes)
	err = writeOutput("", func(w io.Writer) error {
		if format == "json" {
			return json.NewEncoder(w).Encode(found)
		}
		_, err := io.WriteString(w, catalogText(found, holdings.WithStandard(prefixes)))
		return err
	})
	if classes, predicates, _ := found.Terms(); len(classes)+len(predicates) == 0 && f.search != "" {
		warn(fmt.Sprintf("no class or predicate has %q in its name or sample values", f.search))
	}
	if warn(all.Warnings()...); err == nil && len(all.Warnings()) > 0 {
		return fmt.Errorf("%w: %s could not be asked", fedquery.ErrPartial, count(len(all.Warnings()), "member"))
	}
	return err
}

func catalogText(c *holdings.Catalog, prefixes map[string]string) string {
	var blocks []string
	for _, m := range c.Members {
		blocks = append(blocks, memberText(m, prefixes)...)
	}
	var links [][]string
	for _, l := range c.Links {
		row := holdings.Names([]string{l.From, l.Predicate, l.To}, prefixes)
		evidence := "IRIs that look alike"
		if l.Seen {
			evidence = "the same IRIs"
		}
		links = append(links, append(row, evidence))
	}
	if links != nil {
		blocks = append(blocks, "Links\n", catalogTable("from\tpredicate\tto\tshown by", links))
	}
	return strings.Join(blocks, "\n")
}

func memberText(m *holdings.Member, prefixes map[string]string) (blocks []string) {
	about := m.Kind
	if m.Triples > 0 {
		about += ", " + count(m.Triples, "triple")
	}
	title := oneLine(fmt.Sprintf("%s (%s): %s", holdings.Name(m.IRI, prefixes), about, m.Origin())) + "\n"
	for _, p := range m.Parameters {
		title += "  parameter " + oneLine(p.Text(prefixes)) + "\n"
	}
	known := func(n int64) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }
	list := func(iris ...string) string { return strings.Join(holdings.Names(iris, prefixes), " ") }
	var classes, predicates [][]string
	for _, class := range m.Classes {
		classes = append(classes, []string{list(class.IRI), known(class.Instances), list(class.Predicates...)})
	}
	for _, p := range m.Predicates {
		objects := strings.TrimSpace(list(p.Datatypes...) + " " + list(p.Targets...))
		samples := strings.Join(p.Values(prefixes), ", ")
		predicates = append(predicates, []string{list(p.IRI), known(p.Triples), objects, samples})
	}
	blocks = []string{title}
	if classes != nil {
		blocks = append(blocks, catalogTable("class\tinstances\tpredicates", classes))
	}
	if predicates != nil {
		blocks = append(blocks, catalogTable("predicate\ttriples\tobjects\tfor example", predicates))
	}
	return blocks
}

func catalogTable(header string, rows [][]string) string {
	lines := []string{"  " + header}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
		}
		lines = append(lines, "  "+strings.Join(row, "\t"))
	}
	var text strings.Builder
	for line := range strings.Lines(aligned(lines)) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return text.String()
}
