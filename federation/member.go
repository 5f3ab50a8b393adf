package federation

import (
	"time"

	"github.com/fedquery/fedquery/members"
)

// Federation is what one or more descriptions say.
type Federation struct {
	// Members are in the order of the files.
	Members []Member
	// Prefixes maps each prefix that the files declare, without its colon, to its namespace. The first declaration wins.
	Prefixes map[string]string
	// Warnings are about things that were ignored, such as an unknown term. Each starts with its file and line.
	Warnings []string
}

// Protocol is the way in which a member is asked for data.
type Protocol string

// The protocols.
const (
	SPARQL  Protocol = "sparql"
	TPF     Protocol = "tpf"
	BrTPF   Protocol = "brtpf"
	WebAPI  Protocol = "webapi"
	Bolt    Protocol = "bolt"
	GraphQL Protocol = "graphql"
)

// Member describes one source of data.
type Member struct {
	// ServiceIRIs name the member in SERVICE clauses. Messages use the first.
	ServiceIRIs []string
	Protocol    Protocol
	// Address is the endpoint or, for TPF and brTPF, any fragment. It is "" where there is a Template.
	Address string
	// Template is the RFC 6570 template of a web API's addresses.
	Template string
	// Parameters has an entry for each variable of Template.
	Parameters []members.Parameter
	Access     Access

	// BindJoin overrides the planner's choice between sending keys and fetching everything.
	BindJoin members.BindJoin
	// BatchSize is the most keys of a join that one request carries. The default depends on the protocol.
	BatchSize int

	// Method, "GET" or "POST", fixes the HTTP method of a SPARQL member's requests.
	Method string
	// NormalizeIntegers turns xsd:int and the other integer types in a SPARQL member's replies into xsd:integer.
	NormalizeIntegers bool
	// PassServices are the IRIs of nested SERVICE clauses that a server may forward to a SPARQL member.
	PassServices []string
	// Database is the Neo4j database of a Bolt member.
	Database string

	// VocabularyMappings is the path or HTTP(S) address of a file that maps the terms of a SPARQL, TPF or brTPF
	// member to global ones.
	VocabularyMappings string
	// Mapping defines the RDF view of a web API, Bolt or GraphQL member. It is opaque: [Load] sets it, and it may be
	// copied to another Member of the same Protocol. If it is nil, a web API must reply in RDF, and the others have
	// their default views.
	Mapping any
}

// Access says how to be a good guest of a member. Credentials appear only as names of environment variables, which
// are read when the member is first needed.
type Access struct {
	// ParallelLimit is the most requests in flight, across all queries of an engine. The default is 10.
	ParallelLimit int
	Auth          Auth
	// ConnectTimeout is how long connecting may take. The default is 10 seconds.
	ConnectTimeout time.Duration
	// ReadTimeout is how long the member may go without sending a byte. The default is 60 seconds.
	ReadTimeout time.Duration
	// Headers are added to every HTTP request.
	Headers []Header
	// UserAgent replaces fedquery's own User-Agent header.
	UserAgent string
}

// Auth is a way to authenticate. The zero Auth sends no credentials.
type Auth struct {
	Scheme Scheme
	// UsernameEnv and PasswordEnv name the environment variables of the Basic scheme.
	UsernameEnv, PasswordEnv string
	// TokenEnv names the environment variable of the Bearer and Token schemes.
	TokenEnv string
	// TokenName is the word before the token in the Token scheme.
	TokenName string
}

// Scheme is a kind of authentication.
type Scheme string

// The schemes. Over HTTP, each sets the Authorization header.
const (
	Basic  Scheme = "basic"  // a username and a password
	Bearer Scheme = "bearer" // "Bearer", then the token
	Token  Scheme = "token"  // Auth.TokenName, then the token
)

// Header is an extra HTTP request header. It has either a Value or a ValueEnv.
type Header struct {
	Name  string
	Value string
	// ValueEnv names the environment variable that holds the value, which is then treated as a secret.
	ValueEnv string
}
