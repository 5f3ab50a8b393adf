package webapi

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// errorSigns tell the replies that are errors although their status is a success.
type errorSigns []errorSign

type errorSign struct {
	federation.ErrorSign
	place reference
}

func newErrorSigns(described []federation.ErrorSign) (signs errorSigns, err error) {
	for _, sign := range described {
		place, err := compileReference(sign.Reference)
		if err != nil {
			return nil, err
		}
		signs = append(signs, errorSign{sign, place})
	}
	// The sign that says most comes first, since the statements of a description have no order.
	detail := func(s errorSign) int { return 2*min(len(s.Values), 1) + min(s.Status, 1) }
	slices.SortStableFunc(signs, func(a, b errorSign) int { return detail(b) - detail(a) })
	return signs, nil
}

func (s errorSign) marks(value sources.Value) bool {
	text := strings.TrimSpace(value.Text)
	if len(s.Values) > 0 {
		return slices.Contains(s.Values, text)
	}
	return !slices.Contains([]string{"", "false", "0", "[]", "{}"}, text)
}

// find returns the first sign that a reply shows. A body that does not parse is for the mapping to report.
func (signs errorSigns) find(header http.Header, content []byte, encoding string) (errorSign, bool) {
	for _, sign := range signs {
		if values, _ := sign.place.read(header, content, encoding); slices.ContainsFunc(values, sign.marks) {
			return sign, true
		}
	}
	return errorSign{}, false
}

// classify is an [access.Classifier], so that such a reply is retried and handled like any other failure.
func (signs errorSigns) classify(status int, header http.Header, start func() string) access.Class {
	if len(signs) == 0 || status/100 != 2 {
		return access.Class{}
	}
	sign, found := signs.find(header, []byte(start()), "")
	switch {
	case !found:
		return access.Class{}
	case sign.Status == 0:
		return access.Class{Final: true, Advice: sign.Reference + " marks that as an error"}
	}
	advice := fmt.Sprintf("it came with status %d, and %s marks it as this error", status, sign.Reference)
	return access.Class{Status: sign.Status, Advice: advice}
}

// check finds the signs that classify cannot: it sees only the start of a reply, and none that is cached.
func (signs errorSigns) check(reply *Reply) error {
	if len(signs) == 0 || reply.Status/100 != 2 {
		return nil
	}
	content, err := reply.Bytes()
	if err != nil {
		return err
	}
	if sign, found := signs.find(reply.Header, content, paging.Charset(reply.Header)); found {
		return fmt.Errorf("replied %d, and %s marks that as an error", reply.Status, sign.Reference)
	}
	return nil
}
