package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
)

func init() { register(profileCommand) }

const summaryLifetime = 7 * 24 * time.Hour

type profileFlags struct {
	engine             engineFlags
	output             string
	expires            time.Duration
	void, allowPartial bool
}

func profileCommand() *cobra.Command {
	var f profileFlags
	command := &cobra.Command{
		Use:   "profile (--fd FILE | --at IRI | --data FILE)... [-o FILE]",
		Short: "Describe what members hold, and write a summary for --summary",
		Long: "Print the classes, predicates and IRI authorities of each member. With -o, also write the summary with which " +
			"query and serve leave out the members that cannot contribute.",
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	f.engine.addDescriptions(flags)
	flags.StringArrayVar(&f.engine.options.At, "at", nil, "profile only the member or endpoint `IRI` (repeatable)")
	f.engine.addData(flags)
	flags.StringVarP(&f.output, "output-file", "o", "", "write the summary to `FILE`, or refresh the one that is there")
	flags.DurationVar(&f.expires, "expires", summaryLifetime, "trust the summary for this `TIME`")
	flags.BoolVar(&f.void, "void", false, "print VoID in Turtle instead of the report")
	flags.BoolVar(&f.allowPartial, "allow-partial", false, "leave out the members that fail")
	return command
}

func (f *profileFlags) run(ctx context.Context) error {
	if f.engine.namesNothing() {
		return diag.Errorf("there is nothing to profile; give --fd FILE, --at IRI or --data FILE")
	}
	if f.expires <= 0 {
		return diag.Errorf("--expires %v is over at once; give a time such as 24h", f.expires)
	}
	engine, err := f.engine.open(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	if f.output == "" {
		return f.profile(ctx, engine, io.Discard)
	}
	return writeOutput(f.output, func(w io.Writer) error { return f.profile(ctx, engine, w) })
}

func (f *profileFlags) profile(ctx context.Context, engine *fedquery.Engine, summary io.Writer) error {
	var options []fedquery.QueryOption
	if f.allowPartial {
		options = append(options, fedquery.WithPartialAnswers())
	}
	var profile *fedquery.Profile
	outcome := withProgress(io.Discard, func() string { return "reading the members" }, func(io.Writer) (err error) {
		profile, err = engine.RefreshProfile(ctx, f.output, f.expires, options...)
		return err
	})
	if profile == nil {
		return outcome
	}
	warn(profile.Warnings()...)
	if err := profile.WriteSummary(summary); err != nil {
		return err
	}
	report := profile.WriteReport
	if f.void {
		report = profile.WriteVoID
	}
	// The summary is worth keeping though the report's reader has left.
	if err := writeOutput("", report); err != nil && !errors.Is(err, errClosedPipe) {
		return err
	}
	return outcome
}
