package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"inquest.dev/inquest/test/story"
)

// Alertmanager is its address in the lab's network.
const Alertmanager = "http://127.0.0.1:9093"

// QuietPrefix starts the name of a namespace whose alerts are not sent to Inquest.
const QuietPrefix = "quiet-"

// alertRoutes repeats every notification within seconds, so that each test also proves that repeats do no harm.
const alertRoutes = `
route:
  receiver: inquest
  group_by: [namespace, alertname]
  group_wait: 2s
  group_interval: 3s
  repeat_interval: 3s
  routes:
    - {receiver: nobody, matchers: ['namespace =~ "%s.*|%s"']}
receivers:
  - name: nobody
  - name: inquest
    webhook_configs:
      - {url: %q, http_config: {authorization: {credentials: %q}}}
      - {url: %q}
`

func (l *Lab) routeAlerts(ctx context.Context) error {
	routes := fmt.Appendf(nil, alertRoutes, QuietPrefix, OperatorNamespace, l.Webhook, l.Token, l.Tap.server.URL)
	if err := os.WriteFile(filepath.Join(l.state, "alertmanager.yaml"), routes, 0o600); err != nil {
		return err
	}
	_, err := story.Call(ctx, http.MethodPost, Alertmanager+"/-/reload", "", nil)
	return err
}

// Tap is a webhook that keeps Alertmanager's notifications of firing alerts.
type Tap struct {
	server *httptest.Server
	mutex  sync.Mutex
	bodies map[string][]json.RawMessage
}

func startTap() *Tap {
	tap := &Tap{bodies: map[string][]json.RawMessage{}}
	tap.server = httptest.NewServer(http.HandlerFunc(tap.receive))
	return tap
}

func (t *Tap) receive(w http.ResponseWriter, r *http.Request) {
	var notification struct {
		Status      string            `json:"status"`
		GroupLabels map[string]string `json:"groupLabels"`
	}
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &notification)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if notification.Status == "firing" {
		namespace := notification.GroupLabels["namespace"]
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.bodies[namespace] = append(t.bodies[namespace], body)
	}
}

// Await waits for at least that many notifications about a namespace, and gives their bodies, oldest first.
func (t *Tap) Await(ctx context.Context, namespace string, count int) ([]json.RawMessage, error) {
	var bodies []json.RawMessage
	err := story.Await(ctx, "alerts about "+namespace, func() error {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if bodies = slices.Clone(t.bodies[namespace]); len(bodies) < count {
			return fmt.Errorf("%d of %d notifications came", len(bodies), count)
		}
		return nil
	})
	return bodies, err
}
