package operator

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type listRecorder struct {
	client.Client
	asked map[string]metav1.ListOptions
}

func (r listRecorder) List(_ context.Context, _ client.ObjectList, options ...client.ListOption) error {
	asked := (&client.ListOptions{}).ApplyOptions(options)
	r.asked[asked.Namespace] = *asked.AsListOptions()
	return nil
}

func TestAListAcrossWatchedNamespacesAsksEachAlikeButInOnePage(t *testing.T) {
	g, server := NewWithT(t), listRecorder{asked: map[string]metav1.ListOptions{}}
	want := metav1.ListOptions{ResourceVersion: "7", ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}

	g.Expect(someNamespaces{server, []string{"bank", "shop"}}.List(t.Context(), &corev1.PodList{},
		client.HasLabels{"app"}, &client.ListOptions{Limit: 10, Raw: want.DeepCopy()})).To(Succeed())

	want.LabelSelector = "app"
	g.Expect(server.asked).To(Equal(map[string]metav1.ListOptions{"bank": want, "shop": want}))
}
