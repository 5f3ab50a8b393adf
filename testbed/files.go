package testbed

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/csv"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/fedquery/fedquery/testbed/install"
)

const (
	// account is the user of both servers. It exists only in a passwd file of their own, which nss_wrapper shows them.
	account = "cities"
	// unprivileged is the user ID that they run under when root starts them.
	unprivileged = 65534
)

// FTP and SFTP serve the cities as CSV, in a file for each first letter of a country's code.
var (
	FTP = register(&Server{
		Name: "ftp", Port: 18320, Start: startFTP,
		Install: func(ctx context.Context) (string, error) { return install.Unpacked(ctx, "vsftpd", "libnss-wrapper") },
	})
	SFTP = register(&Server{
		Name: "sftp", Port: 18321, Start: startSFTP,
		Install: func(ctx context.Context) (string, error) {
			return install.Unpacked(ctx, "openssh-server", "libnss-wrapper")
		},
	})
)

// Keys returns the folder in which a server leaves what its clients need, such as a password made up at its start.
// It follows from the address, so that it is found for a reused server too.
func Keys(host string) string {
	return filepath.Join(os.TempDir(), "fedquery-testbed-"+strings.ReplaceAll(host, ":", "-"))
}

// writeKeys fills that folder, which is removed when the Bed closes.
func (l *Launch) writeKeys(files map[string]string) error {
	dir := Keys(l.Host)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	l.bed.running.Go(func() {
		<-l.bed.ctx.Done()
		_ = os.RemoveAll(dir)
	})
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func startFTP(ctx context.Context, l *Launch) error {
	dir := Keys(l.Host)
	return l.serveCities(ctx, map[string]string{
		"username": "anonymous", "password": rand.Text() + "\n",
		"vsftpd.conf": fmt.Sprintf(`listen=YES
listen_address=127.0.0.1
listen_port=%s
run_as_launching_user=YES
anonymous_enable=YES
anon_root=%s/pub
anon_world_readable_only=NO
secure_email_list_enable=YES
email_password_file=%[2]s/password
ftp_username=%s
nopriv_user=%[3]s
seccomp_sandbox=NO
`, l.Port, dir, account),
	}, "vsftpd", dir+"/vsftpd.conf")
}

func startSFTP(ctx context.Context, l *Launch) error {
	hostKey, hostPublic, hostErr := sshKey()
	identity, identityPublic, identityErr := sshKey()
	if err := errors.Join(hostErr, identityErr); err != nil {
		return err
	}
	dir := Keys(l.Host)
	return l.serveCities(ctx, map[string]string{
		"username": account, "identity": identity, "known_hosts": knownhosts.Line([]string{l.Host}, hostPublic),
		"host_key": hostKey, "authorized_keys": string(ssh.MarshalAuthorizedKey(identityPublic)),
		"sshd_config": fmt.Sprintf(`ListenAddress %s
HostKey %s/host_key
AuthorizedKeysFile %[2]s/authorized_keys
AuthenticationMethods publickey
PidFile none
UsePAM no
StrictModes no
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp -R
`, l.Host, dir),
	}, "sshd", "-D", "-e", "-f", dir+"/sshd_config")
}

func sshKey() (private string, public ssh.PublicKey, err error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", nil, err
	}
	block, err := ssh.MarshalPrivateKey(privateKey, "")
	if err != nil {
		return "", nil, err
	}
	public, err = ssh.NewPublicKey(publicKey)
	return string(pem.EncodeToMemory(block)), public, err
}

// serveCities runs an unpacked daemon without privileges, from the folder of Keys, with the cities in pub/cities.
func (l *Launch) serveCities(ctx context.Context, files map[string]string, daemon string, args ...string) error {
	rows, err := l.Data.CityTable()
	if err != nil {
		return err
	}
	tables := map[string][][]string{}
	for _, row := range rows[1:] {
		name := "pub/cities/" + row[3][:1] + "/world cities.csv"
		tables[name] = append(tables[name], row)
	}
	for name, table := range tables {
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(append(rows[:1:1], table...)); err != nil {
			return err
		}
		files[name] = text.String()
	}
	files["pub/cities/README.txt"] = "GeoNames, CC BY 4.0\n"
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 {
		uid, gid = unprivileged, unprivileged
	}
	files["passwd"] = fmt.Sprintf("%s:*:%d:%d::%s/pub:/bin/false\n", account, uid, gid, Keys(l.Host))
	files["group"] = fmt.Sprintf("%s:*:%d:\n", account, gid)
	if err := l.writeKeys(files); err != nil {
		return err
	}
	root := filepath.Join(Keys(l.Host), "root")
	if err := os.CopyFS(root, os.DirFS(l.Installed)); err != nil {
		return err
	}
	libraries, _ := filepath.Glob(root + "/usr/lib/*-linux-*")
	older, _ := filepath.Glob(root + "/lib/*-linux-*")
	command := append([]string{
		"env", "LD_LIBRARY_PATH=" + strings.Join(append(libraries, older...), ":"), "LD_PRELOAD=libnss_wrapper.so",
		"NSS_WRAPPER_PASSWD=" + Keys(l.Host) + "/passwd", "NSS_WRAPPER_GROUP=" + Keys(l.Host) + "/group", root + "/usr/sbin/" + daemon,
	}, args...)
	if os.Geteuid() == 0 {
		err := filepath.WalkDir(Keys(l.Host), func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, uid, gid))
		})
		if err != nil {
			return err
		}
		command = append([]string{"setpriv", "--reuid", strconv.Itoa(uid), "--regid", strconv.Itoa(gid), "--clear-groups", "--pdeathsig", "keep"}, command...)
	}
	if err := l.Spawn(command[0], command[1:]...); err != nil {
		return err
	}
	return l.Await(ctx, func() error { return listens(l.Host) })
}
