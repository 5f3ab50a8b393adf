package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/demo"
	"github.com/fedquery/fedquery/server"
)

func init() { register(demoCommand) }

func demoCommand() *cobra.Command {
	var serve bool
	var f serveFlags
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run a query over a small built-in federation",
		Long:  "Start a small federation on this machine and run a query over it. It needs no network and no files.",
		Args:  noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			federation, err := demo.Start()
			if err != nil {
				return err
			}
			defer federation.Close()
			f.engine.options.Members, f.engine.options.Prefixes = federation.Members, federation.Prefixes
			if serve {
				for _, example := range federation.Examples {
					f.options.Examples = append(f.options.Examples, server.Example(example))
				}
				return f.serve(command.Context())
			}
			engine, err := fedquery.Open(f.engine.options)
			if err != nil {
				return err
			}
			defer engine.Close()
			return showDemo(command.Context(), engine, federation)
		},
	}
	command.Flags().BoolVar(&serve, "serve", false, "offer the federation as an endpoint, with example queries in the workbench")
	// The demo has serve's defaults, and of its flags those for the address.
	all := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	f.add(all)
	for _, name := range []string{"listen", "port", "allow-host", "mcp"} {
		command.Flags().AddFlag(all.Lookup(name))
	}
	return command
}

func showDemo(ctx context.Context, engine *fedquery.Engine, federation *demo.Federation) error {
	out, example := stream{os.Stdout}, federation.Examples[0]
	var members []string
	for _, member := range federation.Members {
		members = append(members, "  "+member.ServiceIRIs[0]+"\t"+federation.About[member.ServiceIRIs[0]])
	}
	introduction := "These members are now running inside fedquery, on this machine only:\n\n" + aligned(members) +
		"\n" + example.Title + "\n\n  " + strings.ReplaceAll(example.Query, "\n", "\n  ")
	if _, err := out.Write([]byte(strings.ReplaceAll(introduction, "\n  \n", "\n\n") + "\n\n")); err != nil {
		return err
	}
	result, err := engine.Query(ctx, example.Query)
	if err != nil {
		return err
	}
	err = result.Write(out, "text")
	warn(result.Warnings()...)
	if err != nil {
		return err
	}
	return printText(out, "\n"+statsText(result.Stats())+`
Now try your own sources:

  fedquery init https://example.org/sparql postgres://localhost/shop > federation.ttl
  fedquery query --fd federation.ttl --query query.rq`)
}
