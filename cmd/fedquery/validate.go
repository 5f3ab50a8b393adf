package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func init() { register(validateCommand) }

type validateFlags struct {
	engine     engineFlags
	query      queryFlags
	failOnTrue bool
	timeout    time.Duration
}

func validateCommand() *cobra.Command {
	var f validateFlags
	command := &cobra.Command{
		Use:   "validate (--fd FILE | --data FILE)... ASK-FILE...",
		Short: "Run ASK queries as checks of the data",
		Long: `Run ASK queries as checks of the data. A check passes if its answer is true.
A comment at the top of its file says what it checks, and is printed if it fails.`,
		Example: "  fedquery validate --fd federation.ttl checks/*.rq",
		RunE: func(command *cobra.Command, files []string) error {
			f.query.files = append(f.query.files, files...)
			return f.run(command.Context())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	f.query.add(flags)
	flags.Lookup("query").Usage = "run the check in `FILE`, or on standard input for - (repeatable)"
	f.engine.addAll(flags)
	flags.BoolVar(&f.failOnTrue, "fail-on-true", false, "the queries look for faults: a check passes if its answer is false")
	flags.DurationVar(&f.timeout, "timeout", 0, "fail a check that takes longer than a `TIME` such as 30s")
	return command
}

func (f *validateFlags) run(ctx context.Context) error {
	if len(f.query.files)+len(f.query.texts) == 0 {
		return diag.Errorf("there is no check; name one or more files that each hold an ASK query")
	}
	checks, unread := f.query.all(ctx)
	f.engine.implyUnlisted()
	engine, err := f.engine.open(ctx)
	if err != nil {
		return errors.Join(unread, err)
	}
	defer engine.Close()
	problems, options := []error{unread}, make([][]fedquery.QueryOption, len(checks))
	for i, check := range checks {
		options[i], err = f.prepare(engine, check)
		problems = append(problems, err)
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	var failed, open int
	for i, check := range checks {
		line := "ok    " + check.name
		switch answer, err := f.ask(ctx, engine, check, options[i]); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			line, open = fmt.Sprintf("ERROR %s: %v", check.name, err), open+1
		case answer == f.failOnTrue:
			line, failed = strings.TrimSuffix("FAIL  "+check.name+": "+purposeOf(check.text), ": "), failed+1
		}
		if _, err := fmt.Fprintln(stream{os.Stdout}, oneLine(line)); err != nil {
			return err
		}
	}
	switch {
	case open > 0:
		return fmt.Errorf("%d of %s failed, and %d got no complete answer", failed, count(len(checks), "check"), open)
	case failed > 0:
		return fmt.Errorf("%d of %s failed", failed, count(len(checks), "check"))
	}
	return nil
}

// prepare finds the faults of a check before any is run.
func (f *validateFlags) prepare(engine *fedquery.Engine, check source) ([]fedquery.QueryOption, error) {
	options, err := f.query.options(check, engine.Prefixes())
	if err != nil {
		return nil, err
	}
	if parsed, err := sparql.Parse(check.text, sparql.Options{Base: check.base, Prefixes: engine.Prefixes()}); err == nil && parsed.Form != algebra.Ask {
		return nil, diag.At(diag.Position{File: check.name}, "a check must be an ASK query")
	}
	_, err = engine.Check(check.text, options...)
	return options, err
}

func (f *validateFlags) ask(ctx context.Context, engine *fedquery.Engine, check source, options []fedquery.QueryOption) (answer bool, err error) {
	err = within(ctx, f.timeout, func(ctx context.Context) error {
		result, err := engine.Query(ctx, check.text, options...)
		if err != nil {
			return err
		}
		defer result.Close()
		answer, err = result.Boolean()
		for _, warning := range result.Warnings() {
			warn(check.name + ": " + warning)
		}
		return err
	})
	return answer, err
}

// purposeOf returns the comment that a query starts with.
func purposeOf(text string) string {
	var words []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if !strings.HasPrefix(line, "#") {
			break
		}
		words = append(words, strings.Fields(strings.TrimLeft(line, "#"))...)
	}
	return strings.Join(words, " ")
}
