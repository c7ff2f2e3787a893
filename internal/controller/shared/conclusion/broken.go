package conclusion

import (
	"context"
	"slices"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/internal/platform/lists"
)

// maxBrokenRevisions is the CRD's limit on status.brokenRevisions.
const maxBrokenRevisions = 8

// BrokenRevisions gives plan.Planner the revisions that a namespace's Investigations have blamed.
func BrokenRevisions(in cached.Investigations) func(context.Context, string) ([]string, error) {
	return func(_ context.Context, namespace string) (names []string, _ error) {
		for _, investigation := range in(namespace) {
			names = append(names, investigation.Status.BrokenRevisions...)
		}
		return names, nil
	}
}

// withBlamed adds the revision that a diagnosis blames to those that earlier ones did, and keeps the newest.
func withBlamed(earlier []string, found *reads.Diagnosis) []string {
	if found.Result.Outcome != v1alpha1.OutcomeDiagnosed {
		return earlier
	}
	all := lists.Unique(slices.Concat(earlier, plan.BrokenRevisions(found.Graph, &found.Result.Hypotheses[0])))
	return all[max(0, len(all)-maxBrokenRevisions):]
}
