package federation

// TLS says whom to trust, and how to prove who is calling. The files are in PEM form.
type TLS struct {
	// CAFile holds authorities to trust besides the system's.
	CAFile string
	// CertificateFile holds the client's certificate. KeyFile holds its key, unless that is in the same file.
	CertificateFile, KeyFile string
	// SkipVerify accepts any certificate from the member. Every query that uses the member gets a warning.
	SkipVerify bool
}

// StatusRange is the HTTP statuses from From to To, both included.
type StatusRange struct{ From, To int }

// Retry sets the number of retries for some statuses, for connection failures, or for timeouts.
type Retry struct {
	Status               StatusRange
	Connection, Timeouts bool
	// Attempts is how many may follow the first. 0 turns retrying off.
	Attempts int
}

// StatusHandler says what a range of statuses means.
type StatusHandler struct {
	Status StatusRange
	Action Action
	// ErrorsFile, unless empty, is the file to which SkipAndRecord appends a line of JSON for each call.
	ErrorsFile string
}

// Action is what to do with a reply.
type Action string

// The actions.
const (
	NoResults     Action = "no-results"      // the request has no solutions
	Fail          Action = "fail"            // the query fails
	MapBody       Action = "map-body"        // the body is read like that of a success
	SkipAndRecord Action = "skip-and-record" // the query goes on without the request, and its answer is partial
	KeepRow       Action = "keep-row"        // a web API call's graph is one node with fq:status and fq:error
)
