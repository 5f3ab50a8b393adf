package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/otlp"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/server"
)

func init() { register(serveCommand) }

type serveFlags struct {
	engine                                     engineFlags
	listen                                     listenFlags
	options                                    server.Options
	maxQuerySize, tokenVariable, configuration string
	logFormat, logLevel                        string
	shutdownTimeout, refreshSummary            time.Duration
}

func serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Offer the federation as a SPARQL endpoint, with a workbench",
		Long: `Offer the federation as a SPARQL endpoint at /sparql, with a workbench for the browser at /.

SIGHUP reads the files again. SIGTERM or Ctrl-C lets the queries under way end, and stops.
Traces go to the collector at OTEL_EXPORTER_OTLP_ENDPOINT, if that is set.`,
		Example: "  fedquery serve --fd federation.ttl\n  fedquery serve --fd federation.ttl --listen :8080 --token-env FEDQUERY_TOKEN",
		Args:    noArguments,
		RunE: func(command *cobra.Command, _ []string) error {
			if f.engine.namesNothing() && !f.engine.options.AllowUnlisted {
				return diag.Errorf("there is nothing to serve; give --fd, --data, --graph or --at, or try \"fedquery demo --serve\"")
			}
			return f.serve(command.Context())
		},
	}
	f.add(command.Flags())
	return command
}

func (f *serveFlags) add(flags *pflag.FlagSet) {
	f.engine.addAll(flags)
	// Many queries share a server's memory.
	f.engine.maxMemory = "256MiB"
	flags.Lookup("max-memory").DefValue = f.engine.maxMemory
	flags.StringVar(&f.engine.cacheMemory, "cache-memory", "256MiB", "keep members' replies in a `SIZE` of memory")
	flags.DurationVar(&f.refreshSummary, "refresh-summary", 0, "make the file of --summary in the background, and again after each `TIME`")
	f.listen.add(flags)
	flags.StringVar(&f.options.Queries, "queries", "", "answer each .rq file in `DIR` at /queries/NAME, and offer it as an example")
	flags.BoolVar(&f.options.MCP, "mcp", false, "offer the Model Context Protocol at /mcp")
	flags.StringVar(&f.tokenVariable, "token-env", "", "require the bearer token in the environment variable `NAME`")
	flags.StringArrayVar(&f.options.Origins, "cors", nil, "let web pages of an `ORIGIN` send queries, or of all for * (repeatable)")
	flags.StringVar(&f.maxQuerySize, "max-query-size", "1MiB", "refuse a query whose text is larger than a `SIZE`")
	flags.DurationVar(&f.options.Timeout, "timeout", 5*time.Minute, "fail a query that takes longer than a `TIME`")
	flags.IntVar(&f.options.MaxRunning, "max-running", 64, "run at most `N` queries at once, each with its own --max-memory")
	flags.IntVar(&f.options.MaxWaiting, "max-waiting", 1000, "let `N` more queries wait for their turn")
	flags.BoolVar(&f.options.AllowPartial, "allow-partial", false, "go on when a member fails, and mark the answer with Fedquery-Partial")
	flags.DurationVar(&f.shutdownTimeout, "shutdown-timeout", 25*time.Second, "on stopping, wait a `TIME` for the queries under way")
	flags.StringVar(&f.logFormat, "log-format", "text", "write the log as text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "log from debug, info, warn or error up; debug adds the text of queries")
	flags.StringVar(&f.configuration, "confDescr", "", "")
	flags.Lookup("confDescr").Hidden = true
}

// serverOptions returns what the flags say about clients. Its error lists every problem.
func (f *serveFlags) serverOptions() (server.Options, error) {
	options := f.options
	var sizeErr, logErr error
	options.MaxQuerySize, sizeErr = parseSize("--max-query-size", f.maxQuerySize)
	options.Logger, logErr = newLogger(f.logFormat, f.logLevel)
	problems := []error{sizeErr, logErr}
	if options.Timeout <= 0 || options.MaxRunning <= 0 || options.MaxWaiting <= 0 {
		problems = append(problems, diag.Errorf("--timeout, --max-running and --max-waiting must be above 0"))
	}
	if f.refreshSummary < 0 || f.refreshSummary > 0 && f.engine.options.Summary == "" {
		problems = append(problems, diag.Errorf("--refresh-summary needs a time such as 1h, and --summary FILE to write to"))
	}
	if f.tokenVariable != "" {
		options.Token = strings.TrimSpace(os.Getenv(f.tokenVariable))
		if options.Token == "" {
			// The message leaves the name out, in case the token itself was given in its place.
			problems = append(problems, diag.Errorf("the environment variable that --token-env names is not set, or empty"))
		}
	}
	return options, errors.Join(problems...)
}

func newLogger(format, levelName string) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(levelName)) != nil {
		return nil, diag.Errorf("--log-level %q is not debug, info, warn or error", levelName)
	}
	switch strings.ToLower(format) {
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})), nil
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})), nil
	}
	return nil, diag.Errorf("--log-format %q is not text or json", format)
}

// serve runs the server until ctx ends.
func (f *serveFlags) serve(ctx context.Context) error {
	hangUps := make(chan os.Signal, 1)
	signal.Reset(syscall.SIGHUP) // It ends every other command.
	signal.Notify(hangUps, syscall.SIGHUP)
	options, optionsErr := f.serverOptions()
	federation, federationErr := f.resolve(ctx)
	if err := errors.Join(optionsErr, federationErr); err != nil {
		return err
	}
	log := options.Logger
	if f.configuration != "" {
		log.Warn("--confDescr is ignored: fedquery needs no engine configuration")
	}
	tracing, err := otlp.FromEnvironment(version(), func(err error) { log.Warn("traces were lost", "error", err) })
	if err != nil {
		return err
	}
	if tracing != nil {
		options.Tracing = tracing
		defer briefly(tracing.Shutdown)
	}
	endpoint, err := interruptibly(ctx, func() (*server.Server, error) { return server.Open(federation, options) })
	if err != nil {
		return err
	}
	defer briefly(endpoint.Shutdown)
	site, err := f.listen.start(endpoint, options)
	if err != nil {
		return err
	}
	defer briefly(site.Shutdown)
	if federation.AllowUnlisted {
		log.Warn("--allow-unlisted lets every client make this server call any address")
	}
	log.Info("serving", "workbench", site.address+"/", "endpoint", site.address+"/sparql")

	if f.refreshSummary > 0 {
		go f.keepSummaryFresh(ctx, endpoint, log)
	}
	go func() {
		for range hangUps {
			if err := panics.Call(func() error { return f.reload(ctx, endpoint) }); err != nil {
				log.Error("the reload failed, and the federation stays as it was", "error", err)
			} else {
				log.Info("reloaded")
			}
			if err := site.loadCertificate(); err != nil {
				log.Error("the certificate stays as it was", "error", err)
			}
		}
	}()
	select {
	case err := <-site.failed:
		return err
	case <-ctx.Done():
	}
	log.Info("shutting down")
	patience, cancel := context.WithTimeout(context.Background(), f.shutdownTimeout)
	defer cancel()
	if endpoint.Shutdown(patience) != nil {
		log.Warn("queries that outlasted --shutdown-timeout were cancelled")
	}
	return nil
}

func (f *serveFlags) reload(ctx context.Context, endpoint *server.Server) error {
	federation, err := f.resolve(ctx)
	if err != nil {
		return err
	}
	return endpoint.Reload(federation)
}

// briefly gives a last step a little time. The program ends whether it succeeds or not.
func briefly(step func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = step(ctx)
}
