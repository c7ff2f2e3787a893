// Package conclusion turns the rules' diagnosis into what is stored: a leader, the Evidence, a plan and the status.
package conclusion

import (
	"context"
	"fmt"
	"math"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/controller/shared/evidencestore"
	"inquest.dev/inquest/internal/controller/shared/leaders"
	"inquest.dev/inquest/internal/controller/shared/planstore"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/correction"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/platform/telemetry"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/internal/recovery"
	"inquest.dev/inquest/internal/report"
)

const (
	// piecesOfTarget is how many pieces of evidence are stored when the rules alone examined one target.
	piecesOfTarget = 100
	// maxModelName is the CRD's limit on the name of a model.
	maxModelName = 253
)

// Recorder stores diagnoses.
type Recorder struct {
	Writer   *statuswriter.Writer
	Plans    planstore.Store
	Evidence evidencestore.Store
	Leaders  *leaders.Elector
	PriorArt PriorArt
	Matches  Matches
	Planner  plan.Planner
	// Agent is nil when no model is set.
	Agent *agent.Agent
	Clock clock.PassiveClock
}

// Record stores the evidence and the plan, and then the status that points to them.
func (r *Recorder) Record(ctx context.Context, investigation *v1alpha1.Investigation, found *reads.Diagnosis) error {
	if err := r.Writer.Claim(ctx, investigation); err != nil {
		return err
	}
	leader, err := r.Leaders.LeaderOf(ctx, investigation, found.Result)
	if err != nil {
		return fmt.Errorf("finding the leading Investigation: %w", err)
	}
	earlier := r.PriorArt.Read(ctx, investigation, found)
	correction.Offer(investigation, found.Result, earlier)
	var proposal plan.Proposal
	if found.Result.Outcome == v1alpha1.OutcomeDiagnosed && !found.Result.Hypotheses[0].Over() && leader == nil {
		if proposal, err = r.propose(ctx, investigation, found); err != nil {
			return fmt.Errorf("proposing a fix: %w", err)
		}
	}
	corrected := lists.First(found.Result.Hypotheses).Corrects != "" && investigation.Spec.Question == ""
	modelWanted := r.Agent.Wanted(&investigation.Spec, found.Result) && !corrected
	if err := r.storeEvidence(ctx, investigation, found, modelWanted); err != nil {
		return fmt.Errorf("storing the evidence: %w", err)
	}
	planRef, err := r.Plans.Create(ctx, investigation, planstore.Permitted(investigation, proposal))
	if err != nil {
		return fmt.Errorf("storing the plan: %w", err)
	}
	var priorArt []v1alpha1.PriorIncident
	if found.Result.Outcome != v1alpha1.OutcomeHealthy {
		priorArt = report.PriorArt(investigation, found.Result, earlier)
	}
	r.Matches.Note(ctx, found.Result)
	var next lifecycle.Event = lifecycle.Diagnosed{Plan: planRef, Leader: leader}
	ownWork := leader == nil || investigation.Spec.Question != ""
	if modelWanted && ownWork && !investigation.Status.Phase.Final() {
		next = lifecycle.HandedToModel{Plan: planRef, Run: r.modelRun(&investigation.Spec, found), Leader: leader}
	}
	return r.Writer.EditAndApply(ctx, investigation, func(s *v1alpha1.InvestigationStatus) {
		s.PriorArt, s.Evidence = priorArt, investigation.Name
		s.BrokenRevisions = withBlamed(s.BrokenRevisions, found)
		s.LookedWell = recovery.LookedWell(found.Graph, found.Result)
		report.Summarize(s, found.Result)
	}, next)
}

// propose also adds the proposal's advice and its gap to the diagnosis.
func (r *Recorder) propose(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	found *reads.Diagnosis,
) (plan.Proposal, error) {
	best := &found.Result.Hypotheses[0]
	ctx, endSpan := telemetry.Span(ctx, "propose_plan", attribute.String("inquest.cause", string(best.Cause)))
	proposal, err := r.Planner.Propose(ctx, investigation.Namespace, found.Graph, best)
	endSpan(err)
	if err != nil {
		return plan.Proposal{}, err
	}
	best.NextSteps = slices.Concat(proposal.Advice, best.NextSteps)
	if proposal.Gap != nil {
		found.Result.Gaps = slices.Concat([]*evidence.Gap{proposal.Gap}, found.Result.Gaps)
	}
	return proposal, nil
}

func (r *Recorder) storeEvidence(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	found *reads.Diagnosis,
	modelWanted bool,
) error {
	record := records.Record{Diagnosis: found.Result, RulesMillis: new(found.Took.Milliseconds())}
	// A model works from what is stored. Without one, a copy of the namespace for each workload serves nobody.
	if modelWanted {
		record.Items = agent.Evidence(found.Graph)
		return r.Evidence.Put(ctx, investigation, record, 0)
	}
	limit := math.MaxInt
	if investigation.Spec.Target != nil {
		limit = piecesOfTarget
	}
	items, omitted := found.MostUseful(limit)
	record.Items = items
	return r.Evidence.Put(ctx, investigation, record, omitted)
}

func (r *Recorder) modelRun(spec *v1alpha1.InvestigationSpec, found *reads.Diagnosis) v1alpha1.ModelRun {
	return v1alpha1.ModelRun{
		Name: clip.Text(r.Agent.Settings.Model, maxModelName), MaxSteps: r.Agent.MaxSteps(spec),
		EvidenceDigest:      r.Agent.Digest(spec, &records.Record{Diagnosis: found.Result, Items: found.Items()}),
		TranscriptExpiresAt: new(metav1.NewTime(r.Clock.Now().Add(r.Agent.Settings.TranscriptTTL.Duration))),
	}
}
