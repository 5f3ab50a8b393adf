package engine

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
)

func (b *bench) file(name, trig string) {
	path := filepath.Join(b.t.TempDir(), name+".trig")
	if err := os.WriteFile(path, []byte("PREFIX : <"+ns+">\n"+trig), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.options.Members = append(b.options.Members, federation.Member{ServiceIRIs: []string{ns + name}, Protocol: federation.File, Address: path})
}

func TestGraphsOfSeveralMembersAreOneDataset(t *testing.T) {
	for name, add := range map[string]func(*bench, string, string){
		"files":     (*bench).file,
		"endpoints": func(b *bench, name, trig string) { b.endpoint(name, trig) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			add(b, "a", ":s :p :default . :g1 { :s :p :o } :g2 { :s :q :x }")
			add(b, "b", ":g2 { :x :q :y . :s :q :x }")
			b.expect("SELECT ?g { GRAPH ?g { } }", ":g1", ":g2")
			b.expect("SELECT ?x { GRAPH :g2 { :s :q+ ?x } }", ":x", ":y")
			b.expect("SELECT ?g ?x { GRAPH ?g { :s :q* ?x } }", ":g1 :s", ":g2 :s", ":g2 :x", ":g2 :y")
			b.expect("SELECT ?g ?x { GRAPH ?g { ?s :q ?x MINUS { ?x :q ?y } } }", ":g2 :y")
			b.expect("SELECT ?x { GRAPH ?g { :s :q ?x MINUS { ?a :q ?b } } }", ":x")
			b.expect("SELECT ?g { GRAPH ?g { FILTER NOT EXISTS { ?s :p ?o } } }", ":g2")
			b.expect("SELECT ?g ?o { GRAPH ?g { VALUES ?s { :s } OPTIONAL { ?s :p ?o } } }", ":g1 :o", ":g2 -")
			b.expect("SELECT ?g ?n { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?s :q ?o } } }", ":g1 0", ":g2 2")
			b.expect("SELECT ?o { GRAPH :none { OPTIONAL { ?s :p ?o } } }")
			b.expect("SELECT ?x { GRAPH ?g { ?s :q ?x FILTER(BOUND(?g)) } }")
			b.expect("SELECT ?x FROM :g1 FROM :g2 { :s ?p ?x }", ":o", ":x")
			b.expect("SELECT ?g ?x FROM NAMED :g2 { GRAPH ?g { :s ?p ?x } }", ":g2 :x")
			b.expect("SELECT ?x FROM NAMED :g2 { :s ?p ?x }")
		})
	}
}

func TestJoinsThroughBlankNodesNeedNoProbe(t *testing.T) {
	for _, setting := range []members.BindJoin{members.BindIfCheaper, members.BindAlways, members.BindNever} {
		b := newBench(t)
		b.endpoint("a", "[] :p 1 ; :q 2 . :g { [] :p 5 ; :q 6 }").BindJoin = setting
		b.endpoint("b", ":n :p 3 ; :q 4 . :g { :n :p 7 ; :q 8 }").BindJoin = setting
		b.expect("SELECT ?x ?y { ?s :p ?x ; :q ?y }", "1 2", "3 4")
		b.expect("SELECT ?x ?y { GRAPH ?g { ?s :p ?x ; :q ?y } }", "5 6", "7 8")
		b.expect("SELECT ?x ?y FROM :g { ?s :p ?x ; :q ?y }", "5 6", "7 8")
	}
}
