// Package webhook takes alerts over HTTP, and stores them as Investigations. It keeps no state.
package webhook

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/internal/alert"
	"inquest.dev/inquest/internal/redact"
)

const (
	maxBodyBytes = 8 << 20
	// storeTimeout is how long the API server may take over one alert before the sender is told to try again.
	storeTimeout = 5 * time.Second
)

// Intake serves the webhook routes.
type Intake struct {
	// Client must not read from a cache: the API server is what keeps replicas in step.
	Client client.Client
	// Namespace is the operator's. It takes the alerts that belong to no other.
	Namespace string
	// Token is the senders' credential. With none, everyone is refused unless NoAuth is set.
	Token  string
	NoAuth bool
	Clock  clock.PassiveClock
	Log    logr.Logger
}

// Register adds the gateway's routes.
func (g *Intake) Register(routes *http.ServeMux) {
	routes.HandleFunc("POST /alerts/prometheus", g.receive)
}

// receipt is the answer to a webhook.
type receipt struct {
	// Investigations hold the stored alerts, as namespace/name.
	Investigations []string `json:"investigations"`
	// Ignored counts the alerts that call for no Investigation.
	Ignored int `json:"ignored"`
}

func (g *Intake) receive(w http.ResponseWriter, r *http.Request) {
	if !g.admits(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="inquest"`)
		refuse(w, http.StatusUnauthorized, "UNAUTHORIZED", "Send the webhook token as a bearer token, or as the password of basic authentication.")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, "BODY_TOO_LARGE", fmt.Sprintf("The body is larger than %d bytes.", maxBodyBytes))
		return
	}
	var alerts []alert.Alert
	if err == nil {
		alerts, err = alert.ParseAlertmanager(body)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "INVALID_REQUEST", redact.Text(err.Error()))
		return
	}
	taken, err := g.takeAll(r.Context(), alerts)
	if err != nil {
		// Alertmanager retries a 5xx, and drops the notification on any 4xx.
		g.Log.Error(err, "Could not store every alert")
		refuse(w, http.StatusServiceUnavailable, "SERVICE_UNAVAILABLE", "Not every alert could be stored; send them again. "+redact.Text(err.Error()))
		return
	}
	reply(w, http.StatusOK, taken)
}

// takeAll goes on past an alert that the API server refuses, and stops when it does not answer.
func (g *Intake) takeAll(ctx context.Context, alerts []alert.Alert) (receipt, error) {
	taken := receipt{Investigations: []string{}}
	var failure error
	for _, a := range alerts {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		investigation, err := g.take(ctx, a)
		cancel()
		switch {
		case err != nil && apierrors.ReasonForError(err) == metav1.StatusReasonUnknown:
			return taken, err
		case err != nil:
			failure = err
		case investigation == nil:
			taken.Ignored++
		default:
			taken.Investigations = append(taken.Investigations, client.ObjectKeyFromObject(investigation).String())
		}
	}
	slices.Sort(taken.Investigations)
	taken.Investigations = slices.Compact(taken.Investigations)
	return taken, failure
}

func (g *Intake) admits(r *http.Request) bool {
	_, offered, basic := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		offered = token
	}
	return g.NoAuth || g.Token != "" && subtle.ConstantTimeCompare([]byte(offered), []byte(g.Token)) == 1
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	reply(w, status, struct {
		Code      string    `json:"code"`
		Message   string    `json:"message"`
		Timestamp time.Time `json:"timestamp"`
	}{code, message, time.Now().UTC().Truncate(time.Second)})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// A caller that has gone cannot be told.
	_ = json.NewEncoder(w).Encode(body)
}
