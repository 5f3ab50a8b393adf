package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/fedquery/fedquery/testbed"
)

// A setting is a federation as engines see it: behind proxies, with its files in a folder.
type setting struct {
	federation
	bed     *testbed.Bed
	network *network
	dir     string
	// description is the path of the file that describes the members.
	description string
	// summaries holds the path of the summary that each build of fedquery has made.
	summaries map[string]string
	programs  map[string]string
}

func newSetting(ctx context.Context, bed *testbed.Bed, f federation, dir, descriptionName string) (s *setting, err error) {
	s = &setting{federation: f, bed: bed, network: newNetwork(), dir: dir}
	s.summaries, s.programs = map[string]string{}, map[string]string{}
	if s.members, err = s.network.front(ctx, f.members); err != nil {
		return nil, err
	}
	s.description, err = s.write(descriptionName, f.describe(s.members))
	return s, err
}

// write saves a file in the setting's folder and returns its path.
func (s *setting) write(name, text string) (string, error) {
	file := filepath.Join(s.dir, name)
	return file, os.WriteFile(file, []byte(text), 0o644)
}

// build compiles one of the project's commands, once.
func (s *setting) build(command string) (program string, err error) {
	if s.programs[command] == "" {
		s.programs[command], err = s.bed.Build(command)
	}
	return s.programs[command], err
}

// withAddresses puts each member's address after SERVICE, for engines that read no description. It gives
// errUnsupported for a query with PARAMS and, if onlySPARQL is set, for one that names a member of another kind.
func (s *setting) withAddresses(text string, onlySPARQL bool) (string, error) {
	if strings.Contains(text, "PARAMS(") {
		return "", errUnsupported
	}
	for _, m := range s.members {
		clause := "SERVICE <" + m.address() + "> "
		located := strings.NewReplacer("SERVICE <"+m.service+"> ", clause, "SERVICE world:"+path.Base(m.service)+" ", clause).Replace(text)
		if located != text && onlySPARQL && !m.isSPARQL {
			return "", errUnsupported
		}
		text = located
	}
	return text, nil
}

// describeGraphs describes the members that are named graphs.
func describeGraphs(members []member) string {
	var text strings.Builder
	text.WriteString("PREFIX fd: <http://w3id.org/hefquin/feddesc#>\nPREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n")
	for _, m := range members {
		if m.graph != "" {
			fmt.Fprintf(&text, `
<%[1]s> a fd:RDFBasedFederationMember ; fd:serviceURI "%[1]s"^^xsd:anyURI ;
    fd:interface [ a fd:FixedEndpointInterface ; fd:supportedProtocol fd:SPARQLProtocol ;
        fd:endpointAddress "%[2]s"^^xsd:anyURI ] .
`, m.service, m.address())
		}
	}
	return text.String()
}

// graphMember is a named graph of a Virtuoso.
func graphMember(host, graph string) member {
	return member{service: graph, host: host, path: testbed.Virtuoso.Path, graph: graph, isSPARQL: true}
}
