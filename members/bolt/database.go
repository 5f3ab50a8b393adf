package bolt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	_ "time/tzdata" // The driver looks up each named zone, and a container may have no zoneinfo.

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/access"
)

// database runs Cypher under a member's limits.
type database struct {
	descriptor federation.Member
	client     *access.Client

	mu     sync.Mutex
	driver neo4j.DriverWithContext
	// version is the major version of the protocol, which is that of Neo4j 4 and 5, or 0 until it is needed.
	version atomic.Int64
}

type statement struct {
	cypher     string
	parameters map[string]any
	// cypherForVersion4, unless empty, replaces cypher at Neo4j 4.
	cypherForVersion4 string
	// bounded says that the result is small. Reading it to its end is then cheaper than dropping the connection.
	bounded bool
	// summary, unless nil, gets the summary that follows the last record.
	summary *neo4j.ResultSummary
}

// run calls take for each record, and returns its error. Take must not wait for a consumer.
func (d *database) run(ctx context.Context, s statement, take func(record []any) error) error {
	driver, err := d.open(ctx)
	if err != nil {
		return err
	}
	return d.client.Run(ctx, strings.Join(strings.Fields(s.cypher), " "), func(ctx context.Context) (int64, error) {
		return 0, d.attempt(ctx, driver, s, take) // The driver does not tell how many bytes it read.
	})
}

var errSilent = errors.New("the database is silent")

func (d *database) attempt(
	outer context.Context, driver neo4j.DriverWithContext, s statement, take func([]any) error,
) error {
	connect, read := d.client.Timeouts()
	ctx, cancel := context.WithCancelCause(outer)
	defer cancel(nil)
	silence := time.AfterFunc(read, func() { cancel(errSilent) })
	defer silence.Stop()
	// The driver notices cancellation during a read only if the context has a deadline.
	ctx, release := context.WithTimeout(ctx, 365*24*time.Hour)
	defer release()

	session := driver.NewSession(ctx, neo4j.SessionConfig{
		AccessMode: neo4j.AccessModeRead, DatabaseName: d.descriptor.Database, FetchSize: neo4j.FetchAll})
	defer session.Close(ctx)
	var result neo4j.ResultWithContext
	cypher, err := d.cypherOf(ctx, driver, s)
	if err == nil {
		result, err = session.Run(ctx, cypher, s.parameters)
	}
	started := false
	if err == nil {
		for result.Next(ctx) {
			started = true
			silence.Reset(read)
			if err := take(result.Record().Values); err != nil {
				if !s.bounded {
					cancel(nil)
				}
				return err
			}
		}
		err = result.Err()
	}
	if err == nil && s.summary != nil {
		*s.summary, err = result.Consume(ctx)
	}

	switch {
	case err == nil:
		return nil
	case outer.Err() != nil:
		return outer.Err()
	case started && errors.Is(context.Cause(ctx), errSilent):
		// Not an access.ErrTimeout, since a retry would repeat the rows that have gone out.
		return fmt.Errorf("its answer stopped for %v; fq:readTimeout allows more time", read)
	case started:
		return fmt.Errorf("its answer broke off: %w", err)
	case errors.Is(context.Cause(ctx), errSilent):
		return fmt.Errorf("%w after %v without a record; fq:readTimeout allows more time", access.ErrTimeout, read)
	}
	return d.explain(err, connect)
}

// cypherOf returns the text that suits the server. The version comes with the handshake, so asking for it runs no
// query.
func (d *database) cypherOf(ctx context.Context, driver neo4j.DriverWithContext, s statement) (string, error) {
	if s.cypherForVersion4 == "" || s.cypherForVersion4 == s.cypher {
		return s.cypher, nil
	}
	if d.version.Load() == 0 {
		server, err := driver.GetServerInfo(ctx)
		if hasCode(err, databaseNotFound) {
			// With routing the driver asks at the user's home database, and there may be none.
			return s.cypherForVersion4, nil
		}
		if err != nil {
			return "", err
		}
		d.version.Store(int64(server.ProtocolVersion().Major))
	}
	if d.version.Load() < 5 {
		return s.cypherForVersion4, nil
	}
	return s.cypher, nil
}

const (
	databaseNotFound = "Neo.ClientError.Database.DatabaseNotFound"
	// forbidden means that the user lacks a privilege, which a reader may well do for the catalogue.
	forbidden = "Neo.ClientError.Security.Forbidden"
)

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*neo4j.Neo4jError](err)
	return ok && refusal.Code == code
}

// explain adds a remedy to a failure before the first record, and marks those that are worth a retry.
func (d *database) explain(err error, connect time.Duration) error {
	cause := err
	if lost, ok := errors.AsType[*neo4j.ConnectivityError](err); ok {
		cause = lost.Inner
	}
	if timeout, ok := errors.AsType[net.Error](cause); ok && timeout.Timeout() {
		return fmt.Errorf("%w after %v without a connection; fq:connectTimeout allows more time",
			access.ErrTimeout, connect)
	}
	// The driver wraps a failure of TLS in a type of its own that does not unwrap, so only the text tells.
	if strings.Contains(cause.Error(), "tls: failed to verify certificate") {
		return fmt.Errorf("cannot trust it: %w; if a private authority signed it, name that with fq:caFile", cause)
	}
	if operation, ok := errors.AsType[*net.OpError](cause); ok && operation.Op == "dial" {
		err := fmt.Errorf("cannot connect: %w; check the address, and that the server is running", operation.Err)
		if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
			return err
		}
		return access.Transient(err)
	}
	if refusal, ok := errors.AsType[*neo4j.Neo4jError](cause); ok {
		switch auth := d.descriptor.Access.Auth; {
		case refusal.Code == databaseNotFound:
			return fmt.Errorf("%w; check fq:database", refusal)
		case !refusal.IsAuthenticationFailed():
		case auth.Scheme == "":
			return fmt.Errorf("it wants credentials; add td:hasSecurityConfiguration to its interface: %w", refusal)
		default:
			return fmt.Errorf("it refused the credentials; check %s: %w",
				cmp.Or(auth.TokenEnv, auth.UsernameEnv+" and "+auth.PasswordEnv), refusal)
		}
	}
	if neo4j.IsRetryable(err) {
		return access.Transient(err)
	}
	return err
}

// open makes the driver at the first need. That reads the environment, but opens no connection.
func (d *database) open(ctx context.Context) (neo4j.DriverWithContext, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	address, err := url.Parse(d.descriptor.Address)
	if err != nil {
		return nil, diag.Errorf("its address is not a URL; write it as bolt://host:7687")
	}
	if address.Scheme == "http" || address.Scheme == "https" {
		scheme := map[string]string{"http": "bolt", "https": "bolt+s"}[address.Scheme]
		return nil, diag.Errorf("Neo4j is reached over Bolt, not HTTP; "+
			"write the address as %s://%s, and name the database with fq:database",
			scheme, net.JoinHostPort(address.Hostname(), "7687"))
	}
	if _, err := d.GetAuthToken(ctx); err != nil {
		return nil, err
	}
	tlsConfig, err := d.client.TLSConfig(ctx)
	if err != nil {
		return nil, err
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver != nil {
		return d.driver, nil
	}
	// The driver goes by the scheme alone in whether to verify.
	if tlsConfig.InsecureSkipVerify && strings.HasSuffix(address.Scheme, "+s") {
		address.Scheme += "sc"
	}
	driver, err := neo4j.NewDriverWithContext(address.String(), d, func(c *config.Config) {
		c.TlsConfig = tlsConfig
		c.SocketConnectTimeout, _ = d.client.Timeouts()
		c.MaxConnectionPoolSize = d.client.Limit()
		c.UserAgent = cmp.Or(d.descriptor.Access.UserAgent, "fedquery/1")
		c.TelemetryDisabled = true
	})
	if err != nil {
		return nil, diag.Errorf("the driver cannot use its address: %s", d.client.Redact(err.Error()))
	}
	d.driver = driver
	return driver, nil
}

// GetAuthToken is called by the driver for each session, so an OAuth 2 token is renewed in time.
func (d *database) GetAuthToken(ctx context.Context) (neo4j.AuthToken, error) {
	credentials, err := d.client.Credentials(ctx)
	switch d.descriptor.Access.Auth.Scheme {
	case "":
		return neo4j.NoAuth(), err
	case federation.Basic:
		return neo4j.BasicAuth(credentials.Username, credentials.Password, ""), err
	case federation.Bearer, federation.OAuth2:
		return neo4j.BearerAuth(credentials.Token), err
	}
	return neo4j.AuthToken{}, diag.Errorf("Bolt has no such security scheme; " +
		"use wotsec:BasicSecurityScheme or wotsec:BearerSecurityScheme")
}

// HandleSecurityException tells the driver that trying again would not help.
func (d *database) HandleSecurityException(context.Context, neo4j.AuthToken, *neo4j.Neo4jError) (bool, error) {
	return false, nil
}

func (d *database) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return nil
	}
	return d.driver.Close(context.Background())
}
