package cached

import (
	"maps"
	"unique"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/lru"

	"inquest.dev/inquest/api/v1alpha1"
)

// shareWords keeps one copy of each string that many Investigations have, where decoding makes one for each.
func shareWords(investigation *v1alpha1.Investigation) {
	spec, s := &investigation.Spec, &investigation.Status
	share(&investigation.APIVersion, &investigation.Kind, &investigation.Namespace, &spec.Title,
		&s.Cause, &s.Cluster, &s.Holder, (*string)(&s.Phase), (*string)(&s.Outcome), (*string)(&s.FoundBy),
		(*string)(&s.Policy), (*string)(&spec.Policy), (*string)(&spec.Severity), (*string)(&spec.Priority))
	investigation.Labels = shareLabels(investigation.Labels)
	if spec.Target != nil {
		share(&spec.Target.Kind, &spec.Target.Name)
	}
	if s.Subject != nil {
		share(&s.Subject.Kind, &s.Subject.Namespace, &s.Subject.Name)
	}
	for i := range spec.Alerts {
		share(&spec.Alerts[i].Name, (*string)(&spec.Alerts[i].Severity))
	}
	for i := range s.History {
		share((*string)(&s.History[i].Turn))
	}
	for i := range s.Conditions {
		c := &s.Conditions[i]
		share(&c.Type, &c.Reason, (*string)(&c.Status))
	}
	for i := range s.Notifications {
		n := &s.Notifications[i]
		share(&n.Destination, (*string)(&n.Event), (*string)(&n.State))
	}
}

func share(words ...*string) {
	for _, word := range words {
		*word = unique.Make(*word).Value()
	}
}

// knownLabels has the sets of the targets that were seen last.
var knownLabels = lru.New(4096)

// shareLabels gives the episodes of a target one map, without their numbers.
func shareLabels(own labels.Set) labels.Set {
	own = maps.Clone(own)
	delete(own, v1alpha1.LabelEpisode)
	key := own.String()
	if known, ok := knownLabels.Get(key); ok {
		return known.(labels.Set)
	}
	knownLabels.Add(key, own)
	return own
}
