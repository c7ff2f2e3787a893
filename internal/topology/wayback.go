package topology

import (
	"maps"
	"slices"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/lists"
)

// Without builds the graph as it would be if an edit had not been made. It is nil if the old values are not known.
func (g *Graph) Without(edit *evidence.Change) *Graph {
	object := g.Objects.Get(edit.Subject)
	if object == nil || edit.Entry == nil || !edit.Entry.Restorable() {
		return nil
	}
	earlier, err := evidence.WithParts(object, edit.Entry.Was)
	if err != nil {
		return nil
	}
	earlier.SetManagedFields(nil)
	b := g.ShallowCopy()
	// Of two copies of an object, NewObjects keeps the first.
	b.Objects, b.Journal = evidence.NewObjects(slices.AppendSeq([]evidence.Object{earlier}, g.Objects.All())), nil
	return Build(b)
}

// WayBack gives the values that take back an edit, or else says why there are none. For a ConfigMap they also take
// back the edits just before it that no pod is known to have worked with.
func (g *Graph) WayBack(edit *evidence.Change) (values evidence.Parts, obstacle string) {
	history := g.journaled(edit.Subject)
	i := slices.Index(history, edit.Entry)
	switch {
	case i < 0:
		return nil, "its old values are not on record"
	case wentBack(history[i:]):
		return nil, "that edit was itself a return to earlier values"
	}
	values = evidence.Parts{}
	for ; ; i++ {
		if !history[i].Restorable() {
			return nil, "an old value held a secret or was too large, and was not kept"
		}
		maps.Copy(values, history[i].Was)
		if edit.Type != evidence.ChangeConfig || i+1 == len(history) || wentBack(history[i+1:]) ||
			g.tried(history[i+1], history[i]) {
			return values, ""
		}
	}
}

// WentBack reports whether an edit is known to be a return to earlier values.
func (g *Graph) WentBack(edit *evidence.Change) bool {
	history := g.journaled(edit.Subject)
	i := slices.Index(history, edit.Entry)
	return i >= 0 && wentBack(history[i:])
}

// wentBack reports whether the first of an object's edits took back what had only just been done.
func wentBack(history []*evidence.JournalEntry) bool {
	edit := history[0]
	if edit.By == evidence.ExecutorManager {
		return true
	}
	if len(history) < 2 || edit.At.Sub(history[1].At) > EventTTL {
		return false
	}
	return lists.All(edit.Fields, func(field v1alpha1.FieldChange) bool {
		// Going to a value again that was once left for an older one is no return.
		var values []string
		for _, entry := range slices.Backward(history) {
			for _, each := range entry.Fields {
				if each.Path == field.Path {
					values = append(values, each.Before, each.After)
				}
			}
		}
		return slices.Index(values, field.After) < slices.Index(values, field.Before)
	})
}

// tried reports whether pods are known to have worked with an edit of a ConfigMap, before the next one came.
func (g *Graph) tried(edit, next *evidence.JournalEntry) bool {
	tried := next.At.Sub(edit.At) >= provenTenure
	for _, w := range g.ReadersOf(ChangeOf(edit)) {
		for _, p := range lists.Filter(w.Pods, (*Pod).Ready) {
			switch started := p.lastStart(); {
			case started.Add(clockSkew).Before(edit.At):
				tried = tried && p.mounts(edit.Object.Name)
			case started.Before(next.At):
				return true
			}
		}
	}
	return tried
}

// takenBack reports whether later edits have undone all that an edit of a ConfigMap did.
func (g *Graph) takenBack(edit *evidence.Change) bool {
	history := g.journaled(edit.Subject)
	later := history[:max(0, slices.Index(history, edit.Entry))]
	return len(later) > 0 && lists.All(edit.Entry.Fields, func(field v1alpha1.FieldChange) bool {
		for _, entry := range later {
			if last := lists.Find(
				entry.Fields,
				func(f v1alpha1.FieldChange) bool { return f.Path == field.Path },
			); last.Path != "" {
				return last.After == field.Before
			}
		}
		return false
	})
}
