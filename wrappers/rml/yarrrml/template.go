package yarrrml

import "strings"

var (
	unescape = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`, `\_`, "_")
	escape   = strings.NewReplacer("{", `\{`, "}", `\}`, `\`, `\\`)
)

// parseTemplate splits a value into its references and the texts around them, which are one more.
// A value without references keeps its backslashes, since it may be a regular expression.
func parseTemplate(value string) (texts, references []string, ok bool) {
	if !strings.Contains(value, "$(") {
		return []string{value}, nil, true
	}
	for {
		text, rest, found := strings.Cut(value, "$(")
		if texts = append(texts, unescape.Replace(text)); !found {
			return texts, references, true
		}
		end := closing(rest)
		if end < 0 {
			return nil, nil, false
		}
		references, value = append(references, unescape.Replace(rest[:end])), rest[end+1:]
	}
}

// closing finds the parenthesis that ends a reference. Those inside it are paired, or have a backslash before them.
func closing(rest string) int {
	depth := 0
	for i := 0; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\':
			if i++; i < len(rest) && rest[i] == ')' && depth > 0 {
				depth-- // Only closing ones need the backslash for yarrrml-parser.
			}
		case c == '(':
			depth++
		case c == ')' && depth == 0:
			return i
		case c == ')':
			depth--
		}
	}
	return -1
}

func rmlTemplate(texts, references []string) string {
	template := escape.Replace(texts[0])
	for i, reference := range references {
		template += "{" + escape.Replace(reference) + "}" + escape.Replace(texts[i+1])
	}
	return template
}

// withExternals fills in each $(_name) that the file defines. Any other stays a reference to the data.
func (t *translator) withExternals(value string) string {
	parts := strings.Split(value, "$(_")
	for i, part := range parts[1:] {
		if name, rest, closed := strings.Cut(part, ")"); closed && t.external[name] != nil {
			parts[i+1] = t.text(t.external[name]) + rest
		} else {
			parts[i+1] = "$(_" + part
		}
	}
	return strings.Join(parts, "")
}
