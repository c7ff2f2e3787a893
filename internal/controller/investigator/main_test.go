package investigator

import (
	"context"
	"log"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/replicas"
	"inquest.dev/inquest/internal/evidence/collect/live"
	"inquest.dev/inquest/internal/execute"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/test/leaks"
	"inquest.dev/inquest/test/shop"
	"inquest.dev/inquest/test/testenv"
)

// env is the API server of all the tests. Each works in namespaces of its own.
var env *testenv.Env

func TestMain(m *testing.M) {
	var err error
	if env, err = testenv.Start(context.Background()); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := env.Stop(); err != nil {
		log.Fatal(err)
	}
	leaks.Check()
}

// newOptions gives those of a lone replica, and its clock.
func newOptions(t *testing.T) (Options, *clocktesting.FakePassiveClock) {
	source, err := live.New(env.Config, live.Settings{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	clock := clocktesting.NewFakePassiveClock(time.Now())
	return Options{
		Client:   env.Client,
		Cache:    env.Client,
		Cached:   readBy(t, env.Client),
		Source:   source,
		Planner:  plan.Planner{Checker: execute.Checker{Reader: env.Client}},
		Events:   &events.FakeRecorder{},
		Clock:    clock,
		Replicas: &replicas.Group{Self: "only"},
	}, clock
}

// readBy stands in for a cache that is never behind.
func readBy(t *testing.T, reader client.Reader) cached.Investigations {
	return func(namespace string) (all []*v1alpha1.Investigation) {
		var list v1alpha1.InvestigationList
		NewWithT(t).Expect(reader.List(t.Context(), &list, client.InNamespace(namespace))).To(Succeed())
		for i := range list.Items {
			all = append(all, &list.Items[i])
		}
		return all
	}
}

func open(t *testing.T, namespace, name string) *v1alpha1.Investigation {
	investigation := &v1alpha1.Investigation{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.InvestigationSpec{Title: "It is down"},
	}
	NewWithT(t).Expect(env.Client.Create(t.Context(), investigation)).To(Succeed())
	return investigation
}

// badRollout opens an Investigation of one, in a new namespace.
func badRollout(t *testing.T, namespace string) *v1alpha1.Investigation {
	g := NewWithT(t)
	g.Expect(shop.Namespace(t.Context(), env, namespace)).To(Succeed())
	g.Expect(shop.Workload(t.Context(), env, namespace, "web", shop.BadRollout)).NotTo(BeNil())
	return open(t, namespace, "web")
}
