package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
)

const (
	maxReply   = 16 << 10
	maxExcerpt = 300
)

// StatusError is a reply that was not a success. No field holds a secret.
type StatusError struct {
	Status int
	Header http.Header
	// Reply is the body, up to 16 KiB. Excerpt is its start as one line of plain text.
	Reply, Excerpt string
	// Action is what the member's description says to do with this status, or "".
	Action federation.Action

	errorsFile, advice string
	class              Class
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("replied %d %s", e.Status, http.StatusText(e.Status)))
	if e.Excerpt != "" {
		text += ": " + e.Excerpt
	}
	if e.advice != "" {
		text += "; " + e.advice
	}
	return text
}

// Settle carries out the member's handler for a failed request. It returns [members.ErrNotFound] for fq:NoResults,
// and [members.ErrSkipped] for fq:SkipAndRecord once the request is recorded. Any other error it returns unchanged.
func (c *Client) Settle(ctx context.Context, err error, parameters map[string]string) error {
	refusal, ok := errors.AsType[*StatusError](err)
	switch {
	case ok && refusal.Action == federation.NoResults:
		return fmt.Errorf("%w: %w", members.ErrNotFound, err)
	case ok && refusal.Action == federation.SkipAndRecord:
		reason := strings.TrimSpace(fmt.Sprintf("replied %d %s", refusal.Status, http.StatusText(refusal.Status)))
		if err := journal.Reject(ctx, journal.Rejection{
			Member: c.member, Parameters: parameters, Status: refusal.Status, Reply: refusal.Reply, Reason: reason,
			File: refusal.errorsFile,
		}); err != nil {
			return err
		}
		return fmt.Errorf("%w: %s", members.ErrSkipped, reason)
	}
	return err
}

// accepts reports whether a reply is data. Status 206 marks a part of it, which few requests ask for.
func accepts(handler federation.StatusHandler, status int) bool {
	return handler.Action == federation.MapBody || handler.Action == "" && status/100 == 2 && status != http.StatusPartialContent
}

// refusal reads the start of a reply that is not wanted as data.
func (x *exchange) refusal(handler federation.StatusHandler, class Class, home bool) *StatusError {
	c := x.client
	reply, header := x.start(), x.reply.Header
	for _, values := range header {
		for i, value := range values {
			values[i] = c.Redact(value)
		}
	}
	refusal := c.statusError(cmp.Or(class.Status, x.reply.StatusCode), header, reply, handler)
	refusal.class, refusal.advice = class, x.advice(class, home)
	return refusal
}

func (c *Client) statusError(status int, header http.Header, reply string, handler federation.StatusHandler) *StatusError {
	return &StatusError{
		Status: status, Header: header, Reply: reply, Excerpt: c.excerpt(reply), Action: handler.Action, errorsFile: handler.ErrorsFile,
	}
}

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<style\b.*?(</style>|$)|<script\b.*?(</script>|$)|<[^>]*(>|$)`)
})

func (c *Client) excerpt(reply string) string {
	if strings.HasPrefix(strings.TrimSpace(reply), "<") {
		reply = c.Redact(html.UnescapeString(markup().ReplaceAllString(reply, " ")))
	}
	line := []rune(strings.Join(strings.FieldsFunc(reply, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(line) > maxExcerpt {
		return string(line[:maxExcerpt]) + "…"
	}
	return string(line)
}

func (x *exchange) advice(class Class, home bool) string {
	status, auth := x.reply.StatusCode, x.client.settings.Auth
	switch denied := status == http.StatusUnauthorized || status == http.StatusForbidden; {
	case class.Wait > maxRetryAfter:
		return fmt.Sprintf("it asks for a wait of %v, and no more than %v is waited out; try again later",
			class.Wait.Round(time.Second), maxRetryAfter)
	case class.Advice != "":
		return class.Advice
	case class.Throttled:
		return "lower fd:parallelRequestLimit or set fq:requestsPerSecond"
	case denied && auth.Scheme == "":
		return "if it needs credentials, give it a td:hasSecurityConfiguration"
	case denied && !home:
		return fmt.Sprintf("credentials are not sent to %s://%s, which is not the member's origin; if they belong there, make that its address",
			x.reply.Request.URL.Scheme, x.reply.Request.URL.Host)
	case denied && auth.TokenEnv != "":
		return "check the value of " + auth.TokenEnv
	case denied:
		return "check the values of " + auth.UsernameEnv + " and " + auth.PasswordEnv
	case status == http.StatusPartialContent:
		return `the reply is incomplete; if that is how it marks a page, add fq:onStatus [ fq:status "206" ; fq:action fq:MapBody ]`
	case status == http.StatusNotFound:
		return "check the member's address"
	case status == http.StatusMovedPermanently:
		return fmt.Sprintf("it has moved to %q; change its address", x.reply.Header.Get("Location"))
	}
	return ""
}
