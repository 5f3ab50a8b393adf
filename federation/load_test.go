package federation_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/testkit/suite"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/lpg"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// prefixes takes no line of its own, so that line numbers are those of a test's text.
const prefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#> ` +
	`PREFIX hydra: <http://www.w3.org/ns/hydra/core#> PREFIX td: <https://www.w3.org/2019/wot/td#> ` +
	`PREFIX wotsec: <https://www.w3.org/2019/wot/security#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> ` +
	`PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX ex: <http://example.org/> `

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) (*federation.Federation, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	return federation.Load(write(t, "fed.ttl", prefixes+text))
}

// member describes ex:m, with more statements about it and about its interface.
func member(onMember, onInterface string) string {
	return fmt.Sprintf("ex:m fd:serviceURI ex:s ; %s ; fd:interface [ %s ] .", onMember, onInterface)
}

const (
	endpoint = `fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress <http://127.0.0.1/sparql> ; `
	bolt     = `fd:supportedProtocol fd:BoltProtocol ; `
	wrapper  = `fd:wrapper [ fd:mappingConfiguration [ a fd:LPGToRDFConfiguration ] ]`
)

func template(text, more string) string {
	return fmt.Sprintf(`fd:supportedProtocol fd:GenericWebAPIProtocol ; fd:uriTemplate [ hydra:template %q ; %s ] ; `, text, more)
}

func TestEverySettingIsRead(t *testing.T) {
	got, err := load(t, `
ex:a a fd:RDFBasedFederationMember ; fd:serviceURI ex:a, "http://example.org/alias"^^xsd:anyURI, "http://example.org/a" ;
  fd:parallelRequestLimit 3 ; fq:bindJoin fq:Always ; fq:batchSize "50" ; fq:normalizeIntegers true ; fq:passService ex:far ;
  fd:vocabularyMappingsFile "http://127.0.0.1:1/map.ttl" ;
  fd:interface [ a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress " http://127.0.0.1/q " ;
    fq:connectTimeout "500ms" ; fq:readTimeout "PT1M30S"^^xsd:duration ; fq:method "post" ; fq:userAgent "test/1" ;
    fq:header [ fq:name "X-A" ; fq:value "1" ], [ fq:name "X-B" ; fq:envar "B" ] ;
    td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ; wotsec:in "header" ; fd:envarForUsername "U" ; fd:passwordEnv "P" ] ] .
[] fd:serviceURI ex:b ; fq:bindJoin fq:Never ;
  fd:interface [ a fd:FragmentInterface ; fd:supportedProtocol fd:brTPFProtocol ; fd:exampleFragmentAddress <http://127.0.0.1/f> ;
    td:hasSecurityConfiguration [ a wotsec:BearerSecurityScheme ; fd:tokenEnv "T" ] ] .
ex:c a fd:RDFBasedFederationMember ; fd:serviceURI ex:c ;
  fd:interface [ a fd:TemplateBasedInterface ; fd:supportedProtocol fd:GenericWebAPIProtocol ;
    td:hasSecurityConfiguration [ a fd:TokenBasedSecurityScheme ; fd:envarForToken "T" ; wotsec:name "Key" ] ;
    fd:uriTemplate [ hydra:template "http://127.0.0.1{/id}{?n}" ;
      hydra:mapping [ hydra:variable "id" ; hydra:required true ], [ hydra:variable "n" ; fd:paramType xsd:integer ] ] ] .`)
	if err != nil {
		t.Fatal(err)
	}
	want := []federation.Member{{
		ServiceIRIs: []string{"http://example.org/a", "http://example.org/alias"}, Protocol: federation.SPARQL, Address: "http://127.0.0.1/q",
		BindJoin: members.BindAlways, BatchSize: 50, NormalizeIntegers: true, PassServices: []string{"http://example.org/far"},
		Method: "POST", VocabularyMappings: "http://127.0.0.1:1/map.ttl",
		Access: federation.Access{
			ParallelLimit: 3, ConnectTimeout: 500 * time.Millisecond, ReadTimeout: 90 * time.Second, UserAgent: "test/1",
			Headers: []federation.Header{{Name: "X-A", Value: "1"}, {Name: "X-B", ValueEnv: "B"}},
			Auth:    federation.Auth{Scheme: federation.Basic, UsernameEnv: "U", PasswordEnv: "P"},
		},
	}, {
		ServiceIRIs: []string{"http://example.org/b"}, Protocol: federation.BrTPF, Address: "http://127.0.0.1/f", BindJoin: members.BindNever,
		Access: federation.Access{Auth: federation.Auth{Scheme: federation.Bearer, TokenEnv: "T"}},
	}, {
		ServiceIRIs: []string{"http://example.org/c"}, Protocol: federation.WebAPI, Template: "http://127.0.0.1{/id}{?n}",
		Parameters: []members.Parameter{{Name: "id", Required: true}, {Name: "n", Datatype: rdf.XSDInteger}},
		Access:     federation.Access{Auth: federation.Auth{Scheme: federation.Token, TokenEnv: "T", TokenName: "Key"}},
	}}
	if !reflect.DeepEqual(got.Members, want) || len(got.Warnings) > 0 || got.Prefixes["fq"] != vocab.FQ {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTheTokenBasedSchemeSaysBearerByDefault(t *testing.T) {
	got, err := load(t, member("", endpoint+`td:hasSecurityConfiguration [ a fd:TokenBasedSecurityScheme ; fd:envarForToken "T" ]`))
	if err != nil || got.Members[0].Access.Auth.TokenName != "Bearer" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBoltMemberKeepsItsConfiguration(t *testing.T) {
	got, err := load(t, member(wrapper, bolt+`fd:endpointAddress <neo4j+s://127.0.0.1> ; fq:database "air"`))
	if err != nil {
		t.Fatal(err)
	}
	m := got.Members[0]
	if _, parsed := m.Mapping.(*lpg.Mapping); m.Protocol != federation.Bolt || m.Database != "air" || !parsed {
		t.Errorf("got %+v", m)
	}
}

// Each description has one fault, and must get one message, which never repeats a secret.
func TestProblems(t *testing.T) {
	secured := func(scheme string) string { return member("", endpoint+"td:hasSecurityConfiguration [ "+scheme+" ]") }
	at := func(address string) string {
		return member("", `fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress "`+address+`"`)
	}
	x := `hydra:mapping [ hydra:variable "x" ]`
	for _, c := range []struct{ text, want string }{
		{``, "has no member"},
		{`ex:m fd:serviceURI ex:s .`, "member ex:m: fd:interface is missing"},
		{`[] fd:interface [ ` + endpoint + `] .`, "unnamed member: fd:serviceURI is missing"},
		{`[] fd:serviceURI ex:s ; fd:interface ex:typo .`, "member <http://example.org/s>: fd:interface is ex:typo, which is not described"},
		{`ex:m fd:serviceURI ex:s ; fd:interface "sparql" .`, "must be a resource"},
		{member("", endpoint) + "\n" + `ex:n fd:serviceURI ex:s ; fd:interface [ ` + endpoint + `] .`, "fed.ttl:2:20: member ex:n: <http://example.org/s> already names another member, at fed.ttl:1:"},
		{member(`fd:serviceURI "dbpedia"`, endpoint), "fd:serviceURI must be an absolute IRI"},
		{member("a fd:FederationMember", endpoint), "superclass and cannot be used directly; use fd:RDFBasedFederationMember"},
		{member("", endpoint+"a fd:Interface"), "superclass and cannot be used directly; use fd:FixedEndpointInterface"},
		{member("", endpoint+"a fd:FragmentInterface"), "fd:FragmentInterface does not support fd:SPARQLProtocol"},
		{member("", endpoint+"a fd:FragmentInterface, fd:FixedEndpointInterface"), "keep one class"},
		{member("", endpoint+"fd:endpointAddress ex:other"), "fd:endpointAddress has another value at fed.ttl:1:"},
		{member("", "fd:supportedProtocol fd:TPFProtocol"), "has no fd:exampleFragmentAddress"},
		{member("", `fd:supportedProtocol "SPARQL"`), "use one of fd:SPARQLProtocol, "},
		{at("localhost:3030/ds"), "must start with http:// or https://"},
		{at("http:///ds"), "has no host"},
		{at("http://127.0.0.1:port/?key=SECRET"), "not a valid URL"},
		{at("http://127.0.0.1/my data"), "write it as %20"},
		{at("http://me:SECRET@127.0.0.1/"), "holds credentials"},
		{`[] fd:serviceURI <http://me:SECRET@127.0.0.1/> ; fd:interface [ ` + endpoint + `] .`, "holds credentials"},
		{`ex:m fd:endpointAddress "http://me:SECRET@127.0.0.1/" oops`, "http://*********@127.0.0.1/"},
		{member("fd:parallelRequestLimit 0", endpoint), `fd:parallelRequestLimit must be a whole number from 1`},
		{member("fq:batchSize 2.5", endpoint), `fq:batchSize must be a whole number`},
		{member("fq:bindJoin true", endpoint), "must be fq:Always or fq:Never"},
		{member(`fq:normalizeIntegers "yes"`, endpoint), "must be true or false"},
		{member("", endpoint+"fq:readTimeout 30"), "positive duration with a unit"},
		{member("", endpoint+`fq:method "PUT"`), `must be "GET" or "POST"`},
		{member("", endpoint+`fq:header [ fq:name "X: SECRET" ; fq:value "" ]`), "one word with no colon"},
		{member("", endpoint+`fq:header [ fq:name "X" ]`), "either an fq:value or an fq:envar"},
		{member("", endpoint+`fq:header [ fq:name "X" ; fq:value "a\nSECRET" ]`), "line break"},
		{member("", endpoint+`fq:header [ fq:name "X" ; fq:value "1" ], [ fq:name "x" ; fq:value "2" ]`), "also set by another fq:header"},
		{secured(`a wotsec:BasicSecurityScheme ; fd:envarForUsername "U"`), "has no fd:envarForPassword"},
		{secured(`a wotsec:BearerSecurityScheme ; fd:envarForToken "Bearer SECRET"`), "the name of an environment variable"},
		{secured(`a wotsec:BearerSecurityScheme ; fd:envarForToken "T" ; wotsec:in "query"`), `wotsec:in must be "header"`},
		{secured(`a wotsec:DigestSecurityScheme`), "no supported class"},
		{member("", template("http://127.0.0.1/{x}", "")), `variable "x" has no mapping`},
		{member("", template("http://127.0.0.1/", x)), `has no variable "x"`},
		{member("", template("http://127.0.0.1/{x}", x+";"+x)), "two hydra:mapping values"},
		{member("", template("http://127.0.0.1/?key=SECRET&{x", x)), "not an RFC 6570 template"},
		{member("", template("http://127.0.0.1/{?page size}", "")), "percent-encode spaces"},
		{member("", template("/{x}", x)), "must start with http://"},
		{member("", template("http://me:SECRET@127.0.0.1/{x}", x)), "holds credentials"},
		{member("", template("http://127.0.0.1{+x}", x)+`fq:header [ fq:name "K" ; fq:envar "K" ]`), "could send the member's credentials anywhere"},
		{member("fd:wrapper [ a fd:Wrapper ]", template("http://127.0.0.1/", "")), "fd:wrapper has no fd:rmlTriplesMaps"},
		{member("fd:wrapper [ fd:rmlTriplesMaps ex:map ]", template("http://127.0.0.1/", "")), "must be a list"},
		{member("fd:wrapper [ fd:rmlTriplesMaps () ]", template("http://127.0.0.1/", "")), "is empty"},
		{member("", bolt+"fd:endpointAddress <bolt://127.0.0.1>"), "fd:wrapper is missing"},
		{member(wrapper, bolt+"fd:endpointAddress <tcp://127.0.0.1>"), "must start with one of bolt://"},
		{member(`fd:vocabularyMappingsFile "m.ttl" ;`+wrapper, bolt+"fd:endpointAddress <bolt://127.0.0.1>"), "is not for databases"},
		{member(`fd:vocabularyMappingsFile "gone.ttl"`, endpoint), "does not exist; looked for "},
		{member(`fd:vocabularyMappingsFile "fed.ttl"`, endpoint) + `ex:G owl:unionOf ex:A .`, "is not a list"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := load(t, c.text)
			problems := problemsOf(t, err)
			if len(problems) != 1 || !strings.HasPrefix(problems[0], "fed.ttl") ||
				!strings.Contains(problems[0], c.want) || strings.Contains(problems[0], "SECRET") {
				t.Errorf("got %q", problems)
			}
		})
	}
}

func problemsOf(t *testing.T, err error) (texts []string) {
	t.Helper()
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		t.Fatalf("got %v, want problems", err)
	}
	for _, problem := range joined.Unwrap() {
		if _, ok := errors.AsType[*diag.Error](problem); !ok {
			t.Errorf("%v is not a *diag.Error", problem)
		}
		texts = append(texts, problem.Error())
	}
	return texts
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{member("fd:paralelRequestLimit 2", endpoint), "unknown term fd:paralelRequestLimit; the nearest known term is fd:parallelRequestLimit"},
		{member("fq:parallelRequestLimit 2", endpoint), "the nearest known term is fd:parallelRequestLimit"},
		{member("<http://w3id.org/fedquery/ns#batchSize> 2", endpoint), "fq: is <https://w3id.org/fedquery/ns#>"},
		{member(`fq:readTimeout "1s"`, endpoint), "move it to the interface"},
		{member("", endpoint+"fd:parallelRequestLimit 2"), "move it to the member"},
		{member("", endpoint+`fq:database "air"`), "no effect with fd:SPARQLProtocol"},
		{member("", endpoint+`fq:accessProfile [ fq:pause "1s" ; fq:method "POST" ]`), "fq:method is ignored here; move it to the interface"},
		{member("", endpoint+`fq:retry [ fq:status 500 ; fq:attempts 1 ; fq:backoffCap "1s" ]`), "fq:backoffCap is ignored here"},
		{member("fq:maxPages 5", endpoint), "fq:maxPages is ignored here"},
		{member(`fq:retry [ fq:status 500 ; fq:attempts 1 ]`, endpoint), "fq:retry is ignored here"},
		{member("", endpoint) + ` ex:n fq:readTimeout "1s" ; fq:header [ fq:name "A" ; fq:value "b" ] .`, "on ex:n, which no member uses"},
		{member("", `fq:location "fed.ttl" ; fq:pagination [ a fq:LinkHeader ]`), "files are not paged"},
		{member("", `fq:location "fed.ttl" ; fq:skipTLSVerify true`), "no location is reached over HTTP"},
		{member("a fd:WrappedFederationMember", endpoint), "use fd:RDFBasedFederationMember"},
		{member(`fd:vocabularyMappingsFile "fed.ttl"`, endpoint), "maps nothing"},
		{member(wrapper, bolt+"fd:endpointAddress <http://127.0.0.1:7474/db/neo4j/tx>"), "write the address as bolt://127.0.0.1:7687"},
		{member("", endpoint+`fq:header [ fq:name "Authorization" ; fq:value "x" ]`), "use fq:envar"},
		{member("", endpoint+`td:hasSecurityConfiguration [ a fd:TokenScheme ; fd:envarForToken "T" ; wotsec:name "Key" ]`), "unknown term fd:TokenScheme"},
	} {
		t.Run(c.want, func(t *testing.T) {
			got, err := load(t, c.text)
			if err != nil || len(got.Warnings) != 1 || !strings.HasPrefix(got.Warnings[0], "fed.ttl:1:") || !strings.Contains(got.Warnings[0], c.want) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestProblemsComeTogetherInFileOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "z.ttl", prefixes+`ex:a fd:serviceURI ex:a ; fd:interface ex:shared ;
		fq:batchSize 0 ;
		fd:parallelRequestLimit 0 .`)
	write(t, "a.ttl", prefixes+`ex:b fd:serviceURI ex:b ; fd:interface ex:shared .
		ex:shared fd:supportedProtocol fd:SPARQLProtocol ;
		fd:endpointAdress ex:e .`)
	_, err := federation.Load("z.ttl", "a.ttl")
	got := problemsOf(t, err)
	want := [][2]string{{"z.ttl:1:", "no fd:endpointAddress"}, {"z.ttl:2:", "batchSize"}, {"z.ttl:3:", "Limit"}, {"a.ttl:1:", "no fd:endpointAddress"}, {"a.ttl:3:", "nearest known term is fd:endpointAddress"}}
	if len(got) != len(want) {
		t.Fatalf("got %q", got)
	}
	for i, w := range want {
		if !strings.HasPrefix(got[i], w[0]) || !strings.Contains(got[i], w[1]) {
			t.Errorf("problem %d is %q, want %q", i, got[i], w)
		}
	}
}

func TestFilesMerge(t *testing.T) {
	t.Chdir(t.TempDir())
	text := prefixes + `ex:%s fd:serviceURI ex:%[1]s ; fd:interface _:i . _:i fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress ex:%[1]s .`
	got, err := federation.Load(
		write(t, "a.ttl", fmt.Sprintf(text, "a")), write(t, "b.trig", fmt.Sprintf(text, "b")), "./a.ttl",
		write(t, "limit.nt", `<http://example.org/b> <`+vocab.FDParallelRequestLimit+`> "2" .`))
	if err != nil {
		t.Fatal(err)
	}
	if m := got.Members; len(m) != 2 || m[0].Address != "http://example.org/a" || m[1].Address != "http://example.org/b" || m[1].Access.ParallelLimit != 2 {
		t.Errorf("got %+v", m)
	}
}

func TestMappingsFileIsFoundInOrder(t *testing.T) {
	root := t.TempDir()
	description := write(t, filepath.Join(root, "above", "beside", "fed.ttl"), prefixes+member(`fd:vocabularyMappingsFile "m.ttl"`, endpoint))
	t.Chdir(root)
	for _, folder := range []string{"above", ".", "above/beside"} {
		want := write(t, filepath.Join(root, folder, "m.ttl"), prefixes+"ex:a owl:sameAs ex:b .")
		if got, err := federation.Load(description); err != nil || got.Members[0].VocabularyMappings != want {
			t.Errorf("got %+v, %v, want %s", got, err, want)
		}
	}
}

func TestHeFQUINsExampleLoads(t *testing.T) {
	got, err := federation.Load(suite.Dir(t, "suites", "hefquin", "examples", "ExampleFederation.ttl"))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, m := range got.Members {
		counts[string(m.Protocol)]++
		if _, ok := m.Mapping.(*rml.Mapping); ok {
			counts["rml"]++
		}
		if m.VocabularyMappings != "" {
			counts["mapped"]++
		}
	}
	if want := map[string]int{"sparql": 9, "tpf": 1, "webapi": 6, "rml": 6, "mapped": 4}; !reflect.DeepEqual(counts, want) || len(got.Warnings) > 0 {
		t.Errorf("got %v with warnings %q", counts, got.Warnings)
	}
}

func TestManualExamplesLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/description.md")
	if err != nil {
		t.Fatal(err)
	}
	var text string
	for _, block := range strings.Split(string(page), "```turtle\n")[1:] {
		block, _, _ = strings.Cut(block, "```")
		text += block
	}
	got, err := federation.Load(write(t, filepath.Join(t.TempDir(), "fed.ttl"), text))
	if err != nil || len(got.Warnings) > 0 || len(got.Members) != strings.Count(text, "fd:serviceURI") {
		t.Errorf("got %+v, %v", got, err)
	}
}
