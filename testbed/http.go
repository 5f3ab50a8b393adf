package testbed

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/fedquery/fedquery/testbed/answer"
)

// Ask sends a query straight to a SPARQL endpoint.
func Ask(ctx context.Context, endpoint, query string) (*answer.Answer, error) {
	form := url.Values{"query": {query}}.Encode()
	reply, err := send(ctx, http.MethodPost, endpoint, "application/x-www-form-urlencoded", []byte(form))
	if err != nil {
		return nil, err
	}
	return answer.Parse(reply)
}

// send makes a request and returns the body of a successful reply.
func send(ctx context.Context, method, address, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Close = true // Oxigraph writes an error into a connection that has been idle for a minute.
	request.Header.Set("Accept", "application/sparql-results+json, */*;q=0.1")
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s %s: %s: %.500s", method, address, response.Status, reply)
	}
	return reply, err
}
