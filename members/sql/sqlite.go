package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

type sqliteConnection struct {
	*sqlite3.Conn
	// path and file tell whether another file has taken the place of the one that is open.
	path string
	file os.FileInfo
	row  rowBuffer
}

// sqlitePath returns the file of an address such as sqlite:shop.db or sqlite:/srv/shop.db.
func sqlitePath(address *url.URL) string {
	path, err := url.PathUnescape(address.Opaque)
	if err != nil {
		path = address.Opaque
	}
	return filepath.FromSlash(cmp.Or(path, address.Host+address.Path))
}

func connectSQLite(ctx context.Context, d *database) (connection, error) {
	path := sqlitePath(d.address)
	file, err := os.Stat(path)
	if err != nil {
		return nil, &lastingError{fmt.Errorf("cannot open the database: %w", err)}
	}
	name := url.URL{Scheme: "file", Opaque: (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(),
		RawQuery: d.address.RawQuery}
	conn, err := sqlite3.OpenFlags(name.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, &lastingError{fmt.Errorf("cannot open the database %s: %w", path, err)}
	}
	c := &sqliteConnection{Conn: conn, path: path, file: file}
	// A writer's lock is waited out, until the read timeout ends the statement.
	_, timeout := d.client.Timeouts()
	conn.SetInterrupt(ctx)
	err = cmp.Or(conn.BusyTimeout(2*timeout), c.addFunctions(),
		conn.Exec("PRAGMA query_only = 1; SELECT 1 FROM sqlite_schema LIMIT 1"))
	conn.SetInterrupt(context.Background())
	if err != nil {
		c.close(false)
		return nil, &lastingError{fmt.Errorf("cannot read the database %s: %w", path, err)}
	}
	return c, nil
}

// open prepares a statement, and calls read with it.
func (c *sqliteConnection) open(ctx context.Context, s statement, read func(*sqlite3.Stmt) error) error {
	if now, err := os.Stat(c.path); err != nil || !os.SameFile(now, c.file) {
		return errors.New("the file has been replaced")
	}
	defer c.SetInterrupt(c.SetInterrupt(ctx))
	prepared, tail, err := c.Prepare(s.text)
	if err != nil {
		return &statementError{err}
	}
	defer prepared.Close()
	if strings.TrimSpace(tail) != "" {
		return &statementError{errors.New("there is more than one statement")}
	}
	for i, parameter := range s.parameters {
		switch value := parameter.(type) {
		case int64:
			err = prepared.BindInt64(i+1, value)
		case float64:
			err = prepared.BindFloat(i+1, value)
		case []byte:
			err = prepared.BindBlob(i+1, value)
		case string:
			err = prepared.BindText(i+1, value)
		}
		if err != nil {
			return &statementError{err}
		}
	}
	return read(prepared)
}

func (c *sqliteConnection) query(ctx context.Context, s statement, take func(unfold.Cells) error) error {
	return c.open(ctx, s, func(rows *sqlite3.Stmt) error {
		for rows.Step() {
			c.row.reset()
			for i := range rows.ColumnCount() {
				value := sqliteColumnValue(rows, i)
				if value.kind == sqlite3.NULL {
					c.row.addNull()
					continue
				}
				t := s.typeOf(i)
				if t == unfold.Text && !value.isText() {
					return errNotUTF8
				}
				c.row.add(value.appendLexical(c.row.text, t))
			}
			if err := take(c.row.cells); err != nil {
				return err
			}
		}
		if err := rows.Err(); err != nil {
			return &statementError{err}
		}
		return nil
	})
}

func (c *sqliteConnection) describe(ctx context.Context, query string) (infos []columnInfo, err error) {
	// Around a query, SQLite would rename the second of two columns with one name.
	query = strings.TrimSuffix(strings.TrimPrefix(query, "SELECT * FROM ("), ") t LIMIT 0")
	err = c.open(ctx, statement{text: query}, func(rows *sqlite3.Stmt) error {
		for i := range rows.ColumnCount() {
			infos = append(infos, columnInfo{name: rows.ColumnName(i), typeName: rows.ColumnDeclType(i)})
		}
		return nil
	})
	return infos, err
}

func (c *sqliteConnection) close(bool) { _ = c.Close() }
