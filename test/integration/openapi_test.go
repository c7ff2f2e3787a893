package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/api/tasks"
)

// documented is a transport that fails when the task API answers with a status or a body that its OpenAPI document does not give.
type documented struct{}

type documentedResponse struct {
	Ref     string `json:"$ref"`
	Content map[string]struct{ Schema *jsonschema.Schema }
}

type openAPIDocument struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct {
		Responses map[string]documentedResponse
		Schemas   map[string]*jsonschema.Schema
	}
}

var openAPI = sync.OnceValues(func() ([]byte, error) {
	return yaml.YAMLToJSON([]byte(strings.ReplaceAll(tasks.OpenAPI, "#/components/schemas/", "#/$defs/")))
})

func (documented) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil || response.StatusCode == http.StatusSwitchingProtocols {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err := cmp.Or(err, response.Body.Close()); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	if err := conforms(r, response, body); err != nil {
		return nil, fmt.Errorf("the answer %d %.300s departs from the OpenAPI document: %w", response.StatusCode, body, err)
	}
	return response, nil
}

func conforms(r *http.Request, response *http.Response, body []byte) error {
	var document openAPIDocument
	data, err := openAPI()
	if err := cmp.Or(err, json.Unmarshal(data, &document)); err != nil {
		return err
	}
	routes, method := http.NewServeMux(), strings.ToLower(r.Method)
	for path, item := range document.Paths {
		if item[method] != nil {
			routes.Handle(path, http.NotFoundHandler())
		}
	}
	_, path := routes.Handler(r)
	if path == "" {
		return nil
	}
	var operation struct{ Responses map[string]documentedResponse }
	if err := json.Unmarshal(document.Paths[path][method], &operation); err != nil {
		return err
	}
	answer, listed := operation.Responses[strconv.Itoa(response.StatusCode)]
	if !listed {
		return fmt.Errorf("%s %s does not list the status", method, path)
	}
	if answer.Ref != "" {
		answer = document.Components.Responses[strings.TrimPrefix(answer.Ref, "#/components/responses/")]
	}
	mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	schema := answer.Content[mediaType].Schema
	if (schema == nil) != (len(body) == 0) {
		return fmt.Errorf("%s %s does not give %q", method, path, mediaType)
	}
	if mediaType != "application/json" {
		return nil
	}
	schema.Defs = document.Components.Schemas
	resolved, err := schema.Resolve(nil)
	var value any
	if err := cmp.Or(err, json.Unmarshal(body, &value)); err != nil {
		return err
	}
	return resolved.Validate(value)
}
