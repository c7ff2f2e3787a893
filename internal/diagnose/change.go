package diagnose

import (
	"fmt"
	"strings"

	"inquest.dev/inquest/internal/evidence"
)

// The causes that lie in a change, or in the machinery that makes changes.
const (
	BadRollout Cause = "BadRollout"
)

var changeFamily = Family{
	Name: "Change", clear: "No failure began with a rollout or an edit, and no rollout, scaling, deletion or sync is stuck.",
	needs: []string{"replicasets", "deployments"},
	Causes: []Rule{{
		Cause: BadRollout, Subject: theWorkload, Fallback: true, find: eachContainer(badRollout),
		Meaning: "The program has failed since a rollout, and there is no narrower explanation.",
		Advice:  []string{readLog, "See the revisions: kubectl rollout history {workload} -n {namespace}"},
	}},
}

func badRollout(_ *scene, c *container) *finding {
	change := c.pod.introducedBy()
	if !c.crashing() || change == nil || change.Type != evidence.ChangeRollout {
		return nil
	}
	f := c.crash(shown, fmt.Sprintf(" since revision %d", change.ToRevision))
	f.summary += " The rollout changed " + changedFields(change) + "."
	return f.quoting(change, change.Summary)
}

// changedFields names what a change did, in a few words.
func changedFields(change *evidence.Change) string {
	const most, longest = 2, 80
	var parts []string
	fields := filter(change.Fields, altersPods)
	for _, field := range fields[:min(len(fields), most)] {
		path := strings.TrimPrefix(field.Path, "spec.")
		parts = append(parts, fmt.Sprintf("%s from %q to %q", path, clip(field.Before, longest), clip(field.After, longest)))
	}
	if len(fields) > most {
		parts = append(parts, plural(len(fields)-most, "more field"))
	}
	return strings.Join(parts, " and ")
}
