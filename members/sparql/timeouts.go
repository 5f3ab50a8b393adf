package sparql

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/sparql/results"
)

// A store that gives up on a query says so with a status that otherwise means "try again". But the same query would
// only use up the same time.

// timeLimitSigns finds the words with which stores report their own time limits.
var timeLimitSigns = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`java\.util\.concurrent\.TimeoutException|QueryTimeoutException`, // Blazegraph, and so Wikidata, with 500
		`upstream request timeout`,                                       // Wikidata's gateway, with 504
		`Operation timed out\. Last operation|"Operation timed out`,      // QLever, with 429
		`(?i:query timed out)`,                                           // Fuseki, with 503
		`Query evaluation took too long`,                                 // RDF4J and GraphDB, with 503
		`SR171: Transaction timed out`,                                   // Virtuoso, with 500
		`The estimated execution time \S+ \(sec\) exceeds the limit`,     // Virtuoso, before it starts
		`TimeLimitExceededException`,                                     // Neptune, with 500
	}, "|"))
})

// timeLimitAdvice returns "" unless a store's message says that the query ran out of time.
func timeLimitAdvice(message string) string {
	sign := strings.Trim(timeLimitSigns().FindString(message), `"`)
	if sign == "" {
		return ""
	}
	return fmt.Sprintf("the query passed the endpoint's own time limit (%s); make the pattern more selective", sign)
}

// classifier returns what tells a time-out from other failures of a query. Stores quote the query in their messages,
// and its words must not count.
func classifier(query string) access.Classifier {
	return func(status int, _ http.Header, start func() string) access.Class {
		if status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
			return access.Class{}
		}
		advice := timeLimitAdvice(strings.ReplaceAll(start(), strings.TrimSpace(query), ""))
		return access.Class{Final: advice != "", Advice: advice}
	}
}

// brokenReply explains a reply that could not be read. A store that has begun to send rows reports a time-out in
// the middle of them.
func brokenReply(err error) error {
	if interrupted, ok := errors.AsType[*results.InterruptedError](err); ok {
		if advice := timeLimitAdvice(interrupted.Text); advice != "" {
			return errors.New("its reply is broken: " + advice)
		}
	}
	return fmt.Errorf("its reply is broken: %w", err)
}
