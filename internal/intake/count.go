package intake

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/lifecycle"
)

const (
	// openAfterEnd is how long an Investigation counts as open after it found no fault, or failed.
	openAfterEnd = time.Hour
	// A count reads every Investigation that fires, so one for each batch would make a storm's cost quadratic.
	// One that read at least costlyCount serves the batches of the next countLifetime.
	costlyCount   = 100
	countLifetime = 10 * time.Second
	// roomShares is into how many parts the room under the cap is cut. A replica takes one before it counts again,
	// since the others take from it too.
	roomShares = 4
	// countedPerRequest is a little over the usual cap, and fits in a gateway's memory.
	countedPerRequest = 600
)

// count is what took room under the cap, and what this replica has opened since.
type count struct {
	// open has the keys of topics.
	open map[string]bool
	// found is how many were open when they were counted.
	found     int
	goodUntil time.Time
}

// serves reports whether so many more topics can be judged without counting again.
func (c count) serves(more, limit int, now time.Time) bool {
	taken := len(c.open) - c.found
	return now.Before(c.goodUntil) && (c.found >= limit || taken+more <= (limit-c.found)/roomShares)
}

func (s *Store) countOpen(ctx context.Context) (count, error) {
	// Asked so, the API server answers from its cache, once that has what this replica last wrote. Otherwise it may
	// decode every stored Investigation.
	page := &client.ListOptions{Limit: countedPerRequest, Raw: &metav1.ListOptions{
		ResourceVersion:      *cmp.Or(s.written.Swap(nil), new("1")),
		ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
	}}
	c, read := count{open: map[string]bool{}}, 0
	for more := true; more; more = page.Continue != "" {
		var list v1alpha1.InvestigationList
		if err := s.Client.List(ctx, &list, client.HasLabels{v1alpha1.LabelFiring}, page); err != nil {
			return count{}, err
		}
		for i := range list.Items {
			if isOpen(&list.Items[i], s.Clock.Now()) {
				c.open[keyOf(&list.Items[i])] = true
			}
		}
		page.Continue, page.Raw, read = list.Continue, nil, read+len(list.Items)
	}
	if c.found = len(c.open); read >= costlyCount {
		c.goodUntil = s.Clock.Now().Add(countLifetime)
	}
	return c, nil
}

// isOpen reports whether an Investigation with a firing alert takes room.
// Not every sender resolves its alerts, so the status counts too.
func isOpen(investigation *v1alpha1.Investigation, now time.Time) bool {
	status := &investigation.Status
	switch {
	case lifecycle.Ended(investigation), lifecycle.ClosedByPerson(investigation):
		return false
	case lifecycle.Unresolved(investigation):
		return true
	}
	return status.FinishedAt == nil || now.Sub(status.FinishedAt.Time) < openAfterEnd
}
