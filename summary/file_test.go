package summary

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

// The lists of these members are several times as long as the reader's buffer.
func TestLargeBlocksReadAsTheyWereWritten(t *testing.T) {
	members := map[string]*Member{}
	for _, name := range []string{"a", "b"} {
		var b Builder
		for i := range 4999 {
			subject := rdf.IRI(fmt.Sprint("http://example.org/", name, i))
			b.Add(rdf.Triple{Subject: subject, Predicate: rdf.IRI("x:text"), Object: rdf.String(fmt.Sprint(name, i*7919))})
			b.Add(rdf.Triple{Subject: subject, Predicate: rdf.IRI("x:number"), Object: rdf.Literal(fmt.Sprint(i), rdf.XSDInteger)})
		}
		members[name] = b.Member()
	}
	var content bytes.Buffer
	path := filepath.Join(t.TempDir(), "summary")
	if err := Write(&content, members); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := OpenAhead(path)()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for name, member := range members {
		for predicate, want := range member.triples {
			got, err := file.Members[name].Of(predicate)
			if err != nil {
				t.Fatal(err)
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s of %s reads back as other triples", predicate, name)
			}
		}
	}
}
