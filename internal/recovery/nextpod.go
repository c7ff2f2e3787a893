package recovery

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/custom"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/topology"
)

// nextPod asks whether a pod that started now would be well too. Ready pods do not show that: they read their
// settings, pulled their image and passed admission when they started.
func (o Observation) nextPod(c concerned) []v1alpha1.RecoveryCheck {
	workloads := lists.Filter(c.core(), func(w *topology.Workload) bool {
		return w.Object != nil && w.PodController != nil && parked(w) == "" && w.Ref.Kind != "Job"
	})
	// An incident about a whole namespace is not held open by what might go wrong in any of its workloads.
	if len(workloads) == 0 || len(c.own) == 0 && len(o.victims()) == 0 {
		return nil
	}
	return []v1alpha1.RecoveryCheck{passesUnless(nextPodStarts, firstProblem(workloads, o.nextPodProblem),
		"Nothing is known that would stop a new pod.")}
}

func (o Observation) nextPodProblem(w *topology.Workload) string {
	if why := cmp.Or(o.missingReference(w), o.overQuota(w), o.failedSinceLastStart(w), o.faultyConfig(w)); why != "" {
		return fmt.Sprintf("A new pod of %s would fail: %s.", w.Ref, why)
	}
	if edit := lists.Find(o.untriedEdits(w), o.cameWithTheFault); edit != nil {
		return fmt.Sprintf("A new pod of %s may fail: %s, which came with the change at fault. Start a pod to try it.",
			w.Ref, olderThan(edit))
	}
	return ""
}

// missingReference names something that the template needs, and that surely does not exist.
func (o Observation) missingReference(w *topology.Workload) string {
	g, namespace, spec := o.Graph, w.Ref.Namespace, &w.Template.Spec
	for _, use := range topology.ConfigMapsOf(spec) {
		switch configMap := topology.Get[*corev1.ConfigMap](g, "ConfigMap", namespace, use.Name); {
		case use.Optional:
		case g.Absent(topology.Ref("ConfigMap", namespace, use.Name)):
			return "ConfigMap " + use.Name + " does not exist"
		case configMap != nil && use.Key != "" && !hasKey(configMap, use.Key):
			return "ConfigMap " + use.Name + " has no key " + use.Key
		}
	}
	for _, volume := range spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		name := volume.PersistentVolumeClaim.ClaimName
		switch claim := g.Claim(namespace, name); {
		case g.Absent(topology.Ref("PersistentVolumeClaim", namespace, name)):
			return "claim " + name + " does not exist"
		case claim != nil && (claim.DeletionTimestamp != nil || claim.Status.Phase == corev1.ClaimLost):
			return "claim " + name + " is being deleted, or has lost its volume"
		}
	}
	// Kubernetes makes the default account again by itself.
	if account := w.ServiceAccount(); account != "default" &&
		g.Absent(topology.Ref("ServiceAccount", namespace, account)) {
		return "ServiceAccount " + account + " does not exist"
	}
	return ""
}

func hasKey(configMap *corev1.ConfigMap, key string) bool {
	_, text := configMap.Data[key]
	_, binary := configMap.BinaryData[key]
	return text || binary
}

// overQuota names a quota that would refuse a pod's replacement. One that is just full would not: the pod that
// goes gives its share back.
func (o Observation) overQuota(w *topology.Workload) string {
	for _, quota := range o.Graph.Quotas(w.Ref.Namespace) {
		if len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(quota.Status.Hard)) {
			if used, hard := quota.Status.Used[name], quota.Status.Hard[name]; takenByEveryPod(name) && used.Cmp(hard) > 0 {
				return fmt.Sprintf("ResourceQuota %s has %s at %s of %s", quota.Name, name, &used, &hard)
			}
		}
	}
	return ""
}

// takenByEveryPod is true of CPU and memory, since a quota on them refuses a pod that states none.
func takenByEveryPod(name corev1.ResourceName) bool {
	return slices.Contains([]corev1.ResourceName{
		corev1.ResourcePods, "count/pods", corev1.ResourceCPU, corev1.ResourceRequestsCPU, corev1.ResourceLimitsCPU,
		corev1.ResourceMemory, corev1.ResourceRequestsMemory, corev1.ResourceLimitsMemory,
	}, name)
}

// lastStart is when a pod of the present template last started and became ready. It is zero if none has.
func lastStart(w *topology.Workload) time.Time {
	var last time.Time
	for _, p := range w.Pods {
		if p.Ready() && !p.Outdated() || p.Status.Phase == corev1.PodSucceeded {
			last = evidence.Latest(last, p.CreationTimestamp.Time)
			for _, c := range p.Containers {
				last = evidence.Latest(last, c.StartedAt())
			}
		}
	}
	return last
}

// podEventsAfter lists the Events of a workload's pods, those that are gone too, that were last seen after a time.
func (o Observation) podEventsAfter(w *topology.Workload, after time.Time, reasons ...string) []*corev1.Event {
	prefixes := []string{w.Ref.Name + "-"}
	if w.Ref.Kind == "Deployment" {
		prefixes = nil
		for _, revision := range w.Revisions {
			prefixes = append(prefixes, revision.Object.GetName()+"-")
		}
	}
	return lists.Filter(o.Graph.Objects.Events, func(e *corev1.Event) bool {
		about := e.InvolvedObject
		// What follows the prefix is a pod's own suffix, and not the rest of another workload's name.
		ofWorkload := slices.ContainsFunc(prefixes, func(prefix string) bool {
			suffix, ok := strings.CutPrefix(about.Name, prefix)
			return ok && (w.IsBatch() || !strings.Contains(suffix, "-"))
		})
		return about.Kind == "Pod" && about.Namespace == w.Ref.Namespace && ofWorkload &&
			slices.Contains(reasons, e.Reason) && evidence.LastSeen(e).After(after)
	})
}

// failedSinceLastStart goes by Kubernetes' word for what Inquest cannot read itself: Secrets, images and admission.
func (o Observation) failedSinceLastStart(w *topology.Workload) string {
	started := lastStart(w)
	if started.IsZero() {
		return ""
	}
	for _, e := range o.podEventsAfter(w, started, "Failed", "FailedMount") {
		if need := lists.Find(failurePhrases(w), func(n need) bool { return n.failsIn(e.Message) }); need.what != "" {
			return need.what + " was not to be had, and no pod has started since"
		}
	}
	for _, e := range o.Graph.Events(evidence.RefOf(w.PodController), "FailedCreate") {
		// A quota's room and a ServiceAccount are read as they are now.
		readNow := strings.Contains(e.Message, "exceeded quota") || strings.Contains(e.Message, "service account")
		if !readNow && evidence.LastSeen(e).After(started) {
			return "its last pod was refused (" + e.Message + ")"
		}
	}
	return ""
}

// need is something that a pod needs, with the words that the kubelet uses when it cannot get it.
type need struct{ what, phrase string }

func (n need) failsIn(message string) bool { return strings.Contains(message, n.phrase) }

func failurePhrases(w *topology.Workload) []need {
	var needs []need
	spec := &w.Template.Spec
	for _, use := range custom.SecretsOf(spec) {
		if !use.Optional {
			needs = append(needs, need{"Secret " + use.Name, fmt.Sprintf("secret %q not found", use.Name)})
		}
	}
	for _, volume := range spec.Volumes {
		if from := volume.Secret; from != nil {
			for _, item := range from.Items {
				needs = append(needs, need{"key " + item.Key + " of Secret " + from.SecretName,
					"references non-existent secret key: " + item.Key})
			}
		}
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		needs = append(needs, need{"image " + c.Image, fmt.Sprintf("Failed to pull image %q", c.Image)})
		for _, env := range c.Env {
			if from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{}).SecretKeyRef; from != nil {
				needs = append(needs, need{"key " + from.Key + " of Secret " + from.Name,
					fmt.Sprintf("couldn't find key %s in Secret %s/%s", from.Key, w.Ref.Namespace, from.Name)})
			}
		}
	}
	return needs
}
