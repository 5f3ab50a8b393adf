package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
)

// sftpOrigin is a location on an SFTP server. Its path is absolute, unless it starts with /~/.
type sftpOrigin struct {
	session
	member *Member
	place  location
	conn   *sftp.Client
	root   string
}

func newSFTP(m *Member, place location) *sftpOrigin {
	o := &sftpOrigin{member: m, place: place, root: place.Path}
	if o.root == "" || strings.HasPrefix(o.root+"/", "/~/") {
		o.root = "." + strings.TrimPrefix(o.root, "/~")
	}
	o.client, o.connect = m.client, o.login
	o.transient = func(err error) bool { return errors.Is(err, sftp.ErrSSHFxConnectionLost) }
	return o
}

func (o *sftpOrigin) login() error {
	address := o.place.hostPort("22")
	config, err := o.config(address)
	if err != nil {
		return err
	}
	conn, err := o.dial("tcp", address)
	if err != nil {
		return err
	}
	secure, channels, requests, err := ssh.NewClientConn(conn, address, config)
	if untrusted, ok := errors.AsType[untrustedError](err); ok {
		return untrusted
	} else if err != nil && strings.Contains(err.Error(), "unable to authenticate") {
		secret := o.member.auth.PasswordEnv
		if o.member.auth.Scheme == federation.SSHKey {
			secret = "fq:identityFile"
		}
		return fmt.Errorf("the server refused the login; check %s and %s", o.member.auth.UsernameEnv, secret)
	} else if err != nil {
		return err
	}
	o.conn, err = sftp.NewClient(ssh.NewClient(secure, channels, requests))
	return err
}

func (o *sftpOrigin) config(address string) (*ssh.ClientConfig, error) {
	credentials, err := o.member.credentialsFor(o.step, o.place)
	if err != nil {
		return nil, err
	}
	config := &ssh.ClientConfig{User: credentials.Username}
	if config.HostKeyCallback, config.HostKeyAlgorithms, err = hostKeyCheck(o.member.settings, address); err != nil {
		return nil, err
	}
	if o.member.auth.Scheme == federation.SSHKey && o.client.IsHome(&o.place.URL) {
		key, err := privateKey(o.member.auth.IdentityFile, credentials.Password)
		config.Auth = []ssh.AuthMethod{ssh.PublicKeys(key)}
		return config, err
	}
	// Servers that check passwords with PAM often ask for them as a question.
	answer := func(_, _ string, questions []string, _ []bool) (answers []string, _ error) {
		for range questions {
			answers = append(answers, credentials.Password)
		}
		return answers, nil
	}
	config.Auth = []ssh.AuthMethod{ssh.Password(credentials.Password), ssh.KeyboardInteractive(answer)}
	return config, nil
}

func privateKey(path, passphrase string) (key ssh.Signer, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		key, err = ssh.ParsePrivateKey(text)
	}
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if passphrase == "" {
			return nil, diag.Errorf("the key %s has a passphrase; name its environment variable with fd:envarForPassword", path)
		}
		key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(passphrase))
	}
	if err != nil {
		return nil, diag.Errorf("cannot use %s as a private key: %v", path, withoutPath(err))
	}
	return key, nil
}

func sftpEntry(info fs.FileInfo) entry {
	return entry{name: info.Name(), isDirectory: info.IsDir(), version: coarseVersion(info.Size(), info.ModTime())}
}

func (o *sftpOrigin) stat(ctx context.Context) (e entry, err error) {
	err = o.do(ctx, "STAT "+o.place.Path, func() (int64, error) {
		info, err := o.conn.Stat(o.root)
		if err == nil {
			e = sftpEntry(info)
		}
		return 0, withoutPath(err)
	})
	return e, err
}

func (o *sftpOrigin) entries(ctx context.Context, directory string) (entries []entry, err error) {
	err = o.do(ctx, "READDIR "+path.Join(o.place.Path, directory), func() (int64, error) {
		listed, err := o.conn.ReadDir(path.Join(o.root, directory))
		entries = nil
		for _, info := range listed {
			e := sftpEntry(info)
			if info.Mode()&fs.ModeSymlink != 0 {
				e.link, e.version = true, ""
				// A broken link fails if it is read.
				if target, err := o.conn.Stat(path.Join(o.root, directory, e.name)); err == nil {
					e.isDirectory, e.version = target.IsDir(), sftpEntry(target).version
				}
			}
			if info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 {
				entries = append(entries, e)
			}
		}
		return 0, withoutPath(err)
	})
	return entries, err
}

func (o *sftpOrigin) version(_ context.Context, f *File) (string, error) { return f.listedVersion, nil }

func (o *sftpOrigin) download(ctx context.Context, f *File, known label, to *draft) (unchanged bool, err error) {
	if known.Validator != "" && known.Validator == f.listedVersion {
		return true, nil
	}
	return false, o.do(ctx, "READ "+path.Join(o.place.Path, f.relative), func() (int64, error) {
		data, err := o.conn.Open(path.Join(o.root, f.relative))
		if err != nil {
			return 0, withoutPath(err)
		}
		defer data.Close()
		info, err := data.Stat()
		if err != nil {
			return 0, err
		}
		got, err := to.fill(label{Validator: sftpEntry(info).version}, data)
		return got, errors.Join(err, checkSize(got, info.Size()))
	})
}
