package diagnose

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

// The causes of an object that the API server refuses to create.
const (
	ServiceAccountMissing   Cause = "ServiceAccountMissing"
	CPUQuotaExceeded        Cause = "CPUQuotaExceeded"
	MemoryQuotaExceeded     Cause = "MemoryQuotaExceeded"
	PodQuotaExceeded        Cause = "PodQuotaExceeded"
	ServiceQuotaExceeded    Cause = "ServiceQuotaExceeded"
	StorageQuotaExceeded    Cause = "StorageQuotaExceeded"
	LimitRangeViolated      Cause = "LimitRangeViolated"
	PodSecurityRejected     Cause = "PodSecurityRejected"
	AdmissionWebhookFailing Cause = "AdmissionWebhookFailing"
)

var quotaAdvice = []string{
	"See what uses the quota: kubectl describe resourcequota {quota} -n {namespace}",
	"Ask for less, free some of it, or raise it: kubectl edit resourcequota {quota} -n {namespace}",
}

var admissionFamily = Family{
	Name: "Admission", clear: "No controller is being refused the pods that it wants, and no quota is in the way.",
	needs: []string{"replicasets", "resourcequotas", "events"},
	Causes: []Rule{{
		Cause: ServiceAccountMissing, Subject: theWorkload, find: eachRefused(serviceAccountMissing),
		Meaning: "Pods cannot be created, because their ServiceAccount does not exist.",
		Advice:  []string{"Create it: kubectl create serviceaccount {account} -n {namespace}", "Or correct serviceAccountName: " + editCommand},
	}, {
		Cause: CPUQuotaExceeded, Subject: theNamespace, Advice: quotaAdvice,
		find:    podQuota("cpu", "requests.cpu", "limits.cpu"),
		Meaning: "A ResourceQuota has no CPU left for a new pod, or demands a request or limit that the pod lacks.",
	}, {
		Cause: MemoryQuotaExceeded, Subject: theNamespace, Advice: quotaAdvice,
		find:    podQuota("memory", "requests.memory", "limits.memory"),
		Meaning: "A ResourceQuota has no memory left for a new pod, or demands a request or limit that the pod lacks.",
	}, {
		Cause: PodQuotaExceeded, Subject: theNamespace, Advice: quotaAdvice,
		find:    podQuota("pods", "count/pods"),
		Meaning: "A ResourceQuota allows no more pods.",
	}, {
		Cause: ServiceQuotaExceeded, Subject: theNamespace, Advice: quotaAdvice, find: eachWorkload(serviceQuotaExceeded),
		Meaning: "A workload lacks its Service, and a ResourceQuota allows no more Services.",
	}, {
		Cause: StorageQuotaExceeded, Subject: theNamespace, Advice: quotaAdvice,
		find: either(eachPod(storageQuotaExceeded), podQuota("persistentvolumeclaims", "requests.storage",
			"ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage")),
		Meaning: "A claim that a pod needs cannot be created within a ResourceQuota.",
	}, {
		Cause: LimitRangeViolated, Subject: theWorkload, find: eachRefused(limitRangeViolated),
		Meaning: "A pod's requests or limits lie outside the namespace's LimitRange.",
		Advice:  []string{"See the bounds: kubectl describe limitrange -n {namespace}", "Bring the resources within them: " + editCommand},
	}, {
		Cause: PodSecurityRejected, Subject: theWorkload, find: eachRefused(podSecurityRejected),
		Meaning: "A pod asks for more privilege than the namespace's Pod Security level allows.",
		Advice:  []string{"Drop the privilege from the pod template: " + editCommand, "See the level: kubectl get namespace {namespace} --show-labels"},
	}, {
		Cause: AdmissionWebhookFailing, Subject: "the workload whose pods are refused", find: eachRefused(admissionWebhookFailing),
		Meaning: "An admission webhook or policy denies the pods, or cannot be reached.",
		Advice:  []string{"Find the webhook, and check the Service behind it: kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations"},
	}},
}

// eachRefused checks the workloads that lack pods. It passes on why the API server last refused one.
func eachRefused(check func(*scene, *workload, remarks) *finding) finder {
	return eachWorkload(func(s *scene, w *workload) *finding {
		if !w.lacksPods() {
			return nil
		}
		f := check(s, w, s.refusals(w))
		if f != nil {
			f.contained = w.ready >= w.desired
			if rollout := s.lastChange(w.ref, evidence.ChangeRollout); rollout != nil && s.within(eventLife, rollout.At) && slices.ContainsFunc(rollout.Fields, altersPods) {
				f.change = rollout
			}
			if f.subject.Kind == "Namespace" {
				f.change = cmp.Or(s.scaleUp(w), f.change)
			}
		}
		return f
	})
}

// refusals are the reasons for the latest failure to create a pod. Earlier ones have been overtaken.
func (s *scene) refusals(w *workload) remarks {
	events := s.eventsOf(w.ref, "FailedCreate")
	if w.maker != nil {
		events = s.eventsOf(evidence.RefOf(w.maker), "FailedCreate")
	}
	events = filter(events, func(e *corev1.Event) bool {
		return !has(e.Message, "service account") || lookup[*corev1.ServiceAccount](s, "ServiceAccount", w.ref.Namespace, w.account()) == nil
	})
	said := remarksOf(filter(events, func(e *corev1.Event) bool { return lastSeen(e).Equal(lastSeen(events[0])) }))
	if set, ok := w.maker.(*appsv1.ReplicaSet); ok && len(said) == 0 {
		for _, c := range set.Status.Conditions {
			said = said.and(set, c.Message)
		}
	}
	return said
}

func (w *workload) account() string { return cmp.Or(w.template.Spec.ServiceAccountName, "default") }

func serviceAccountMissing(s *scene, w *workload, refused remarks) *finding {
	account := ref("ServiceAccount", w.ref.Namespace, w.account())
	said := refused.with("error looking up service account")
	if s.objects[account] != nil || said == nil && !s.absent(account) {
		return nil
	}
	return w.finding(shown, "cannot create pods: their ServiceAccount %s does not exist.", account.Name).
		confirmedBy(said).field(w.object, w.templatePath()+"serviceAccountName").named("account", account.Name)
}

func limitRangeViolated(s *scene, w *workload, refused remarks) *finding {
	if said := refused.with(" usage per container", " usage per pod", " usage per persistentvolumeclaim", "limit to request ratio", "must be less than or equal to"); said != nil {
		return w.finding(proven, "cannot create pods within the namespace's LimitRange: %s.", said).said(said)
	}
	for _, bounds := range s.Objects.LimitRanges {
		for _, item := range bounds.Spec.Limits {
			if bounds.Namespace != w.ref.Namespace || item.Type != corev1.LimitTypeContainer {
				continue
			}
			for _, c := range w.template.Spec.Containers {
				if name := outside(item, c.Resources); name != "" {
					return w.finding(shown, "cannot create pods: the %s of container %s is outside LimitRange %s.", name, c.Name, bounds.Name).
						field(bounds, "spec.limits[Container].max."+name, "spec.limits[Container].min."+name).
						field(w.object, w.templatePath()+"containers["+c.Name+"].resources.")
				}
			}
		}
	}
	return nil
}

// outside names a resource of which a container asks more or less than the bounds allow.
func outside(bounds corev1.LimitRangeItem, asked corev1.ResourceRequirements) string {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		for _, list := range []corev1.ResourceList{asked.Requests, asked.Limits} {
			amount, stated := list[name]
			most, capped := bounds.Max[name]
			if stated && (capped && amount.Cmp(most) > 0 || amount.Cmp(bounds.Min[name]) < 0) {
				return string(name)
			}
		}
	}
	return ""
}

func podSecurityRejected(s *scene, w *workload, refused remarks) *finding {
	if said := refused.with("violates podsecurity", "security context constraint"); said != nil {
		return w.finding(proven, "cannot create pods at the namespace's security level: %s.", said).said(said)
	}
	const enforce = "pod-security.kubernetes.io/enforce"
	namespace := lookup[*corev1.Namespace](s, "Namespace", "", w.ref.Namespace)
	if namespace == nil || len(refused) > 0 {
		return nil
	}
	level := namespace.Labels[enforce]
	breach := securityBreach(&w.template.Spec, level)
	if breach == "" {
		return nil
	}
	return w.finding(likely, "cannot create pods: the namespace enforces the %s security level, which forbids %s.", level, breach).
		field(namespace, "metadata.labels."+enforce)
}

// securityBreach names the commonest ways to break a Pod Security level.
func securityBreach(spec *corev1.PodSpec, level string) string {
	anyContainer := func(test func(corev1.SecurityContext) bool) bool {
		return slices.ContainsFunc(slices.Concat(spec.InitContainers, spec.Containers), func(c corev1.Container) bool {
			return test(ptr.Deref(c.SecurityContext, corev1.SecurityContext{}))
		})
	}
	switch {
	case level != "baseline" && level != "restricted":
		return ""
	case spec.HostNetwork || spec.HostPID || spec.HostIPC:
		return "the host's namespaces"
	case slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil }):
		return "hostPath volumes"
	case anyContainer(func(c corev1.SecurityContext) bool { return ptr.Deref(c.Privileged, false) }):
		return "privileged containers"
	case level == "restricted" && anyContainer(func(c corev1.SecurityContext) bool { return ptr.Deref(c.AllowPrivilegeEscalation, true) }):
		return "privilege escalation"
	}
	return ""
}

func admissionWebhookFailing(_ *scene, w *workload, refused remarks) *finding {
	said := refused.with("failed calling webhook", "admission webhook", "validatingadmissionpolicy")
	if said == nil {
		return nil
	}
	how := "denies them"
	if strings.Contains(said.text, "failed calling") {
		how = "does not answer"
	}
	return w.finding(proven, "cannot create pods: an admission check %s: %s.", how, said).said(said)
}
