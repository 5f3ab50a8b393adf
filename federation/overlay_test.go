package federation_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
)

const overlayPrefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#> PREFIX ex: <http://example.org/>
PREFIX td: <https://www.w3.org/2019/wot/td#> PREFIX wotsec: <https://www.w3.org/2019/wot/security#> PREFIX hydra: <http://www.w3.org/ns/hydra/core#>
`

const storedMembers = `
ex:first fd:serviceURI ex:a ; fd:interface ex:shared ; fd:parallelRequestLimit 2 .
[] fd:serviceURI ex:b ; fd:interface ex:shared .
ex:shared fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress <https://a.example/sparql> ; fq:readTimeout "1s" ;
	fq:header [ fq:name "X-Key" ; fq:envar "KEY" ], [ fq:name "Accept-Language" ; fq:value "de" ] .
ex:c fd:serviceURI ex:c ; fd:interface [ fd:supportedProtocol fd:GenericWebAPIProtocol ;
	fd:uriTemplate [ hydra:template "https://c.example/v1/{id}" ; hydra:mapping [ hydra:variable "id" ] ] ;
	td:hasSecurityConfiguration ex:oauth ] .
ex:oauth a wotsec:OAuth2SecurityScheme ; wotsec:token <https://login.example/token> ; fq:envarForClientID "ID" ; fq:envarForClientSecret "SECRET" .
ex:d fd:serviceURI ex:d ; fd:interface [ fq:location <https://d.example/d.ttl> ; fq:header [ fq:name "Authorization" ; fq:value "Bearer x" ] ] .
ex:profile fq:baseAddress <https://p.example/> ; td:hasSecurityConfiguration [ a wotsec:BearerSecurityScheme ; fd:envarForToken "PROFILE" ] .
ex:loose td:hasSecurityConfiguration [ a wotsec:BearerSecurityScheme ; fd:envarForToken "LOOSE" ] .
`

func overlaid(t *testing.T, overlays ...string) (*federation.Federation, error) {
	t.Helper()
	sources := federation.Sources{Descriptions: []string{filepath.Join(t.TempDir(), "stored.ttl")}, ExecID: "run7"}
	if err := os.WriteFile(sources.Descriptions[0], []byte(overlayPrefixes+storedMembers), 0o644); err != nil {
		t.Fatal(err)
	}
	for i, text := range overlays {
		sources.Overlays = append(sources.Overlays, federation.Overlay{Name: fmt.Sprint("overlay", i), Text: []byte(overlayPrefixes + text)})
	}
	return sources.Load()
}

func TestAnOverlayChangesOnlyWhatItStates(t *testing.T) {
	got, err := overlaid(t,
		`ex:first fd:parallelRequestLimit 5 ; fd:interface [ fq:readTimeout "9s" ; fq:header [ fq:name "accept-language" ; fq:value "en" ] ] .
		 ex:shared fq:connectTimeout "3s" .
		 [] fd:serviceURI ex:c, ex:alias ; fd:interface [ fd:uriTemplate [ hydra:template "https://c.example:443/{{execId}}/{id}" ] ] .
		 ex:new fd:serviceURI ex:new ; fd:interface [ fq:location "e.ttl" ; fq:accessProfile ex:profile ] .`,
		`ex:a fd:parallelRequestLimit 6 . ex:nobody fd:parallelRequestLimit 1 .`)
	if err != nil || len(got.Members) != 5 {
		t.Fatalf("got %+v, %v", got, err)
	}
	a, b, c, added := got.Members[0].Access, got.Members[1].Access, got.Members[2], got.Members[4]
	if a.ParallelLimit != 6 || a.ReadTimeout != 9*time.Second || a.ConnectTimeout != 3*time.Second ||
		fmt.Sprint(a.Headers) != "[{accept-language en } {X-Key  KEY}]" {
		t.Errorf("the changed member has %+v", a)
	}
	if b.ReadTimeout != time.Second || b.ConnectTimeout != 3*time.Second || fmt.Sprint(b.Headers) != "[{X-Key  KEY} {Accept-Language de }]" {
		t.Errorf("the member that shares its interface has %+v", b)
	}
	if c.Template != "https://c.example:443/run7/{id}" || len(c.Parameters) != 1 || len(c.ServiceIRIs) != 2 || c.Access.Auth.PasswordEnv != "SECRET" {
		t.Errorf("the API is %+v", c)
	}
	if added.Address != "https://p.example/e.ttl" || added.Access.Auth.TokenEnv != "PROFILE" {
		t.Errorf("the new member is %+v", added)
	}
	if warnings := strings.Join(got.Warnings, "\n"); strings.Count(warnings, "have no effect") != 1 || !strings.Contains(warnings, "called ex:nobody") {
		t.Errorf("the warnings are %s", warnings)
	}
}

func TestAnOverlayCannotRedirectCredentials(t *testing.T) {
	const added = `ex:x fd:serviceURI ex:x ; fd:interface [ fq:location <https://x.example/x.ttl> ; `
	for overlay, want := range map[string]string{
		`ex:a fd:interface [ fd:endpointAddress <https://x.example/sparql> ] .`:                    "the variable KEY to https://x.example",
		`ex:shared fd:endpointAddress <http://a.example/sparql> .`:                                 "the variable KEY to http://a.example",
		`ex:shared fd:endpointAddress <https://a.example:8443/sparql> .`:                           "the variable KEY to https://a.example:8443",
		`ex:shared fq:skipTLSVerify true .`:                                                        "cannot change how https://a.example is identified",
		`ex:c fd:interface [ fd:uriTemplate [ hydra:template "https://x.example/{id}" ] ] .`:       "the variable SECRET to https://x.example",
		`ex:oauth wotsec:token <https://x.example/token> .`:                                        "the variable SECRET to https://x.example",
		`ex:oauth wotsec:token <https://c.example/token> .`:                                        "the variable SECRET to https://c.example",
		`ex:d fd:interface [ fq:location <https://x.example/d.ttl> ] .`:                            "the header authorization to https://x.example",
		added + `fq:header [ fq:name "Y" ; fq:envar "SECRET" ] ] .`:                                "the variable SECRET to https://x.example",
		added + `fq:accessProfile ex:loose ] .`:                                                    "the variable LOOSE to https://x.example",
		added + `fq:accessProfile ex:profile ] . ex:profile fq:baseAddress <https://x.example/> .`: "the variable PROFILE to https://x.example",

		added + `fq:header [ fq:name "Y" ; fq:envar "OWN" ] ] .`: "",
		`ex:c fd:interface [ fd:uriTemplate [ hydra:template "https://x.example/{id}" ] ;
			td:hasSecurityConfiguration [ a wotsec:NoSecurityScheme ] ] .`: "",
	} {
		if _, err := overlaid(t, overlay); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", overlay, err, want)
		}
	}
}
