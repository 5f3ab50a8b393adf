package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/cmd/fedquery/internal/bootstrap"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/catalog"
	"github.com/fedquery/fedquery/internal/dbaddress"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/sql"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// database is the part of a draft that only an SQL member has.
type database struct {
	// name is the prefix of its vocabulary, and the end of its service IRI.
	name string
	// login names the environment variables for a server. Its scheme is "" if none is set, and no login is sent.
	login  federation.Auth
	tables []*sql.Table
}

func isDatabase(address string) bool {
	return isSQLiteFile(address) || dbaddress.IsServer(address) ||
		strings.HasPrefix(address, "sqlite:") || strings.HasPrefix(address, "jdbc:")
}

// addDatabase reads the schema of a database.
func (d *description) addDatabase(ctx context.Context, address string) error {
	if isSQLiteFile(address) {
		address = dbaddress.SQLite(filepath.Clean(address), "")
	}
	db, err := databaseAt(address, d.names)
	if err == nil {
		err = db.readSchema(ctx, address)
	}
	if err != nil {
		return err
	}
	iri := draft.Namespace + db.name
	d.prefixes[db.name] = iri + "#"
	return d.add(iri, address, draft.Member{
		Comment: "An SQL database, with a mapping made from its schema. Queries see only the triples maps that are listed here.",
		IRI:     iri, Interface: fmt.Sprintf(databaseInterface, db.loginTurtle(), rdf.String(address)),
		Maps: bootstrap.Mapping(db.tables, db.name, iri+"/"),
	}.String())
}

// isSQLiteFile goes by a file's first bytes, since SQLite has no extension of its own.
func isSQLiteFile(path string) bool {
	const header = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return string(start) == header
}

// databaseAt names a database after its file, or after the last part of its address.
func databaseAt(address string, names draft.Names) (*database, error) {
	if path, _, ok := dbaddress.CutSQLite(address); ok {
		stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		return &database{name: names.Claim(bootstrap.Prefix(stem))}, nil
	}
	parsed, err := dbaddress.ParseServer(address)
	switch {
	case errors.Is(err, dbaddress.ErrPassword):
		return &database{}, diag.Errorf("%v; take it out, and set environment variables named after the database, "+
			"such as SHOP_USER and SHOP_PASSWORD for shop", err)
	case err != nil:
		return &database{}, diag.Errorf("%v", err)
	}
	parts := strings.Split(strings.Trim(parsed.Path, "/"), "/")
	db := &database{name: names.Claim(bootstrap.Prefix(parts[len(parts)-1]))}
	stem := strings.ToUpper(db.name)
	if strings.ContainsFunc(stem, func(r rune) bool { return r > '~' }) {
		stem = "FEDQUERY_DB" // A shell allows only ASCII in the name of a variable.
	}
	db.login = federation.Auth{UsernameEnv: stem + "_USER", PasswordEnv: stem + "_PASSWORD"}
	if os.Getenv(db.login.UsernameEnv)+os.Getenv(db.login.PasswordEnv) != "" {
		db.login.Scheme = federation.Basic
	}
	return db, nil
}

func (db *database) readSchema(ctx context.Context, address string) error {
	iri := draft.Namespace + db.name
	descriptor := federation.Member{ServiceIRIs: []string{iri}, Protocol: federation.SQL, Address: address}
	if db.login.Scheme != "" {
		descriptor.Access.Auth = db.login
	}
	member, client, err := catalog.Direct(descriptor, "")
	defer client.Close()
	if err != nil {
		return err
	}
	source := member.(*sql.Member)
	defer source.Close()
	db.tables, err = source.Tables(ctx)
	if refusal := sql.LoginRefusal(err); refusal != nil && db.login.Scheme == "" {
		err = fmt.Errorf("it refused the login; set the environment variables %s and %s: %w",
			db.login.UsernameEnv, db.login.PasswordEnv, refusal)
	}
	switch {
	case err != nil:
		return &fedquery.MemberError{Member: iri, Err: client.RedactError(err)}
	case len(db.tables) > 0:
		return nil
	case strings.HasPrefix(address, "postgres"):
		return diag.Errorf(
			"%s has no table that this user may read; name a schema other than public with ?search_path=NAME", address)
	}
	return diag.Errorf("%s has no table that this user may read", address)
}

func (db *database) loginTurtle() string {
	login := fmt.Sprintf(databaseLogin, db.login.UsernameEnv, db.login.PasswordEnv)
	switch {
	case db.login.PasswordEnv == "":
		return ""
	case db.login.Scheme == "":
		return strings.ReplaceAll("\n        If the database asks for a password:"+login, "\n        ", "\n        # ")
	}
	return login
}

const databaseLogin = `
        td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ;
            fd:envarForUsername %q ; fd:envarForPassword %q ] ;`

const databaseInterface = `a fd:FixedEndpointInterface ;
        fd:supportedProtocol fq:SQLProtocol ;%s
        fd:endpointAddress %v`
