package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/server"
)

// This file is --refresh-summary.

// resolve leaves out a summary that the server has yet to make.
func (f *serveFlags) resolve(ctx context.Context) (fedquery.Options, error) {
	federation, err := f.engine.resolve(ctx)
	if _, missing := os.Stat(federation.Summary); f.refreshSummary > 0 && errors.Is(missing, fs.ErrNotExist) {
		federation.Summary = ""
	}
	return federation, err
}

// keepSummaryFresh profiles the members at once and then after each pause, until ctx ends.
func (f *serveFlags) keepSummaryFresh(ctx context.Context, endpoint *server.Server, log *slog.Logger) {
	for {
		err := panics.Call(func() error {
			if err := f.writeSummary(ctx, log); err != nil {
				return err
			}
			return f.reload(ctx, endpoint)
		})
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			log.Error("the summary could not be refreshed", "error", err)
		default:
			log.Info("refreshed the summary")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(f.refreshSummary):
		}
	}
}

// writeSummary leaves out the members that fail, so that queries probe them.
func (f *serveFlags) writeSummary(ctx context.Context, log *slog.Logger) error {
	options, err := f.engine.resolve(ctx)
	if err != nil {
		return err
	}
	path := options.Summary
	options.Summary, options.NoCache = "", true // A cached reply would describe old data.
	engine, err := fedquery.Open(options)
	if err != nil {
		return err
	}
	defer engine.Close()
	profile, err := engine.RefreshProfile(ctx, path, max(summaryLifetime, 3*f.refreshSummary), fedquery.WithPartialAnswers())
	if profile == nil {
		return err
	}
	for _, warning := range profile.Warnings() {
		log.Warn(warning)
	}
	return writeOutput(path, profile.WriteSummary)
}
