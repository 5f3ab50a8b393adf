package catalog

import (
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/bolt"
	"github.com/fedquery/fedquery/members/file"
	"github.com/fedquery/fedquery/members/graphql"
	"github.com/fedquery/fedquery/members/mapped"
	"github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/members/sql"
	"github.com/fedquery/fedquery/members/tpf"
	"github.com/fedquery/fedquery/members/webapi"
)

// clientOf returns a client for the address at which the member is in fact reached.
func clientOf(pool *access.Pool, descriptor federation.Member) *access.Client {
	if descriptor.Protocol == federation.SQL {
		descriptor.Address = sql.Origin(descriptor)
	}
	return pool.Client(descriptor)
}

// connect returns the member for each descriptor, or its fault. It makes no request.
func connect(descriptors []federation.Member, pool *access.Pool, cacheDir string) ([]members.Member, []error) {
	sources, faults := make([]members.Member, len(descriptors)), make([]error, len(descriptors))
	clients := make([]*access.Client, len(descriptors))
	var apis []*webapi.Member
	for i, descriptor := range descriptors {
		if len(descriptor.ServiceIRIs) == 0 {
			faults[i] = diag.Errorf("a member needs a service IRI")
			continue
		}
		clients[i] = clientOf(pool, descriptor)
		sources[i], faults[i] = ofProtocol(descriptor, clients[i], cacheDir)
		if api, ok := sources[i].(*webapi.Member); ok && faults[i] == nil {
			apis = append(apis, api)
		}
	}
	for i, source := range sources {
		if faults[i] != nil {
			continue
		}
		switch member := source.(type) {
		case *webapi.Member: // It obeys its status handlers itself.
			source = member.WithFilters(apis)
		case *file.Member:
			source = clients[i].WithHandlers(member.Scanning())
		default:
			source = clients[i].WithHandlers(member)
		}
		sources[i] = mapped.Around(source, descriptors[i], pool)
	}
	return sources, faults
}

// Direct builds one member with no cache of replies and no decorator, for a caller that needs its concrete type.
// The caller closes the client, and the member if that is an io.Closer.
func Direct(descriptor federation.Member, cacheDir string) (members.Member, *access.Client, error) {
	client := clientOf(new(access.Pool), descriptor)
	member, err := ofProtocol(descriptor, client, cacheDir)
	return member, client, err
}

// ofProtocol is the one place that knows all kinds of member.
func ofProtocol(descriptor federation.Member, client *access.Client, cacheDir string) (members.Member, error) {
	if descriptor.Access.NoCache {
		cacheDir = ""
	}
	switch descriptor.Protocol {
	case federation.SPARQL:
		return sparql.New(descriptor, client), nil
	case federation.TPF, federation.BrTPF:
		return tpf.New(descriptor, client), nil
	case federation.SQL:
		return sql.New(descriptor, client)
	case federation.Bolt:
		return bolt.New(descriptor, client)
	case federation.GraphQL:
		return graphql.New(descriptor, client)
	case federation.File:
		return file.New(descriptor, client, cacheDir)
	case federation.WebAPI:
		return webapi.New(descriptor, client)
	}
	return nil, diag.Errorf("member <%s> has the unknown protocol %q", client.Member(), descriptor.Protocol)
}
