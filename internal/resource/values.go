package resource

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fedquery/fedquery/internal/lexical"
)

// Text returns a literal's lexical form, whatever its datatype.
func (n Node) Text() string {
	if n.Exists() && !n.Term.IsLiteral() {
		n.Problemf("%s must be a string; write it in quotes", n.role())
		return ""
	}
	return n.Term.Value()
}

// IRI returns an absolute IRI that is written as an IRI or as a literal. Its messages do not repeat the value,
// which may hold a password.
func (n Node) IRI() string {
	if !n.Exists() {
		return ""
	}
	text := strings.TrimSpace(n.Term.Value())
	switch {
	case !n.Term.IsIRI() && !n.Term.IsLiteral():
		n.Problemf("%s must be an IRI, such as <https://example.org/x>", n.role())
	case !lexical.IsAbsoluteIRI(text):
		n.Problemf("%s must be an absolute IRI; start it with a scheme, such as https://", n.role())
	case lexical.HasNonIRIChar(text):
		at := strings.IndexFunc(text, lexical.IsNonIRIChar)
		n.Problemf("%s has the character %q, which an IRI cannot hold; write it as %%%02X", n.role(), text[at], text[at])
	default:
		return text
	}
	return ""
}

// Int returns a whole number that is at least least. It may be written as a string.
func (n Node) Int(least int) int {
	if !n.Exists() {
		return 0
	}
	number, err := strconv.ParseInt(n.trimmed(), 10, 32)
	if err != nil || int(number) < least {
		n.Problemf("%s must be a whole number from %d to 2147483647, not %s", n.role(), least, n.Name())
		return 0
	}
	return int(number)
}

// Bool returns a truth value. It may be written as a string.
func (n Node) Bool() bool {
	if !n.Exists() {
		return false
	}
	truth, err := strconv.ParseBool(n.trimmed())
	if err != nil {
		n.Problemf("%s must be true or false, not %s", n.role(), n.Name())
	}
	return truth
}

// Duration returns a positive length of time that is written like "500ms" or "1m 30s", or as an xsd:duration.
func (n Node) Duration() time.Duration {
	if !n.Exists() {
		return 0
	}
	duration, err := parseDuration(n.trimmed())
	if err != nil || duration <= 0 {
		n.Problemf(`%s must be a positive duration with a unit, such as "500ms", "30s" or "PT2M", not %s`, n.role(), n.Name())
		return 0
	}
	return duration
}

// Years and months are left out because they have no fixed length.
var xsdDuration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^p(?:(\d{1,4})d)?(?:t((?:\d+h)?(?:\d+m)?(?:[\d.]+s)?))?$`)
})

func parseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if parts := xsdDuration().FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1]) // 0 if there are none
		text = strconv.Itoa(24*days) + "h" + parts[2]
	}
	return time.ParseDuration(text)
}

// Path returns the absolute path of a file or folder that exists. A relative path is looked for in the folder of the
// file that names it, then in the working directory, then in the folder above the first.
func (n Node) Path() string { return n.path(true) }

// PathIfAny is like Path, but for a file that is missing it returns the first place where it was looked for.
func (n Node) PathIfAny() string { return n.path(false) }

func (n Node) path(mustExist bool) string {
	if !n.Exists() {
		return ""
	}
	path := n.trimmed()
	if address, err := url.Parse(n.Term.Value()); err == nil && address.Scheme == "file" {
		if path = address.Path; address.Opaque != "" {
			path, _ = url.PathUnescape(address.Opaque) // "" if it is ill-formed
		} else if filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" {
			path = path[1:]
		}
	}
	if path == "" {
		n.Problemf("%s must be the path of a file, in quotes", n.role())
		return ""
	}
	folders := []string{filepath.Dir(n.Position.File), ".", filepath.Join(filepath.Dir(n.Position.File), "..")}
	if filepath.IsAbs(path) {
		folders = []string{""}
	}
	var tried []string
	for _, folder := range folders {
		candidate, err := filepath.Abs(filepath.Join(folder, path))
		if err != nil || slices.Contains(tried, candidate) {
			continue
		}
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
		tried = append(tried, candidate)
	}
	if !mustExist && len(tried) > 0 {
		return tried[0]
	}
	n.Problemf("%s names a file that does not exist; looked for %s", n.role(), strings.Join(tried, ", "))
	return ""
}

// trimmed returns a literal's text without space around it, and "" for any other term.
func (n Node) trimmed() string {
	if !n.Term.IsLiteral() {
		return ""
	}
	return strings.TrimSpace(n.Term.Value())
}
