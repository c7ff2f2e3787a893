//go:build e2e

// Package upgrade installs the last release in the lab, and upgrades it in the middle of its incidents.
// Run it with `make e2e-upgrade`.
package upgrade

import (
	"encoding/json"
	"flag"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/scripted"
	"inquest.dev/inquest/test/services"
	"inquest.dev/inquest/test/story"
)

// standInsPort is the one in values.yaml.
const standInsPort = 8099

var (
	released = flag.String("released", "", "the folder with the release's chart and bin/inquest.tar")

	cluster *lab.Lab
	tickets destination
	model   *scripted.Server
	// answerNow is closed when the model may end the run that it holds up.
	answerNow = make(chan struct{})
)

func TestUpgrade(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(story.Patience)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "Upgrade")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	cluster = must(lab.Connect(ctx))
	DeferCleanup(cluster.Close)
	services.StartKubeRouter(GinkgoT(), cluster.Kubeconfig)
	startStandIns()
	Expect(cluster.Expose(ctx, "outside", "stand-ins", standInsPort)).To(Succeed())
	Expect(cluster.ExposePrometheus(ctx)).To(Succeed())
	Expect(cluster.CreateNamespace(ctx, lab.OperatorNamespace)).To(Succeed())
	Expect(cluster.Apply(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: lab.OperatorNamespace, Name: "keys"},
		StringData: map[string]string{"OPENAI_API_KEY": scripted.Key, "TICKETS_KEY": "a-key-that-signs"},
	})).To(Succeed())
})

var _ = JustAfterEach(func(ctx SpecContext) {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(cluster.Describe(ctx), tickets.all())
		GinkgoWriter.Println(cluster.Kubectl(ctx, "get", "investigations", "-A", "-o",
			"custom-columns=NAMESPACE:.metadata.namespace,SUMMARY:.status.summary"))
	}
})

// startStandIns serves, where pods can reach them, a webhook and a model that is slow in its second turn.
func startStandIns() {
	over := make(chan struct{})
	model = scripted.Start(func(request scripted.Request) scripted.Reply {
		if request.Turn == 0 {
			return scripted.Calling("list_objects", `{}`)
		}
		select {
		case <-answerNow:
		case <-over:
		}
		return scripted.Calling("complete_investigation", `{"summary": "It has one replica.", "confidence": 0.9}`)
	})
	routes := http.NewServeMux()
	routes.Handle("/v1/", model.Config.Handler)
	routes.Handle("POST /tickets", &tickets)
	server := &httptest.Server{
		Listener: must(net.Listen("tcp", net.JoinHostPort(lab.NodeAddress, strconv.Itoa(standInsPort)))),
		Config:   &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute},
	}
	server.Start()
	DeferCleanup(func() {
		close(over)
		server.Close()
		model.Close()
	})
}

// message is what makes two of them the same news to a person.
type message struct {
	Event         v1alpha1.NotificationEvent
	Investigation struct{ Namespace, Name string }
	Plan          struct{ Name string }
}

// destination is a webhook that keeps its messages.
type destination struct {
	mutex    sync.Mutex
	messages []message
}

func (d *destination) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var m message
	if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.messages = append(d.messages, m)
}

func (d *destination) all() []message {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return slices.Clone(d.messages)
}

func (d *destination) eventsOf(namespace string) (events []v1alpha1.NotificationEvent) {
	for _, m := range d.all() {
		if m.Investigation.Namespace == namespace {
			events = append(events, m.Event)
		}
	}
	return events
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
