package testenv

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func TestLogsComeThroughTheAPIServer(t *testing.T) {
	g := NewWithT(t)
	env, err := Start(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })

	g.Expect(env.Client.Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web"},
		Spec:       corev1.PodSpec{NodeName: NodeName, Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
	})).To(Succeed())
	env.Kubelet.SetLog(LogKey{Namespace: "default", Pod: "web", Container: "app"}, "one\n2026-01-02T03:04:05Z two\n")

	pods := kubernetes.NewForConfigOrDie(env.Config).CoreV1().Pods("default")
	g.Expect(pods.GetLogs("web", &corev1.PodLogOptions{TailLines: new(int64(1)), Timestamps: true}).DoRaw(t.Context())).
		To(BeEquivalentTo("2026-01-02T03:04:05.000000000Z two\n"))
	g.Expect(pods.GetLogs("web", &corev1.PodLogOptions{Previous: true}).Do(t.Context()).Error()).
		To(MatchError(ContainSubstring("previous terminated container")))
}
