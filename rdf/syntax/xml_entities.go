package syntax

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"sync"
)

// Entities may add entityAllowance bytes to a document, and entityRatio more for each byte that it has itself.
// Files that use them as prefixes stay far below that.
const (
	entityAllowance = 1 << 20
	entityRatio     = 20
)

var (
	entityDeclaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*')`)
	})
	entityReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&[^&;\s]+;`) })
)

// declareEntities takes the internal entities from a DOCTYPE. External ones stay undeclared and are never read.
func (x *xmlReader) declareEntities(doctype string) {
	for _, match := range entityDeclaration().FindAllStringSubmatch(doctype, -1) {
		name, value := match[1], match[2][1:len(match[2])-1]
		if _, declared := x.decoder.Entity[name]; declared || strings.Contains(value, "<") {
			continue
		}
		complete := true
		value = entityReference().ReplaceAllStringFunc(value, func(reference string) string {
			text, declared := x.decoder.Entity[reference[1:len(reference)-1]]
			if !declared {
				text = html.UnescapeString(reference)
				complete = complete && text != reference
			}
			if x.chargeEntity(text); x.err != nil {
				return ""
			}
			return text
		})
		if complete {
			x.decoder.Entity[name] = value
		}
	}
}

// chargeReference counts the entity whose name comes next, before the decoder expands it.
func (x *xmlReader) chargeReference() {
	n := 0
	for c := x.peek(n); c > ' ' && c != ';' && c != '&' && c != '<'; c = x.peek(n) {
		n++
	}
	x.chargeEntity(x.decoder.Entity[string(x.ahead(n))])
}

func (x *xmlReader) chargeEntity(text string) {
	if x.expanded += int64(len(text)); x.expanded > entityAllowance+entityRatio*x.given {
		x.fail(0, "the entities expand past the limit of %d MiB plus %d times the document's size", entityAllowance>>20, entityRatio)
	}
}

func isSpace(text []byte) bool { return len(bytes.Trim(text, " \t\r\n")) == 0 }
