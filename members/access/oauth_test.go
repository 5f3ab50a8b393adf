package access

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/fedquery/fedquery/federation"
)

func TestTokenParametersAndRefusals(t *testing.T) {
	t.Setenv("TEST_USER", "client-one")
	t.Setenv("TEST_SECRET", "secret-one")
	t.Setenv("TEST_TENANT", "tenant-one")
	scopes := map[string]bool{}
	for audience, want := range map[string]string{
		"api":   "",
		"other": `refused the token request, and replied 403 Forbidden: {"error":"no audience for [redacted]"}; check`,
		"odd":   `refused the token request, and replied {"error":"odd"}; check the values of TEST_USER and TEST_SECRET`,
	} {
		synctest.Test(t, func(t *testing.T) {
			auth := federation.Auth{
				Scheme: federation.OAuth2, UsernameEnv: "TEST_USER", PasswordEnv: "TEST_SECRET",
				TokenAddress:    "http://login.test/token",
				TokenParameters: []federation.Header{{Name: "audience", Value: audience}, {Name: "t", ValueEnv: "TEST_TENANT"}},
			}
			c := onFakeClock(t, federation.Access{Auth: auth}, func(http.ResponseWriter, *http.Request) {})
			connect(t, c.tokens.client, func(w http.ResponseWriter, r *http.Request) {
				switch _, _, inHeader := r.BasicAuth(); {
				case r.FormValue("audience") == "odd":
					fmt.Fprint(w, `{"error":"odd"}`)
				case !inHeader:
					http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
				case r.FormValue("audience") != "api" || r.FormValue("t") != "tenant-one":
					http.Error(w, `{"error":"no audience for `+r.FormValue("t")+`"}`, http.StatusForbidden)
				default:
					fmt.Fprint(w, `{"access_token":"a-token"}`)
				}
			})
			if _, err := fetch(t.Context(), c, Request{URL: inMemory}); want != "" {
				wantError(t, err, want)
			} else if err != nil {
				t.Error(err)
			}
			scope, _ := c.scope()
			if scopes[scope] {
				t.Error("two audiences share their cached replies")
			}
			scopes[scope] = true
		})
	}
}
