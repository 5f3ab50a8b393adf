package access

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
)

const secret = `s3cr3t/+= "ö&token`

var schemes = map[string]federation.Auth{
	"Basic " + base64.StdEncoding.EncodeToString([]byte("ann:"+secret)): {Scheme: federation.Basic, UsernameEnv: "TEST_USER", PasswordEnv: "TEST_SECRET"},

	"Bearer " + secret: {Scheme: federation.Bearer, TokenEnv: "TEST_SECRET"},
	"Token " + secret:  {Scheme: federation.Token, TokenEnv: "TEST_SECRET", TokenName: "Token"},
	"header " + secret: {Scheme: federation.KeyInHeader, TokenEnv: "TEST_SECRET", TokenName: "X-Key"},
	"query " + secret:  {Scheme: federation.KeyInQuery, TokenEnv: "TEST_SECRET", TokenName: "key"},
}

func setSecrets(t *testing.T) {
	t.Setenv("TEST_USER", "ann")
	t.Setenv("TEST_SECRET", secret+"\r\n")
}

func credentialsOf(r *http.Request) string {
	if key := r.Header.Get("X-Key"); key != "" {
		return "header " + key
	}
	if keys := r.URL.Query()["key"]; keys != nil {
		return "query " + strings.Join(keys, ",")
	}
	return r.Header.Get("Authorization")
}

// A POST that is answered with 301 or 302 is sent again with its body. Credentials follow it within the origin only.
func TestPitfall32RedirectedPost(t *testing.T) {
	setSecrets(t)
	for want, auth := range schemes {
		hops := make(chan string, 3)
		note := func(r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			hops <- fmt.Sprintf("%s %s|%s|%s", r.Method, body, credentialsOf(r), r.Header.Get("X-Tenant"))
		}
		elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) { note(r); w.WriteHeader(http.StatusUnauthorized) })
		settings := federation.Access{ParallelLimit: 1, Auth: auth, Headers: []federation.Header{{Name: "X-Tenant", ValueEnv: "TEST_USER"}}}
		c, address := onLoopback(t, settings, func(w http.ResponseWriter, r *http.Request) {
			if note(r); r.URL.Path == "/old" {
				http.Redirect(w, r, "/new?"+r.URL.RawQuery, http.StatusMovedPermanently)
			} else {
				http.Redirect(w, r, elsewhere+"?"+r.URL.RawQuery, http.StatusFound)
			}
		})
		_, err := fetch(t.Context(), c, Request{Method: "POST", URL: address + "/old", Body: []byte("ASK {}")})
		wantError(t, err, "credentials are not sent to "+elsewhere)
		for _, want := range []string{want + "|ann", want + "|ann", "|"} {
			if got := <-hops; got != "POST ASK {}|"+want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestOtherRedirects(t *testing.T) {
	c, address := onLoopback(t, federation.Access{}, func(w http.ResponseWriter, r *http.Request) {
		var status int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d", &status); err != nil {
			say(w, r.Method)
			return
		}
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(status)
	})
	for _, test := range []struct {
		path  string
		write bool
		want  string
	}{
		{"/303?to=/", false, "GET"}, {"/307?to=/", true, "PUT"}, {"/302?to=/", true, "GET"}, {"/301?to=/", true, "it has moved"},
		{"/302?to=%23again", false, "more than 10 times"}, {"/302?to=file:///data", false, "not an HTTP address"},
	} {
		if got, err := fetch(t.Context(), c, Request{Method: "PUT", URL: address + test.path, Write: test.write}); !strings.Contains(fmt.Sprint(got, err), test.want) {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

// Some endpoints refuse an HTTP library's own User-Agent.
func TestPitfall34UserAgent(t *testing.T) {
	for configured, want := range map[string]string{"": "fedquery/1 (federated SPARQL engine;", "survey/2": "survey/2"} {
		c, address := onLoopback(t, federation.Access{UserAgent: configured}, func(w http.ResponseWriter, r *http.Request) { say(w, r.UserAgent()) })
		if got := mustGet(t.Context(), t, c, address); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFaultyVariablesAreNamed(t *testing.T) {
	t.Setenv("TEST_EMPTY", "")
	t.Setenv("TEST_LINES", "hidden\nvalue")
	c, address := onLoopback(t, federation.Access{
		Auth:    federation.Auth{Scheme: federation.Bearer, TokenEnv: "TEST_UNSET"},
		Headers: []federation.Header{{Name: "A", ValueEnv: "TEST_EMPTY"}, {Name: "B", ValueEnv: "TEST_LINES"}},
	}, func(http.ResponseWriter, *http.Request) { t.Error("a request was made") })
	_, err := fetch(t.Context(), c, Request{URL: address})
	wantError(t, err, "TEST_UNSET is not set", "TEST_EMPTY is empty", "TEST_LINES has a line break")
	if _, ok := errors.AsType[*diag.Error](err); !ok || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got %#v", err)
	}
}

func TestEchoedSecretsAreHidden(t *testing.T) {
	setSecrets(t)
	quoted, _ := json.Marshal(secret)
	for sent, auth := range schemes {
		echoes := []string{sent, secret, url.QueryEscape(secret), url.PathEscape(secret), string(quoted),
			base64.StdEncoding.EncodeToString([]byte(secret)), base64.StdEncoding.EncodeToString([]byte("Bearer " + secret))}
		c, address := onLoopback(t, federation.Access{Auth: auth}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/denied" {
				w.Header().Set("X-Echo", secret)
				w.WriteHeader(http.StatusForbidden)
			}
			say(w, strings.Join(echoes, " ")+" end")
		})
		ctx, j := newQuery(t)
		_, err := fetch(ctx, c, Request{URL: address + "/denied"})
		wantError(t, err, "403", redacted, "TEST_SECRET")
		refusal, _ := errors.AsType[*StatusError](err)
		data := mustGet(ctx, t, c, address)
		requests, _ := j.Requests()
		everything := fmt.Sprint(err, refusal.Reply, refusal.Header, data, requests, j.Warnings())
		for _, echo := range append(echoes, "s3cr3t") {
			if strings.Contains(everything, echo) {
				t.Errorf("%q shows in %s", echo, everything)
			}
		}
		if !strings.HasSuffix(data, " end") || len(j.Warnings()) != 1 {
			t.Errorf("data %q, warnings %q", data, j.Warnings())
		}
	}
}

func TestMaskingAcrossReads(t *testing.T) {
	var s secrets
	s.add("abababababab!")
	s.add("admin")
	text := strings.Repeat("admin abab abababababababab! ab", 500)
	got, err := io.ReadAll(s.masked(iotest.OneByteReader(strings.NewReader(text)), func() {}))
	if want := strings.ReplaceAll(text, "abababababab!", "*************"); string(got) != want || err != nil {
		t.Errorf("got %.80s, %v", got, err)
	}
}

func TestOAuth2(t *testing.T) {
	setSecrets(t)
	for _, formOnly := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var issued, valid atomic.Int32
			auth := federation.Auth{Scheme: federation.OAuth2, UsernameEnv: "TEST_USER", PasswordEnv: "TEST_SECRET",
				TokenAddress: "http://login.test/token", Scopes: []string{"a", "b"}}
			c := onFakeClock(t, federation.Access{Auth: auth, ParallelLimit: 1}, func(w http.ResponseWriter, r *http.Request) {
				if sent := r.Header.Get("Authorization"); sent != fmt.Sprint("Bearer tok", valid.Load()) {
					http.Error(w, sent, http.StatusUnauthorized)
				}
			})
			connect(t, c.tokens.client, func(w http.ResponseWriter, r *http.Request) {
				_, password, _ := r.BasicAuth()
				if password, _ = url.QueryUnescape(password); formOnly {
					password = r.FormValue("client_secret")
				}
				if password != secret || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "a b" {
					w.WriteHeader(http.StatusUnauthorized)
					return
				}
				fmt.Fprintf(w, `{"access_token":"tok%d","expires_in":"100"}`, issued.Add(1))
			})
			for i, change := range []func(){func() {}, func() { time.Sleep(95 * time.Second) }, func() { /* revoked */ }} {
				change()
				valid.Add(1)
				ctx, j := newQuery(t)
				getAll(ctx, t, 5, c)
				if _, totals := j.Requests(); int(issued.Load()) != i+1 || i == 1 && totals["member"].Failures > 0 {
					t.Errorf("step %d: %d tokens, totals %+v", i, issued.Load(), totals)
				}
			}
			valid.Store(0)
			_, err := fetch(t.Context(), c, Request{URL: inMemory})
			wantError(t, err, "401 Unauthorized: Bearer [redacted]")
		})
	}
}

func TestTLS(t *testing.T) {
	start := func(handler http.HandlerFunc) *httptest.Server {
		server := httptest.NewUnstartedServer(handler)
		server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequestClientCert}, log.New(io.Discard, "", 0)
		server.EnableHTTP2 = true
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	count := func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, len(r.TLS.PeerCertificates), " shown") }
	other := start(count)
	home := start(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, other.URL, http.StatusFound)
		}
		count(w, r)
	})
	key, _ := x509.MarshalPKCS8PrivateKey(home.TLS.Certificates[0].PrivateKey)
	file := filepath.Join(t.TempDir(), "both.pem")
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: home.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		settings   federation.TLS
		path, want string
	}{
		{federation.TLS{}, "", "name that with fq:caFile"},
		{federation.TLS{CAFile: file}, "", "0 shown<nil> []"},
		{federation.TLS{CAFile: "doc.go"}, "", "no certificate in PEM form"},
		{federation.TLS{CAFile: file, CertificateFile: file}, "", "1 shown"},
		{federation.TLS{CAFile: file, CertificateFile: file}, "/away", "0 shown"},
		{federation.TLS{SkipVerify: true}, "", "0 shown<nil> [the TLS certificate of member is not checked"},
		{federation.TLS{SkipVerify: true}, "/away", "cannot trust"},
	} {
		ctx, j := newQuery(t)
		c := New("member", federation.Access{TLS: test.settings}, home.URL)
		content, err := fetch(ctx, c, Request{URL: home.URL + test.path})
		if got := fmt.Sprint(content, err, j.Warnings()); !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
		c.Close()
	}
}
