package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/world"
)

//go:embed shop.sql
var script string

const (
	base     = "http://shop.example/"
	prefixes = "PREFIX : <" + base + "ns#>\nPREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
	member   = `PREFIX fd: <http://w3id.org/hefquin/feddesc#>
PREFIX fq: <https://w3id.org/fedquery/ns#>
[] a fd:WrappedFederationMember ; fd:serviceURI <http://shop.example/> ;
    fd:interface [ a fd:FixedEndpointInterface ; fd:supportedProtocol fq:SQLProtocol ; fd:endpointAddress %q ] ;
    fd:wrapper [ fq:mappingFile %q ] .
`
)

// shop is the database, with the path of its description and the connection for hand-written SQL.
type shop struct {
	address, description string
	conn                 *pgconn.PgConn
}

// openShop makes the database if it has no address yet.
func openShop(ctx context.Context, bed *testbed.Bed, address string) (*shop, error) {
	root, err := world.ProjectRoot()
	if err != nil {
		return nil, err
	}
	s := &shop{address: address}
	if address == "" {
		fmt.Fprintln(os.Stderr, "making the database")
		s.address, err = bed.CreateDatabase(ctx, testbed.PostgreSQL, script)
		if err != nil {
			return nil, err
		}
	}
	mapping := filepath.Join(root, "bench", "sql", "shop.r2rml.ttl")
	s.description, err = bed.WriteDescription(fmt.Sprintf(member, s.address, mapping), nil)
	if err != nil {
		return nil, err
	}
	s.conn, err = pgconn.Connect(ctx, s.address+"&timezone=UTC&datestyle=ISO")
	if err != nil || address != "" {
		return s, err
	}
	return s, s.exec(ctx, "VACUUM ANALYZE")
}

func (s *shop) exec(ctx context.Context, text string) error { return s.conn.Exec(ctx, text).Close() }

func (s *shop) close() { _ = s.conn.Close(context.Background()) }
