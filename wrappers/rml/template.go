package rml

import (
	"errors"
	"strings"
)

// parseTemplate splits a string template into its references and the texts around them, which are one more.
func parseTemplate(template string) (texts, references []string, err error) {
	var part strings.Builder
	inside := false
	for i := 0; i < len(template); i++ {
		switch c := template[i]; {
		case c == '\\':
			if i++; i == len(template) || strings.IndexByte(`{}\`, template[i]) < 0 {
				return nil, nil, errors.New(`a backslash may stand only before {, } or another backslash`)
			}
			part.WriteByte(template[i])
		case c == '{' && !inside:
			texts, inside = append(texts, part.String()), true
			part.Reset()
		case c == '}' && inside:
			if part.Len() == 0 {
				return nil, nil, errors.New("{} holds no reference")
			}
			references, inside = append(references, part.String()), false
			part.Reset()
		case c == '{', c == '}':
			return nil, nil, errors.New(`a brace that encloses no reference needs a backslash before it (in Turtle: \\` + string(c) + ")")
		default:
			part.WriteByte(c)
		}
	}
	if inside {
		return nil, nil, errors.New("a { is not closed")
	}
	return append(texts, part.String()), references, nil
}
