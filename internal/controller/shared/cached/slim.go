package cached

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

// Slim is the caches' transform. A cache only tells which objects need work, and the work reads them afresh, so
// their prose need not be kept.
func Slim(object any) (any, error) {
	stored, ok := object.(client.Object)
	if !ok {
		return object, nil
	}
	stored.SetManagedFields(nil)
	switch stored := stored.(type) {
	case *v1alpha1.Investigation:
		slimInvestigation(stored)
		shareWords(stored)
	case *v1alpha1.RemediationPlan:
		slimPlan(stored)
	}
	return stored, nil
}

func slimInvestigation(investigation *v1alpha1.Investigation) {
	spec, s := &investigation.Spec, &investigation.Status
	request := investigation.Annotations[v1alpha1.AnnotationCheckRequest]
	investigation.Annotations = nil
	if request != "" {
		investigation.Annotations = map[string]string{v1alpha1.AnnotationCheckRequest: request}
	}
	spec.Question, spec.Symptoms, spec.Task = "", nil, nil
	for i := range spec.Alerts {
		alert := &spec.Alerts[i]
		alert.NeverResolves = alert.RaisedByInquest()
		alert.Summary, alert.Labels, alert.Annotations, alert.Expression = "", nil, nil, ""
	}
	s.Summary, s.Hypotheses, s.RuledOut, s.Gaps, s.PriorArt = "", nil, nil, nil, nil
	s.NotChecked, s.FlaggedInstructions = nil, nil
	if s.Recovery != nil {
		s.Recovery.Checks = nil
	}
	for i := range s.History {
		s.History[i].Detail = ""
	}
	for i := range s.Conditions {
		s.Conditions[i].Message = ""
	}
	// Decoding leaves room to spare in them.
	spec.Alerts, s.History, s.Conditions = slices.Clone(spec.Alerts), slices.Clone(s.History), slices.Clone(s.Conditions)
}

func slimPlan(plan *v1alpha1.RemediationPlan) {
	plan.Annotations, plan.Spec.Summary = nil, ""
	for i := range plan.Spec.Steps {
		slimStep(&plan.Spec.Steps[i])
	}
	for i := range plan.Status.Steps {
		s := &plan.Status.Steps[i]
		s.Diff, s.Before = "", ""
		if s.Inverse != nil {
			slimStep(s.Inverse)
		}
		for _, receipt := range []*v1alpha1.Receipt{s.Receipt, s.Undo} {
			if receipt != nil {
				receipt.Fields, receipt.Message = nil, ""
			}
		}
	}
	for i := range plan.Status.Conditions {
		plan.Status.Conditions[i].Message = ""
	}
}

func slimStep(step *v1alpha1.Step) {
	step.Risk, step.Edit = "", v1alpha1.Edit{Operation: step.Operation}
	if step.OpenPullRequest != nil {
		// Only whether there is one matters.
		step.OpenPullRequest = &v1alpha1.OpenPullRequest{}
	}
}
