package pipeline

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/topology"
)

// maxFlagged pieces are enough to warn a reader.
const maxFlagged = 8

// FlagInstructions fills in the result's list. Run has done so, except for a Recheck, which is seldom stored.
func (d *Diagnosis) FlagInstructions() { d.Result.FlaggedInstructions = flagInstructions(d.Graph) }

// flagInstructions quotes the first line of each piece that reads as an order to a model, since other agents read
// a diagnosis. Of an object that no rule cites it reads only the places that hold free text.
func flagInstructions(g *topology.Graph) (flagged []v1alpha1.Citation) {
	flag := func(item *evidence.Item) {
		for line := range strings.Lines(item.Text) {
			if len(flagged) == maxFlagged || !redact.Instructs(line) {
				continue
			}
			quote := clip.Prefix(strings.TrimSpace(line), topology.MaxQuote)
			if !slices.ContainsFunc(flagged, func(other v1alpha1.Citation) bool { return other.Quote == quote }) {
				flagged = append(flagged, v1alpha1.Citation{Evidence: item.ID, Source: item.Title, Quote: quote})
			}
			return
		}
	}
	for _, item := range g.Numbered() {
		flag(item)
	}
	check := func(piece evidence.Piece, texts ...string) {
		if len(flagged) < maxFlagged && !g.IsNumbered(piece) && slices.ContainsFunc(texts, redact.Instructs) {
			flag(g.Item(piece))
		}
	}
	// A symptom is often pasted from a ticket or a log. Only such a line becomes a piece, so none can prove a cause.
	for line := range strings.Lines(strings.Join(g.Symptoms, "\n")) {
		check(&evidence.Check{Type: "symptom", Name: "reported symptom", Result: line}, line)
	}
	for _, log := range slices.Concat(g.Logs, g.Histories) {
		for _, pattern := range log.Patterns {
			check(log, pattern.Sample)
		}
	}
	for _, change := range g.Changes {
		check(change, change.Summary)
	}
	for _, answer := range g.Checks {
		check(answer, answer.Result)
	}
	for _, resource := range g.Resources {
		check(g.Objects.Get(resource.Ref), resource.Message)
	}
	for object := range g.Objects.All() {
		check(object, freeTextOf(object)...)
	}
	return flagged
}

func freeTextOf(object evidence.Object) []string {
	texts := slices.Collect(maps.Values(object.GetAnnotations()))
	switch object := object.(type) {
	case *corev1.Event:
		return append(texts, object.Message)
	case *corev1.ConfigMap:
		return slices.AppendSeq(texts, maps.Values(object.Data))
	}
	return texts
}
