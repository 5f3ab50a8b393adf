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
	File    Protocol = "file"
	SQL     Protocol = "sql"
)

// Member describes one source of data.
type Member struct {
	// ServiceIRIs name the member in SERVICE clauses. Messages use the first.
	ServiceIRIs []string
	Protocol    Protocol
	// Address is the endpoint or, for TPF and brTPF, any fragment. It is "" where there is a Template.
	// For a file member it is the path or the HTTP(S), S3, FTP or SFTP address of a file or a directory.
	Address string
	// Template is the RFC 6570 template of a web API's addresses.
	Template string
	// Parameters has an entry for each variable of Template and of the templates in Call.
	Parameters []members.Parameter
	Access     Access

	// BindJoin overrides the planner's choice between sending keys and fetching everything.
	BindJoin members.BindJoin
	// BatchSize is the most keys of a join that one request carries. The default depends on the protocol.
	BatchSize int

	// Method, "GET" or "POST", fixes the HTTP method of a SPARQL member's requests. A web API may also have "PUT",
	// "PATCH" or "DELETE"; its default is "GET", or "POST" if it has a body.
	Method string
	// Call is the rest of a web API's requests.
	Call Call
	// NormalizeIntegers turns xsd:int and the other integer types of a SPARQL or GraphQL member into xsd:integer.
	NormalizeIntegers bool
	// FullPushdown sends a SPARQL member even the constructs that Virtuoso answers wrongly, without asking what it is.
	FullPushdown bool
	// TypedStrings is for a SPARQL member that keeps "a"^^xsd:string apart from "a", and has data of the first kind.
	TypedStrings bool
	// PassServices are the IRIs of nested SERVICE clauses that a server may forward to a SPARQL member.
	PassServices []string
	// Database is the Neo4j database of a Bolt member.
	Database string
	// Files is the rest of a file member's settings.
	Files Files
	// Relational is the rest of an SQL member's settings.
	Relational Relational

	// VocabularyMappings is the path or HTTP(S) address of a file that maps the member's terms to global ones.
	// SQL and Bolt members have none.
	VocabularyMappings string
	// Mapping defines the RDF view of a web API, file, SQL, Bolt or GraphQL member. It is opaque: [Load] sets it, and
	// it may be copied to another Member of the same Protocol. If it is nil, replies and files must be RDF, and the others
	// have their default views.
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
	TLS       TLS

	// Profile names an access profile. Members with the same Profile share one budget: the first one's ParallelLimit,
	// RequestsPerSecond, WarmUp and Pause hold for all of them together.
	Profile string
	// RequestsPerSecond limits the rate of requests. It is reached after WarmUp. The default is no limit.
	RequestsPerSecond float64
	WarmUp            time.Duration
	// Pause is the time between the end of one request and the start of the next. It allows one request at a time.
	Pause time.Duration
	// Retries replace the default number of retries for the failures that they match. The narrowest match wins.
	Retries []Retry
	// The wait before a retry doubles from BackoffStart to BackoffCap. The defaults are 50 ms and 1 second.
	BackoffStart, BackoffCap time.Duration
	// OnStatus says what to do with a reply once its retries are spent. The narrowest match wins.
	OnStatus []StatusHandler

	// CacheLifetime is how long a cached reply holds, whatever its headers say. The default is to follow them.
	CacheLifetime time.Duration
	// NoCache keeps the member's replies out of every cache, and its requests from being shared.
	NoCache bool
}

// Auth is a way to authenticate. The zero Auth sends no credentials.
type Auth struct {
	Scheme Scheme
	// UsernameEnv and PasswordEnv name the environment variables of the Basic scheme, and those of the client's
	// identifier and secret in the OAuth2 scheme.
	UsernameEnv, PasswordEnv string
	// TokenEnv names the environment variable of the Bearer, Token and API key schemes.
	TokenEnv string
	// TokenName is the word before the token in the Token scheme, or the header or query parameter of an API key.
	TokenName string
	// TokenAddress is where the OAuth2 scheme gets its access tokens, and Scopes is what it asks for.
	TokenAddress string
	Scopes       []string
	// TokenParameters are further fields of the OAuth2 scheme's token request, such as an audience.
	TokenParameters []Header
	// IdentityFile holds the private key of the SSHKey scheme. PasswordEnv, unless empty, then names its passphrase.
	IdentityFile string
}

// Scheme is a kind of authentication.
type Scheme string

// The schemes. Over HTTP, all but the API keys set the Authorization header.
const (
	Basic  Scheme = "basic"  // a username and a password
	Bearer Scheme = "bearer" // "Bearer", then the token
	Token  Scheme = "token"  // Auth.TokenName, then the token

	KeyInHeader Scheme = "header-key" // an API key in the header Auth.TokenName
	KeyInQuery  Scheme = "query-key"  // an API key in the query parameter Auth.TokenName
	OAuth2      Scheme = "oauth2"     // "Bearer", then a token obtained with client credentials
	SSHKey      Scheme = "ssh-key"    // a username and a private key, for SFTP
)

// Header is an extra HTTP request header. It has either a Value or a ValueEnv.
type Header struct {
	Name  string
	Value string
	// ValueEnv names the environment variable that holds the value, which is then treated as a secret.
	ValueEnv string
}
