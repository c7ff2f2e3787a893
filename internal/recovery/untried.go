package recovery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/topology"
)

// untriedEdits are the last edits of a workload's ConfigMaps, where they were made after the ready pods had started.
func (o Observation) untriedEdits(w *topology.Workload) (edits []*evidence.Change) {
	started := lastStart(w)
	for _, use := range topology.ConfigMapsOf(&w.Template.Spec) {
		edit := o.Graph.LastChange(topology.Ref("ConfigMap", w.Ref.Namespace, use.Name), evidence.ChangeConfig)
		if edit != nil && !started.IsZero() && edit.At.After(started) {
			edits = append(edits, edit)
		}
	}
	return edits
}

func olderThan(edit *evidence.Change) string {
	return "the ready pods are older than the edit of ConfigMap " + edit.Subject.Name
}

// faultyConfig names an untried edit that something speaks against. Without that it is left alone: many programs
// reload their settings, and never restart.
func (o Observation) faultyConfig(w *topology.Workload) string {
	for _, edit := range o.untriedEdits(w) {
		if why := cmp.Or(o.broughtTheFault(w, edit), o.leadsNowhere(w, edit)); why != "" {
			return olderThan(edit) + ", " + why
		}
	}
	return ""
}

// broughtTheFault holds against an edit that the pods which failed had, unless another change was blamed for that.
func (o Observation) broughtTheFault(w *topology.Workload, edit *evidence.Change) string {
	s := &o.Investigation.Status
	switch blamed := lists.First(s.Hypotheses).Change; {
	case blamed != nil && blamed.At != nil && blamed.At.Unix() == edit.At.Unix() && sameConfigMap(blamed, edit):
		return "with which the fault began"
	case blamed != nil && s.Cause != "", s.FinishedAt == nil, edit.At.After(s.FinishedAt.Time):
	case slices.ContainsFunc(o.podEventsAfter(w, edit.At, "BackOff"), isCrashLoop):
		return "and those that started after it crashed"
	}
	return ""
}

// cameWithTheFault holds against new values from the upgrade that was blamed: the pods that failed had them too.
func (o Observation) cameWithTheFault(edit *evidence.Change) bool {
	blamed := lists.First(o.Investigation.Status.Hypotheses).Change
	if blamed == nil || blamed.At == nil || sameConfigMap(blamed, edit) || o.Graph.WentBack(edit) {
		return false
	}
	return blamed.At.Unix() == edit.At.Unix() || topology.CameAlong(edit, blamed.By, blamed.At.Time)
}

// sameConfigMap goes by the summary, which is all that a stored change says of its object.
func sameConfigMap(stored *v1alpha1.Change, edit *evidence.Change) bool {
	return strings.HasPrefix(stored.Summary, "ConfigMap "+edit.Subject.Name+" ")
}

func isCrashLoop(e *corev1.Event) bool {
	return strings.Contains(e.Message, "restarting failed container")
}

// leadsNowhere holds against an edit that left an address with a port which its Service does not have.
func (o Observation) leadsNowhere(w *topology.Workload, edit *evidence.Change) string {
	for _, call := range w.Calls {
		origin, ok := call.Origin.(*corev1.ConfigMap)
		if !ok || origin.Name != edit.Subject.Name {
			continue
		}
		if svc := o.Graph.ServiceCalled(call); svc != nil && !svc.Offers(call.Port) {
			return fmt.Sprintf("in which %s names a port that Service %s does not have", call.Setting, svc.Name)
		}
	}
	return ""
}
