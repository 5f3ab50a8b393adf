//go:build interop

package testbed

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	engine "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/testbed/world"
)

// describeFiles starts the servers of testdata/files.ttl, and puts their credentials in the environment.
func describeFiles(t *testing.T) (string, Hosts) {
	t.Helper()
	text := string(must(os.ReadFile("testdata/files.ttl"))(t))
	hosts := must(bed.Members(text))(t)
	ftp, sftp := Keys(hosts[FTP]), Keys(hosts[SFTP])
	for name, path := range map[string]string{"FTP_USER": ftp + "/username", "FTP_PASSWORD": ftp + "/password", "SFTP_USER": sftp + "/username"} {
		t.Setenv(name, string(must(os.ReadFile(path))(t)))
	}
	text = strings.NewReplacer("$FTP", ftp, "$SFTP", sftp, "$WORKBOOK", Keys(hosts[Workbook])).Replace(text)
	return must(bed.WriteDescription(text, hosts))(t), hosts
}

func sortedText(triples []rdf.Triple) []string {
	return slices.Sorted(strings.Lines(string(world.NTriples(triples))))
}

func TestSOAPAndFilesGiveTheSameCities(t *testing.T) {
	description, _ := describeFiles(t)
	want := sortedText(must(must(world.Find())(t).Cities())(t))
	letters := `"` + strings.Join(strings.Split("ABCDEFGHIJKLMNOPQRSTUVWXYZ", ""), `" "`) + `"`
	for name, service := range map[string]string{
		"ftp": "SERVICE world:ftp", "sftp": "SERVICE world:sftp", "workbook": "SERVICE world:workbook",
		"soap": `VALUES ?letter { ` + letters + ` } SERVICE world:soap PARAMS(?letter AS "prefix")`,
	} {
		t.Run(name, func(t *testing.T) {
			o := fedquery(t, "", "", "--fd", description, "--results", "ntriples", "-e", "CONSTRUCT { ?s ?p ?o } { "+service+" { ?s ?p ?o } }")
			if o.code != 0 || o.stderr != "" {
				t.Fatalf("exit code %d\n%s", o.code, o.stderr)
			}
			var got []rdf.Triple
			must(0, syntax.Read(strings.NewReader(o.stdout), syntax.NTriples, syntax.Options{}, func(q rdf.Quad) error {
				got = append(got, q.Triple)
				return nil
			}))(t)
			if t.Logf("%d triples", len(got)); !slices.Equal(sortedText(got), want) {
				t.Errorf("they differ from the %d of the world data", len(want))
			}
		})
	}
}

func TestFilesInTheCacheDirectoryAreNotDownloadedAgain(t *testing.T) {
	description, hosts := describeFiles(t)
	// The time of a file from the last two seconds is not trusted.
	for _, s := range []*Server{FTP, SFTP} {
		must(0, filepath.WalkDir(Keys(hosts[s])+"/pub", func(path string, _ fs.DirEntry, _ error) error {
			return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
		}))(t)
	}
	options := engine.Options{Descriptions: []string{description}, CacheDir: t.TempDir()}
	for _, member := range []string{"ftp", "sftp", "workbook"} {
		for _, downloads := range []bool{true, false} {
			e := must(engine.Open(options))(t)
			result := must(e.Query(t.Context(), `ASK { SERVICE world:`+member+` { ?city w:name "Graz" } }`))(t)
			if found := must(result.Boolean())(t); !found || result.Stats().Members[0].Bytes > 0 != downloads {
				t.Errorf("%s: the answer is %v, after %+v", member, found, result.Stats().Members)
			}
			must(0, e.Close())(t)
		}
	}
}

func TestFileServersThatRefuseOrAreNotTrusted(t *testing.T) {
	description, _ := describeFiles(t)
	t.Setenv("FTP_PASSWORD", "wrong")
	stranger := filepath.Join(t.TempDir(), "known_hosts")
	must(0, os.WriteFile(stranger, nil, 0o600))(t)
	text := string(must(os.ReadFile(description))(t))
	text = strings.NewReplacer("fq:knownHostsFile", `fq:knownHostsFile "`+stranger+`" ; w:unused`, "fq:caFile", "w:unused").Replace(text)
	description = must(bed.WriteDescription(text, nil))(t)
	for member, want := range map[string]string{"ftp": "check the values of FTP_USER and FTP_PASSWORD", "sftp": "add fq:hostKey", "workbook": "fq:caFile"} {
		if o := fedquery(t, "", "", "fetch", "--fd", description, "--member", "world:"+member); o.code != 1 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: exit code %d\n%s", member, o.code, o.stderr)
		}
	}
}
