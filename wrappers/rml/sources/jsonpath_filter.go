package sources

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/registry"
	"github.com/theory/jsonpath/spec"
)

// parseJSONPath parses RFC 9535 JSONPath, and corrects the library's filters. Its match() anchors only the first and
// last of several alternatives. Its comparisons order booleans, arrays and objects, and round 64-bit integers.
func parseJSONPath(text string) (*jsonpath.Path, error) {
	if _, err := jsonpath.Parse(text); err != nil {
		return nil, err
	}
	return correctedParser().Parse(comparisonsAsCalls(text))
}

var correctedParser = sync.OnceValue(func() *jsonpath.Parser {
	functions := registry.New()
	match := *functions.Get("match")
	*functions.Get("match") = *spec.Extension("match", spec.FuncLogical, match.Validate,
		func(arguments []spec.PathValue) spec.PathValue {
			pattern, isString := operand(arguments[1]).(string)
			if _, err := syntax.Parse(pattern, syntax.Perl); err != nil || !isString {
				return spec.LogicalFalse
			}
			return match.Evaluate([]spec.PathValue{arguments[0], spec.Value("(?:" + pattern + ")")})
		})
	// The name is free, and the operands were checked when the original was parsed.
	_ = functions.Register("compare", spec.FuncLogical, func([]spec.FuncExprArg) error { return nil },
		func(arguments []spec.PathValue) spec.PathValue {
			return spec.Logical(holds(operand(arguments[0]), operand(arguments[1]).(string), operand(arguments[2])))
		})
	return jsonpath.NewParser(jsonpath.WithRegistry(functions))
})

// comparisonsAsCalls writes each a <= b of a valid query as compare(a,'<=',b).
func comparisonsAsCalls(text string) string {
	type level struct {
		start  int // where in the output the current operand starts
		inCall bool
	}
	var out []byte
	levels := []level{{}} // one for each open bracket or parenthesis
	for i := 0; i < len(text); i++ {
		c, current := text[i], &levels[len(levels)-1]
		if current.inCall && strings.IndexByte(")],&|", c) >= 0 {
			out, current.inCall = append(out, ')'), false
		}
		switch rest := text[i:]; {
		case c == '"' || c == '\'':
			end := closingQuote(rest)
			out, i = append(out, rest[:end]...), i+end-1
		case c == '<' || c == '>' || strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "!="):
			operator := rest[:1]
			if rest[1] == '=' {
				operator, i = rest[:2], i+1
			}
			out = append(slices.Insert(out, current.start, []byte("compare(")...), ",'"+operator+"',"...)
			current.inCall = true
		case c == '(' || c == '[':
			out = append(out, c)
			levels = append(levels, level{start: len(out)})
		case c == ')' || c == ']':
			out, levels = append(out, c), levels[:len(levels)-1]
		case c == '?' || c == '&' || c == '|' || c == ',':
			out = append(out, c)
			current.start = len(out)
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// nothing is the operand of a query that selects no node.
type nothing struct{}

func operand(argument spec.PathValue) any {
	value := spec.ValueFrom(argument)
	if value == nil {
		return nothing{}
	}
	switch value := value.Value().(type) {
	case int:
		return json.Number(strconv.Itoa(value))
	case int64:
		return json.Number(strconv.FormatInt(value, 10))
	case float64:
		return json.Number(strconv.FormatFloat(value, 'g', -1, 64))
	default:
		return value
	}
}

// holds follows section 2.3.5.2.2 of RFC 9535.
func holds(a any, operator string, b any) bool {
	switch operator {
	case "==":
		return equalJSON(a, b)
	case "!=":
		return !equalJSON(a, b)
	case "<":
		return lessJSON(a, b)
	case ">":
		return lessJSON(b, a)
	case "<=":
		return lessJSON(a, b) || equalJSON(a, b)
	}
	return lessJSON(b, a) || equalJSON(a, b)
}

func equalJSON(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && compareNumbers(a, b) == 0
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equalJSON)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equalJSON)
	}
	return a == b
}

func lessJSON(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		return ok && compareNumbers(a, b) < 0
	case string:
		b, ok := b.(string)
		return ok && a < b
	}
	return false
}

func compareNumbers(a, b json.Number) int {
	i, errA := a.Int64()
	j, errB := b.Int64()
	if errA == nil && errB == nil {
		return cmp.Compare(i, j)
	}
	x, _ := a.Float64() // One that is too large becomes an infinity.
	y, _ := b.Float64()
	return cmp.Compare(x, y)
}
