package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["recorder"] = startRecorder }

// startRecorder is "recorder NAME". It starts a server at $NAME that writes each request with its body to NAME.log,
// and that fails if the body is "fail".
func startRecorder(ts *testscript.TestScript, _ bool, args []string) {
	log, err := os.Create(ts.MkAbs(args[0] + ".log"))
	ts.Check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(log, "%s %s %s %q\n", r.Method, r.RequestURI, r.Header.Get("Content-Type"), body)
		w.Header().Set("Content-Disposition", `attachment; filename="../receipt.bin"`)
		if string(body) == "fail\n" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, "\x00\x01")
	}))
	ts.Defer(func() {
		server.Close()
		log.Close()
	})
	ts.Setenv(args[0], server.URL)
}
