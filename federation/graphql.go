package federation

import (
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
	return config
}
