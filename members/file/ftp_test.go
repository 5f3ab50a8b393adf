package file_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// listen hands each connection to a loopback port to serve, and returns the address.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// ftpServer serves a directory to ann. Its LIST is in a format that nobody knows.
type ftpServer struct {
	root string
	// cuts is how many transfers stop halfway and are reported as complete.
	cuts atomic.Int32
	// garbles is how many replies to PWD are cut short.
	garbles atomic.Int32
}

func (s *ftpServer) serve(conn net.Conn) {
	control, directory := textproto.NewConn(conn), "/"
	reply := func(format string, args ...any) { _ = control.PrintfLine(format, args...) }
	var passive net.Listener
	send := func(content string) {
		reply("150 here it comes")
		if data, err := passive.Accept(); err == nil {
			fmt.Fprint(data, content)
			data.Close()
		}
		passive.Close()
		reply("226 done")
	}
	for reply("220 ready"); ; {
		line, err := control.ReadLine()
		if err != nil {
			return
		}
		verb, argument, _ := strings.Cut(line, " ")
		info, missing := os.Stat(filepath.Join(s.root, argument))
		switch {
		case verb == "USER":
			reply("331 password?")
		case verb == "PASS" && argument == "open sesame":
			reply("230 welcome")
		case verb == "PASS":
			reply("530 %s is wrong", argument)
		case verb == "FEAT":
			reply("211-Features:\r\n MDTM\r\n211 End")
		case verb == "TYPE":
			reply("200 fine")
		case verb == "PWD" && s.garbles.Add(-1) >= 0:
			reply(`257 "`)
		case verb == "PWD":
			reply(`257 "/"`)
		case verb == "EPSV":
			passive, _ = net.Listen("tcp", "127.0.0.1:0")
			reply("229 (|||%d|)", passive.Addr().(*net.TCPAddr).Port)
		case verb == "LIST", verb == "NLST":
			entries, _ := os.ReadDir(filepath.Join(s.root, directory))
			var listing strings.Builder
			for _, entry := range entries {
				fmt.Fprint(&listing, map[string]string{"LIST": "item: "}[verb], entry.Name(), "\r\n")
			}
			send(listing.String())
		case missing != nil || info.IsDir() != (verb == "CWD"):
			reply("550 no")
		case verb == "CWD":
			directory = argument
			reply("250 fine")
		case verb == "SIZE":
			reply("213 %d", info.Size())
		case verb == "MDTM":
			reply("213 %s", info.ModTime().UTC().Format("20060102150405"))
		case verb == "RETR":
			content, _ := os.ReadFile(filepath.Join(s.root, argument))
			if s.cuts.Add(-1) >= 0 {
				content = content[:len(content)/2]
			}
			send(string(content))
		}
	}
}

func login(t *testing.T, password string) {
	t.Setenv("FILES_USER", "ann")
	t.Setenv("FILES_PASSWORD", password)
}

func TestFTP(t *testing.T) {
	server := &ftpServer{root: tree(t, map[string]string{"pub/a.csv": "name\nGraz\n", "pub/in here/b c.csv": "name\nLinz\n", "pub/notes.txt": "?"})}
	address := listen(t, server.serve)
	at := func(path, settings string) string { return `fq:location "ftp://` + address + path + `" ; ` + settings }
	login(t, "open sesame")
	ask(t, open(t, t.TempDir(), at("/pub/", `fq:nameFilter "*.csv" ; `+basicLogin), cityMap), names).is(t, "Graz Linz")
	ask(t, open(t, t.TempDir(), at("/pub/in%20here/b c.csv", basicLogin), cityMap), names).is(t, "Linz")
	ask(t, open(t, t.TempDir(), at("/pub/gone.csv", basicLogin), cityMap), names).fails(t, "gone.csv", "550")
	ask(t, open(t, t.TempDir(), at("/pub/a.csv", ""), cityMap), names).fails(t, "if it needs credentials")

	server.cuts.Store(1)
	ask(t, open(t, t.TempDir(), at("/pub/a.csv", basicLogin), cityMap), names).is(t, "Graz")
	server.cuts.Store(4)
	ask(t, open(t, t.TempDir(), at("/pub/a.csv", basicLogin), cityMap), names).fails(t, "after 5 of 10 bytes", "tried 4 times")
	server.garbles.Store(1)
	ask(t, open(t, t.TempDir(), at("/pub/a.csv", basicLogin), cityMap), names).is(t, "Graz")
	server.garbles.Store(4)
	ask(t, open(t, t.TempDir(), at("/pub/a.csv", basicLogin), cityMap), names).fails(t, "reply cannot be read")

	checkDownloads(t, open(t, t.TempDir(), at("/pub/a.csv", basicLogin), cityMap), filepath.Join(server.root, "pub/a.csv"))

	login(t, "a wrong secret")
	got := ask(t, open(t, t.TempDir(), at("/pub/a.csv", basicLogin), cityMap), names)
	if got.fails(t, "check the values of FILES_USER and FILES_PASSWORD"); strings.Contains(fmt.Sprint(got.err), "a wrong secret") {
		t.Errorf("the password is in %q", got.err)
	}
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	login(t, "open sesame")
	address := listen(t, func(conn net.Conn) {
		for buffer := make([]byte, 1024); ; {
			if _, err := conn.Read(buffer); err != nil {
				return
			}
		}
	})
	for _, scheme := range []string{"ftp", "sftp"} {
		dir := tree(t, map[string]string{"hosts": ""})
		settings := `fq:location <` + scheme + `://` + address + `/a.ttl> ; fq:knownHostsFile "hosts" ; ` + basicLogin
		ask(t, open(t, dir, settings+` ; fq:connectTimeout "100ms" ; fq:readTimeout "20ms"`), names).fails(t, "timed out")

		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		err := memberOf(t, describe(t, dir, settings)).Load(ctx, members.Call{}, func(rdf.Quad) error { return nil })
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", scheme, err)
		}
	}
}
