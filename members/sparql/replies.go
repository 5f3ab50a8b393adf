package sparql

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/langtag"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/results"
)

// defaultRereads is how often a reply that broke off is asked for again, as for any failed connection.
const defaultRereads = 3

// reply is the response to a SELECT.
type reply struct {
	*access.Response
	// hasDigits is set if the query asked for all digits of its numbers, which are then in the columns of digits.
	hasDigits bool
	digits    []digitColumn
	// isFaithful is set once the reply has shown that it is not from a store that rounds numbers.
	isFaithful bool
	// mayAskAgain is set if the request preferred an envelope, so that another can get JSON.
	mayAskAgain bool
	// cutAt, if positive, is the number of rows at which the endpoint has cut the reply short.
	cutAt int64
}

// receive reads the reply that open returns. It opens another if that one has rounded a number, leaves a term in
// doubt, or breaks off before a row has gone out.
func (m *Member) receive(ctx context.Context, columns []string, emit func([]rdf.Term) error, open func() (*reply, error)) error {
	sent, used := sentRows{seed: maphash.MakeSeed()}, false
	defer sent.hashes.Free()
	for left := m.rereads(); ; left-- {
		r, err := open()
		if err != nil {
			return err
		}
		body := &watchedBody{ReadCloser: r.Body}
		r.Body = body
		mayRepeat := !r.hasDigits && m.dialect() != standard
		inEnvelope := isEnvelope(r.Header.Get("Content-Type"))
		sent.startOver()
		err = m.readSolutions(ctx, r, columns, func(row []rdf.Term) error {
			if sent.isRepeat(row) {
				return nil
			}
			if mayRepeat && !r.isFaithful || inEnvelope {
				sent.add(row)
			}
			used = true
			return emit(row)
		})
		broke := err != nil && (body.failed || errors.Is(err, io.ErrUnexpectedEOF)) && !errors.Is(err, access.ErrTimeout)
		switch {
		case errors.Is(err, errRounded):
			if err := m.Learn(ctx); err != nil {
				return err
			}
			m.asksForDigits.Store(m.dialect() == virtuoso)
		case errors.Is(err, errUnsure) && r.mayAskAgain:
			m.needsJSON.Store(true)
		case err == nil && len(sent.awaited) > 0:
			return errors.New("it gave other rows when it was asked again, to spell its terms in full; run the query again")
		case !broke || used || left <= 0 || ctx.Err() != nil:
			return err
		}
	}
}

// The subjects of warnings that a query gives once for each member.
type (
	typedStringWarning struct{ member *Member }
	roundingWarning    struct{ member *Member }
)

// readSolutions is read for the user's data. It returns errRounded at the first number that may lack digits.
func (m *Member) readSolutions(ctx context.Context, r *reply, columns []string, emit func([]rdf.Term) error) error {
	known := m.dialect()
	mayRound, hasFloating := known == virtuoso, false
	observe := func(literal results.Spelling) {
		// Behind a proxy, Virtuoso shows by the old name that it has for typed literals.
		if known == unknown && literal.Datatype != "" && !mayRound && !r.isFaithful {
			mayRound, r.isFaithful = literal.Legacy, !literal.Legacy
		}
		switch {
		case literal.Language != "":
			langtag.Note(ctx, literal.Language)
		case literal.Datatype == rdf.XSDDouble, literal.Datatype == xsdFloat:
			hasFloating = true
		case literal.Datatype == rdf.XSDString && known == virtuoso && !m.settings.TypedStrings:
			journal.WarnOnce(ctx, typedStringWarning{m}, `<%s> is a Virtuoso that returns strings as "…"^^xsd:string, `+
				"and a plain string in a key, pattern or filter does not match those; give the member fq:typedStrings true",
				m.client.Member())
		}
	}
	all := slices.Clone(columns)
	for _, column := range r.digits {
		all = append(all, column.name)
	}
	return m.read(r.Response, all, observe, func(row []rdf.Term) error {
		row, digits := row[:len(columns)], row[len(columns):]
		if mayRound && hasFloating && !r.hasDigits && slices.ContainsFunc(row, isFloating) {
			return errRounded
		}
		for i, column := range r.digits {
			if !hasFloating || !isFloating(row[column.of]) {
				continue
			}
			number, ok := restored(row[column.of], digits[i].Value())
			if !ok {
				journal.WarnOnce(ctx, roundingWarning{m}, "<%s> gave only six digits of numbers such as %s",
					m.client.Member(), number.Value())
			}
			row[column.of] = number
		}
		hasFloating = false
		return emit(row)
	})
}

func (m *Member) rereads() int {
	for _, rule := range m.settings.Access.Retries {
		if rule.Connection {
			return rule.Attempts
		}
	}
	return defaultRereads
}

// watchedBody tells a failure of the connection from a fault in the document.
type watchedBody struct {
	io.ReadCloser
	failed bool
}

func (w *watchedBody) Read(into []byte) (int, error) {
	n, err := w.ReadCloser.Read(into)
	w.failed = w.failed || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// read passes on the rows of a response, and closes it. observe may be nil.
func (m *Member) read(
	response *access.Response, columns []string, observe func(results.Spelling), emit func([]rdf.Term) error,
) error {
	defer response.Body.Close()
	mediaType := response.Header.Get("Content-Type")
	format, _ := results.FormatOfMediaType(mediaType)
	switch {
	case strings.Contains(strings.ToLower(mediaType), "html"):
		return errors.New("it replied with an HTML page, not with SPARQL results; " +
			"check that the address is the endpoint itself, and not its query form or a login page")
	case !isReadable(mediaType):
		start, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return m.client.RedactError(
			fmt.Errorf("it replied with the type %q, not with SPARQL results in JSON or XML: %q", mediaType, start))
	}
	var emitErr error
	take := func(row []rdf.Term) error {
		if m.settings.NormalizeIntegers {
			normalizeIntegers(row)
		}
		emitErr = emit(row)
		return emitErr
	}
	var err error
	if isEnvelope(mediaType) {
		err = readEnvelope(response.Body, columns, observe, take)
	} else {
		err = results.ReadObserved(response.Body, format, columns, observe, take)
	}
	if err == nil {
		response.Keep()
	}
	if err == nil || emitErr != nil {
		return err
	}
	return m.client.RedactError(brokenReply(err))
}
