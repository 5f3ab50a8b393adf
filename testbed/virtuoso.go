package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

// Virtuoso is OpenLink's SPARQL endpoint. Like most public ones, it cuts every answer at 10,000 rows.
var Virtuoso = register(&Server{
	Name:    "virtuoso",
	Port:    18302,
	Path:    "/sparql",
	Service: world.Base + "routes",
	Triples: world.Data.Routes,
	Install: func(ctx context.Context) (string, error) {
		return "virtuoso-t", install.Debian(ctx, "virtuoso-t", "virtuoso-opensource-7-bin")
	},
	Start: startVirtuoso,
})

// virtuosoINI takes the SQL address and the HTTP address. CaseMode keeps its default, under which ASK is answered
// with a table.
const virtuosoINI = `[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
LockFile = virtuoso.lck
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
TempStorage = TempDatabase

[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx

[Parameters]
ServerPort = %s
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 20000
MaxDirtyBuffers = 15000
CheckpointInterval = 0
MaxClientConnections = 10

[HTTPServer]
ServerPort = %s
ServerRoot = .
MaxClientConnections = 50
ServerThreads = 50
MaxKeepAlives = 50
KeepAliveTimeout = 10
Charset = UTF-8

[SPARQL]
ResultSetMaxRows = 10000
`

func startVirtuoso(ctx context.Context, l *Launch) error {
	if err := l.WriteTriples("data.nt"); err != nil {
		return err
	}
	return runVirtuoso(ctx, l, fmt.Sprintf("DB.DBA.TTLP_MT(file_to_string_output('data.nt'), '', '%s');", l.server.Service))
}

// runVirtuoso starts an empty Virtuoso and fills it by SQL statements.
func runVirtuoso(ctx context.Context, l *Launch, load string) error {
	sqlHost, err := freeHost("127.0.0.1:0")
	if err != nil {
		return err
	}
	if err := l.WriteFile("virtuoso.ini", fmt.Sprintf(virtuosoINI, sqlHost, l.Host)); err != nil {
		return err
	}
	if err := l.Spawn(l.Installed, "+foreground", "+configfile", "virtuoso.ini"); err != nil {
		return err
	}
	// The log is asked, not the port: until Virtuoso has bound that, another program may take it.
	err = l.Await(ctx, func() error {
		log, err := os.ReadFile(filepath.Join(l.Dir, "output.log"))
		if err == nil && !strings.Contains(string(log), "Server online at") {
			return errors.New("not online yet")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := virtuosoSQL(ctx, sqlHost, load+" checkpoint;"); err != nil {
		return err
	}
	return l.AwaitHTTP(ctx, "?query=ASK%7B%7D")
}

// virtuosoSQL runs statements under the account that a new database has. The client reports a failed statement only
// in its output.
func virtuosoSQL(ctx context.Context, host, statements string) error {
	output, err := exec.CommandContext(ctx, "isql-vt", host, "dba", "dba", "exec="+statements).CombinedOutput()
	if err != nil {
		return fmt.Errorf("isql-vt: %w: %s", err, output)
	}
	if strings.Contains(string(output), "*** Error") {
		return fmt.Errorf("isql-vt: %s", output)
	}
	return nil
}
