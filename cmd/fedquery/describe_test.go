package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDescribeWithASummaryMakesNoRequest(t *testing.T) {
	t.Parallel()
	var description strings.Builder
	for i := range 200 {
		fmt.Fprintf(&description, `:m%d a fd:RDFBasedFederationMember ; fd:serviceURI "http://example.org/m%[1]d" ;
	fd:interface [ a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ; fd:endpointAddress "${SHOP}" ] .
`, i)
	}
	runScript(t, `standin SHOP sparql shop.ttl
expand federation.ttl
exec fedquery profile --fd federation.ttl -o summary.json
cp SHOP.log before.log
exec fedquery describe --fd federation.ttl --summary summary.json
stdout -count=200 '^:m\d+ \(sparql, 2 triples\): from the summary$'
stdout -count=200 '^  :Shop +1$'
cmp SHOP.log before.log
exec fedquery describe --fd federation.ttl --member :m7
! cmp SHOP.log before.log
-- shop.ttl --
<http://shop.example/1> a <http://example.org/Shop> ; <http://example.org/price> 300 .
-- federation.ttl --
PREFIX : <http://example.org/>
PREFIX fd: <http://w3id.org/hefquin/feddesc#>
`+description.String())
}
