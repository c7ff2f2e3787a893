// Package gateway puts together the routes by which alerts and callers reach Inquest. It keeps no state.
package gateway

import (
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/internal/gateway/webhook"
)

// Gateway holds what the routes share.
type Gateway struct {
	// Client must not read from a cache: the API server is what keeps replicas in step.
	Client client.Client
	// Namespace is the operator's.
	Namespace string
	Webhooks  *webhook.Handler
	// NoAuth takes callers that have no credential.
	NoAuth bool
	Clock  clock.PassiveClock
	Log    logr.Logger
}

// Register adds the gateway's routes.
func (g *Gateway) Register(routes *http.ServeMux) {
	g.Webhooks.Register(routes)
}
