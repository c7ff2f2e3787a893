package evidence

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// Items renders every piece, most useful first: those that have been cited, then gaps, changes and
// checks, then what shows trouble, then the rest. It is not safe for concurrent use.
func (b *Bundle) Items() []*Item {
	var items []*Item
	for id := range len(b.index.byID) {
		items = append(items, b.index.byID["e"+strconv.Itoa(id+1)])
	}
	pieces := slices.Concat(asPieces(b.Gaps), asPieces(b.Changes), asPieces(b.Checks), asPieces(b.Logs),
		asPieces(slices.Collect(b.Objects.All())), asPieces(b.Calls), asPieces(b.Series))
	unwell := map[Ref]bool{}
	if b.Target != nil {
		unwell[*b.Target] = true
	}
	for _, pod := range b.Objects.Pods {
		if isUnwell(pod) {
			unwell[RefOf(pod)], unwell[b.Objects.WorkloadOf(pod)] = true, true
		}
	}
	ranks := make(map[Piece]usefulness, len(pieces))
	for _, piece := range pieces {
		ranks[piece] = usefulnessOf(piece, unwell)
	}
	slices.SortStableFunc(pieces, func(x, y Piece) int { return cmp.Compare(ranks[x], ranks[y]) })
	for _, piece := range pieces {
		if b.index.byPiece[piece] == nil {
			items = append(items, b.Item(piece))
		}
	}
	return items
}

func asPieces[T any](list []T) []Piece {
	pieces := make([]Piece, len(list))
	for i, piece := range list {
		pieces[i] = piece
	}
	return pieces
}

// usefulness orders pieces, the most useful first.
type usefulness int

const (
	essential usefulness = iota
	troubled
	suspect
	background
	routine
)

func usefulnessOf(piece Piece, unwell map[Ref]bool) usefulness {
	switch p := piece.(type) {
	case *Gap, *Change, *Check:
		return essential
	case *Log:
		if unwell[p.Pod] {
			return troubled
		}
		if slices.ContainsFunc(p.Patterns, func(pattern Pattern) bool { return pattern.Level >= LevelWarn }) {
			return suspect
		}
		return routine
	case *corev1.Event:
		if unwell[aboutOf(p)] {
			return troubled
		}
		if p.Type == corev1.EventTypeWarning {
			return suspect
		}
		return routine
	case Object:
		if unwell[RefOf(p)] {
			return troubled
		}
	}
	return background
}

// isUnwell is true of a pod that has neither finished nor is ready.
func isUnwell(pod *corev1.Pod) bool {
	ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
	return !ready && pod.Status.Phase != corev1.PodSucceeded
}
