package sql

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// database runs statements under a member's limits, which also bound the number of its connections.
type database struct {
	dialect *dialect
	address *url.URL
	access  federation.Access
	client  *access.Client

	mu     sync.Mutex
	idle   []connection
	closed bool
}

// statementError is a database's refusal of a statement. The connection is still good.
type statementError struct{ error }

func (e *statementError) Unwrap() error { return e.error }

// loginError is a database's refusal of the user or the password.
type loginError struct{ error }

// lastingError is a failure that another attempt would meet too.
type lastingError struct{ error }

func (e *lastingError) Unwrap() error { return e.error }

var errSilent = errors.New("the database is silent")

// run gives take each row of a statement, and returns its error. Take must not wait for a consumer.
func (d *database) run(ctx context.Context, s statement, take func(unfold.Cells) error) error {
	var stopped error
	err := d.use(ctx, s.text, func(ctx context.Context, c connection, a *attempt) error {
		return c.query(ctx, s, func(cells unfold.Cells) error {
			a.rows.Add(1)
			for _, cell := range cells {
				a.bytes += int64(len(cell))
			}
			stopped = take(cells)
			return stopped
		})
	})
	return cmp.Or(stopped, err)
}

// fetch returns all rows of a statement, with "" for null.
func (d *database) fetch(ctx context.Context, s statement) (rows [][]string, err error) {
	err = d.run(ctx, s, func(cells unfold.Cells) error {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = string(cell)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// describe returns the columns of what may stand after FROM.
func (d *database) describe(ctx context.Context, source string) (infos []columnInfo, err error) {
	query := "SELECT * FROM " + source + " t LIMIT 0"
	err = d.use(ctx, query, func(ctx context.Context, c connection, _ *attempt) (err error) {
		infos, err = c.describe(ctx, query)
		return err
	})
	var collations []string
	seen := map[string]bool{}
	for _, info := range infos {
		seen[info.name] = true
		collations = append(collations, fill(d.dialect.catalog.collation, "t."+d.dialect.identifier(info.name)))
	}
	if err != nil || d.dialect.catalog.collation == "" || len(seen) < max(1, len(infos)) {
		return infos, err
	}
	oneRow := "(SELECT 1 AS c) one LEFT JOIN (" + query + ") t ON 1 = 1"
	rows, err := d.fetch(ctx, statement{text: "SELECT " + strings.Join(collations, ", ") + " FROM " + oneRow})
	if err != nil {
		return nil, err
	}
	for i := range infos {
		infos[i].collation = rows[0][i]
	}
	return infos, nil
}

// attempt counts what one try of a statement has read.
type attempt struct {
	rows  atomic.Int64
	bytes int64
}

// use calls work with a connection. It calls it again if the connection fails before the first row.
func (d *database) use(ctx context.Context, summary string,
	work func(context.Context, connection, *attempt) error) error {
	try := func(outer context.Context) (int64, error) {
		c, err := d.take(outer)
		if err != nil {
			return 0, cmp.Or(outer.Err(), d.explainConnect(err))
		}
		a := &attempt{}
		ctx, stop := d.watch(outer, a)
		defer stop()
		healthy := false
		defer func() { d.release(c, healthy) }()
		err = work(ctx, c, a)
		_, refused := errors.AsType[*statementError](err)
		healthy = ctx.Err() == nil && (err == nil || refused)
		if err == nil || outer.Err() != nil {
			return a.bytes, cmp.Or(outer.Err(), err)
		}
		return a.bytes, d.explain(err, a.rows.Load() > 0, errors.Is(context.Cause(ctx), errSilent))
	}
	if d.dialect.overHTTP {
		_, err := try(ctx)
		return err
	}
	return d.client.Run(ctx, strings.Join(strings.Fields(summary), " "), try)
}

// watch ends the context when no row has come for the read timeout. It looks now and then, since a timer for each
// row would cost more than the row.
func (d *database) watch(ctx context.Context, a *attempt) (watched context.Context, stop func()) {
	_, timeout := d.client.Timeouts()
	ctx, cancel := context.WithCancelCause(ctx)
	const looks = 10
	var timer atomic.Pointer[time.Timer]
	var look func(seen int64, quiet int)
	look = func(seen int64, quiet int) {
		if rows := a.rows.Load(); rows != seen {
			seen, quiet = rows, 0
		}
		switch {
		case quiet == looks:
			cancel(errSilent)
		case ctx.Err() == nil:
			timer.Store(time.AfterFunc(timeout/looks, func() { look(seen, quiet+1) }))
		}
	}
	look(0, 0)
	return ctx, func() {
		cancel(nil)
		if last := timer.Load(); last != nil {
			last.Stop()
		}
	}
}

// explain words the failure of a statement, and marks one that is worth a retry. None is once rows have gone out.
func (d *database) explain(err error, started, silent bool) error {
	_, timeout := d.client.Timeouts()
	_, refused := errors.AsType[*statementError](err)
	_, lasting := errors.AsType[*lastingError](err)
	switch {
	case silent && started:
		return fmt.Errorf("its answer stopped for %v; fq:readTimeout allows more time", timeout)
	case silent:
		return fmt.Errorf("%w after %v without a row; fq:readTimeout allows more time", access.ErrTimeout, timeout)
	case lasting:
		return err
	case started:
		return fmt.Errorf("its answer broke off: %w", err)
	case refused:
		return err
	}
	d.closeIdle() // They have probably been cut off too.
	return access.Transient(fmt.Errorf("the connection was lost: %w", err))
}

func (d *database) explainConnect(err error) error {
	if refusal, ok := errors.AsType[*loginError](err); ok {
		if auth := d.access.Auth; auth.Scheme != "" {
			return fmt.Errorf("it refused the login; check %s: %w",
				cmp.Or(auth.TokenEnv, auth.UsernameEnv+" and "+auth.PasswordEnv), refusal)
		}
		return fmt.Errorf("it refused the login; add td:hasSecurityConfiguration to its interface: %w", refusal)
	}
	_, lasting := errors.AsType[*lastingError](err)
	_, faulty := errors.AsType[*diag.Error](err)
	if lasting || faulty {
		return err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust it: %w; if a private authority signed it, name that with fq:caFile", untrusted)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		timeout, _ := d.client.Timeouts()
		return fmt.Errorf("%w after %v without a connection; fq:connectTimeout allows more time", access.ErrTimeout,
			timeout)
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err
	}
	err = fmt.Errorf("cannot connect: %w; check the address, and that the server is running", err)
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return err
	}
	return access.Transient(err)
}

// login returns the user and the password. The address may name a user.
func (d *database) login(ctx context.Context) (user, password string, err error) {
	credentials, err := d.client.Credentials(ctx)
	switch d.access.Auth.Scheme {
	case "", federation.Basic, federation.Bearer, federation.OAuth2:
		user = cmp.Or(credentials.Username, d.address.User.Username())
		return user, cmp.Or(credentials.Password, credentials.Token), err
	}
	return "", "", diag.Errorf("a database has no such security scheme; use wotsec:BasicSecurityScheme")
}

// declaredTLS returns the TLS settings of the description, or nil if it has none and the address decides.
func (d *database) declaredTLS(ctx context.Context) (*tls.Config, error) {
	if d.access.TLS == (federation.TLS{}) {
		return nil, nil
	}
	config, err := d.client.TLSConfig(ctx)
	if err != nil {
		return nil, err
	}
	config = config.Clone()
	config.ServerName = d.address.Hostname()
	return config, nil
}

func (d *database) take(ctx context.Context) (connection, error) {
	d.mu.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		defer d.mu.Unlock()
		c := d.idle[last]
		d.idle = d.idle[:last]
		return c, nil
	}
	d.mu.Unlock()
	timeout, _ := d.client.Timeouts()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c, err := d.dialect.connect(ctx, d)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return c, err
}

func (d *database) release(c connection, healthy bool) {
	d.mu.Lock()
	keep := healthy && !d.closed
	if keep {
		d.idle = append(d.idle, c)
	}
	d.mu.Unlock()
	if !keep {
		c.close(!healthy)
	}
}

func (d *database) closeIdle() {
	d.mu.Lock()
	idle := d.idle
	d.idle = nil
	d.mu.Unlock()
	for _, c := range idle {
		c.close(false)
	}
}

func (d *database) close() {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.closeIdle()
}

// farewell bounds the time to cancel a statement or to end a session.
func farewell() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), 2*time.Second)
}
