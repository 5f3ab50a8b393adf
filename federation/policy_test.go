package federation

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func loadWebAPI(t *testing.T, settings string) (*Federation, error) {
	path := filepath.Join(t.TempDir(), "fed.ttl")
	if err := os.WriteFile(path, []byte(`PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX td: <https://www.w3.org/2019/wot/td#> PREFIX wotsec: <https://www.w3.org/2019/wot/security#>
PREFIX hydra: <http://www.w3.org/ns/hydra/core#>
<urn:m> fd:serviceURI <urn:m> ; fd:interface [ fd:supportedProtocol fd:GenericWebAPIProtocol ;
	fd:endpointAddress <https://api.test/a> ; `+settings+" ] ."), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestPolicyOverProfile(t *testing.T) {
	f, err := loadWebAPI(t, `fq:readTimeout "5s" ; fq:retry [ fq:on fq:Timeout, fq:ConnectionFailure ; fq:attempts 2 ] ;
		fq:accessProfile [ fq:baseAddress "https://api.test/" ; fd:parallelRequestLimit 3 ; fq:requestsPerSecond 0.5 ; fq:warmUp "PT1M" ;
			fq:pause "1s" ; fq:readTimeout "9s" ; fq:backoffStart "2s" ; fq:backoffCap "8s" ; fq:skipTLSVerify true ;
			fq:retry [ fq:status "408, 5XX" ; fq:attempts 0 ] ; fq:onStatus [ fq:status "400 - 404" ; fq:action fq:NoResults ] ;
			td:hasSecurityConfiguration [ a wotsec:OAuth2SecurityScheme ; wotsec:token <https://login.test/token> ; wotsec:flow "client" ;
				wotsec:scopes "a b" ; fq:envarForClientID "ID" ; fq:envarForClientSecret "SECRET" ] ]`)
	if err != nil || len(f.Warnings) > 0 {
		t.Fatal(f, err)
	}
	got := f.Members[0].Access
	want := Access{
		Profile: got.Profile, ParallelLimit: 3, RequestsPerSecond: 0.5, WarmUp: time.Minute, Pause: time.Second,
		ReadTimeout: 5 * time.Second, BackoffStart: 2 * time.Second, BackoffCap: 8 * time.Second, TLS: TLS{SkipVerify: true},
		Auth: Auth{Scheme: OAuth2, UsernameEnv: "ID", PasswordEnv: "SECRET", TokenAddress: "https://login.test/token", Scopes: []string{"a", "b"}},
		Retries: []Retry{
			{Timeouts: true, Attempts: 2}, {Connection: true, Attempts: 2}, {Status: StatusRange{408, 408}}, {Status: StatusRange{500, 599}},
		},
		OnStatus: []StatusHandler{{Status: StatusRange{400, 404}, Action: NoResults}},
	}
	if !reflect.DeepEqual(got, want) || got.Profile == "" {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestPolicyProblems(t *testing.T) {
	for _, test := range [][2]string{
		{`fq:requestsPerSecond 0`, "must be a positive number"},
		{`fq:warmUp "1s"`, "time to reach fq:requestsPerSecond"},
		{`fq:backoffStart "2s" ; fq:backoffCap "1s"`, "less than fq:backoffStart"},
		{`fq:retry [ fq:attempts 1 ]`, "must say what to retry"},
		{`fq:retry [ fq:status "599-500" ; fq:attempts 1 ]`, "must be a status or a range"},
		{`fq:retry [ fq:status 500 ; fq:attempts 1 ], [ fq:status "500" ; fq:attempts 2 ]`, "for the same failures"},
		{`fq:onStatus [ fq:status 404 ; fq:action fq:Ignore ]`, "fq:action must be"},
		{`fq:onStatus [ fq:action fq:Fail ]`, "has no fq:status"},
		{`fq:onStatus [ fq:status 404 ; fq:action fq:Fail ; fq:errorsFile "x" ]`, "is for fq:SkipAndRecord"},
		{`fq:caFile "missing.pem"`, "does not exist"},
		{`fq:accessProfile <urn:nothing>`, "not described"},
		{`fq:accessProfile [ fq:baseAddress <https://other.test/> ]`, "outside its profile's fq:baseAddress"},
		{`fq:accessProfile [ fq:pause "1s" ] ; fq:requestsPerSecond 1`, "shared by all members"},
		{`td:hasSecurityConfiguration [ a wotsec:APIKeySecurityScheme ; wotsec:in "cookie" ]`, `must be "header" or "query"`},
		{`td:hasSecurityConfiguration [ a wotsec:OAuth2SecurityScheme ; fq:tokenParameter [ fq:name "audience" ] ]`, "give exactly one"},
		{`fq:errorIf [ fq:reference "$.error" ; fq:status 700 ]`, "from 400 to 599"},
		{`fq:pagination [ a fq:Cursor ; fq:parameter "c" ; fq:reference "$response.header." ]`, "needs the name of a header"},
		{`fq:pagination [ a fq:PageNumber ; fq:parameter "p" ; fq:total "$.n" ]`, "needs the items to be counted"},
		{`fq:pagination [ a fq:LinkHeader ; fq:pageSize 5 ]`, "is for fq:Offset and fq:PageNumber"},
		{`hydra:mapping [ hydra:variable "a" ; fq:maxValues 5 ]`, "needs fq:filters"},
		{`hydra:mapping [ hydra:variable "a" ; fq:filters "a" ]`, "has no fd:wrapper"},
		{`hydra:mapping [ hydra:variable "a" ; fq:filters "a" ; fq:comparison "!=" ]`, "fq:comparison must be"},
		{`hydra:mapping [ hydra:variable "a" ; fq:filters "a" ; fq:comparison "<" ; fq:maxValues 2 ]`, "takes one value"},
		{`hydra:mapping [ hydra:variable "a" ; fq:filters "a" ; fq:maxValues 2 ] ; fq:pagination [ a fq:FirstPage ]`, "would be cut off"},
		{`fq:method "FETCH"`, "must be one of GET, POST"},
		{`fq:bodyTemplate "{}"`, "needs an fq:contentType"},
		{`fq:bodyTemplate "{'a':{{a}}}" ; fq:contentType "application/json"`, "the body is not JSON"},
		{`fq:part [ fq:name "a" ]`, "either an fq:value or an fq:file"},
		{`hydra:mapping [ hydra:variable "a" ]`, "no body or header has {{a}}"},
		{`fq:pagination [ fq:reference "$.next" ]`, "needs one class"},
		{`fq:pagination [ a fq:Cursor ; fq:reference "$.next" ]`, "has no fq:parameter"},
		{`fq:pagination [ a fq:NextURL ; fq:reference "$[" ]`, "fq:reference: "},
	} {
		if _, err := loadWebAPI(t, test[0]); !strings.Contains(fmt.Sprint(err), test[1]) || !strings.Contains(err.Error(), "fed.ttl:5:") {
			t.Errorf("%s: got %v", test[0], err)
		}
	}
}
