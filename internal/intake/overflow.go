package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/clip"
)

const (
	// maxOverflowSubjects and maxSubjectBytes are the CRD's limits on spec.overflow.subjects.
	maxOverflowSubjects = 1000
	maxSubjectBytes     = 384
	// overflowWindow is how long nothing must have been added to an overflow before the next is a new one.
	overflowWindow = 24 * time.Hour
)

// openWithinCap stores the groups for which there is room, the most urgent first, and returns the rest.
func (s *Store) openWithinCap(ctx context.Context, groups []*group) (excess []*group, err error) {
	if len(groups) == 0 {
		return nil, nil
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	limit := cmp.Or(s.Settings.MaxOpen, defaultMaxOpen)
	if !s.counted.serves(len(groups), limit, s.Clock.Now()) {
		if s.counted, err = s.countOpen(ctx); err != nil {
			return nil, err
		}
	}
	var admitted []*group
	open := s.counted.open
	for _, g := range groups {
		// A topic may be open by now, because another replica has the same batch.
		if open[g.key()] || len(open) < limit {
			open[g.key()], admitted = true, append(admitted, g)
		} else {
			excess = append(excess, g)
		}
	}
	each(admitted, func(g *group) { g.err = s.store(ctx, g) })
	return excess, nil
}

// addToOverflow counts groups in the overflow Investigation, and returns that.
func (s *Store) addToOverflow(ctx context.Context, excess []*group) (overflow *v1alpha1.Investigation, err error) {
	// No alert's topic has a kind without a name.
	g := &group{topic: topic{namespace: s.Namespace, target: v1alpha1.LocalReference{Kind: "Overflow"}}}
	if err := s.loadHistories(ctx, []*group{g}); err != nil {
		return nil, err
	}
	now := metav1.NewTime(s.Clock.Now().Truncate(time.Second))
	err = s.rewrite(ctx, g, func(episodes history, taken int) history {
		overflow = episodes.latest()
		if !takesExcess(overflow, excess, now.Time) {
			overflow = g.open(episodes.next(taken), "")
			overflow.Name = fmt.Sprint("overflow-", episodeOf(overflow))
			overflow.Spec.Overflow = &v1alpha1.Overflow{}
			episodes = append(episodes, overflow)
		}
		countExcess(&overflow.Spec, excess, now)
		return episodes
	})
	return overflow, err
}

// takesExcess reports whether an overflow, which may be nil, goes on. One that a person has closed takes only repeats.
func takesExcess(overflow *v1alpha1.Investigation, excess []*group, now time.Time) bool {
	if overflow == nil || overflow.Spec.Overflow == nil {
		return false
	}
	counted := overflow.Spec.Overflow
	isNew := func(g *group) bool { return !slices.Contains(counted.Subjects, clip.Text(g.String(), maxSubjectBytes)) }
	return now.Sub(counted.LastAddedAt.Time) <= overflowWindow &&
		(!lifecycle.ClosedByPerson(overflow) || !slices.ContainsFunc(excess, isNew))
}

func countExcess(spec *v1alpha1.InvestigationSpec, excess []*group, now metav1.Time) {
	overflow, unlisted := spec.Overflow, 0
	for _, g := range excess {
		subject := clip.Text(g.String(), maxSubjectBytes)
		switch {
		case slices.Contains(overflow.Subjects, subject):
			continue
		case len(overflow.Subjects) < maxOverflowSubjects:
			overflow.Subjects = append(overflow.Subjects, subject)
		default:
			unlisted++
		}
		// There is nothing to diagnose: it waits for a person.
		Raise(spec, g.severity, v1alpha1.PolicyManual)
	}
	if total := int32(len(overflow.Subjects) + unlisted); total > overflow.Count {
		overflow.Count, overflow.LastAddedAt = total, now
		spec.Title = fmt.Sprintf("Subjects with alerts and no Investigation: %d", total)
	}
}
