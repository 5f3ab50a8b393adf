package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fedquery/fedquery"
	_ "github.com/fedquery/fedquery/cmd/fedquery/internal/collector" // for its effect
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
)

const (
	exitComplete = 0
	exitFailed   = 1
	exitBadInput = 2
	exitPartial  = 3
	// Shells report an end by SIGINT and by SIGPIPE with these codes.
	exitInterrupted = 130
	exitClosedPipe  = 141
)

var commands []func() *cobra.Command

// register adds a subcommand. The error of its RunE decides the exit code.
func register(command func() *cobra.Command) { commands = append(commands, command) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ending = append(ending, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	signal.Ignore(syscall.SIGPIPE)

	root, started := rootCommand(), false
	for _, build := range commands {
		command := build()
		if action := command.RunE; action != nil {
			command.RunE = func(command *cobra.Command, args []string) error {
				started = true
				return action(command, args)
			}
		}
		root.AddCommand(command)
	}
	root.SetArgs(withCommand(args))
	command, err := root.ExecuteContextC(journal.WithDownloads(ctx, &downloads))
	switch {
	case err == nil:
		return exitComplete
	case ctx.Err() != nil:
		say("fedquery: interrupted")
		return exitInterrupted
	case errors.Is(err, errClosedPipe):
		return exitClosedPipe
	case !started:
		err = diag.Errorf("%s\nSee \"%s --help\".", strings.TrimSpace(err.Error()), command.CommandPath())
	}
	say("fedquery: %v", err)
	if caught, ok := errors.AsType[*panics.Error](err); ok {
		_, _ = os.Stderr.Write(caught.Stack)
	}
	return exitCode(err)
}

func exitCode(err error) int {
	if _, ok := errors.AsType[*fedquery.InputError](err); ok {
		return exitBadInput
	}
	if errors.Is(err, fedquery.ErrPartial) {
		return exitPartial
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fedquery",
		Short: "One SPARQL query over endpoints, fragment servers, web APIs and more",
		Long: `fedquery answers one SPARQL query over many sources. Flags without a command mean "query".

Exit codes: 0 a complete answer, 1 a failure, 2 bad usage or input, 3 a partial answer.`,
		Example:       "  fedquery demo\n  fedquery --fd federation.ttl --query query.rq",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print the version")
	root.SetVersionTemplate(fmt.Sprintf("fedquery {{.Version}} (%s, %s/%s)\n", runtime.Version(), runtime.GOOS, runtime.GOARCH))
	root.SetFlagErrorFunc(flagFault)
	root.SetGlobalNormalizationFunc(ownSpelling)
	return root
}

// interruptibly runs a step that takes no context, such as reading standard input, and abandons it when ctx ends.
func interruptibly[T any](ctx context.Context, step func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	panics.Go(func() (err error) {
		value, err = step()
		return err
	}, func(err error) { done <- err })
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, context.Cause(ctx)
	}
}

var errTimeout = errors.New("there was no complete answer within the --timeout")

// within runs work under the limit of --timeout, where 0 means none.
func within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	if limit < 0 {
		return diag.Errorf("--timeout %v is negative; give a time such as 30s", limit)
	}
	if limit == 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := work(ctx)
	if err != nil && exitCode(err) == exitFailed && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w of %v", errTimeout, limit)
	}
	return err
}
