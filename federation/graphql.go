package federation

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/graphql"
)

// readGraphQLConfiguration reads an fd:GraphQLToRDFConfiguration, and the schema file that it names.
func readGraphQLConfiguration(node resource.Node) graphql.Config {
	config := graphql.Config{
		ClassPrefix:    node.Optional(vocab.FQClassPrefix).IRI(),
		PropertyPrefix: node.Optional(vocab.FQPropertyPrefix).IRI(),
		InstancePrefix: node.Optional(vocab.FQInstancePrefix).IRI(),
		PageSize:       node.Optional(vocab.FQPageSize).Int(1),
	}
	file := node.Optional(vocab.FQSchemaFile)
	if path := file.Path(); path != "" {
		text, err := os.ReadFile(path)
		if err == nil {
			config.Schema, err = graphql.ParseSchema(path, string(text))
		}
		if err != nil {
			file.Problemf("cannot use its schema: %v", err)
		}
	}
	for _, value := range node.All(vocab.FQCompleteField) {
		coordinate := strings.TrimSpace(value.Text())
		switch {
		case !value.Term.IsLiteral():
		case !strings.Contains(coordinate, "."):
			value.Problemf(`fq:completeField needs a type and a field, such as "Query.people", not %s`, value.Name())
		case config.Schema != nil && !config.Schema.HasField(coordinate):
			value.Problemf("fq:completeField names %s, which the schema does not have", coordinate)
		}
		config.Complete = append(config.Complete, coordinate)
	}
	config.TypedScalars = node.Optional(vocab.FQTypedScalars).Bool()
	for _, scalar := range node.All(vocab.FQScalar) {
		if config.Scalars == nil {
			config.Scalars = map[string]string{}
		}
		config.Scalars[strings.TrimSpace(scalar.One(vocab.FQName).Text())] = scalar.One(vocab.FQDatatype).IRI()
	}
	for _, argument := range node.All(vocab.FQArgument) {
		config.Arguments = append(config.Arguments, readArgument(argument))
	}
	if config.Schema != nil && config.Arguments != nil {
		for _, fault := range graphql.NewView(config.Schema, config).Faults() {
			node.Problemf("%s", fault)
		}
	}
	return config
}

func readArgument(node resource.Node) graphql.Argument {
	role := node.One(vocab.FQFilters, vocab.FQSorts, vocab.FQStart)
	a := graphql.Argument{Name: strings.TrimSpace(node.One(vocab.FQName).Text())}
	switch {
	case node.Has(vocab.FQStart):
		a.Start = new(role.Int(0))
	case node.Has(vocab.FQSorts):
		a.Sorts = strings.TrimSpace(role.Text())
		a.Ascending = readArgumentValue(node.Optional(vocab.FQAscending))
		a.Descending = readArgumentValue(node.Optional(vocab.FQDescending))
		if a.Ascending == nil && a.Descending == nil {
			role.Problemf("fq:sorts needs the argument's value as fq:ascending or fq:descending; add one or both")
		}
	default:
		a.Filters, a.MaxValues = strings.TrimSpace(role.Text()), node.Optional(vocab.FQMaxValues).Int(1)
		a.Comparison = readComparison(node.Optional(vocab.FQComparison))
	}
	return a
}

// readArgumentValue reads JSON, or a text such as the name of an enum's value.
func readArgumentValue(node resource.Node) (value any) {
	text := strings.TrimSpace(node.Text())
	if err := json.Unmarshal([]byte(text), &value); err == nil || text == "" {
		return value
	}
	if strings.ContainsAny(text[:1], "{[") {
		node.Problemf(`the value is not JSON; write it as in '{"field": "TOTAL", "direction": "DESC"}'`)
	}
	return text
}
