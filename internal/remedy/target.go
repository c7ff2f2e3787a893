package remedy

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

const (
	kindDeployment  = "Deployment"
	kindStatefulSet = "StatefulSet"
	kindDaemonSet   = "DaemonSet"
)

var workloadKinds = []string{kindDeployment, kindStatefulSet, kindDaemonSet}

// get reads a target whole. Evidence will not do: it is redacted.
func get(ctx context.Context, reader client.Reader, ref v1alpha1.ObjectReference) (client.Object, error) {
	var object client.Object
	switch ref.Kind {
	case kindDeployment:
		object = &appsv1.Deployment{}
	case kindStatefulSet:
		object = &appsv1.StatefulSet{}
	case kindDaemonSet:
		object = &appsv1.DaemonSet{}
	default:
		return nil, refuse("no operation applies to a %s", ref.Kind)
	}
	return object, reader.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, object)
}

func clone(object client.Object) client.Object {
	copied, _ := object.DeepCopyObject().(client.Object)
	return copied
}

// workload is what Deployments, StatefulSets and DaemonSets have in common.
type workload struct {
	client.Object
	template *corev1.PodTemplateSpec
	selector *metav1.LabelSelector
	paused   bool
}

// workloadOf has no template for any other kind.
func workloadOf(object client.Object) workload {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return workload{Object: o, template: &o.Spec.Template, selector: o.Spec.Selector, paused: o.Spec.Paused}
	case *appsv1.StatefulSet:
		return workload{Object: o, template: &o.Spec.Template, selector: o.Spec.Selector}
	case *appsv1.DaemonSet:
		return workload{Object: o, template: &o.Spec.Template, selector: o.Spec.Selector}
	}
	return workload{Object: object}
}

// templateEdit is embedded by the operations that change a pod template.
type templateEdit struct{}

func (templateEdit) kinds() []string { return workloadKinds }

// The replica count is left out: an autoscaler moves it, and the change means the same at any size.
func (templateEdit) depends(target client.Object) (string, any) {
	return "pod template", workloadOf(target).template
}
