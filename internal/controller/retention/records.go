package retention

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

// namesPerRequest bounds what one request brings into memory.
const namesPerRequest = 1000

// sweepRecords removes the IncidentRecords that are surplus. They are not archived: the archive has the whole incident.
func (s *Sweeper) sweepRecords(ctx context.Context) error {
	if s.Policy.Records == (Limit{}) {
		return nil
	}
	records, err := s.listNames(ctx, "IncidentRecord")
	if err != nil {
		return err
	}
	for _, record := range s.Policy.Records.surplus(records, s.Clock.Now()) {
		if err := s.Client.Delete(ctx, record); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// listNames gives this replica's objects of a kind that no cache has, with only what it takes to delete them.
func (s *Sweeper) listNames(ctx context.Context, kind string) (candidates []candidate, _ error) {
	for next, more := "", true; more; more = next != "" {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
		if err := s.Client.List(ctx, &list, client.Limit(namesPerRequest), client.Continue(next)); err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			if s.Replicas.Assigned(item.Namespace) {
				name := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
					Namespace: item.Namespace, Name: item.Name, UID: item.UID, ResourceVersion: item.ResourceVersion,
				}}
				name.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
				candidates = append(candidates, candidate{Object: name, lastActive: item.CreationTimestamp.Time})
			}
		}
		next = list.Continue
	}
	return candidates, nil
}
