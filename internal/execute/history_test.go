package execute

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/internal/topology"
)

func numbered(revision int) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		UID:         "web",
		Annotations: map[string]string{topology.RevisionAnnotation: fmt.Sprint(revision)},
	}
}

// lagging has three revisions, and only some of them in its cache.
type lagging struct {
	client.Reader
	cached, lists int
}

func (l *lagging) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	l.lists++
	sets, known := list.(*appsv1.ReplicaSetList), 3
	if (&client.ListOptions{}).ApplyOptions(options).Raw.ResourceVersion == "0" {
		known = l.cached
	}
	for i := range known {
		set := appsv1.ReplicaSet{ObjectMeta: numbered(i + 1)}
		set.OwnerReferences = []metav1.OwnerReference{{UID: "web", Controller: new(true)}}
		sets.Items = append(sets.Items, set)
	}
	return nil
}

func TestRevisionsAreNotTakenFromACacheThatIsBehind(t *testing.T) {
	g := NewWithT(t)
	web := Workload{Object: &appsv1.Deployment{ObjectMeta: numbered(3)}, Selector: &metav1.LabelSelector{}}
	for cached, lists := range map[int]int{0: 2, 2: 2, 3: 1} {
		server := &lagging{cached: cached}
		g.Expect(readRevisions(t.Context(), server, web)).To(HaveLen(3))
		g.Expect(server.lists).To(Equal(lists))
	}
}
