package intake

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/intake/alert"
	"inquest.dev/inquest/internal/platform/lists"
)

// parallel bounds the calls that one batch has under way at the API server.
const parallel = 16

// Store keeps alerts in Investigations. It holds nothing that a restart would lose, and is safe for concurrent use.
type Store struct {
	// Client must not read from a cache: the API server is what keeps replicas in step.
	Client client.Client
	// Namespace is the operator's. It takes the alerts that belong to no other.
	Namespace string
	// Watched are the only namespaces whose alerts are taken. With none, all are.
	Watched []string
	// Cluster is the setting clusterName. Alerts that name another cluster are left alone.
	Cluster  string
	Settings Settings
	Clock    clock.PassiveClock

	// opening keeps two batches from each taking the same room under the cap.
	opening sync.Mutex
	counted count
	// written is the resource version of the last write since the last count.
	written atomic.Pointer[string]
}

// Result says what became of a batch.
type Result struct {
	// Investigations hold the stored alerts, as namespace/name.
	Investigations []string `json:"investigations"`
	// Ignored counts the alerts that call for no Investigation.
	Ignored int `json:"ignored"`
	// OtherCluster counts those of the ignored that are not of this cluster.
	OtherCluster int `json:"otherCluster,omitempty"`
	// Overflowed counts the alerts that went to the overflow Investigation.
	Overflowed int `json:"overflowed"`
}

// group is a batch's alerts on one topic, and what came of storing them.
type group struct {
	topic
	// alerts come in the order in which they started.
	alerts   []v1alpha1.Alert
	severity v1alpha1.Severity
	history  history

	// storedIn are the Investigations that took them.
	storedIn []*v1alpha1.Investigation
	ignored  int
	err      error
}

// Take stores a batch. With an error some alerts may be missing, and the whole batch may be taken again.
func (s *Store) Take(ctx context.Context, bounds Bounds, alerts []alert.Alert) (Result, error) {
	ours := lists.Filter(alerts, func(a alert.Alert) bool { return s.ofThisCluster(bounds, a) })
	others := len(alerts) - len(ours)
	groups, ignored, lookupErr := s.groupByTopic(ctx, bounds, ours)
	if err := s.loadHistories(ctx, groups); err != nil {
		return Result{}, err
	}
	var known, fresh []*group
	for _, g := range groups {
		if s.opens(g) {
			fresh = append(fresh, g)
		} else {
			known = append(known, g)
		}
	}
	each(known, func(g *group) { g.err = s.store(ctx, g) })
	excess, err := s.openWithinCap(ctx, fresh)
	if err != nil {
		return Result{}, err
	}

	result, failure := Result{Investigations: []string{}, Ignored: ignored + others, OtherCluster: others}, lookupErr
	for _, g := range groups {
		switch {
		case refused(g.err):
			excess = append(excess, g)
		case g.err != nil:
			failure = g.err
		default:
			result.Ignored += g.ignored
			for _, stored := range g.storedIn {
				result.Investigations = append(result.Investigations, client.ObjectKeyFromObject(stored).String())
			}
		}
	}
	if len(excess) > 0 {
		overflow, err := s.addToOverflow(ctx, excess)
		if err != nil {
			return Result{}, err
		}
		result.Investigations = append(result.Investigations, client.ObjectKeyFromObject(overflow).String())
		for _, g := range excess {
			result.Overflowed += len(g.alerts)
		}
	}
	slices.Sort(result.Investigations)
	return result, failure
}

// ofThisCluster goes by the source's own setting, which needs the label, or else by the cluster's name, which does not.
func (s *Store) ofThisCluster(bounds Bounds, a alert.Alert) bool {
	label := a.Labels["cluster"]
	if bounds.Cluster != "" {
		return label == bounds.Cluster
	}
	return s.Cluster == "" || label == "" || label == s.Cluster
}

// refused reports whether the API server will never take the write, as under a namespace's quota.
func refused(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) }

// groupByTopic groups alerts by topic, the most urgent first, and counts those that have none.
func (s *Store) groupByTopic(
	ctx context.Context,
	bounds Bounds,
	alerts []alert.Alert,
) (groups []*group, ignored int, failure error) {
	var mutex sync.Mutex
	byTopic, now := map[string]*group{}, s.Clock.Now()
	resolve := &resolver{
		client:            s.Client,
		operatorNamespace: s.Namespace,
		bounds:            bounds,
		watched:           Bounds{Namespaces: s.Watched},
	}
	each(alerts, func(a alert.Alert) {
		var about topic
		var err error
		if !a.AboutAlerting() && s.Settings.Policies.of(a.Severity()) != ignore {
			about, err = resolve.topicOf(ctx, a)
		}
		mutex.Lock()
		defer mutex.Unlock()
		switch {
		case err != nil:
			failure = err
		case about == topic{}:
			ignored++
		default:
			key := about.key()
			if byTopic[key] == nil {
				byTopic[key] = &group{topic: about, severity: v1alpha1.SeverityInfo}
			}
			g := byTopic[key]
			// A label names no API group, and an owner reference does. Their order must not decide the target.
			g.target.APIGroup = max(g.target.APIGroup, about.target.APIGroup)
			g.add(a.Record(now))
		}
	})
	groups = slices.Collect(maps.Values(byTopic))
	// The order does not depend on the replica, so replicas that get the same batch do the same.
	for _, g := range groups {
		slices.SortFunc(g.alerts, func(a, b v1alpha1.Alert) int {
			return cmp.Or(startOf(a, now).Compare(startOf(b, now)), cmp.Compare(a.Fingerprint, b.Fingerprint))
		})
	}
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(b.urgency()-a.urgency(), cmp.Compare(a.String(), b.String()))
	})
	return groups, ignored, failure
}

func (g *group) add(record v1alpha1.Alert) {
	g.alerts = append(g.alerts, record)
	if record.ResolvedAt == nil && record.Severity.Above(g.severity) {
		g.severity = record.Severity
	}
}

func (g *group) urgency() int { return (&v1alpha1.InvestigationSpec{Severity: g.severity}).Urgency() }

func startOf(a v1alpha1.Alert, now time.Time) time.Time {
	if a.StartedAt == nil {
		return now
	}
	return a.StartedAt.Time
}

// opens reports whether the group has an alert that needs a new Investigation.
func (s *Store) opens(g *group) bool {
	return slices.ContainsFunc(g.alerts, func(a v1alpha1.Alert) bool {
		return a.ResolvedAt == nil && g.history.investigationFor(a, s.Clock.Now()) == nil
	})
}

// TakeOnNode stores an alert in the Investigation of a Node, which it opens whatever the cap, and returns that.
func (s *Store) TakeOnNode(ctx context.Context, node string, a alert.Alert) (*v1alpha1.Investigation, error) {
	return s.TakeOn(ctx, v1alpha1.ObjectReference{Kind: "Node", Namespace: s.Namespace, Name: node}, a)
}

// LatestOn gives the last Investigation that alerts opened on an object, or nil.
func (s *Store) LatestOn(ctx context.Context, target v1alpha1.ObjectReference) (*v1alpha1.Investigation, error) {
	g := &group{topic: topic{namespace: target.Namespace, target: target.Local()}}
	err := s.loadHistories(ctx, []*group{g})
	return g.history.latest(), err
}

// TakeOn is TakeOnNode for any object. The reference has the namespace that the Investigation is in.
func (s *Store) TakeOn(
	ctx context.Context,
	target v1alpha1.ObjectReference,
	a alert.Alert,
) (*v1alpha1.Investigation, error) {
	g := &group{topic: topic{namespace: target.Namespace, target: target.Local()}}
	g.add(a.Record(s.Clock.Now()))
	if err := s.loadHistories(ctx, []*group{g}); err != nil {
		return nil, err
	}
	if err := s.store(ctx, g); err != nil || len(g.storedIn) == 0 {
		return nil, cmp.Or(err, errors.New("the alert is resolved"))
	}
	return g.storedIn[0], nil
}

func each[T any](items []T, work func(T)) {
	var workers errgroup.Group
	workers.SetLimit(parallel)
	for _, item := range items {
		workers.Go(func() error { work(item); return nil })
	}
	_ = workers.Wait()
}
