package file

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
)

// untrustedError says why a server's key was not accepted.
type untrustedError struct{ error }

// pinnedKey returns nil for "".
func pinnedKey(text string) (ssh.PublicKey, error) {
	if text == "" {
		return nil, nil
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return nil, errors.New(`fq:hostKey is not a public key; write it as ssh-keyscan prints it, such as "ssh-ed25519 AAAA…"`)
	}
	return key, nil
}

// hostKeyCheck returns the check of a server's key, and the algorithms to ask for. A server has keys of several types,
// and must be steered to one that is known.
func hostKeyCheck(settings federation.Files, address string) (check ssh.HostKeyCallback, algorithms []string, err error) {
	if pinned, err := pinnedKey(settings.HostKey); err != nil {
		return nil, nil, err
	} else if pinned != nil {
		return func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if !bytes.Equal(key.Marshal(), pinned.Marshal()) {
				return changedKey(key, "fq:hostKey")
			}
			return nil
		}, withOthers(algorithmsFor(pinned)), nil
	}
	path := settings.KnownHostsFile
	if path == "" {
		home, _ := os.UserHomeDir() // without one the file is not found
		path = filepath.Join(cmp.Or(home, "/"), ".ssh", "known_hosts")
	}
	known, err := knownhosts.New(path)
	if errors.Is(err, fs.ErrNotExist) {
		known, err = knownhosts.New()
	}
	if err != nil {
		return nil, nil, diag.Errorf("cannot read the known hosts: %v", err)
	}
	// A key that nobody has is refused with a list of the host's keys.
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if refusal, ok := errors.AsType[*knownhosts.KeyError](known(address, &net.TCPAddr{}, nobody)); ok {
		for _, listed := range refusal.Want {
			algorithms = append(algorithms, algorithmsFor(listed.Key)...)
		}
	}
	return func(host string, remote net.Addr, key ssh.PublicKey) error {
		err := known(host, remote, key)
		switch refusal, _ := errors.AsType[*knownhosts.KeyError](err); {
		case err == nil:
			return nil
		case refusal == nil:
			return untrustedError{fmt.Errorf("the server's key is not trusted: %w", err)}
		case len(refusal.Want) > 0:
			return changedKey(key, path)
		}
		return untrustedError{fmt.Errorf("the server's key %s is not in %s; if its operator confirms that fingerprint, add fq:hostKey %q",
			ssh.FingerprintSHA256(key), path, bytes.TrimSpace(ssh.MarshalAuthorizedKey(key)))}
	}, withOthers(algorithms), nil
}

func changedKey(key ssh.PublicKey, place string) error {
	return untrustedError{fmt.Errorf("the server's key %s is not the one in %s, so no login was tried; ask its operator whether the key has changed",
		ssh.FingerprintSHA256(key), place)}
}

func algorithmsFor(key ssh.PublicKey) []string {
	if key.Type() == ssh.KeyAlgoRSA {
		return []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	}
	return []string{key.Type()}
}

// withOthers lets a server that lacks the preferred types still show which key it has.
func withOthers(preferred []string) []string {
	return slices.Concat(preferred, ssh.SupportedAlgorithms().HostKeys)
}
