package access

import (
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	redacted = "[redacted]"
	// minMasked is the length from which a secret is also hidden inside data. A shorter one, such as "admin",
	// could be in the data by chance, and hiding it would change the answer.
	minMasked = 12
	// minRecognised is how much of a secret must be left for it to be known without the punctuation that it starts with.
	minRecognised = 4
)

// keptTokens is how many access tokens stay hidden. Older ones have expired, and a server would collect them for ever.
const keptTokens = 4

// secrets knows the spellings of the credentials that a client has read.
type secrets struct {
	mu            sync.RWMutex
	fixed, tokens []string
	// spellings are sorted longest first, so that none is cut in two by the hiding of a shorter one.
	spellings, inData []spelling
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
		s.spellings = append(s.spellings, spell(secret, minRecognised)...)
		if len(secret) >= minMasked {
			s.inData = append(s.inData, spell(secret, minMasked)...)
		}
	}
	s.spellings, s.inData = longestFirst(s.spellings), longestFirst(s.inData)
}

func (s *secrets) redact(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, spelling := range s.spellings {
		var clean []byte
		rest := []byte(text)
		for start, end := spelling.find(rest, true); end > 0; start, end = spelling.find(rest, true) {
			clean, rest = append(append(clean, rest[:start]...), redacted...), rest[end:]
		}
		if clean != nil {
			text = string(append(clean, rest...))
		}
	}
	return text
}

// occurIn looks for short secrets too.
func (s *secrets) occurIn(content []byte) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.ContainsFunc(s.spellings, func(secret spelling) bool {
		_, end := secret.find(content, true)
		return end > 0
	})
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
	secrets []spelling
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
		for at := 0; ; {
			start, end := secret.find(m.buffer[at:], err != nil)
			if end == 0 {
				m.safe = min(m.safe, at+start)
				break
			}
			copy(m.buffer[at+start:], strings.Repeat("*", end-start))
			at += end
			m.found()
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

// Hide adds a secret that the member's protocol has found for itself.
func (c *Client) Hide(secret string) { c.secrets.add(secret) }

// Redact returns the text with the client's secrets hidden, in plain, base64, URL, JSON and HTML spelling,
// and in the last three however they are nested.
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
