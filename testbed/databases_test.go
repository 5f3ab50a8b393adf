//go:build interop

package testbed

import (
	"net/url"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/sqltest"
)

func databaseServer(s *Server) sqltest.Server {
	dialect, options := sqltest.PostgreSQL, ""
	if s == MariaDB {
		// The views of the W3C suite are standard SQL, and expect CHAR(n) to keep its padding.
		dialect, options = sqltest.MySQL,
			"?sql_mode="+url.QueryEscape("'ANSI_QUOTES,PIPES_AS_CONCAT,PAD_CHAR_TO_FULL_LENGTH,ONLY_FULL_GROUP_BY'")
	}
	return sqltest.Server{Dialect: dialect, Create: func(t testing.TB, script string) string {
		t.Helper()
		address, err := bed.CreateDatabase(t.Context(), s, script)
		if err != nil {
			t.Fatalf("%v in\n%.3000s", err, script)
		}
		return address + options
	}}
}

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	sqltest.Run(t, databaseServer(PostgreSQL))
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	sqltest.Run(t, databaseServer(MariaDB))
}
