package file_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func newKey(t *testing.T) (ed25519.PrivateKey, ssh.Signer) {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	must(t, err)
	return private, signer
}

func serveSFTP(config *ssh.ServerConfig, home string) func(net.Conn) {
	return func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for offer := range channels {
			channel, requests, err := offer.Accept()
			if err != nil || (<-requests).Reply(true, nil) != nil {
				return
			}
			if server, err := sftp.NewServer(channel, sftp.ReadOnly(), sftp.WithServerWorkingDirectory(home)); err == nil {
				_ = server.Serve()
			}
		}
	}
}

func TestSFTP(t *testing.T) {
	_, hostKey := newKey(t)
	_, strangerKey := newKey(t)
	private, userKey := newKey(t)
	var logins atomic.Int32
	admit := func(right bool) error {
		if logins.Add(1); !right {
			return errors.New("no")
		}
		return nil
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return nil, admit(string(password) == "open sesame")
		},
		PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return nil, admit(bytes.Equal(key.Marshal(), userKey.PublicKey().Marshal()))
		},
	}
	// The client would prefer this key, which nobody has told it of.
	curve, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	otherHostKey, err := ssh.NewSignerFromKey(curve)
	must(t, err)
	config.AddHostKey(otherHostKey)
	config.AddHostKey(hostKey)

	home := tree(t, map[string]string{"pub/a.csv": "name\nGraz\n", "pub/more/b.csv": "name\nLinz\n"})
	address := listen(t, serveSFTP(config, home))
	identity, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	dir := tree(t, map[string]string{
		"known": knownhosts.Line([]string{address}, hostKey.PublicKey()), "changed": knownhosts.Line([]string{address}, strangerKey.PublicKey()),
		"identity": string(pem.EncodeToMemory(identity)),
	})
	t.Setenv("HOME", dir)
	pin := func(key ssh.Signer) string {
		return `fq:hostKey "` + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey()))) + `" ; `
	}
	with := func(path, settings string) outcome {
		return ask(t, open(t, dir, `fq:location "sftp://`+address+path+`" ; `+settings, cityMap), names)
	}

	login(t, "open sesame")
	with("/~/pub", basicLogin).fails(t, "is not in "+filepath.Join(dir, ".ssh/known_hosts"), "add fq:hostKey")
	with("/~/pub", `fq:knownHostsFile "changed" ; `+basicLogin).fails(t, "is not the one in")
	with("/~/pub", pin(strangerKey)+basicLogin).fails(t, "is not the one in fq:hostKey")
	if logins.Load() > 0 {
		t.Error("a login was tried at a server that is not trusted")
	}
	with("/~/pub", `fq:knownHostsFile "known" ; `+basicLogin).is(t, "Graz Linz")
	with(home+"/pub/more/", pin(hostKey)+`td:hasSecurityConfiguration
		[ a fq:SSHKeySecurityScheme ; fd:envarForUsername "FILES_USER" ; fq:identityFile "~/identity" ]`).is(t, "Linz")
	with("/~/gone.csv", pin(hostKey)+basicLogin).fails(t, "gone.csv", "does not exist")
	checkDownloads(t, open(t, dir, `fq:location "sftp://`+address+`/~/pub/a.csv" ; `+pin(hostKey)+basicLogin, cityMap), filepath.Join(home, "pub/a.csv"))
	login(t, "a wrong secret")
	with("/~/pub", pin(hostKey)+basicLogin).fails(t, "refused the login; check FILES_USER and FILES_PASSWORD")
}
