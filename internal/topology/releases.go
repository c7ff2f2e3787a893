package topology

import (
	"slices"
	"time"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/gitops"
)

// ReleaseOf is the Helm release that an object belongs to. It is zero if there is none.
func (g *Graph) ReleaseOf(ref evidence.Ref) gitops.Release {
	if object := g.Objects.Get(ref); object != nil {
		return gitops.ReleaseOf(object)
	}
	return gitops.Release{}
}

// CameWithUpgrade reports whether Helm made a change: it says so as the manager, or the chart's version moved with it.
func (g *Graph) CameWithUpgrade(change *evidence.Change) bool {
	if !g.ReleaseOf(change.Subject).Known() {
		return false
	}
	return gitops.IsHelmManager(change.By) || change.By == "" &&
		slices.ContainsFunc(change.Fields, func(field v1alpha1.FieldChange) bool {
			return field.Path == "metadata.labels."+gitops.ChartLabel
		})
}

// UpgradedSince reports whether a later upgrade of the same release has come on top of a change.
func (g *Graph) UpgradedSince(change *evidence.Change) bool {
	release := g.ReleaseOf(change.Subject)
	return slices.ContainsFunc(g.Changes, func(other *evidence.Change) bool {
		later := other.At.Sub(change.At) > ControlPlaneDelay ||
			other.Subject == change.Subject && other.ToRevision > change.ToRevision
		return later && g.CameWithUpgrade(other) && release.Is(g.ReleaseOf(other.Subject))
	})
}

// EditsAlong lists the edits of a workload's ConfigMaps that the same manager made together with a rollout.
func (g *Graph) EditsAlong(rollout *evidence.Change) []*evidence.Change {
	w := g.Workload(rollout.Subject)
	if w == nil {
		return nil
	}
	var edits []*evidence.Change
	for _, change := range g.Changes {
		along := CameAlong(change, rollout.By, rollout.At)
		if along && change.Type == evidence.ChangeConfig && slices.Contains(g.ReadersOf(change), w) {
			edits = append(edits, change)
		}
	}
	return edits
}

// CameAlong reports whether a change is part of what a manager did at a time.
func CameAlong(change *evidence.Change, by string, at time.Time) bool {
	// One upgrade writes its objects within moments.
	const together = 5 * clockSkew
	return by != "" && change.By == by && change.At.Sub(at).Abs() <= together
}
