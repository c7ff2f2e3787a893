// Package retention removes finished Investigations, Postmortems and IncidentRecords that are too old, or too many.
package retention

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/archiving"
	"inquest.dev/inquest/internal/controller/recording"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/replicas"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/archive"
	"inquest.dev/inquest/internal/report"
)

// A sweep runs ten times in the shortest retention, within these bounds.
const (
	minInterval = time.Second
	maxInterval = 10 * time.Minute
)

// Policy says what is kept.
type Policy struct{ Investigations, Postmortems, Records Limit }

// Limit bounds the age of objects, and their number in each namespace: one team's flood must not remove another's.
type Limit struct {
	Age   time.Duration
	Count int
}

// candidate is an object that may be removed.
type candidate struct {
	client.Object
	// lastActive is when it last changed in a way that matters.
	lastActive time.Time
	// open ones are removed for their age only.
	open bool
}

// surplus picks the objects that are too old, or too many.
func (l Limit) surplus(candidates []candidate, now time.Time) []client.Object {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.lastActive.Compare(a.lastActive) })
	var surplus []client.Object
	seen := map[string]int{}
	for _, c := range candidates {
		seen[c.GetNamespace()]++
		tooOld := now.Sub(c.lastActive) >= l.Age
		tooMany := seen[c.GetNamespace()] > l.Count && !c.open
		if tooOld || tooMany {
			surplus = append(surplus, c.Object)
		}
	}
	return surplus
}

// Sweeper enforces a Policy in the namespaces that fall to this replica.
type Sweeper struct {
	Client   client.Client
	Cached   cached.Investigations
	Replicas *replicas.Group
	// Archive is nil when there is none.
	Archive *archive.Archive
	Policy  Policy
	Clock   clock.PassiveClock
}

// Start sweeps until the context ends.
func (s *Sweeper) Start(ctx context.Context) error {
	shortest := min(s.Policy.Investigations.Age, s.Policy.Postmortems.Age)
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := s.Sweep(ctx); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not remove every old record")
		}
	}, min(max(shortest/10, minInterval), maxInterval))
	return nil
}

// Sweep removes what is surplus now.
func (s *Sweeper) Sweep(ctx context.Context) error {
	postmortems, err := s.listNames(ctx, "Postmortem")
	if err != nil {
		return err
	}
	failure, now := s.sweepRecords(ctx), s.Clock.Now()
	for _, object := range slices.Concat(
		s.Policy.Investigations.surplus(s.finished(), now), s.Policy.Postmortems.surplus(postmortems, now),
	) {
		if err := s.remove(ctx, object); client.IgnoreNotFound(err) != nil {
			failure = err
		}
	}
	return failure
}

func (s *Sweeper) finished() (candidates []candidate) {
	for _, investigation := range s.Cached(metav1.NamespaceAll) {
		if investigation.Status.Phase.Final() && s.Replicas.Assigned(investigation.Namespace) {
			open := lifecycle.NeedsFollowUp(investigation)
			candidates = append(candidates, candidate{investigation, lifecycle.ChangedAt(investigation).Time, open})
		}
	}
	return candidates
}

// remove archives an object as it is now, since people edit them, and deletes it only if it has not changed since.
func (s *Sweeper) remove(ctx context.Context, object client.Object) error {
	if slim, ok := object.(*v1alpha1.Investigation); ok && report.NeedsRecord(slim) {
		var whole v1alpha1.Investigation
		if err := s.Client.Get(ctx, client.ObjectKeyFromObject(object), &whole); err != nil {
			return err
		}
		if err := recording.Write(ctx, s.Client, &whole, true); err != nil {
			return err
		}
	}
	if s.Archive != nil {
		upload := s.uploadPostmortem
		if _, ok := object.(*v1alpha1.Investigation); ok {
			upload = s.uploadInvestigation
		}
		if err := upload(ctx, client.ObjectKeyFromObject(object)); err != nil {
			return err
		}
	}
	unchanged := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
	return s.Client.Delete(ctx, object, unchanged)
}

func (s *Sweeper) uploadInvestigation(ctx context.Context, key client.ObjectKey) error {
	var investigation v1alpha1.Investigation
	if err := s.Client.Get(ctx, key, &investigation); err != nil {
		return err
	}
	_, err := archiving.Upload(ctx, s.Client, s.Archive, &investigation)
	return err
}

func (s *Sweeper) uploadPostmortem(ctx context.Context, key client.ObjectKey) error {
	var postmortem v1alpha1.Postmortem
	if err := s.Client.Get(ctx, key, &postmortem); err != nil {
		return err
	}
	files, err := report.Incident{Postmortem: &postmortem}.Artifacts()
	if err != nil {
		return err
	}
	uid := cmp.Or(postmortem.Labels[v1alpha1.LabelInvestigationUID], string(postmortem.UID))
	_, err = s.Archive.Put(ctx, key.Namespace, postmortem.Spec.Investigation, uid, files)
	return err
}
