package execute

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/topology"
)

// TemplateDigest is how a Rollback names a template.
func TemplateDigest(template *corev1.PodTemplateSpec) string { return approval.Hash(template) }

// readRevisions lists the revisions that the workload owns, oldest first.
func readRevisions(ctx context.Context, reader client.Reader, w Workload) ([]topology.Revision, error) {
	// An API server may have to decode a whole namespace's revisions for a list that is not from its cache. One that
	// is will do if it ends with the revision that the workload itself names.
	if current := w.GetAnnotations()[topology.RevisionAnnotation]; current != "" {
		revisions, err := listRevisions(ctx, reader, w, "0")
		if err != nil || len(revisions) > 0 && fmt.Sprint(revisions[len(revisions)-1].Number) == current {
			return revisions, err
		}
	}
	return listRevisions(ctx, reader, w, "")
}

func listRevisions(
	ctx context.Context,
	reader client.Reader,
	w Workload,
	resourceVersion string,
) ([]topology.Revision, error) {
	selector, err := metav1.LabelSelectorAsSelector(w.Selector)
	if err != nil {
		return nil, err
	}
	var list client.ObjectList = &appsv1.ControllerRevisionList{}
	if _, ok := w.Object.(*appsv1.Deployment); ok {
		list = &appsv1.ReplicaSetList{}
	}
	err = reader.List(ctx, list, &client.ListOptions{
		Namespace: w.GetNamespace(), LabelSelector: selector, Raw: &metav1.ListOptions{ResourceVersion: resourceVersion},
	})
	if err != nil {
		return nil, err
	}
	var revisions []topology.Revision
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object := item.(client.Object)
		if revision, numbered := topology.RevisionOf(object); numbered && metav1.IsControlledBy(object, w) {
			revisions = append(revisions, revision)
		}
		return nil
	})
	slices.SortFunc(revisions, func(a, b topology.Revision) int { return cmp.Compare(a.Number, b.Number) })
	return revisions, err
}
