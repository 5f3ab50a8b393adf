package demo

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

// writeFares makes a SQLite database with two made-up fares for each route.
func writeFares(path string) error {
	script := `PRAGMA synchronous = OFF; BEGIN;
CREATE TABLE fare (id INTEGER PRIMARY KEY, route TEXT NOT NULL, cabin TEXT NOT NULL, euros INTEGER NOT NULL) STRICT;`
	for _, r := range routes() {
		economy := 40 + r.km/20
		script += fmt.Sprintf("INSERT INTO fare (route, cabin, euros) VALUES ('%s', 'economy', %d), ('%[1]s', 'business', %[3]d);",
			r.from+"-"+r.to, economy, 3*economy)
	}
	conn, err := sqlite3.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(script+"COMMIT"), conn.Close())
}
