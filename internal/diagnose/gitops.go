package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"inquest.dev/inquest/internal/evidence"
)

// delivery holds the fields in which Argo CD and Flux tell of a failure.
type delivery struct {
	Spec struct {
		Suspend         bool   `json:"suspend"`
		TargetNamespace string `json:"targetNamespace"`
		Destination     struct {
			Namespace string `json:"namespace"`
		} `json:"destination"`
	} `json:"spec"`
	Status struct {
		Conditions []deliveryCondition `json:"conditions"`
		Resources  []deliveredResource `json:"resources"`
		Sync       struct {
			Status string `json:"status"`
		} `json:"sync"`
		OperationState struct {
			Phase      string `json:"phase"`
			Message    string `json:"message"`
			SyncResult struct {
				Resources []deliveredResource `json:"resources"`
			} `json:"syncResult"`
		} `json:"operationState"`
		Inventory struct {
			Entries []struct {
				ID string `json:"id"`
			} `json:"entries"`
		} `json:"inventory"`
	} `json:"status"`
}

type deliveryCondition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type deliveredResource struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Status    string `json:"status"`
}

// failure is why a sync fails now, or empty.
func (d delivery) failure() string {
	operation := d.Status.OperationState
	retrying := operation.Phase == "Running" && has(operation.Message, "retrying attempt")
	if (operation.Phase == "Failed" || operation.Phase == "Error" || retrying) && d.Status.Sync.Status != "Synced" {
		return cmp.Or(operation.Message, operation.Phase)
	}
	for _, c := range d.Status.Conditions {
		argo := slices.Contains([]string{"ComparisonError", "SyncError", "InvalidSpecError"}, c.Type)
		flux := c.Type == "Ready" && c.Status == "False" && !d.Spec.Suspend && !has(c.Reason, "progressing", "dependencynotready")
		if argo || flux {
			return cmp.Or(c.Message, c.Reason, c.Type)
		}
	}
	return ""
}

// delivered lists what a sync applies, what it failed on first.
func (d delivery) delivered() []evidence.Ref {
	failed := filter(d.Status.OperationState.SyncResult.Resources, func(r deliveredResource) bool { return r.Status == "SyncFailed" })
	behind := filter(d.Status.Resources, func(r deliveredResource) bool { return r.Status == "OutOfSync" })
	var refs []evidence.Ref
	for _, r := range slices.Concat(failed, behind, d.Status.Resources) {
		refs = append(refs, ref(r.Kind, r.Namespace, r.Name))
	}
	for _, entry := range d.Status.Inventory.Entries {
		if parts := strings.Split(entry.ID, "_"); len(parts) == 4 { // namespace, name, group, kind
			refs = append(refs, ref(parts[3], parts[0], parts[1]))
		}
	}
	return refs
}

func gitOpsSyncFailed(s *scene) []*finding {
	deliveries := filter(s.Objects.Custom, func(object *unstructured.Unstructured) bool {
		group := object.GroupVersionKind().Group
		return group == "argoproj.io" && object.GetKind() == "Application" || strings.HasSuffix(group, ".toolkit.fluxcd.io")
	})
	return each(func(*scene) []*unstructured.Unstructured { return deliveries }, syncFails)(s)
}

func syncFails(s *scene, object *unstructured.Unstructured) *finding {
	d, at := decode[delivery](object), evidence.RefOf(object)
	said := &remark{object, d.failure()}
	if said.text == "" {
		return nil
	}
	var workloads []*workload
	for _, r := range d.delivered() {
		if w := s.workloadOf[r]; w != nil {
			workloads = append(workloads, w)
		}
	}
	namespace := cmp.Or(d.Spec.Destination.Namespace, d.Spec.TargetNamespace, at.Namespace)
	f := newFinding(ref("Namespace", "", namespace), probable, "%s cannot sync: %s.", at, said)
	if len(workloads) > 0 {
		named := first(workloads, func(w *workload) bool { return slices.Contains(wordsIn(lower(said.text)), w.ref.Name) })
		f.subject = cmp.Or(named, workloads[0]).ref
	} else if !s.inScope(namespace) {
		return nil
	}
	// A health check that fails only repeats what is wrong with the workloads.
	if has(said.text, "health check", "timed out waiting", "timeout waiting", "deadline exceeded") {
		f.blames = workloads
	}
	f.about, f.contained = []evidence.Ref{at}, true
	return f.threatening(workloads).said(said).named("object", strings.ToLower(at.Kind)+"/"+at.Name).named("home", at.Namespace)
}
