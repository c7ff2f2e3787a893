package webhook

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

// ownedKinds are those that stand for a workload further up.
var ownedKinds = map[string]schema.GroupVersion{
	"Pod":        {Version: "v1"},
	"ReplicaSet": {Group: "apps", Version: "v1"},
	"Job":        {Group: "batch", Version: "v1"},
}

// workloadOf follows owners to the top, so that the alerts of all of a workload's pods meet.
func (g *Intake) workloadOf(ctx context.Context, namespace string, target v1alpha1.LocalReference) (v1alpha1.LocalReference, error) {
	// The bound keeps a cycle of owners from looping.
	for range len(ownedKinds) {
		owner, err := g.ownerOf(ctx, namespace, target)
		if cut := strings.LastIndex(target.Name, "-"); apierrors.IsNotFound(err) && target.Kind == "Pod" && cut > 0 {
			// An alert outlives its pod, whose name still tells its ReplicaSet.
			owner, err = g.ownerOf(ctx, namespace, v1alpha1.LocalReference{Kind: "ReplicaSet", Name: target.Name[:cut]})
		}
		if owner == nil {
			return target, client.IgnoreNotFound(err)
		}
		target = *owner
	}
	return target, nil
}

func (g *Intake) ownerOf(ctx context.Context, namespace string, ref v1alpha1.LocalReference) (*v1alpha1.LocalReference, error) {
	version, owned := ownedKinds[ref.Kind]
	if !owned {
		return nil, nil
	}
	// Metadata alone: the gateway has no use for a pod's environment.
	var object metav1.PartialObjectMetadata
	object.SetGroupVersionKind(version.WithKind(ref.Kind))
	if err := g.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, &object); err != nil {
		return nil, err
	}
	owner := metav1.GetControllerOf(&object)
	// A static pod's owner is its Node.
	if owner == nil || owner.Kind == "Node" {
		return nil, nil
	}
	return &v1alpha1.LocalReference{Kind: owner.Kind, Name: owner.Name}, nil
}
