package testbed

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	_ "github.com/go-sql-driver/mysql" // to fill MariaDB
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fedquery/fedquery/testbed/install"
)

// DatabaseUser may read every database of PostgreSQL and MariaDB, with DatabasePassword. Their administrators, postgres
// and root, need no password.
const (
	DatabaseUser     = "reader"
	DatabasePassword = "testbed-s3cret"
)

// PostgreSQL is Debian's. It starts empty, and makes nothing durable.
var PostgreSQL = register(&Server{
	Name: "postgresql",
	Port: 18340,
	Install: func(ctx context.Context) (string, error) {
		err := install.Debian(ctx, "pg_ctlcluster", "postgresql")
		programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
		if err != nil || len(programs) == 0 {
			return "", errors.Join(errors.New("PostgreSQL is not installed"), err)
		}
		return filepath.Dir(programs[len(programs)-1]), nil
	},
	Start: startPostgreSQL,
})

func startPostgreSQL(ctx context.Context, l *Launch) error {
	// PostgreSQL refuses to run as root, so it runs as nobody, who must be able to reach its folder.
	as := []string{"env"}
	if os.Geteuid() == 0 {
		const nobody = 65534
		as = []string{"setpriv", fmt.Sprint("--reuid=", nobody), fmt.Sprint("--regid=", nobody), "--clear-groups", "--pdeathsig=keep"}
		if err := errors.Join(os.Chmod(filepath.Dir(l.Dir), 0o711), os.Chown(l.Dir, nobody, nobody)); err != nil {
			return err
		}
	}
	data := filepath.Join(l.Dir, "data")
	// The default collation is not that of code points, as on most real servers.
	err := l.run(ctx, append(as, filepath.Join(l.Installed, "initdb"), "--no-sync", "--username=postgres", "--auth=trust",
		"--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en", data)...)
	if err == nil {
		err = l.WriteFile("data/pg_hba.conf", "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n")
	}
	if err == nil {
		err = l.Spawn(as[0], append(as[1:], filepath.Join(l.Installed, "postgres"), "-D", data, "-h", "127.0.0.1", "-p", l.Port, "-k", "",
			"-c", "fsync=off", "-c", "timezone=Asia/Kolkata", "-c", "datestyle=German",
			"-c", "shared_memory_type=mmap", "-c", "dynamic_shared_memory_type=mmap")...)
	}
	if err != nil {
		return err
	}
	return l.Await(ctx, func() error {
		return runPostgreSQL(ctx, l.Host, "postgres",
			fmt.Sprintf("CREATE USER %s PASSWORD '%s' IN ROLE pg_read_all_data", DatabaseUser, DatabasePassword))
	})
}

func runPostgreSQL(ctx context.Context, host, database, script string) error {
	conn, err := pgconn.Connect(ctx, "postgres://postgres@"+host+"/"+database+"?sslmode=disable&timezone=UTC")
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, script).Close()
}

// MariaDB is Debian's. It starts empty, and makes nothing durable.
var MariaDB = register(&Server{
	Name: "mariadb",
	Port: 18341,
	Install: func(ctx context.Context) (string, error) {
		return install.Unpacked(ctx, "mariadb-server-core", "mariadb-client-core")
	},
	Start: startMariaDB,
})

func startMariaDB(ctx context.Context, l *Launch) error {
	libraries, _ := filepath.Glob(l.Installed + "/usr/lib/*-linux-*")
	with := func(program string, args ...string) []string {
		command := []string{
			"LD_LIBRARY_PATH=" + strings.Join(libraries, ":"), l.Installed + program, "--no-defaults", "--basedir=" + l.Installed + "/usr",
			"--datadir=" + filepath.Join(l.Dir, "data"), "--innodb-log-file-size=16M", "--innodb-flush-method=nosync",
			"--innodb-use-native-aio=0", "--skip-name-resolve",
			"--tmpdir=" + l.Dir, // A server that starts removes the temporary tables of others in the same folder.
		}
		if os.Geteuid() == 0 {
			command = append(command, "--user=root")
		}
		return append(command, args...)
	}
	err := l.run(ctx, append([]string{"env"}, with("/usr/bin/mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db")...)...)
	if err == nil {
		err = l.Spawn("env", with("/usr/sbin/mariadbd", "--bind-address=127.0.0.1", "--port="+l.Port, "--socket="+filepath.Join(l.Dir, "socket"),
			"--character-set-server=utf8mb4", "--default-time-zone=+05:30", "--innodb-flush-log-at-trx-commit=0",
			"--innodb-file-per-table=0", "--debug-no-sync")...)
	}
	if err != nil {
		return err
	}
	return l.Await(ctx, func() error {
		return runMariaDB(ctx, l.Host, "", fmt.Sprintf("GRANT SELECT ON *.* TO %s@'127.0.0.1' IDENTIFIED BY '%s'", DatabaseUser, DatabasePassword))
	})
}

func runMariaDB(ctx context.Context, host, database, script string) error {
	db, err := sql.Open("mysql", "root@tcp("+host+")/"+database+"?multiStatements=true")
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'; "+script)
	return err
}

// run runs a program to its end, in the server's folder.
func (l *Launch) run(ctx context.Context, command ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = l.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

var databases atomic.Int64

// CreateDatabase runs a script in a new database of PostgreSQL or MariaDB, and returns its address for the
// administrator. Names in the script have double quotes, and a backslash is a plain character.
func (b *Bed) CreateDatabase(ctx context.Context, s *Server, script string) (address string, err error) {
	host, err := b.Host(s)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("test_%d_%d", os.Getpid(), databases.Add(1))
	if s == MariaDB {
		return "mysql://root@" + host + "/" + name, runMariaDB(ctx, host, "", fmt.Sprintf("CREATE DATABASE %s; USE %[1]s; %s", name, script))
	}
	// A schema is made much sooner than a database.
	return "postgres://postgres@" + host + "/postgres?sslmode=disable&search_path=" + name,
		runPostgreSQL(ctx, host, "postgres", fmt.Sprintf("CREATE SCHEMA %s; SET search_path = %[1]s; %s", name, script))
}
