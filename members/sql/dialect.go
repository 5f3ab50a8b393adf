package sql

import (
	"context"
	"net/url"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// dialect is all that tells one kind of database from another. In its formats, {0} and {1} stand for arguments.
// A format that is "" means that the database cannot do that exactly.
type dialect struct {
	connect func(ctx context.Context, d *database) (connection, error)
	// overHTTP says that a connection makes its requests through the access client, which applies the limits to each.
	overHTTP bool
	// maxKeys is the usual size of a batch of keys, and maxParameters the most that a statement can have.
	maxKeys, maxParameters int

	quote string
	// foldsCase says that a name with both capitals and small letters is found only in quotes.
	foldsCase bool
	// placeholder is followed by the parameter's number, unless parameters go by position.
	placeholder string
	positional  bool
	// parameter returns the format and value of a constant. It returns false if the database has no such value.
	parameter func(t unfold.Type, text string) (format string, value any, ok bool)
	// array, unless nil, makes one parameter of many constants.
	array func(t unfold.Type, texts []string) (format string, value any)
	// tuples encloses a list of rows after IN.
	tuples string
	null   func(unfold.Type) string

	// exact makes a text equal only to the same code points, and ordered also makes it sort by them.
	exact, ordered string
	// maxSortBytes, unless 0, is how much of a text the database looks at to sort or group.
	maxSortBytes int
	// digest, unless "", is a short stand-in for a text of over maxKeyBytes, which the database cannot index in a
	// subquery. A join on that text alone would compare every pair of rows.
	digest      string
	maxKeyBytes int
	// maxDigits is the precision of exact arithmetic: 0 if there is none, and negative if there is no limit.
	maxDigits, maxScale int
	lexical, wellFormed map[unfold.Type]string
	sum                 map[unfold.Type]string
	operators           map[unfold.Op]string
	// equalDoubles, unless "", is needed to make NaN equal to itself.
	equalDoubles string
	// pattern returns the parameter with which an operator finds a text.
	pattern func(op unfold.Op, text string) string
	concat  func(parts []string) string

	// nullsSortLast says that ORDER BY needs NULLS FIRST or LAST to treat null as the least value.
	nullsSortLast bool
	// slice writes LIMIT and OFFSET. A negative limit is none.
	slice func(offset, limit int64) string
	// simpleCorrelation says that a subquery can be tied to the select just around it, and only in WHERE.
	simpleCorrelation bool

	catalog catalogQueries
}

// connection is a read-only session. Only one goroutine uses it at a time.
type connection interface {
	// query gives take each row in canonical lexical forms. Take may change the cells, but not keep them.
	query(ctx context.Context, s statement, take func(unfold.Cells) error) error
	// describe returns the columns of a query, without running it.
	describe(ctx context.Context, query string) ([]columnInfo, error)
	// close ends the session and, if one was interrupted, its statement.
	close(interrupted bool)
}

// statement is SQL that is ready to run.
type statement struct {
	text       string
	parameters []any
	// types are those of the columns. Any further ones are texts.
	types []unfold.Type
}

func (s statement) typeOf(column int) unfold.Type {
	if column < len(s.types) {
		return s.types[column]
	}
	return unfold.Text
}

// dialectOf returns nil for an unknown scheme.
func dialectOf(address *url.URL) *dialect {
	switch address.Scheme {
	case "postgres", "postgresql":
		return postgres()
	case "mysql", "mariadb":
		return mysql()
	case "sqlite":
		return sqlite()
	case "trino":
		return trino()
	}
	return nil
}

func (d *dialect) identifier(name string) string {
	return d.quote + strings.ReplaceAll(name, d.quote, d.quote+d.quote) + d.quote
}

// fill puts arguments into a format. What they hold is not looked at.
func fill(format string, args ...string) string {
	var filled strings.Builder
	for {
		at := strings.IndexByte(format, '{')
		if at < 0 || at+2 >= len(format) {
			return filled.String() + format
		}
		filled.WriteString(format[:at])
		if n := int(format[at+1] - '0'); format[at+2] == '}' && n < len(args) {
			filled.WriteString(args[n])
			format = format[at+3:]
		} else {
			filled.WriteByte('{')
			format = format[at+1:]
		}
	}
}

// likePattern is the pattern of LIKE … ESCAPE '!'. A backslash would mean different things in different modes.
func likePattern(op unfold.Op, text string) string {
	return wildcards(op, "%", strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(text))
}

func wildcards(op unfold.Op, wildcard, text string) string {
	if op != unfold.StartsWith {
		text = wildcard + text
	}
	if op != unfold.EndsWith {
		text += wildcard
	}
	return text
}

func concatWithBars(parts []string) string { return "(" + strings.Join(parts, " || ") + ")" }

const (
	like          = "{0} LIKE {1} ESCAPE '!'"
	schemePattern = "'^[A-Za-z][A-Za-z0-9+.-]*:'"
)
