package sql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// mysqlSession also lifts the limit on rows that a server may set for all sessions, and keeps the optimiser from trying
// every order of a large join.
var mysqlSession = []string{
	"SET NAMES utf8mb4, time_zone = '+00:00', sql_select_limit = 18446744073709551615, optimizer_search_depth = 3, " +
		"max_sort_length = " + strconv.Itoa(mysqlSortBytes),
	"SET SESSION TRANSACTION READ ONLY",
}

type mysqlConnection struct {
	driver.Conn
	connector driver.Connector
	// id names the session to the server.
	id  string
	row rowBuffer
}

func connectMySQL(ctx context.Context, d *database) (connection, error) {
	config, err := mysqlConfig(ctx, d)
	if err != nil {
		return nil, err
	}
	connector, err := mysqldriver.NewConnector(config)
	if err != nil {
		return nil, diag.Errorf("the driver cannot use its address: %v", err)
	}
	conn, err := connector.Connect(ctx)
	if refusal, ok := errors.AsType[*mysqldriver.MySQLError](err); ok && !isMySQLOutage(refusal) {
		if string(refusal.SQLState[:]) == "28000" {
			return nil, &loginError{errors.New(refusal.Message)}
		}
		return nil, &lastingError{errors.New(refusal.Message)}
	}
	if err != nil {
		return nil, err
	}
	c := &mysqlConnection{Conn: conn, connector: connector}
	for _, setting := range mysqlSession {
		if err == nil {
			_, err = conn.(driver.ExecerContext).ExecContext(ctx, setting, nil)
		}
	}
	if err == nil {
		err = c.query(ctx, statement{text: "SELECT CONNECTION_ID()"}, func(cells unfold.Cells) error {
			c.id = string(cells[0])
			return nil
		})
	}
	if err != nil {
		c.close(false)
		return nil, err
	}
	return c, nil
}

func mysqlConfig(ctx context.Context, d *database) (*mysqldriver.Config, error) {
	options := d.address.Query()
	if !options.Has("tls") {
		options.Set("tls", "preferred")
	}
	host := net.JoinHostPort(d.address.Hostname(), cmp.Or(d.address.Port(), "3306"))
	config, err := mysqldriver.ParseDSN("tcp(" + host + ")/?" + options.Encode())
	if err != nil {
		return nil, diag.Errorf("the driver cannot use its address: %v", err)
	}
	config.DBName, config.Logger = strings.TrimPrefix(d.address.Path, "/"), &mysqldriver.NopLogger{}
	config.ParseTime, config.ColumnsWithAlias, config.MultiStatements, config.AllowAllFiles = false, false, false, false
	declared, err := d.declaredTLS(ctx)
	if err != nil {
		return nil, err
	}
	if declared != nil {
		config.TLS, config.AllowFallbackToPlaintext = declared, false
		config.TLSConfig = ""
	}
	config.User, config.Passwd, err = d.login(ctx)
	return config, err
}

// isMySQLOutage reports whether the server is full or stopping, or has ended the session.
func isMySQLOutage(err *mysqldriver.MySQLError) bool {
	const tooManyConnections, killed, idleTooLong = 1040, 1927, 4031
	return string(err.SQLState[:2]) == "08" || err.Number == tooManyConnections || err.Number == killed ||
		err.Number == idleTooLong
}

func mysqlError(err error) error {
	if refusal, ok := errors.AsType[*mysqldriver.MySQLError](err); ok && !isMySQLOutage(refusal) {
		return &statementError{errors.New(refusal.Message)}
	}
	return err
}

// open runs a statement, and calls read with its result.
func (c *mysqlConnection) open(ctx context.Context, s statement, read func(driver.Rows) error) error {
	prepared, err := c.Conn.(driver.ConnPrepareContext).PrepareContext(ctx, s.text)
	if err != nil {
		return mysqlError(err)
	}
	args := make([]driver.NamedValue, len(s.parameters))
	for i, value := range s.parameters {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	rows, err := prepared.(driver.StmtQueryContext).QueryContext(ctx, args)
	if err != nil {
		_ = prepared.Close()
		return mysqlError(err)
	}
	if err := read(rows); err != nil {
		return err // Closing the rows would read all of them.
	}
	return cmp.Or(rows.Close(), prepared.Close())
}

func (c *mysqlConnection) query(ctx context.Context, s statement, take func(unfold.Cells) error) error {
	return c.open(ctx, s, func(rows driver.Rows) error {
		values := make([]driver.Value, len(rows.Columns()))
		for {
			err := rows.Next(values)
			if err == io.EOF { //nolint:errorlint // A wrapped io.EOF is a broken connection.
				return nil
			}
			if refusal, ok := errors.AsType[*statementError](mysqlError(err)); ok {
				return &lastingError{refusal.error} // The rows are still open, so the connection is given up.
			}
			if err != nil {
				return err
			}
			c.row.reset()
			for i, value := range values {
				c.add(s.typeOf(i), value)
			}
			if err := take(c.row.cells); err != nil {
				return err
			}
		}
	})
}

func (c *mysqlConnection) add(t unfold.Type, value driver.Value) {
	var text []byte
	switch value := value.(type) {
	case nil:
		c.row.addNull()
		return
	case []byte:
		text = value
	case int64:
		text = strconv.AppendInt(make([]byte, 0, int64Digits), value, 10)
	default:
		text = fmt.Append(nil, value)
	}
	switch t {
	case unfold.Binary:
		c.row.add(appendHex(c.row.text, text))
	case unfold.Instant:
		c.row.add(append(appendCanonical(c.row.text, t, text), 'Z'))
	default:
		c.row.add(appendCanonical(c.row.text, t, text))
	}
}

func (c *mysqlConnection) describe(ctx context.Context, query string) (infos []columnInfo, err error) {
	err = c.open(ctx, statement{text: query}, func(rows driver.Rows) error {
		for i, name := range rows.Columns() {
			typeName := strings.ToLower(rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i))
			digits, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i)
			info := columnInfo{name: name, typeName: strings.TrimPrefix(typeName, "unsigned ")}
			if typeName == "decimal" {
				info.digits, info.scale = int(digits)+1, int(scale) // The driver takes one place to be the sign's.
			}
			infos = append(infos, info)
		}
		return nil
	})
	return infos, err
}

// close asks over another connection to end an interrupted statement, which would run on until it next sends a row.
func (c *mysqlConnection) close(interrupted bool) {
	_ = c.Close()
	if !interrupted {
		return
	}
	ctx, cancel := farewell()
	defer cancel()
	if other, err := c.connector.Connect(ctx); err == nil {
		_, _ = other.(driver.ExecerContext).ExecContext(ctx, "KILL QUERY "+c.id, nil) // It may have ended already.
		_ = other.Close()
	}
}
