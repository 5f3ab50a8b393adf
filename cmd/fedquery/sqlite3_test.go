package main

import (
	"fmt"
	"io"
	"os"

	"github.com/ncruces/go-sqlite3"
)

// sqliteShell stands in for "sqlite3 FILE < SCRIPT" in the scripts and the manual, so that the tests need only Go.
func sqliteShell() {
	if err := runSQLiteScript(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSQLiteScript(path string) error {
	script, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	conn, err := sqlite3.Open(path)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Exec("PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; " + string(script))
}
