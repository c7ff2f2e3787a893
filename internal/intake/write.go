package intake

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

// conflictBackoff paces the retries when several write one Investigation at once.
var conflictBackoff = wait.Backoff{Steps: 12, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1}

// loadHistories reads the groups' histories, with one call for up to a hundred topics of a namespace.
func (s *Store) loadHistories(ctx context.Context, groups []*group) error {
	byNamespace := map[string][]*group{}
	for _, g := range groups {
		byNamespace[g.namespace] = append(byNamespace[g.namespace], g)
	}
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(parallel)
	for namespace, inNamespace := range byNamespace {
		for chunk := range slices.Chunk(inNamespace, 100) {
			readers.Go(func() error { return s.loadHistoriesIn(ctx, namespace, chunk) })
		}
	}
	return readers.Wait()
}

func (s *Store) loadHistoriesIn(ctx context.Context, namespace string, groups []*group) error {
	var hashes []string
	// The API server's cache spares it decoding the namespace's every Investigation. If that is behind, a firing alert
	// meets a conflict, and is stored at the next try. One that has resolved would be dropped as unknown.
	from := &metav1.ListOptions{ResourceVersion: "0"}
	for _, g := range groups {
		hashes = append(hashes, g.hash())
		if len(g.alerts) == 0 || slices.ContainsFunc(g.alerts, func(a v1alpha1.Alert) bool { return a.ResolvedAt != nil }) {
			from.ResourceVersion = ""
		}
	}
	wanted, err := labels.NewRequirement(v1alpha1.LabelTarget, selection.In, slices.Clone(hashes))
	if err != nil {
		return err
	}
	var list v1alpha1.InvestigationList
	if err := s.Client.List(
		ctx,
		&list,
		&client.ListOptions{Namespace: namespace, Raw: from},
		client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*wanted)},
	); err != nil {
		return err
	}
	histories := map[string]history{}
	for i := range list.Items {
		hash := list.Items[i].Labels[v1alpha1.LabelTarget]
		histories[hash] = histories[hash].with(&list.Items[i])
	}
	for i, g := range groups {
		g.history = histories[hashes[i]]
	}
	return nil
}

// store writes a group's alerts, with one call for each Investigation that changes.
func (s *Store) store(ctx context.Context, g *group) error {
	return s.rewrite(ctx, g, func(episodes history, taken int) history { return s.place(g, episodes, taken) })
}

// place sorts the group's alerts into episodes, and adds those that are missing.
func (s *Store) place(g *group, episodes history, taken int) history {
	g.storedIn, g.ignored = nil, 0
	omitted, now := map[*v1alpha1.Investigation]int32{}, s.Clock.Now()
	for _, a := range g.alerts {
		investigation := episodes.investigationFor(a, now)
		if investigation == nil && a.ResolvedAt != nil {
			g.ignored++
			continue
		}
		if investigation == nil {
			investigation = g.open(episodes.next(taken), a.Name)
			episodes = append(episodes, investigation)
		}
		// An alert that the investigator passes on may have a severity that webhooks are ignored for.
		policy := s.Settings.Policies.of(a.Severity)
		if policy == ignore {
			policy = v1alpha1.PolicyRules
		}
		if !join(investigation, a, policy) {
			omitted[investigation]++
		}
		if !slices.Contains(g.storedIn, investigation) {
			g.storedIn = append(g.storedIn, investigation)
		}
	}
	for _, investigation := range g.storedIn {
		// The most of any batch, and not a sum, which each repeat would raise.
		investigation.Spec.OmittedAlerts = max(investigation.Spec.OmittedAlerts, omitted[investigation])
		if investigation.Spec.Firing() {
			investigation.Labels[v1alpha1.LabelFiring] = "true"
		} else {
			delete(investigation.Labels, v1alpha1.LabelFiring)
		}
	}
	return episodes
}

// rewrite stores what edit makes of a copy of the group's history.
// When another writer came first, it reads that one's work and edits again.
func (s *Store) rewrite(ctx context.Context, g *group, edit func(episodes history, taken int) history) error {
	taken := 0
	return retry.OnError(conflictBackoff, raced, func() error {
		var episodes history
		for _, investigation := range g.history {
			episodes = append(episodes, investigation.DeepCopy())
		}
		for i, edited := range edit(episodes, taken) {
			var err error
			read := edited.ResourceVersion
			if i >= len(g.history) {
				err = s.Client.Create(ctx, edited)
				if apierrors.IsAlreadyExists(err) {
					taken = episodeOf(edited)
				}
			} else if !equality.Semantic.DeepEqual(edited.Spec, g.history[i].Spec) {
				err = s.Client.Update(ctx, edited)
			}
			if raced(err) {
				return cmp.Or(s.refresh(ctx, g, edited.Name), err)
			} else if err != nil {
				return err
			}
			if edited.ResourceVersion != read {
				s.written.Store(new(edited.ResourceVersion))
			}
			g.history = g.history.with(edited.DeepCopy())
		}
		return nil
	})
}

func raced(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// refresh reads one Investigation into the group's history, unless it only has the name of an episode.
func (s *Store) refresh(ctx context.Context, g *group, name string) error {
	var investigation v1alpha1.Investigation
	err := s.Client.Get(ctx, client.ObjectKey{Namespace: g.namespace, Name: name}, &investigation)
	if err == nil && keyOf(&investigation) == g.key() {
		g.history = g.history.with(&investigation)
	}
	return err
}
