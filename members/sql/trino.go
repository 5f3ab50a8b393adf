package sql

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// Origin returns the address that a member's access client is to be made for. Trino is reached over HTTP, and over
// HTTPS if there are credentials or settings for TLS, if the port is 443, or with the option ssl=true.
func Origin(descriptor federation.Member) string {
	address, err := url.Parse(descriptor.Address)
	if err != nil || address.Scheme != "trino" {
		return descriptor.Address
	}
	secure := descriptor.Access.Auth.Scheme != "" || descriptor.Access.TLS != federation.TLS{} ||
		address.Port() == "443"
	if option := cmp.Or(address.Query().Get("ssl"), address.Query().Get("SSL")); option != "" {
		secure = isTrue(option)
	}
	if secure {
		return "https://" + address.Host
	}
	return "http://" + net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "8080"))
}

// trinoConnection speaks Trino's client protocol through the access layer, which a driver would pass by. A statement
// is posted, and each reply names the address of the next.
type trinoConnection struct {
	client *access.Client
	origin string
	header http.Header
	// next is that address while a statement is under way.
	next string
	row  rowBuffer
}

type trinoReply struct {
	NextURI string
	Columns []struct{ Name, Type string }
	Data    [][]json.RawMessage
	Error   *struct{ Message string }
	Stats   *struct{}
}

func connectTrino(ctx context.Context, d *database) (connection, error) {
	user, _, err := d.login(ctx)
	if err != nil {
		return nil, err
	}
	catalog, schemaName, _ := strings.Cut(strings.Trim(d.address.Path, "/"), "/")
	header := http.Header{}
	for name, value := range map[string]string{
		"Catalog": catalog, "Schema": schemaName, "Source": "fedquery", "Time-Zone": "UTC",
		"Client-Capabilities": "PARAMETRIC_DATETIME",
		"Session":             d.address.Query().Get("session"), "User": user,
	} {
		if value != "" {
			header.Set("X-Trino-"+name, value)
		}
	}
	if user == "" && d.access.Auth.Scheme == "" {
		header.Set("X-Trino-User", "fedquery")
	}
	origin := Origin(federation.Member{Address: d.address.String(), Access: d.access})
	return &trinoConnection{client: d.client, origin: origin, header: header}, nil
}

// follow runs a statement, and gives take each reply.
func (c *trinoConnection) follow(ctx context.Context, s statement, take func(*trinoReply) error) error {
	literal := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	text, separator := s.text, " USING "
	if len(s.parameters) > 0 {
		text = "EXECUTE IMMEDIATE " + literal(text)
	}
	for _, value := range s.parameters {
		text, separator = text+separator+literal(value.(string)), ", "
	}
	request := access.Request{
		Method: http.MethodPost, URL: c.origin + "/v1/statement", Header: c.header, Body: []byte(text),
		Summary: strings.Join(strings.Fields(s.text), " "), Unrepeatable: true, StayHome: true,
	}
	for {
		reply, err := c.exchange(ctx, request)
		if err != nil {
			return &lastingError{err}
		}
		c.next = ""
		if reply.Error != nil {
			return &statementError{errors.New(reply.Error.Message)}
		}
		// Behind a proxy, the server may not know the address by which it is reached.
		if next, err := url.Parse(reply.NextURI); err != nil {
			return &lastingError{errors.New("its reply has a faulty nextUri")}
		} else if reply.NextURI != "" {
			c.next = c.origin + next.RequestURI()
		}
		if err := take(reply); err != nil || c.next == "" {
			return err
		}
		request.Method, request.URL, request.Body, request.Summary = http.MethodGet, c.next, nil, "more of the answer"
	}
}

func (c *trinoConnection) exchange(ctx context.Context, request access.Request) (*trinoReply, error) {
	response, err := c.client.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := &trinoReply{}
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
		return nil, fmt.Errorf("cannot read its reply: %w", err)
	}
	if reply.Stats == nil {
		return nil, errors.New("its reply is not one of Trino")
	}
	return reply, nil
}

func (c *trinoConnection) query(ctx context.Context, s statement, take func(unfold.Cells) error) error {
	return c.follow(ctx, s, func(reply *trinoReply) error {
		for _, values := range reply.Data {
			c.row.reset()
			for i, value := range values {
				if err := c.add(s.typeOf(i), value); err != nil {
					return &lastingError{fmt.Errorf("cannot read its reply: %w", err)}
				}
			}
			if err := take(c.row.cells); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *trinoConnection) add(t unfold.Type, value []byte) error {
	if string(value) == "null" {
		c.row.addNull()
		return nil
	}
	if value[0] == '"' {
		var text string
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
		value = []byte(text)
	}
	switch t {
	case unfold.Binary:
		data, err := base64.StdEncoding.AppendDecode(nil, value)
		c.row.add(appendHex(c.row.text, data))
		return err
	case unfold.Instant:
		c.row.add(append(appendCanonical(c.row.text, t, bytes.TrimSuffix(value, []byte(" UTC"))), 'Z'))
	default:
		c.row.add(appendCanonical(c.row.text, t, value))
	}
	return nil
}

func (c *trinoConnection) describe(ctx context.Context, query string) (infos []columnInfo, err error) {
	err = c.follow(ctx, statement{text: query}, func(reply *trinoReply) error {
		for _, column := range reply.Columns[min(len(infos), len(reply.Columns)):] {
			infos = append(infos, columnInfo{name: column.Name, typeName: column.Type})
		}
		return nil
	})
	return infos, err
}

func (c *trinoConnection) close(bool) {
	if c.next == "" {
		return
	}
	ctx, cancel := farewell()
	defer cancel()
	request := access.Request{Method: http.MethodDelete, URL: c.next, Header: c.header, NoRetry: true,
		Unrepeatable: true, StayHome: true}
	if response, err := c.client.Do(ctx, request); err == nil {
		_ = response.Body.Close()
	}
}
