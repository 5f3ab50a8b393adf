//go:build interop

package testbed

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/testbed/install"
)

var withS3 = flag.Bool("s3", false, "install and test SeaweedFS")

const (
	s3Secret     = "the/secret+key-of-the-tests"
	s3Identities = `{"identities": [{"name": "reader", "actions": ["Read:data", "List:data"],
		"credentials": [{"accessKey": "reader", "secretKey": "` + s3Secret + `"}]},
		{"name": "anonymous", "actions": ["Read:public", "List:public"]}]}`
	// manyObjects is more than a page of a listing.
	manyObjects = 1010
)

// seaweed is not among the registered servers, so that neither CI nor "make world" downloads it.
var seaweed = &Server{
	Name:    "seaweedfs",
	Install: func(ctx context.Context) (string, error) { return install.Conda(ctx, "seaweedfs=4.18") },
	Start:   startSeaweed,
}

func startSeaweed(ctx context.Context, l *Launch) error {
	arguments := []string{
		"server", "-dir=" + l.Dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=16", "-volume.max=40", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
		"-s3", "-s3.config=s3.json", "-s3.port=" + l.Port, "-s3.port.iceberg=0",
	}
	hosts := map[string]string{}
	for name := range strings.FieldsSeq("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		host, err := freeHost("127.0.0.1:0")
		if err != nil {
			return err
		}
		_, port, _ := net.SplitHostPort(host)
		hosts[name], arguments = host, append(arguments, "-"+name+"="+port)
	}
	parquet, err := os.ReadFile("../wrappers/rml/sources/testdata/groups.parquet")
	if err == nil {
		err = l.WriteFile("s3.json", s3Identities)
	}
	if err == nil {
		err = l.Spawn(filepath.Join(l.Installed, "weed"), arguments...)
	}
	if err != nil {
		return err
	}
	large, err := os.ReadFile(filepath.Join(filepath.Dir(string(l.Data)), "..", "suites", "parquet", "alltypes_tiny_pages.parquet"))
	if err != nil {
		return err
	}
	objects := map[string]string{
		"data/ids/year=2025/a.parquet": string(parquet), "data/ids/year=2026/a b+é%41.parquet": string(parquet),
		"data/ids/_SUCCESS": "", "data/large.parquet": string(large), "public/a.parquet": string(parquet),
		"private/a.parquet": string(parquet),
	}
	for i := range manyObjects {
		objects[fmt.Sprintf("data/many/%d.csv", i)] = "id\n1\n"
	}
	// The objects go in through the store's file system, so that nothing in them depends on the client under test.
	for key, content := range objects {
		address := url.URL{Scheme: "http", Host: hosts["filer.port"], Path: "/buckets/" + key}
		err := l.Await(ctx, func() error {
			_, err := send(ctx, http.MethodPut, address.String(), "application/octet-stream", []byte(content))
			return err
		})
		if err != nil {
			return err
		}
	}
	return l.Await(ctx, func() error {
		_, err := send(ctx, http.MethodGet, "http://"+l.Host+"/public/a.parquet", "", nil)
		return err
	})
}

func TestSeaweedFS(t *testing.T) {
	if !*withS3 {
		t.Skip("run make s3")
	}
	endpoint := "http://" + must(bed.reuseOrLaunch(seaweed))(t)
	for _, c := range []struct{ name, location, format, id, secret, want string }{
		{"folders", "s3://data/ids", "fq:Parquet", "reader", s3Secret, "48,552"},
		{"one object", "s3://data/ids/year=2026/a b+é%41.parquet", "fq:Parquet", "reader", s3Secret, "24,276"},
		{"ranges", "s3://data/large.parquet", "fq:Parquet", "reader", s3Secret, "7300,26641350"},
		{"two pages", "s3://data/many/", "rml:CSV", "reader", s3Secret, "1010,1010"},
		{"public", "s3://public", "fq:Parquet", "", "", "24,276"},
		{"no keys", "s3://data/ids", "fq:Parquet", "", "", "no keys were sent"},
		{"no right", "s3://private", "fq:Parquet", "reader", s3Secret, "AccessDenied"},
		{"wrong id", "s3://data/ids", "fq:Parquet", "nobody", s3Secret, "check AWS_ACCESS_KEY_ID"},
		{"wrong secret", "s3://data/ids", "fq:Parquet", "reader", "wrong", "check AWS_SECRET_ACCESS_KEY"},
		{"wrong prefix", "s3://data/id", "fq:Parquet", "reader", s3Secret, "no object with this key"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for name, value := range map[string]string{
				"ENDPOINT_URL_S3": endpoint, "ACCESS_KEY_ID": c.id, "SECRET_ACCESS_KEY": c.secret, "SESSION_TOKEN": "",
			} {
				t.Setenv("AWS_"+name, value)
			}
			description := filepath.Join(t.TempDir(), "bucket.ttl")
			must(0, os.WriteFile(description, fmt.Appendf(nil, `PREFIX fd: <http://w3id.org/hefquin/feddesc#>
				PREFIX fq: <https://w3id.org/fedquery/ns#> PREFIX rml: <http://w3id.org/rml/>
				<e:m> fd:serviceURI <e:bucket> ; fd:interface [ a fq:FileInterface ; fq:location %q ] ;
				fd:wrapper [ fd:rmlTriplesMaps ( [ rml:logicalSource [ rml:referenceFormulation %s ] ;
					rml:subjectMap [ rml:termType rml:BlankNode ] ; rml:predicateObjectMap [ rml:predicate <e:id> ;
					rml:objectMap [ rml:reference "id" ; rml:datatype <http://www.w3.org/2001/XMLSchema#integer> ] ] ] ) ] .`,
				c.location, c.format), 0o644))(t)
			o := fedquery(t, "", "", "--fd", description, "--results", "csv", "-e",
				"SELECT (COUNT(*) AS ?rows) (SUM(?id) AS ?sum) { SERVICE <e:bucket> { ?s <e:id> ?id } }")
			if fails := strings.Trim(c.want, "0123456789,") != ""; fails != (o.code != 0) || !strings.Contains(o.stdout+o.stderr, c.want) {
				t.Errorf("got %+v, want %q", o, c.want)
			}
		})
	}
}
