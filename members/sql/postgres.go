package sql

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// postgresSession fixes all that decides how values are written. A pooler would refuse most of it at start-up.
const postgresSession = `SET default_transaction_read_only = on; SET client_encoding = 'UTF8'; SET TimeZone = 'UTC';
SET DateStyle = 'ISO, YMD'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = 1; SET bytea_output = 'hex'`

type postgresConnection struct {
	*pgconn.PgConn
	row rowBuffer
	// quick holds statements by their text. It is nil once a prepared one has been stale, which ends all preparing.
	quick map[string]*quickStatement
}

func connectPostgres(ctx context.Context, d *database) (connection, error) {
	user, password, err := d.login(ctx)
	if err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(d.address.String())
	if err != nil {
		return nil, diag.Errorf("the driver cannot use its address: %v", err)
	}
	// A password that the driver has found in the environment may be meant for another server.
	config.Password = password
	if user != "" {
		config.User = user
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "fedquery"
	}
	declared, err := d.declaredTLS(ctx)
	if err != nil {
		return nil, err
	}
	if declared != nil {
		config.TLSConfig, config.Fallbacks = declared, nil
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !isPostgresOutage(refusal) {
		if strings.HasPrefix(refusal.Code, "28") {
			return nil, &loginError{errors.New(refusal.Message)}
		}
		return nil, &lastingError{errors.New(refusal.Message)}
	}
	if err != nil {
		return nil, err
	}
	c := &postgresConnection{PgConn: conn, quick: map[string]*quickStatement{}}
	if _, err := conn.Exec(ctx, postgresSession).ReadAll(); err != nil {
		c.close(false)
		return nil, err
	}
	return c, nil
}

// isPostgresOutage reports whether the server is starting, stopping or full, or has dropped the connection.
func isPostgresOutage(err *pgconn.PgError) bool {
	return strings.HasPrefix(err.Code, "57P") || strings.HasPrefix(err.Code, "08") || err.Code == "53300"
}

func postgresError(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !isPostgresOutage(refusal) {
		return &statementError{errors.New(refusal.Message)}
	}
	return err
}

func (c *postgresConnection) query(ctx context.Context, s statement, take func(unfold.Cells) error) error {
	values := make([][]byte, len(s.parameters))
	for i, value := range s.parameters {
		values[i] = append([]byte{}, value.(string)...)
	}
	return postgresError(c.execute(ctx, s.text, values, func(result *pgconn.ResultReader) (bool, error) {
		return c.read(result, s, take)
	}))
}

func (c *postgresConnection) read(result *pgconn.ResultReader, s statement, take func(unfold.Cells) error) (bool, error) {
	started := false
	for result.NextRow() {
		started = true
		c.row.reset()
		for i, text := range result.Values() {
			switch t := s.typeOf(i); {
			case text == nil:
				c.row.addNull()
			case t == unfold.Text && !utf8.Valid(text):
				return true, errNotUTF8
			case t == unfold.Binary:
				c.row.add(appendUpper(c.row.text, bytes.TrimPrefix(text, []byte(`\x`))))
			case t == unfold.Instant:
				c.row.add(appendCanonical(c.row.text, t, bytes.Replace(text, []byte("+00"), []byte("Z"), 1)))
			default:
				c.row.add(appendCanonical(c.row.text, t, text))
			}
		}
		if err := take(c.row.cells); err != nil {
			return true, err // Closing the result would read all of it.
		}
	}
	_, err := result.Close()
	return started, err
}

var errNotUTF8 = &lastingError{errors.New("a text column holds bytes that are not UTF-8; convert it in a view")}

// postgresTypes names the built-in types that are not read as text, by their fixed identifiers.
var postgresTypes = map[uint32]string{
	16: "bool", 17: "bytea", 20: "int8", 21: "int2", 23: "int4", 25: "text", 700: "float4", 701: "float8", 790: "money",
	1042: "bpchar", 1043: "varchar", 1082: "date", 1083: "time", 1114: "timestamp", 1184: "timestamptz", 1266: "timetz",
	1700: "numeric", 2950: "uuid",
}

func (c *postgresConnection) describe(ctx context.Context, query string) (infos []columnInfo, err error) {
	description, err := c.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, postgresError(err)
	}
	for _, field := range description.Fields {
		infos = append(infos, columnInfo{name: field.Name, typeName: postgresTypes[field.DataTypeOID]})
	}
	return infos, nil
}

func (c *postgresConnection) close(interrupted bool) {
	ctx, cancel := farewell()
	defer cancel()
	if interrupted {
		_ = c.CancelRequest(ctx) // The server may be gone, and then so is the statement.
	}
	_ = c.Close(ctx)
	_ = c.Conn().Close() // After a failure, the driver would wait long for a server that has fallen silent.
}
