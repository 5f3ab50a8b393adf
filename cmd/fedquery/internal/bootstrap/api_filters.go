package bootstrap

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// parameter is one that a query may fill.
type parameter struct {
	openapi.Parameter
	// filter is what its name says for certain, and guess what it only suggests.
	filter, guess filter
}

type filter struct {
	reference, comparison string
	maxValues             int
}

func (f filter) turtle(p parameter) string {
	text := "fq:filters " + draft.Quoted(f.reference)
	if f.comparison != "" {
		text += " ; fq:comparison " + draft.Quoted(f.comparison)
	}
	if f.maxValues > 1 {
		text += fmt.Sprint(" ; fq:maxValues ", f.maxValues)
	}
	if f.maxValues > 1 && p.Separator != "" && p.Separator != "," {
		text += " ; fq:separator " + draft.Quoted(p.Separator)
	}
	return text
}

func (p parameter) turtle() string {
	const indent = "            "
	var text string
	if p.guess.reference != "" {
		text = draft.Comment(indent, "A guess for "+p.Name+": "+p.guess.turtle(p))
	}
	text += "\n" + indent + "hydra:mapping [ hydra:variable " + draft.Quoted(p.Name)
	if p.Required {
		text += " ; hydra:required true"
	}
	if p.filter.reference != "" {
		text += " ; " + p.filter.turtle(p)
	}
	if p.filter.reference != "" && p.Datatype == rdf.XSDInteger {
		text += " ; fd:paramType xsd:integer"
	}
	return text + " ]"
}

const (
	// presentation names the parameters that order or shape a reply, and select nothing.
	presentation = "sort sortby sortorder order orderby ordering direction dir fields expand embed format pretty " +
		"lang locale apiversion timezone tz"
	// ambiguous names those that may change the values of a field as well as select by it.
	ambiguous = "currency language unit units version size count"
	// generic names the keys that a parent and its records may both have.
	generic = "id uuid key code name slug number"
)

// findFilters finds the field that each parameter selects by, and the defaults that leave records out.
func (c *call) findFilters() {
	values, _ := c.item.Flatten(c.syntax)
	values = slices.DeleteFunc(values, func(part draft.Part) bool { return !part.Shape.IsValue() })
	var open []parameter
	for _, p := range c.parameters {
		if p.In == "path" {
			c.matchInPath(&p, values)
		} else if !has(presentation, plain(p.Name)) {
			c.matchInQuery(&p, values)
		}
		if c.settleDefault(&p) {
			open = append(open, p)
		}
	}
	c.parameters = open
}

// settleDefault keeps a default from making the answer short in silence. It reports whether the parameter stays open.
func (c *call) settleDefault(p *parameter) bool {
	name := words(p.Name, "")
	widens := has("include with show", name[0])
	selectsNothing := p.Default == "false" && !widens && p.filter.reference == "" && p.guess.reference == "" ||
		p.Default == "true" && widens || strings.EqualFold(p.Default, "all") || p.Default == "0" && p.filter.comparison != ""
	switch {
	case p.Default == "" || !c.many || p.Required || has(presentation, plain(p.Name)) || isPagingName(p.Name) ||
		selectsNothing:
	case slices.Contains(p.Enum, "all"):
		c.fix(p.Name, "all")
		return false
	case p.filter.reference != "" && p.filter.comparison == "":
		p.Required = true
		c.comments = append(c.comments,
			fmt.Sprintf("Without %s it would give only %q, so that is required.", p.Name, p.Default))
	default:
		c.narrowed = true
		p.guess, p.filter = cmp.Or(p.filter, p.guess), filter{}
		c.comments = append(c.comments,
			fmt.Sprintf("It may leave records out, since %s is %q by default.", p.Name, p.Default))
	}
	return true
}

// named returns the value whose fields' names make up one of some names, trying them in order.
func named(values []draft.Part, names ...string) (draft.Part, bool) {
	for _, name := range names {
		for _, part := range values {
			if name != "" && plain(strings.Join(part.Names, "")) == name {
				return part, true
			}
		}
	}
	return draft.Part{}, false
}

// matchInPath takes the last parameter of a lookup for a field of the record, and any other for one of its parent.
func (c *call) matchInPath(p *parameter, values []draft.Part) {
	before, _, _ := strings.Cut(c.Path, "{"+p.Name+"}")
	name, owner := plain(p.Name), strings.Join(singular(lastWords(before)), "")
	class, key := strings.Join(c.resource.words, ""), plain(c.resource.key)
	last := c.lastParameter()
	isOwn := last != nil && last.Name == p.Name && !c.many
	names := []string{owner + name}
	if isOwn {
		own := words(p.Name, "")
		names = []string{name, withoutStart(own, c.resource.words), withoutStart(own, singular(lastWords(before))),
			class + name}
	} else if !has(generic, name) && name != key {
		names = append(names, name, name+"id")
	}
	part, ok := named(values, names...)
	// A parameter that is named after the record is its key, unless the two differ in type.
	isKey := false
	if !ok && isOwn && (name == class || name == owner) {
		part, ok = named(values, key)
		isKey = true
	}
	if !ok || part.Many {
		return
	}
	isExact := plain(strings.Join(part.Names, "")) != name+"id" && !isKey
	if p.Datatype == part.Type.Datatype || p.Datatype == "" && isExact {
		p.filter = filter{reference: c.syntax.Reference(part.Steps)}
	}
}

// comparisons maps the words before or after a field's name to what they say. Where the bound itself may or may not
// be kept, the comparison is strict: an API that keeps more does no harm.
var comparisons = map[string]string{
	"eq": "", "exact": "", "equals": "", "in": "", "list": "",
	"min": ">=", "gte": ">=", "ge": ">=", "gt": ">", "after": ">", "since": ">", "from": ">",
	"max": "<=", "lte": "<=", "le": "<=", "lt": "<", "before": "<", "until": "<", "to": "<",
}

// fieldOf returns the value that a parameter's name speaks of, and how it compares.
func fieldOf(p *parameter, class []string, values []draft.Part) (part draft.Part, comparison string, ok bool) {
	name := words(p.Name, "")
	if len(name) > 1 && has("filter filters where", name[0]) {
		name = name[1:]
	}
	if part, ok = named(values, strings.Join(name, ""), strings.Join(singular(name), "")); ok {
		return part, "", true
	}
	if part, ok = named(values, withoutStart(singular(name), class)); ok || len(name) == 1 {
		return part, "", ok
	}
	word, rest := name[len(name)-1], name[:len(name)-1]
	if _, isSuffix := comparisons[word]; !isSuffix {
		word, rest = name[0], name[1:]
	}
	comparison, ok = comparisons[word]
	if !ok {
		return part, "", false
	}
	stem := strings.Join(rest, "")
	names := []string{stem}
	if comparison != "" {
		names = append(names, stem+"at", stem+"on", stem+"date", stem+"time")
	}
	part, ok = named(values, names...)
	if len(comparison) == 1 && regexp.MustCompile(`(?i)\b(on|at) or (after|before)\b|\binclusive\b`).MatchString(
		p.Description) {
		comparison += "="
	}
	return part, comparison, ok
}

func (c *call) matchInQuery(p *parameter, values []draft.Part) {
	part, comparison, ok := fieldOf(p, c.resource.words, values)
	if !ok {
		return
	}
	found := filter{reference: c.syntax.Reference(part.Steps), comparison: comparison}
	isListInText := !p.List && p.Datatype == "" &&
		regexp.MustCompile(`(?i)comma[ -](separated|delimited)`).MatchString(p.Description)
	if isListInText {
		p.Separator = ","
	}
	takesList := (p.List || isListInText) && comparison == ""
	if takesList {
		found.maxValues = cmp.Or(p.MaxItems, statedLimit(p.Description))
	}
	own, given := part.Type.Datatype, p.Datatype
	isNumber := func(datatype string) bool { return datatype == rdf.XSDDecimal || datatype == rdf.XSDDouble }
	fits := own == given || isNumber(own) && isNumber(given) || isListInText && own == rdf.XSDInteger
	// Text has no one order, and an instant no one spelling. A filter of choices must offer all that the field may be.
	isPlain := fits && !part.Many && !has(ambiguous, plain(p.Name)) &&
		(comparison == "" && own != rdf.XSDNamespace+"dateTime" || comparison != "" && own != "") &&
		(p.Enum == nil || part.Shape.Enum != nil && !slices.ContainsFunc(part.Shape.Enum, func(value string) bool {
			return !slices.Contains(p.Enum, value)
		}))
	switch {
	case !isPlain:
		p.guess = found
	case takesList && found.maxValues == 0:
		const usual = 50
		p.filter, p.guess = found, filter{reference: found.reference, maxValues: usual}
	default:
		p.filter = found
	}
}
