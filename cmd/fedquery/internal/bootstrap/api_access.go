package bootstrap

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// profileOf returns the label of the profile for a call's server and credentials, which it adds if it is new.
func (d *apiDraft) profileOf(c *call) string {
	statements := "fq:baseAddress " + draft.Quoted(c.Server) + strings.ReplaceAll(c.Access, "\n        ", "\n    ")
	comment := ""
	schemes, isOptional := d.chooseSchemes(c)
	switch {
	case c.Access != "":
	case schemes == nil:
		comment = "If the API asks for a token, add:\n" + d.bearer()
	case isOptional:
		comment = "The API also answers without credentials. To send them, add:\n" + strings.Join(schemes, " ;\n")
	default:
		statements += " ;\n    " + strings.Join(schemes, " ;\n    ")
	}
	if d.profiles[statements] == "" {
		d.profiles[statements] = "_:" + d.labels.Claim(d.prefix+"-access")
		d.Profiles += fmt.Sprintf("%s\n%s a fq:AccessProfile ;\n    %s .\n", draft.Comment("", comment),
			d.profiles[statements], statements)
	}
	return d.profiles[statements]
}

// chooseSchemes returns the statements for the simplest set of schemes that can be described.
func (d *apiDraft) chooseSchemes(c *call) (statements []string, isOptional bool) {
	sets := slices.Clone(c.Security)
	isOptional = slices.ContainsFunc(sets, func(set []openapi.Scheme) bool { return len(set) == 0 })
	sets = slices.DeleteFunc(sets, func(set []openapi.Scheme) bool { return len(set) == 0 })
	slices.SortStableFunc(sets, func(a, b []openapi.Scheme) int { return cmp.Compare(rankOf(a[0]), rankOf(b[0])) })
	for _, set := range sets {
		if statements = d.statementsOf(set, c.Server); statements != nil {
			return statements, isOptional
		}
	}
	if len(sets) > 0 && !isOptional {
		d.doubt(c.Call, fmt.Sprintf("its security scheme %q cannot be described", sets[0][0].Kind))
	}
	return nil, isOptional
}

// rankOf puts last the schemes whose token a person must first get by logging in.
func rankOf(scheme openapi.Scheme) int {
	switch {
	case scheme.Kind == "bearer", scheme.Kind == "apiKey", scheme.TokenURL != "":
		return 0
	case scheme.Kind == "basic":
		return 1
	}
	return 2
}

// statementsOf returns nil unless all the schemes can be used together: a member has one, and any number of headers.
func (d *apiDraft) statementsOf(set []openapi.Scheme, server string) (statements []string) {
	const configuration = "td:hasSecurityConfiguration [ a wotsec:%sSecurityScheme ;\n        %s ]"
	configurations := 0
	for _, scheme := range set {
		var statement string
		switch isKey := scheme.Kind == "apiKey" && isVariable(scheme.Name); {
		case isKey && scheme.In == "cookie":
			statements = append(statements, d.secretHeader("Cookie"))
			continue
		case isKey && scheme.In == "header" && len(set) > 1:
			statements = append(statements, d.secretHeader(scheme.Name))
			continue
		case isKey && (scheme.In == "header" || scheme.In == "query"):
			statement = fmt.Sprintf(configuration, "APIKey", fmt.Sprintf("wotsec:in %q ; wotsec:name %s ; fd:envarForToken %q",
				scheme.In, draft.Quoted(scheme.Name), d.variable("key")))
		case scheme.Kind == "basic":
			statement = fmt.Sprintf(configuration, "Basic", fmt.Sprintf("fd:envarForUsername %q ; fd:envarForPassword %q",
				d.variable("user"), d.variable("password")))
		case scheme.TokenURL != "":
			statement = fmt.Sprintf(configuration, "OAuth2", d.clientCredentials(scheme, server))
		case scheme.Kind == "bearer", scheme.Kind == "oauth2", scheme.Kind == "openIdConnect":
			statement = d.bearer()
		default:
			return nil
		}
		statements, configurations = append(statements, statement), configurations+1
	}
	if configurations > 1 {
		return nil
	}
	return statements
}

func (d *apiDraft) bearer() string {
	return fmt.Sprintf("td:hasSecurityConfiguration [ a wotsec:BearerSecurityScheme ; fd:envarForToken %q ]",
		d.variable("token"))
}

func (d *apiDraft) secretHeader(name string) string {
	return fmt.Sprintf("fq:header [ fq:name %s ; fq:envar %q ]", draft.Quoted(name), d.variable(name))
}

func (d *apiDraft) clientCredentials(scheme openapi.Scheme, server string) string {
	address := scheme.TokenURL
	if base, err := url.Parse(strings.TrimSuffix(server, "/") + "/"); err == nil {
		if resolved, err := base.Parse(address); err == nil {
			address = resolved.String()
		}
	}
	text := fmt.Sprintf("wotsec:token %s ;\n        fq:envarForClientID %q ; fq:envarForClientSecret %q",
		draft.Quoted(address), d.variable("client id"), d.variable("client secret"))
	for _, scope := range scheme.Scopes {
		text += " ; wotsec:scopes " + draft.Quoted(scope)
	}
	return text
}

// variable names an environment variable, in the ASCII that a shell allows.
func (d *apiDraft) variable(purpose string) string {
	name := strings.ToUpper(strings.Join(append([]string{d.prefix}, words(purpose, "key")...), "_"))
	return strings.Map(func(r rune) rune {
		if r > '~' {
			return '_'
		}
		return r
	}, name)
}

// headersOf returns the statements for the headers that a call requires. A value that is not fixed comes from the
// environment.
func (d *apiDraft) headersOf(c *call) (statements []string) {
	for _, p := range c.Parameters {
		value := p.Default
		if len(p.Enum) == 1 {
			value = p.Enum[0]
		}
		switch {
		case p.In != "header" || !p.Required || strings.EqualFold(p.Name, "Accept") ||
			strings.EqualFold(p.Name, "Content-Type"):
		case value != "":
			statements = append(statements,
				fmt.Sprintf("fq:header [ fq:name %s ; fq:value %s ]", draft.Quoted(p.Name), draft.Quoted(value)))
		case len(c.Security) > 0 && strings.EqualFold(p.Name, "Authorization"):
		default:
			statements = append(statements, d.secretHeader(p.Name))
		}
	}
	return statements
}
