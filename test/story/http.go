package story

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// direct uses no proxy, whatever the environment says: every address here is on this machine.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 30 * time.Second}

// Call makes an HTTP request, with a bearer token unless that is empty, and gives the answer's body.
// A status other than 2xx is an error that starts with that status.
func Call(ctx context.Context, method, url, token string, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := direct.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		return "", fmt.Errorf("%s from %s: %s", response.Status, url, answer)
	}
	return string(answer), err
}

// AwaitReady waits until the role of Inquest at that address says that it is ready.
func AwaitReady(ctx context.Context, address string) error {
	return Await(ctx, "Inquest to be ready", func() error {
		_, err := Call(ctx, http.MethodGet, address+"/ready", "", nil)
		return err
	})
}
