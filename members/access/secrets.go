package access

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	redacted = "[redacted]"
	// minMasked is the length from which a secret is also hidden inside data. A shorter one, such as "admin",
	// could be in the data by chance, and hiding it would change the answer.
	minMasked = 12
)

// keptTokens is how many access tokens stay hidden. Older ones have expired, and a server would collect them for ever.
const keptTokens = 4

// secrets knows the spellings of the credentials that a client has read.
type secrets struct {
	mu            sync.RWMutex
	fixed, tokens []string
	// spellings are sorted longest first, so that none is cut in two by the hiding of a shorter one.
	spellings []string
	inData    [][]byte
}

func (s *secrets) add(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if secret != "" && !slices.Contains(s.fixed, secret) {
		s.fixed = append(s.fixed, secret)
		s.respell()
	}
}

func (s *secrets) addToken(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.tokens, token) {
		s.tokens = append(s.tokens[max(len(s.tokens)+1-keptTokens, 0):], token)
		s.respell()
	}
}

func (s *secrets) respell() {
	s.spellings, s.inData = nil, nil
	for _, secret := range slices.Concat(s.fixed, s.tokens) {
		for _, spelling := range spell(secret) {
			if slices.Contains(s.spellings, spelling) {
				continue
			}
			s.spellings = append(s.spellings, spelling)
			if len(secret) >= minMasked {
				s.inData = append(s.inData, []byte(spelling))
			}
		}
	}
	slices.SortFunc(s.spellings, func(a, b string) int { return len(b) - len(a) })
}

func spell(secret string) []string {
	quoted, _ := json.Marshal(secret) // a string always marshals
	inJSON := string(quoted[1 : len(quoted)-1])
	inQuery := url.QueryEscape(secret)
	return append([]string{
		secret, inQuery, strings.ReplaceAll(inQuery, "+", "%20"), lowerEscapes(inQuery), url.PathEscape(secret),
		inJSON, strings.ReplaceAll(inJSON, "/", `\/`), html.EscapeString(secret),
	}, base64Spellings(secret)...)
}

func lowerEscapes(escaped string) string {
	parts := strings.Split(escaped, "%")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.ToLower(parts[i][:2]) + parts[i][2:]
	}
	return strings.Join(parts, "%")
}

// base64Spellings returns the secret encoded alone, and what it looks like inside a longer encoded text, such as
// "Bearer " and the secret, at each of the three alignments.
func base64Spellings(secret string) (spellings []string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		spellings = append(spellings, encoding.EncodeToString([]byte(secret)))
		for skip := range min(3, len(secret)) {
			if whole := (len(secret) - skip) / 3 * 3; whole >= 6 {
				spellings = append(spellings, encoding.EncodeToString([]byte(secret[skip:skip+whole])))
			}
		}
	}
	return spellings
}

func (s *secrets) redact(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, spelling := range s.spellings {
		text = strings.ReplaceAll(text, spelling, redacted)
	}
	return text
}

// occurIn looks for short secrets too.
func (s *secrets) occurIn(content []byte) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.spellings, func(spelling string) bool { return bytes.Contains(content, []byte(spelling)) })
}

// masked returns a reader that overwrites long secrets with as many asterisks, which keeps every syntax intact,
// and calls found when it does.
func (s *secrets) masked(source io.Reader, found func()) io.Reader {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if len(s.inData) == 0 {
		return source
	}
	return &maskingReader{source: source, secrets: s.inData, found: found}
}

type maskingReader struct {
	source  io.Reader
	secrets [][]byte
	found   func()
	// buffer[start:safe] may go out. What follows could be the beginning of a secret.
	buffer      []byte
	start, safe int
	err         error
}

func (m *maskingReader) Read(into []byte) (int, error) {
	for m.start == m.safe {
		if m.err != nil {
			return 0, m.err
		}
		m.fill()
	}
	n := copy(into, m.buffer[m.start:m.safe])
	m.start += n
	return n, nil
}

func (m *maskingReader) fill() {
	kept := slices.Grow(m.buffer[:copy(m.buffer, m.buffer[m.safe:])], 4<<10)
	n, err := m.source.Read(kept[len(kept):cap(kept)])
	m.buffer, m.start, m.err = kept[:len(kept)+n], 0, err
	m.safe = len(m.buffer)
	for _, secret := range m.secrets {
		for rest := m.buffer; ; {
			at := bytes.Index(rest, secret)
			if at < 0 {
				break
			}
			copy(rest[at:], strings.Repeat("*", len(secret)))
			rest = rest[at+len(secret):]
			m.found()
		}
		for at := max(len(m.buffer)-len(secret), 0); at < m.safe && err == nil; at++ {
			if m.buffer[at] == secret[0] && bytes.HasPrefix(secret, m.buffer[at:]) {
				m.safe = at
			}
		}
	}
}

// redactedError has a clean message, and still matches what its cause matches.
type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }

// Redact returns the text with the client's secrets hidden, in plain, base64, URL, JSON and HTML spelling.
func (c *Client) Redact(text string) string { return c.secrets.redact(text) }

// RedactError does the same to an error's message. The client's own errors need no such care; an error that quotes
// a reply, such as a parser's, does.
func (c *Client) RedactError(err error) error {
	if err == nil {
		return nil
	}
	if message := c.Redact(err.Error()); message != err.Error() {
		return &redactedError{message, err}
	}
	return err
}
