package federation

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
)

func readAccess(member, iface resource.Node, protocol Protocol) Access {
	s := settingsOf(iface)
	access := Access{
		ParallelLimit:  member.Optional(vocab.FDParallelRequestLimit).Int(1),
		Auth:           readAuth(s.Optional(vocab.TDHasSecurityConfiguration)),
		ConnectTimeout: s.Optional(vocab.FQConnectTimeout).Duration(),
		ReadTimeout:    s.Optional(vocab.FQReadTimeout).Duration(),
		UserAgent:      readHeaderValue(s.Optional(vocab.FQUserAgent)),
	}
	if access.Auth.Scheme == SSHKey && protocol != File && protocol != "" {
		s.Optional(vocab.TDHasSecurityConfiguration).Problemf("fq:SSHKeySecurityScheme is for files on an SFTP server; use another scheme")
	}
	setBy := map[string]string{}
	if access.Auth.Scheme == KeyInHeader {
		setBy[strings.ToLower(access.Auth.TokenName)] = "td:hasSecurityConfiguration"
	} else if access.Auth.Scheme != "" && access.Auth.Scheme != KeyInQuery {
		setBy["authorization"] = "td:hasSecurityConfiguration"
	}
	if access.UserAgent != "" {
		setBy["user-agent"] = "fq:userAgent"
	}
	for _, node := range iface.All(vocab.FQHeader) {
		header := readHeader(node)
		name := strings.ToLower(header.Name)
		if other := setBy[name]; other != "" && name != "" {
			node.Problemf("the header %s is also set by %s; keep one of them", header.Name, other)
		}
		setBy[name] = "another fq:header"
		access.Headers = append(access.Headers, header)
	}
	access.readProfile(member, s)
	access.readPolicy(s, protocol)
	return access
}

func readAuth(scheme resource.Node) (auth Auth) {
	token := []string{vocab.FDEnvarForToken, vocab.FDTokenEnv}
	switch {
	case !scheme.Exists() || scheme.Is(vocab.WoTSecNoSecurityScheme):
		return auth
	case scheme.Is(vocab.WoTSecAPIKeySecurityScheme):
		return readAPIKey(scheme)
	case scheme.Is(vocab.WoTSecOAuth2SecurityScheme):
		return readOAuth2(scheme)
	case scheme.Is(vocab.FQSSHKeySecurityScheme):
		return Auth{
			Scheme: SSHKey, IdentityFile: atHome(scheme.One(vocab.FQIdentityFile)).Path(),
			UsernameEnv: readEnvName(scheme.One(vocab.FDEnvarForUsername, vocab.FDUsernameEnv)),
			PasswordEnv: readEnvName(scheme.Optional(vocab.FDEnvarForPassword, vocab.FDPasswordEnv)),
		}
	case scheme.Is(vocab.WoTSecBasicSecurityScheme):
		auth.Scheme = Basic
		auth.UsernameEnv = readEnvName(scheme.One(vocab.FDEnvarForUsername, vocab.FDUsernameEnv))
		auth.PasswordEnv = readEnvName(scheme.One(vocab.FDEnvarForPassword, vocab.FDPasswordEnv))
	case scheme.Is(vocab.WoTSecBearerSecurityScheme):
		auth.Scheme = Bearer
		auth.TokenEnv = readEnvName(scheme.One(token...))
	// Released descriptions may name the token-based class otherwise, so any fd: class with its properties will do.
	case scheme.Is(vocab.FDTokenBasedSecurityScheme),
		slices.ContainsFunc(scheme.Types(), isUnknownFD) && scheme.Has(token...) && scheme.Has(vocab.WoTSecName):
		auth.Scheme = Token
		auth.TokenEnv = readEnvName(scheme.One(token...))
		auth.TokenName = cmp.Or(readWord(scheme.Optional(vocab.WoTSecName), "wotsec:name", "Token"), "Bearer")
	default:
		scheme.Problemf("the security scheme has no supported class; make it a wotsec:BasicSecurityScheme, "+
			"wotsec:BearerSecurityScheme, wotsec:APIKeySecurityScheme, wotsec:OAuth2SecurityScheme "+
			"or fd:TokenBasedSecurityScheme, where wotsec: is <%s>", vocab.WoTSec)
		return auth
	}
	if in := scheme.Optional(vocab.WoTSecIn); !strings.EqualFold(strings.TrimSpace(in.Term.Value()), "header") {
		in.Problemf(`wotsec:in must be "header", not %s; this scheme always uses the Authorization header`, in.Name())
	}
	if name := scheme.Optional(vocab.WoTSecName); auth.Scheme != Token && !strings.EqualFold(name.Term.Value(), "Authorization") {
		name.Warnf("wotsec:name is ignored in this scheme, which always uses the Authorization header; for another header use fq:header")
	}
	return auth
}

func isUnknownFD(class string) bool {
	return strings.HasPrefix(class, vocab.FD) && !slices.Contains(vocab.FDTerms(), class)
}

// readEnvName does not repeat a bad name, which may well be the secret itself.
func readEnvName(value resource.Node) string {
	name := strings.TrimSpace(value.Text())
	if value.Term.IsLiteral() && !isMadeOf(name, "_.-") {
		value.Problemf(`expected the name of an environment variable, such as "API_TOKEN", with no $ and not its value`)
	}
	return name
}

func readHeader(node resource.Node) Header {
	value, variable := node.Optional(vocab.FQValue), node.Optional(vocab.FQEnvar)
	header := Header{
		Name:     readWord(node.One(vocab.FQName), "fq:name", "X-Api-Key"),
		Value:    readHeaderValue(value),
		ValueEnv: readEnvName(variable),
	}
	switch {
	case node.Term.IsLiteral(): // reported already
	case value.Exists() == variable.Exists():
		node.Problemf("fq:header needs either an fq:value or an fq:envar; give exactly one")
	case strings.EqualFold(header.Name, "Authorization"):
		value.Warnf("the Authorization header is written out, so it is not treated as a secret; use fq:envar")
	}
	return header
}

// readWord reads what HTTP calls a token. It does not repeat a bad one, which may be a whole header line.
func readWord(value resource.Node, term, example string) string {
	word := strings.TrimSpace(value.Text())
	if value.Term.IsLiteral() && !isMadeOf(word, "!#$%&'*+-.^_`|~") {
		value.Problemf("%s must be one word with no colon, such as %q", term, example)
	}
	return word
}

func readHeaderValue(value resource.Node) string {
	text := strings.TrimSpace(value.Text())
	if strings.ContainsFunc(text, unicode.IsControl) {
		value.Problemf("a header's value cannot hold a line break or other control character; write it on one line")
	}
	return text
}

// isMadeOf reports whether text is one or more ASCII letters, digits and the given signs.
func isMadeOf(text, signs string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(signs, r)
	})
}
