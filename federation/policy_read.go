package federation

import (
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
)

// readPolicy reads the settings of TLS, the rate, the cache, retries and status handlers.
func (a *Access) readPolicy(s settings, protocol Protocol) {
	key := s.Optional(vocab.FQClientKeyFile)
	a.TLS = TLS{
		CAFile: s.Optional(vocab.FQCAFile).Path(), CertificateFile: s.Optional(vocab.FQClientCertificateFile).Path(),
		KeyFile: key.Path(), SkipVerify: s.Optional(vocab.FQSkipTLSVerify).Bool(),
	}
	if !s.Optional(vocab.FQClientCertificateFile).Exists() {
		key.Problemf("fq:clientKeyFile needs an fq:clientCertificateFile; add it")
	}

	rate, warmUp := s.Optional(vocab.FQRequestsPerSecond), s.Optional(vocab.FQWarmUp)
	if perSecond, err := strconv.ParseFloat(strings.TrimSpace(rate.Term.Value()), 64); err == nil && 1e-6 <= perSecond && perSecond <= 1e9 {
		a.RequestsPerSecond = perSecond
	} else {
		rate.Problemf("fq:requestsPerSecond must be a positive number, such as 5 or 0.5, not %s", rate.Name())
	}
	if a.WarmUp = warmUp.Duration(); !rate.Exists() {
		warmUp.Problemf("fq:warmUp is the time to reach fq:requestsPerSecond; add that, or remove it")
	}
	a.Pause = s.Optional(vocab.FQPause).Duration()

	cached, lifetime := s.Optional(vocab.FQCache), s.Optional(vocab.FQCacheLifetime)
	a.NoCache, a.CacheLifetime = cached.Exists() && !cached.Bool(), lifetime.Duration()
	if protocol == Bolt {
		lifetime.Warnf("fq:cacheLifetime is ignored, since answers over Bolt are not cached")
	}

	a.BackoffStart, a.BackoffCap = s.Optional(vocab.FQBackoffStart).Duration(), s.Optional(vocab.FQBackoffCap).Duration()
	if a.BackoffCap < a.BackoffStart {
		s.Optional(vocab.FQBackoffCap).Problemf("fq:backoffCap is less than fq:backoffStart; raise it")
	}
	for _, owner := range []resource.Node{s.iface, s.profile} {
		a.Retries = append(a.Retries, readRetries(owner)...)
		a.OnStatus = append(a.OnStatus, readHandlers(owner, protocol)...)
	}
}

func readRetries(owner resource.Node) (retries []Retry) {
	for _, node := range owner.All(vocab.FQRetry) {
		var matches []Retry
		for _, statuses := range readStatuses(node, 400, http.StatusAccepted) {
			matches = append(matches, Retry{Status: statuses})
		}
		for _, failure := range node.All(vocab.FQOn) {
			match := Retry{Connection: failure.Term.Value() == vocab.FQConnectionFailure, Timeouts: failure.Term.Value() == vocab.FQTimeout}
			if match == (Retry{}) {
				failure.Problemf("fq:on must be fq:ConnectionFailure or fq:Timeout, not %s", failure.Name())
			}
			matches = append(matches, match)
		}
		if !node.Has(vocab.FQStatus, vocab.FQOn) && !node.Term.IsLiteral() {
			node.Problemf(`fq:retry must say what to retry; add fq:status "500-599", fq:on fq:ConnectionFailure or fq:on fq:Timeout`)
		}
		attempts := node.One(vocab.FQAttempts).Int(0)
		for _, match := range matches {
			if slices.ContainsFunc(retries, func(r Retry) bool { r.Attempts = 0; return r == match }) {
				node.Problemf("another fq:retry is for the same failures; keep one")
			}
			match.Attempts = attempts
			retries = append(retries, match)
		}
	}
	return retries
}

var actions = map[string]Action{
	vocab.FQNoResults: NoResults, vocab.FQFail: Fail, vocab.FQMapBody: MapBody, vocab.FQSkipAndRecord: SkipAndRecord,
	vocab.FQKeepRow: KeepRow,
}

func readHandlers(owner resource.Node, protocol Protocol) (handlers []StatusHandler) {
	for _, node := range owner.All(vocab.FQOnStatus) {
		action, file := node.One(vocab.FQAction), node.Optional(vocab.FQErrorsFile)
		handler := StatusHandler{Action: actions[action.Term.Value()], ErrorsFile: readOutputPath(file)}
		switch {
		case handler.Action == "":
			action.Problemf("fq:action must be fq:NoResults, fq:Fail, fq:MapBody, fq:SkipAndRecord or fq:KeepRow, not %s", action.Name())
		case handler.Action == KeepRow && protocol != WebAPI && protocol != "":
			action.Problemf("fq:KeepRow is for web APIs, where a call belongs to a row; use fq:SkipAndRecord")
		case handler.Action != SkipAndRecord:
			file.Problemf("fq:errorsFile is for fq:SkipAndRecord; remove it, or change the action")
		}
		if !node.Has(vocab.FQStatus) {
			node.One(vocab.FQStatus)
		}
		for _, handler.Status = range readStatuses(node, 200) {
			if slices.ContainsFunc(handlers, func(h StatusHandler) bool { return h.Status == handler.Status }) {
				node.Problemf("another fq:onStatus is for the same statuses; keep one")
			}
			handlers = append(handlers, handler)
		}
	}
	return handlers
}

// readStatuses reads 404, "404", "500-599", "5xx", and lists of them with commas. Below least it takes only exceptions.
func readStatuses(node resource.Node, least int, exceptions ...int) (ranges []StatusRange) {
	for _, value := range node.All(vocab.FQStatus) {
		for text := range strings.SplitSeq(strings.ToLower(value.Term.Value()), ",") {
			first, last, isRange := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-")
			if !isRange {
				last = first
			}
			from, _ := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(first), "x", "0")) // 0 is out of range
			to, _ := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(last), "x", "9"))
			isException := from == to && slices.Contains(exceptions, from)
			if from < least && !isException || to < from || to > 599 {
				value.Problemf(`fq:status must be a status or a range from %d to 599, such as "404" or "500-599", not %s`, least, value.Name())
				continue
			}
			ranges = append(ranges, StatusRange{from, to})
		}
	}
	return ranges
}

// readOutputPath reads the path of a file that need not exist yet. A relative one starts at the description's folder.
func readOutputPath(value resource.Node) string {
	path := strings.TrimSpace(value.Text())
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	path, err := filepath.Abs(filepath.Join(filepath.Dir(value.Position.File), path))
	if err != nil {
		value.Problemf("cannot place the file: %v", err)
	}
	return path
}

func readAPIKey(scheme resource.Node) Auth {
	auth := Auth{
		Scheme:    KeyInHeader,
		TokenEnv:  readEnvName(scheme.One(vocab.FDEnvarForToken, vocab.FDTokenEnv, vocab.FQEnvar)),
		TokenName: readWord(scheme.One(vocab.WoTSecName), "wotsec:name", "X-Api-Key"),
	}
	switch in := scheme.One(vocab.WoTSecIn); strings.ToLower(strings.TrimSpace(in.Term.Value())) {
	case "header":
	case "query":
		auth.Scheme = KeyInQuery
	default:
		in.Problemf(`wotsec:in of an API key must be "header" or "query", not %s`, in.Name())
	}
	return auth
}

func readOAuth2(scheme resource.Node) Auth {
	auth := Auth{
		Scheme:       OAuth2,
		UsernameEnv:  readEnvName(scheme.One(vocab.FQEnvarForClientID)),
		PasswordEnv:  readEnvName(scheme.One(vocab.FQEnvarForClientSecret)),
		TokenAddress: readAddress(scheme.One(vocab.WoTSecToken), WebAPI),
	}
	for _, scopes := range scheme.All(vocab.WoTSecScopes) {
		auth.Scopes = append(auth.Scopes, strings.Fields(scopes.Text())...)
	}
	for _, node := range scheme.All(vocab.FQTokenParameter) {
		value, variable, name := node.Optional(vocab.FQValue), node.Optional(vocab.FQEnvar), node.One(vocab.FQName)
		field := Header{
			Name: readWord(name, "fq:name", "audience"), Value: value.Text(), ValueEnv: readEnvName(variable),
		}
		if !node.Term.IsLiteral() && value.Exists() == variable.Exists() {
			node.Problemf("fq:tokenParameter needs either an fq:value or an fq:envar; give exactly one")
		}
		if slices.Contains([]string{"client_id", "client_secret", "scope"}, field.Name) {
			name.Problemf("%s comes from fq:envarForClientID, fq:envarForClientSecret or wotsec:scopes; use that",
				field.Name)
		}
		auth.TokenParameters = append(auth.TokenParameters, field)
	}
	if flow := scheme.Optional(vocab.WoTSecFlow); !slices.Contains([]string{"client", "client_credentials"}, flow.Term.Value()) {
		flow.Problemf(`wotsec:flow must be "client", for client credentials; for a token obtained in another way use wotsec:BearerSecurityScheme`)
	}
	return auth
}
