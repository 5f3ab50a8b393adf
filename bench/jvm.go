package main

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fedquery/fedquery/testbed/install"
)

//go:embed launchers/*.java
var javaLaunchers embed.FS

// A jvmPeer is a Java engine that speaks only SPARQL and selects no sources.
type jvmPeer struct {
	// class is its launcher, and artifacts are its Maven coordinates.
	class     string
	artifacts []string
}

var (
	jena  = jvmPeer{"Jena", []string{"org.apache.jena:jena-arq:5.6.0"}}
	rdf4j = jvmPeer{"Rdf4j", []string{
		"org.eclipse.rdf4j:rdf4j-repository-manager:5.2.1",
		"org.eclipse.rdf4j:rdf4j-sail-memory:5.2.1",
		"org.eclipse.rdf4j:rdf4j-queryresultio-sparqljson:5.2.1",
	}}
)

// asWritten runs queries that have SERVICE clauses.
func (p jvmPeer) asWritten(ctx context.Context, s *setting) (runner, error) {
	if s.selectsSources {
		return nil, errUnsupported
	}
	return p.start(ctx, s, func(q query) (string, error) { return s.withAddresses(q.text, true) })
}

// assigned runs the source assignments of queries that have none.
func (p jvmPeer) assigned(ctx context.Context, s *setting) (runner, error) {
	if !s.selectsSources {
		return nil, errUnsupported
	}
	return p.start(ctx, s, func(q query) (string, error) { return s.withAddresses(q.withServices, true) })
}

func (p jvmPeer) start(ctx context.Context, s *setting, task func(query) (string, error)) (runner, error) {
	libraries, err := install.Maven(ctx, p.artifacts...)
	if err == nil {
		err = install.Debian(ctx, "javac", "default-jdk-headless")
	}
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(s.dir, p.class)
	if err := os.CopyFS(dir, javaLaunchers); err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "launchers")
	classPath := dir + string(os.PathListSeparator) + libraries
	if output, err := program(ctx, []string{"javac", "-proc:none", "-cp", classPath, filepath.Join(dir, p.class+".java")}).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("javac: %w: %s", err, output)
	}
	return resident(ctx, s, []string{"java", "-Xmx2g", "-cp", classPath, p.class}, task)
}
