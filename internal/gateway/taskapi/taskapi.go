// Package taskapi serves the task API, whose types and document are in api/tasks.
package taskapi

import (
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/gateway/auth"
	"inquest.dev/inquest/internal/gateway/respond"
	"inquest.dev/inquest/internal/gateway/taskindex"
	"inquest.dev/inquest/internal/gateway/tasktime"
)

// apiName is the value of v1alpha1.LabelFront on a task.
const apiName = "tasks"

// Settings are the task API's.
type Settings struct {
	Tasks tasktime.Limits
	// Tools are those that this install can offer a model. Nil means that they are not known.
	Tools []tools.Tool
	// Traffic is nil where there is no port.
	Traffic *Traffic
}

// API is the task API of one replica.
type API struct {
	settings Settings
	index    *taskindex.Index
	process  *process
	began    time.Time
}

// New returns the API.
func New(settings Settings, tasks *taskindex.Index) *API {
	if settings.Tools == nil {
		// Who does not know the install cannot call a tool unknown.
		settings.Tools = tools.All()
	}
	return &API{settings: settings, index: tasks, process: newProcess(), began: time.Now()}
}

// Collectors are the metrics of the process.
func (a *API) Collectors() []prometheus.Collector { return a.process.collectors() }

// handler answers, or returns an error to refuse with.
type handler func(http.ResponseWriter, *http.Request) error

// routes are keyed by pattern. An id takes the rest of the path, since it may be any text.
func (a *API) routes() map[string]handler {
	return map[string]handler{
		"POST /api/v1/tasks":                           a.submit,
		"POST /api/v1/tasks/batch":                     a.batch,
		"GET /api/v1/tasks":                            list,
		"GET /api/v1/tasks/{task_id...}":               get,
		"DELETE /api/v1/tasks/{task_id...}":            cancel,
		"GET /api/v1/tasks/{task_id}/artifacts/{name}": artifact,
		"GET /api/v1/incidents":                        listIncidents,
		"GET /api/v1/incidents/{name}":                 getIncident,
		"POST /api/v1/incidents/{name}/notes":          addNote,
		"GET /api/v1/incidents/{name}/rule":            draftRule,
		"GET /api/v1/report":                           getReport,
		"GET /api/v1/rules":                            listRules,
		"POST /api/v1/rules/test":                      testRules,
		"GET /api/v1/status":                           a.status,
		"GET /api/v1/metrics":                          a.metrics,
		"GET /api/v1/tools":                            a.listTools,
		"GET /api/v1/openapi.json":                     openAPI,
		"GET /ws/tasks/{task_id...}":                   subscribe,
	}
}

// Register adds the routes, behind the guard.
func (a *API) Register(mux *http.ServeMux, guard *auth.Guard) {
	known := http.NewServeMux()
	for pattern, serve := range a.routes() {
		protected := guard.Protect(
			strings.ReplaceAll(pattern, "...", ""),
			http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if err := serve(w, r); err != nil {
					auth.Refuse(w, r, err)
				}
			}),
		)
		mux.Handle(pattern, protected)
		known.Handle(pattern, protected)
	}
	// This also brings a browser's preflight to the guard.
	other := guard.Protect("other", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
			if _, pattern := known.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "" {
				w.Header().Add("Allow", method)
			}
		}
		if w.Header().Get("Allow") != "" {
			respond.Error(w, http.StatusMethodNotAllowed, tasks.CodeInvalidRequest, "This route does not take that method.")
			return
		}
		respond.Error(w, http.StatusNotFound, tasks.CodeNotFound, "There is no such route; see /api/v1/openapi.json.")
	}))
	mux.Handle("/api/v1/", other)
	mux.Handle("/ws/", other)
}
