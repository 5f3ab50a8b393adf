package access

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
)

// route picks a pool of connections.
type route struct {
	// home connections go to the member's own origin, the only one that is shown its certificate or trusted unchecked.
	home bool
	// write connections are used once, because net/http may send a request again when a reused one breaks.
	write bool
}

func (c *Client) transport(ctx context.Context, r route) (*http.Transport, error) {
	if r.home {
		c.warnIfUnchecked(ctx)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if transport := c.transports[r]; transport != nil {
		return transport, nil
	}
	config, err := c.tlsConfig(r.home)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           c.dial,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   c.policy.connectTimeout,
		ResponseHeaderTimeout: c.policy.readTimeout,
		ForceAttemptHTTP2:     true,
		// Without pings a dead HTTP/2 connection would go on being chosen for every request.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: c.policy.limit,
		IdleConnTimeout:     90 * time.Second,
		DisableKeepAlives:   r.write,
		DisableCompression:  true, // see exchange.decoded
		ReadBufferSize:      32 << 10,
	}
	if transport.DialContext == nil {
		transport.DialContext = (&net.Dialer{Timeout: c.policy.connectTimeout}).DialContext
	}
	c.transports[r] = transport
	return transport, nil
}

// TLSConfig returns the member's TLS settings, for a protocol other than HTTP.
func (c *Client) TLSConfig(ctx context.Context) (*tls.Config, error) {
	c.warnIfUnchecked(ctx)
	return c.tlsConfig(true)
}

func (c *Client) tlsConfig(home bool) (*tls.Config, error) {
	settings := c.policy.tls
	config := &tls.Config{InsecureSkipVerify: home && settings.SkipVerify}
	if settings.CAFile != "" {
		text, err := os.ReadFile(settings.CAFile)
		if err != nil {
			return nil, diag.Errorf("cannot read fq:caFile: %v", err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, diag.At(diag.Position{File: settings.CAFile},
				"fq:caFile holds no certificate in PEM form; convert a binary one with openssl x509 -inform der")
		}
	}
	if home && settings.CertificateFile != "" {
		pair, err := tls.LoadX509KeyPair(settings.CertificateFile, cmp.Or(settings.KeyFile, settings.CertificateFile))
		if err != nil {
			return nil, diag.At(diag.Position{File: settings.CertificateFile},
				"cannot use the client certificate: %v; it and fq:clientKeyFile must be in PEM form, without a passphrase", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// warnIfUnchecked warns once in each query.
func (c *Client) warnIfUnchecked(ctx context.Context) {
	if c.policy.tls.SkipVerify {
		journal.WarnOnce(ctx, uncheckedKey{c}, "the TLS certificate of %s is not checked (fq:skipTLSVerify), so others could pose as it", c.member)
	}
}

type uncheckedKey struct{ *Client }
