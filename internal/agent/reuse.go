package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/records"
)

var (
	patternCount = regexp.MustCompile(`(?m)^\[\d+x[^]]*] `)
	number       = regexp.MustCompile(`\d+`)
	// bystanders are kinds that say nothing new of an incident. Inquest's own Events are among them.
	bystanders = []string{"Lease", "Investigation", "RemediationPlan", "Approval", "Postmortem"}
)

// Digest identifies what a model would be asked. It leaves out titles, clocks and counters, which
// differ between any two readings of one unchanged incident.
func (a *Agent) Digest(spec *v1alpha1.InvestigationSpec, record *records.Record) string {
	asked := v1alpha1.InvestigationSpec{
		Question:      spec.Question,
		Symptoms:      spec.Symptoms,
		Constraints:   spec.Constraints,
		EvidencePaths: spec.EvidencePaths,
	}
	if spec.Target != nil {
		// Without its API group, so that the digest is the one that earlier releases stored.
		asked.Target = &v1alpha1.LocalReference{Kind: spec.Target.Kind, Name: spec.Target.Name}
	}
	if spec.Task != nil {
		asked.Task = &v1alpha1.Task{WorkingDirectory: spec.Task.WorkingDirectory, Environment: spec.Task.Environment}
	}
	head, _ := json.Marshal(
		[]any{a.Settings.Model, asked, record.Diagnosis.Namespaces, record.Diagnosis.Outcome},
	) // These always encode.
	var sums []string
	for _, item := range record.Items {
		if !isDerived(item) && (item.Subject == nil || !slices.Contains(bystanders, item.Subject.Kind)) {
			sums = append(sums, fmt.Sprintf("%x", sha256.Sum256([]byte(item.Title+"\n"+gist(item)))))
		}
	}
	slices.Sort(sums)
	sum := sha256.Sum256([]byte(string(head) + strings.Join(slices.Compact(sums), "")))
	return hex.EncodeToString(sum[:])
}

func gist(item *evidence.Item) string {
	lines := strings.Split(item.Text, "\n")
	switch item.Type {
	case evidence.ItemLog:
		lines = strings.Split(number.ReplaceAllStringFunc(patternCount.ReplaceAllString(item.Text, ""), statusOrZero), "\n")
		slices.Sort(lines)
	case evidence.ItemObject, evidence.ItemEvent:
		lines = slices.DeleteFunc(lines, func(line string) bool { return ticks(evidence.ParseField(line)) })
	case evidence.ItemAlert:
		return "" // Its title has its name. Its values and its pod differ each time.
	case evidence.ItemSeries:
		var peak float64
		for _, point := range item.Points() {
			peak = max(peak, point.Value)
		}
		return fmt.Sprintf("%.0e", peak)
	}
	return strings.Join(lines, "\n")
}

// statusOrZero blanks the times and ids of a log line. Statuses are few, and a new one is news.
func statusOrZero(digits string) string {
	if slices.Contains([]string{"200", "400", "401", "403", "404", "429", "500", "502", "503", "504"}, digits) {
		return digits
	}
	return "0"
}

// Reuse takes over the conclusion of an earlier run with the same Digest, at no cost. It returns
// nil if there is none, if the team's files have changed, or if none of its quotes is in this Case's evidence.
func (a *Agent) Reuse(c Case, name string, earlier *records.Record) (*Outcome, error) {
	var theirs transcript
	if len(earlier.Transcript) == 0 || json.Unmarshal(earlier.Transcript, &theirs) != nil || theirs.Ending == nil {
		return nil, nil
	}
	r, err := a.resume(c)
	if err != nil {
		return nil, err
	}
	if r.loadTeamFiles(); r.state.TeamFiles != theirs.TeamFiles {
		return nil, nil
	}
	end := theirs.Ending
	if end.Conclusion != nil {
		quoted := len(end.Conclusion.Citations)
		r.verify(end.Conclusion)
		if quoted > 0 && len(end.Conclusion.Citations) == 0 {
			return nil, nil
		}
	}
	r.state.Ending, r.state.Edits, r.state.Refused = end, theirs.Edits, theirs.Refused
	outcome, err := r.outcome()
	outcome.Reason = v1alpha1.ReasonSameEvidence
	outcome.Message = "The evidence is that of Investigation " + name + ", whose model run was taken over."
	runsEnded.WithLabelValues(outcome.Reason).Inc()
	return outcome, err
}
