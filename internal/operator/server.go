package operator

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"inquest.dev/inquest/internal/version"
)

// commonRoutes are those that every role serves.
func (o *Operator) commonRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	healthy := func(w http.ResponseWriter, _ *http.Request) { health(w, http.StatusOK, "healthy") }
	routes.HandleFunc("GET /health", healthy)
	routes.HandleFunc("GET /healthz", healthy)
	routes.HandleFunc("GET /ready", func(w http.ResponseWriter, _ *http.Request) {
		if o.ready.Load() {
			health(w, http.StatusOK, "ready")
		} else {
			health(w, http.StatusServiceUnavailable, "starting")
		}
	})
	routes.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	return routes
}

func health(w http.ResponseWriter, code int, status string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(struct {
		Status    string    `json:"status"`
		Timestamp time.Time `json:"timestamp"`
		Service   string    `json:"service"`
		Version   string    `json:"version"`
	}{status, time.Now().UTC().Truncate(time.Second), "inquest", version.String()})
}

// serve answers until the context ends, and then lets the requests in flight finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
		defer cancel()
		return server.Shutdown(grace)
	}
}
