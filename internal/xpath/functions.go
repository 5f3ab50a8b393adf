package xpath

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

type arguments = []*expression

type function struct {
	result      valueType
	least, most int
	// onContext makes the context node the argument where there is none.
	onContext bool
	// onNodes says that the argument must be a node-set.
	onNodes bool
	// withPattern says that the second argument is a regular expression.
	withPattern bool
	call        func(f focus, a arguments) any
}

// functions returns XPath 1.0's functions but id(), and then some of XPath 2.0's.
func functions() map[string]function {
	return map[string]function{
		"last":     {result: numberType, call: func(f focus, _ arguments) any { return float64(f.size) }},
		"position": {result: numberType, call: func(f focus, _ arguments) any { return float64(f.position) }},
		"count":    ofNodes(numberType, func(_ focus, nodes []Node) any { return float64(len(nodes)) }),
		"sum":      ofNodes(numberType, sum),

		"name":          ofName(Name.String),
		"local-name":    ofName(func(name Name) string { return name.Local }),
		"namespace-uri": ofName(func(name Name) string { return name.Namespace }),
		"generate-id":   ofFirst(func(_ focus, n Node) string { return "n" + strconv.Itoa(int(n)) }),

		"string":           ofText(stringType, func(text string) any { return text }),
		"string-length":    ofText(numberType, func(text string) any { return float64(utf8.RuneCountInString(text)) }),
		"normalize-space":  ofText(stringType, normalizeSpace),
		"starts-with":      ofTexts(booleanType, strings.HasPrefix),
		"contains":         ofTexts(booleanType, strings.Contains),
		"substring-before": ofTexts(stringType, substringBefore),
		"substring-after":  ofTexts(stringType, substringAfter),
		"concat":           {result: stringType, least: 2, most: math.MaxInt, call: concat},
		"substring":        {result: stringType, least: 2, most: 3, call: substring},
		"translate":        {result: stringType, least: 3, most: 3, call: translate},

		"boolean": {result: booleanType, least: 1, most: 1, call: func(f focus, a arguments) any { return a[0].boolean(f) }},
		"not":     {result: booleanType, least: 1, most: 1, call: func(f focus, a arguments) any { return !a[0].boolean(f) }},
		"true":    {result: booleanType, call: func(focus, arguments) any { return true }},
		"false":   {result: booleanType, call: func(focus, arguments) any { return false }},
		"lang":    {result: booleanType, least: 1, most: 1, call: lang},

		"number":  ofNumber(func(number float64) float64 { return number }),
		"floor":   ofNumber(math.Floor),
		"ceiling": ofNumber(math.Ceil),
		"round":   ofNumber(round),

		"ends-with":   ofTexts(booleanType, strings.HasSuffix),
		"lower-case":  ofText(stringType, func(text string) any { return strings.ToLower(text) }),
		"upper-case":  ofText(stringType, func(text string) any { return strings.ToUpper(text) }),
		"reverse":     ofNodes(nodeSetType, reverse),
		"string-join": {result: stringType, least: 2, most: 2, call: stringJoin},
		"matches":     {result: booleanType, least: 2, most: 2, withPattern: true, call: matches},
		"replace":     {result: stringType, least: 3, most: 3, withPattern: true, call: replace},
	}
}

func ofNodes(result valueType, do func(focus, []Node) any) function {
	call := func(f focus, a arguments) any { return do(f, a[0].nodes(f)) }
	return function{result: result, least: 1, most: 1, onNodes: true, call: call}
}

func ofName(part func(Name) string) function {
	return ofFirst(func(f focus, n Node) string { return part(f.name(n)) })
}

// ofFirst gives a text about the first of some nodes, or about the context node.
func ofFirst(text func(focus, Node) string) function {
	named := ofNodes(stringType, func(f focus, nodes []Node) any {
		if len(nodes) == 0 {
			return ""
		}
		return text(f, nodes[0])
	})
	named.onContext = true
	return named
}

func ofText(result valueType, do func(string) any) function {
	call := func(f focus, a arguments) any { return do(a[0].text(f)) }
	return function{result: result, least: 1, most: 1, onContext: true, call: call}
}

func ofTexts[T string | bool](result valueType, do func(a, b string) T) function {
	call := func(f focus, a arguments) any { return do(a[0].text(f), a[1].text(f)) }
	return function{result: result, least: 2, most: 2, call: call}
}

func ofNumber(do func(float64) float64) function {
	call := func(f focus, a arguments) any { return do(a[0].number(f)) }
	return function{result: numberType, least: 1, most: 1, onContext: true, call: call}
}

func sum(f focus, nodes []Node) any {
	total := 0.0
	for _, n := range nodes {
		total += parseNumber(f.Text(n))
	}
	return total
}

// round takes a half towards positive infinity, and keeps the sign of zero.
func round(number float64) float64 {
	rounded := math.Floor(number)
	if number-rounded >= 0.5 {
		rounded++
	}
	return math.Copysign(rounded, number)
}

func normalizeSpace(text string) any { return strings.Join(strings.FieldsFunc(text, isSpace), " ") }

func substringBefore(text, part string) string { return text[:max(strings.Index(text, part), 0)] }

func substringAfter(text, part string) string {
	_, after, _ := strings.Cut(text, part)
	return after
}

func concat(f focus, a arguments) any {
	var text strings.Builder
	for _, part := range a {
		text.WriteString(part.text(f))
	}
	return text.String()
}

func substring(f focus, a arguments) any {
	start, end := round(a[1].number(f)), math.Inf(1)
	if len(a) == 3 {
		end = start + round(a[2].number(f))
	}
	position := 0.0
	return strings.Map(func(r rune) rune {
		position++
		if start <= position && position < end {
			return r
		}
		return -1
	}, a[0].text(f))
}

func translate(f focus, a arguments) any {
	from, to := []rune(a[1].text(f)), []rune(a[2].text(f))
	return strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		}
		return -1
	}, a[0].text(f))
}

func lang(f focus, a arguments) any {
	for n := f.node; n != noNode; n = f.nodes[n].parent {
		for at := nextAttribute(f.nodes, n, n); at != noNode; at = nextAttribute(f.nodes, n, at) {
			if name := f.name(at); name.Prefix == "xml" && name.Local == "lang" {
				return strings.HasPrefix(strings.ToLower(f.Text(at))+"-", strings.ToLower(a[0].text(f))+"-")
			}
		}
	}
	return false
}

func reverse(_ focus, nodes []Node) any {
	nodes = slices.Clone(nodes)
	slices.Reverse(nodes)
	return nodes
}

func stringJoin(f focus, a arguments) any { return strings.Join(a[0].texts(f), a[1].text(f)) }

// compiled turns an argument into one that gives a *regexp.Regexp.
func compiled(pattern *expression) *expression {
	compile := func(f focus) any {
		re, err := regexp.Compile(pattern.text(f))
		if err != nil {
			panic(fault{err})
		}
		return re
	}
	if pattern.literal {
		return constant(stringType, compile(focus{}))
	}
	return &expression{result: stringType, evaluate: compile}
}

func matches(f focus, a arguments) any {
	return a[1].evaluate(f).(*regexp.Regexp).MatchString(a[0].text(f))
}

func replace(f focus, a arguments) any {
	pattern, replacement := a[1].evaluate(f).(*regexp.Regexp), a[2].text(f)
	// Go would read $1st as the group named "1st", and has another escape.
	pairs := []string{`\\`, `\`, `\$`, "$$"}
	for group := pattern.NumSubexp(); group >= 0; group-- {
		pairs = append(pairs, fmt.Sprintf("$%d", group), fmt.Sprintf("${%d}", group))
	}
	return pattern.ReplaceAllString(a[0].text(f), strings.NewReplacer(pairs...).Replace(replacement))
}
