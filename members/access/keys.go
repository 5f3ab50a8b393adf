package access

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/fedquery/fedquery/federation"
)

// passwordRounds makes it slow to test guesses at a password against the key of a stored entry.
const passwordRounds = 100_000

// digest hashes strings, and slices and maps of them, so that no two lists give the same text to hash.
// The keys of stored entries depend on it.
func digest(parts ...any) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", parts)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// digest identifies a request among those of one client.
func (c *call) digest() string {
	return digest(c.Method, c.target.String(), c.Header, c.Body, fmt.Sprint(c.StayHome))
}

// scope returns a digest of all that the client adds to a request. It is part of each
// entry's key, so an entry is found only with the credentials that fetched it.
func (c *Client) scope() (string, error) {
	id, err := c.identify()
	if err != nil {
		return "", err
	}
	id.scoped.Do(func() {
		auth, tls, header := c.settings.Auth, c.policy.tls, id.atHome.Clone()
		var password, certificate []byte
		if auth.Scheme == federation.Basic {
			header.Del("Authorization")
		}
		if id.Password != "" {
			password, id.scopeErr = pbkdf2.Key(sha256.New, id.Password, []byte(digest(c.member, id.Username)), passwordRounds, 32)
			if id.scopeErr != nil {
				return
			}
		}
		if tls.CertificateFile != "" {
			_, id.scopeErr = c.tlsConfig(true)
			if id.scopeErr != nil { // a certificate alone, without its key, is public
				return
			}
			certificate, id.scopeErr = os.ReadFile(tls.CertificateFile)
		}
		id.scope = digest(c.member, header, c.settings.UserAgent, auth.Scheme, auth.TokenName, auth.TokenAddress, auth.Scopes,
			id.Username, password, id.Token, certificate, fmt.Sprint(tls.SkipVerify))
		// Without such fields the keys stay those that earlier releases stored.
		if len(id.tokenForm) > 0 {
			var form []byte
			form, id.scopeErr = pbkdf2.Key(sha256.New, id.tokenForm.Encode(), []byte(id.scope), passwordRounds, 32)
			id.scope = digest(id.scope, form)
		}
	})
	return id.scope, id.scopeErr
}
