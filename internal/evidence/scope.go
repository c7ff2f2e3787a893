package evidence

import (
	"maps"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Withheld stands for the name of something in a namespace that is out of scope.
const Withheld = "(out of scope)"

var (
	// systemComponents are the beginnings of the names of the control-plane, DNS, proxy and network pods.
	systemComponents = []string{
		"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd", "cloud-controller-manager",
		"coredns", "kube-dns", "node-local-dns", "nodelocaldns", "rke2-coredns", "kube-proxy", "metrics-server",
		"calico", "canal", "rke2-canal", "cilium", "kube-flannel", "flannel", "weave-net", "kube-router", "kindnet",
		"antrea", "aws-node", "azure-cns", "anetd", "netd", "kube-ovn", "kube-multus",
	}
	systemLeases = []string{"kube-scheduler", "kube-controller-manager"}
)

// scope is the set of namespaces that may be read whole.
type scope map[string]bool

func newScope(namespaces []string) scope {
	s := scope{}
	for _, namespace := range namespaces {
		s[namespace] = true
	}
	return s
}

// workloadNamespaces lists the namespaces that run something, or failing that hold anything.
// kube-system counts only when asked for, or when it is alone.
func workloadNamespaces(objects []Object, withSystem bool) []string {
	running, others := scope{}, scope{}
	for _, object := range objects {
		switch {
		case setKind(object) == namespaceKind:
			others[object.GetName()] = true
		case runsPods(object):
			running[object.GetNamespace()] = true
		case object.GetNamespace() != "":
			others[object.GetNamespace()] = true
		}
	}
	if len(running) == 0 {
		running = others
	}
	if len(running) > 1 && !withSystem {
		delete(running, metav1.NamespaceSystem)
	}
	return slices.Sorted(maps.Keys(running))
}

// narrow keeps what is in scope, and of the rest only what explains it. Live reads and snapshots both pass here.
func (s scope) narrow(objects []Object) []Object {
	claimWaits := slices.ContainsFunc(objects, func(object Object) bool {
		claim, ok := object.(*corev1.PersistentVolumeClaim)
		return ok && s[claim.Namespace] && claim.Status.Phase != corev1.ClaimBound
	})
	kept := make([]Object, 0, len(objects))
	for _, object := range objects {
		if s[object.GetNamespace()] || s.explains(object, claimWaits) {
			kept = append(kept, object)
		}
	}
	return kept
}

// explains reports whether an object from outside the scope is kept, and strips it of what is not the scope's.
func (s scope) explains(object Object, claimWaits bool) bool {
	switch o := object.(type) {
	case *corev1.Namespace:
		return s[o.Name]
	case *corev1.Node:
		o.Status.Images = nil
	case *corev1.PersistentVolume:
		if claim := o.Spec.ClaimRef; claim != nil && !s[claim.Namespace] {
			withholdVolume(o)
			return claimWaits
		}
	case *corev1.Pod:
		*o = statusOnly(o)
		return o.Namespace == metav1.NamespaceSystem && isSystemComponent(o.Name)
	case *corev1.Event:
		return o.InvolvedObject.Kind == "Node"
	case *coordinationv1.Lease:
		return o.Namespace == corev1.NamespaceNodeLease || o.Namespace == metav1.NamespaceSystem && slices.Contains(systemLeases, o.Name)
	case *admissionv1.ValidatingWebhookConfiguration:
		delete(o.Annotations, corev1.LastAppliedConfigAnnotation)
		for i := range o.Webhooks {
			o.Webhooks[i].ClientConfig.CABundle = nil
		}
	case *admissionv1.MutatingWebhookConfiguration:
		delete(o.Annotations, corev1.LastAppliedConfigAnnotation)
		for i := range o.Webhooks {
			o.Webhooks[i].ClientConfig.CABundle = nil
		}
	case *unstructured.Unstructured:
		if isGitOps(o) {
			return s.narrowGitOps(o)
		}
	}
	return object.GetNamespace() == ""
}

func isSystemComponent(pod string) bool {
	return slices.ContainsFunc(systemComponents, func(name string) bool { return pod == name || strings.HasPrefix(pod, name+"-") })
}

// withholdVolume leaves what decides whether a claim could have bound the volume.
func withholdVolume(volume *corev1.PersistentVolume) {
	volume.Annotations, volume.ManagedFields, volume.Spec.MountOptions = nil, nil, nil
	volume.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{}
	volume.Spec.ClaimRef = &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: Withheld, Name: Withheld}
}

// statusOnly leaves a pod's health and place, and none of its settings or output.
func statusOnly(pod *corev1.Pod) corev1.Pod {
	bare := corev1.Pod{TypeMeta: pod.TypeMeta, ObjectMeta: pod.ObjectMeta, Status: *pod.Status.DeepCopy()}
	bare.Annotations, bare.ManagedFields = nil, nil
	bare.Spec = corev1.PodSpec{NodeName: pod.Spec.NodeName, HostNetwork: pod.Spec.HostNetwork}
	for _, container := range pod.Spec.Containers {
		bare.Spec.Containers = append(bare.Spec.Containers, corev1.Container{Name: container.Name, Image: container.Image})
	}
	for _, status := range containerStatuses(&bare) {
		// A termination message may be the end of the log.
		for _, ended := range []*corev1.ContainerStateTerminated{status.State.Terminated, status.LastTerminationState.Terminated} {
			if ended != nil {
				ended.Message = ""
			}
		}
	}
	return bare
}

func (s scope) isShared(delivered []Ref) bool {
	return slices.ContainsFunc(delivered, func(ref Ref) bool { return ref.Namespace != "" && !s[ref.Namespace] })
}

// narrowGitOps reports whether an Application or Flux object from another namespace delivers to the
// scope, and strips it of what it says about other namespaces.
func (s scope) narrowGitOps(object *unstructured.Unstructured) bool {
	content := object.Object
	delivered := statusOfSync(object).delivered()
	destination, _, _ := unstructured.NestedString(content, "spec", "destination", "namespace")
	target, _, _ := unstructured.NestedString(content, "spec", "targetNamespace")
	if !s[destination] && !s[target] && !slices.ContainsFunc(delivered, func(ref Ref) bool { return s[ref.Namespace] }) {
		return false
	}
	if s.isShared(delivered) {
		object.SetAnnotations(nil)
		delete(content, "operation")
		s.withhold(content)
	}
	return true
}

// withhold strips a shared Application or Kustomization of the entries, settings and messages that may be another namespace's.
func (s scope) withhold(node map[string]any) {
	for key, child := range node {
		switch child := child.(type) {
		case string:
			if key == "message" {
				node[key] = Withheld
			}
		case map[string]any:
			s.withhold(child)
		case []any:
			node[key] = slices.DeleteFunc(child, func(entry any) bool {
				fields, _ := entry.(map[string]any)
				namespace, _ := fields["namespace"].(string)
				if id, ok := fields["id"].(string); ok {
					namespace, _, _ = strings.Cut(id, "_")
				}
				if namespace == "" {
					s.withhold(fields)
				}
				return namespace != "" && !s[namespace]
			})
		}
		if slices.Contains([]string{"summary", "helm", "kustomize", "plugin", "patches", "postBuild", "images"}, key) {
			delete(node, key)
		}
	}
}
