package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery/internal/diag"
)

// withCommand puts "query" before flags that come without a command, also in a shell's request for completions.
// So it does before a file's name or a query's text, for which that command names the flag.
func withCommand(args []string) []string {
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return slices.Concat(args[:1], withCommand(args[1:]))
	}
	if len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.ContainsAny(args[0], ".{")) && !slices.Contains([]string{"-h", "--help", "--version"}, args[0]) {
		return append([]string{"query"}, args...)
	}
	return args
}

func noArguments(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case strings.Contains(args[0], "{"):
		return fmt.Errorf("the argument %q belongs to no flag; write -e before a query, and put all of it in quotes", args[0])
	}
	return fmt.Errorf("the argument %q belongs to no flag; write a flag, such as --fd or --query, before each file", args[0])
}

// offer gives the shell the choices of a flag to complete.
func offer(command *cobra.Command, flag, choices string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(strings.Split(choices, ", "), cobra.ShellCompDirectiveNoFileComp))
}

// flagFault adds the remedy to the flag parser's errors.
func flagFault(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Value.Type() == "duration" {
		return fmt.Errorf("--%s %q is not a time with a unit, such as 30s or 5m", invalid.GetFlag().Name, invalid.GetValue())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name, dashes := unknown.GetSpecifiedName(), "--"
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		name, _, _ = strings.Cut(letters, "=")
		dashes = "-"
	}
	return fmt.Errorf("there is no flag %s%s%s", dashes, name, remedyFor(command, name))
}

// otherNames gives the flags for which other programs, HeFQUIN's among them, have names that do not work here.
var otherNames = map[string]string{
	"format": "--results", "output": "-o FILE or --results FORMAT", "out": "-o FILE or --results FORMAT",
	"endpoint": "--at", "service": "--at", "verbose": "--stats", "v": "--stats", "debug": "--stats",
}

func remedyFor(command *cobra.Command, name string) string {
	if command.Flag(name) != nil {
		return "; write --" + name
	}
	if own, ok := otherNames[name]; ok && command.Flag("stats") != nil {
		return "; did you mean " + own + "?"
	}
	for _, other := range slices.Concat(command.Root().Commands(), []*cobra.Command{command.Root()}) {
		if other.Flag(name) != nil {
			return fmt.Sprintf(" here; %q has it", other.CommandPath())
		}
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		// A flag of quite another length, or with another first letter, is no slip of the fingers.
		if name != "" && strings.EqualFold(flag.Name[:1], name[:1]) && max(len(flag.Name)-len(name), len(name)-len(flag.Name)) < 3 {
			names = append(names, flag.Name)
		}
	})
	if nearest := diag.Nearest(name, names); nearest != "" {
		return "; did you mean --" + nearest + "?"
	}
	return ""
}
