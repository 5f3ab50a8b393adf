package yarrrml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// keys lists those of one kind of map. Each entry is a key and then its other spellings, with spaces between them.
type keys struct {
	spellings []string
	// lenient says that another key gets only a warning. Elsewhere a misspelt key would change the triples.
	lenient bool
	// hasSettings says that the map may also have RML's properties, by the names in settingPrefixes.
	hasSettings bool
}

const (
	graphsKey     = "graphs graph g"
	conditionsKey = "conditions condition c"
	targetsKey    = "targets target t"
	inverseKey    = "inversepredicates inversepredicate i iv"
)

var (
	documentKeys = keys{lenient: true, spellings: []string{
		"prefixes", "sources source s", "mappings mapping m", "external", "base", "authors author a", targetsKey,
		"authentications",
	}}
	sourceKeys = keys{hasSettings: true, spellings: []string{
		"access", "referenceFormulation", "iterator", "delimiter", "encoding", "compression", "table", "query", "type",
		"queryFormulation", "credentials", "contentType", "operationType", "security",
	}}
	mappingKeys = keys{spellings: []string{
		"sources source", "subjects subject s", "predicateobjects predicateobject po", graphsKey,
		conditionsKey, targetsKey,
	}}
	ruleKeys = keys{spellings: []string{
		"predicates predicate p", "objects object o", inverseKey, graphsKey, conditionsKey, "type", "datatype",
		"language", targetsKey,
	}}
	termKeys = keys{hasSettings: true, spellings: []string{
		"value v", "function fn f", "parameters pms", "expression", "variables", "type", "datatype", "language",
		conditionsKey, targetsKey, "quoted", "quotedNonAsserted",
	}}
	objectKeys = keys{hasSettings: true,
		spellings: append([]string{"mapping mappings", inverseKey}, termKeys.spellings...)}
	parameterKeys = keys{hasSettings: true, spellings: append([]string{"parameter pm", "from"}, termKeys.spellings...)}
)

var settingPrefixes = map[string]string{"rml": vocab.RML, "fq": vocab.FQ, "csvw": vocab.CSVW}

// fields are the values of a map by the first spellings of their keys.
type fields struct {
	at     *node
	values map[string]*node
	// settings are the properties of RML that the map has.
	settings []setting
}

type setting struct {
	predicate string
	value     *node
}

func (f fields) get(key string) *node { return f.values[key] }

func (t *translator) fields(n *node, allowed keys) fields {
	f := fields{at: n, values: map[string]*node{}}
	if !n.isMap() {
		t.problemf(n, "a map must stand here, with keys such as %s", firstSpelling(allowed.spellings[0]))
		return f
	}
	for i, key := range n.keys {
		prefix, local, _ := strings.Cut(key.text, ":")
		at := slices.IndexFunc(allowed.spellings, func(spellings string) bool {
			return slices.Contains(strings.Fields(strings.ToLower(spellings)), strings.ToLower(key.text))
		})
		switch {
		case allowed.hasSettings && settingPrefixes[prefix] != "":
			f.settings = append(f.settings, setting{settingPrefixes[prefix] + local, n.items[i]})
		case at < 0 && allowed.lenient:
			t.document.Warnf(key.position, "the key %q is ignored%s", key.text, allowed.nearest(key.text))
		case at < 0:
			t.problemf(key, "the key %q has no meaning here%s", key.text, allowed.nearest(key.text))
		case f.values[firstSpelling(allowed.spellings[at])] != nil:
			t.problemf(key, "the key %q is given twice; keep only one", key.text)
		default:
			f.values[firstSpelling(allowed.spellings[at])] = n.items[i]
		}
	}
	if targets := f.get("targets"); targets != nil && !t.hasWarnedOfTargets {
		t.hasWarnedOfTargets = true
		t.document.Warnf(targets.position, "targets are ignored; all triples go to one output")
	}
	return f
}

func firstSpelling(spellings string) string { return strings.Fields(spellings)[0] }

func (k keys) nearest(word string) string {
	all := strings.Fields(strings.Join(k.spellings, " "))
	return nearest(word, slices.DeleteFunc(all, func(key string) bool { return len(key) < 4 }))
}

// addSettings passes on settings such as fq:sheet, for which YARRRML has no keys.
func (t *translator) addSettings(subject rdf.Term, f fields) {
	for _, s := range f.settings {
		for _, value := range s.value.all() {
			t.add(subject, s.predicate, rdf.String(t.text(value)), value)
		}
	}
}
