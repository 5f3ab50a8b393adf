package main

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/agent"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/stored"
)

func init() { register(mcpCommand) }

// callsAtOnce bounds the memory that a client's parallel calls can take.
const callsAtOnce = 4

type mcpFlags struct {
	engine       engineFlags
	queries      string
	timeout      time.Duration
	allowPartial bool
}

func mcpCommand() *cobra.Command {
	var f mcpFlags
	command := &cobra.Command{
		Use:   "mcp (--fd FILE | --at IRI | --data FILE)...",
		Short: "Offer the federation to an AI agent, by the Model Context Protocol",
		Long: "Speak the Model Context Protocol on standard input and output, with the tools describe_federation, " +
			"check_query and run_query. An MCP client starts this command. For HTTP, use serve --mcp.",
		Args: noArguments,
		RunE: func(command *cobra.Command, _ []string) error { return f.run(command.Context()) },
	}
	flags := command.Flags()
	f.engine.addAll(flags)
	flags.Lookup("allow-unlisted").Hidden = true
	flags.StringVar(&f.queries, "queries", "", "give the .rq files in `DIR` as examples")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "fail a call that takes longer than a `TIME`")
	flags.BoolVar(&f.allowPartial, "allow-partial", false, "go on when a member fails, and mark the answer")
	return command
}

func (f *mcpFlags) run(ctx context.Context) error {
	switch {
	case f.engine.options.AllowUnlisted:
		return agent.ErrUnlisted
	case f.engine.namesNothing():
		return diag.Errorf("there is nothing to offer; give --fd FILE, --at IRI or --data FILE")
	case f.timeout <= 0:
		return diag.Errorf("--timeout must be above 0")
	}
	f.engine.options.RestrictForwarding = true
	engine, err := f.engine.open(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	queries, err := stored.Read(f.queries, engine.Prefixes())
	if err != nil {
		return err
	}
	host := f.host(ctx, engine)
	for _, query := range queries {
		host.Examples = append(host.Examples, agent.Example{Title: query.Title, Query: query.Text})
	}
	// Clients end a server by closing its input, or by a signal.
	if err := agent.NewServer(host).Run(ctx, &mcp.StdioTransport{}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// host stops the calls under way when the command's own context ends.
func (f *mcpFlags) host(command context.Context, engine *fedquery.Engine) agent.Host {
	var options []fedquery.QueryOption
	if f.allowPartial {
		options = append(options, fedquery.WithPartialAnswers())
	}
	places := semaphore.NewWeighted(callsAtOnce)
	return agent.Host{
		Engine: engine, Version: version(),
		Limit: func(ctx context.Context, call func(context.Context) error) error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(command, cancel)()
			return within(ctx, f.timeout, func(ctx context.Context) error {
				if err := places.Acquire(ctx, 1); err != nil {
					return err
				}
				defer places.Release(1)
				return call(ctx)
			})
		},
		Query: func(ctx context.Context, text string) (*fedquery.Result, func(), error) {
			result, err := engine.Query(ctx, text, options...)
			return result, func() { result.Close() }, err
		},
	}
}
