package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ChinookScript returns the script that makes the Chinook sample database, for "PostgreSql", "MySql" or "Sqlite".
func (b *Bed) ChinookScript(dialect string) (string, error) {
	script, err := os.ReadFile(filepath.Join(string(b.data), "..", "chinook", "Chinook_"+dialect+".sql"))
	if err != nil {
		return "", fmt.Errorf("the Chinook database is missing; docs/testing.md says where it is published: %w", err)
	}
	return string(script), nil
}

// LoadChinook makes the database chinook in PostgreSQL, or Chinook in MariaDB, anew. It returns an address with no user.
func (b *Bed) LoadChinook(ctx context.Context, s *Server) (address string, err error) {
	script, err := b.ChinookScript(map[*Server]string{PostgreSQL: "PostgreSql", MariaDB: "MySql"}[s])
	if err != nil {
		return "", err
	}
	host, err := b.Host(s)
	if err != nil {
		return "", err
	}
	if s == MariaDB {
		return "mysql://" + host + "/Chinook", runMariaDB(ctx, host, "", script)
	}
	// The script is for psql, whose \c connects to the new database.
	_, script, _ = strings.Cut(script, `\c chinook;`)
	for _, statement := range []string{"DROP DATABASE IF EXISTS chinook WITH (FORCE)", "CREATE DATABASE chinook"} {
		if err := runPostgreSQL(ctx, host, "postgres", statement); err != nil {
			return "", err
		}
	}
	return "postgres://" + host + "/chinook", runPostgreSQL(ctx, host, "chinook", script)
}
