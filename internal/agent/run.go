package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/model"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/internal/scope"
	"inquest.dev/inquest/internal/topology"
)

// Case is one incident for a model to work on.
type Case struct {
	// Namespace is the Investigation's own. It is empty for a diagnosis of several.
	Namespace string
	Spec      v1alpha1.InvestigationSpec
	// Record holds the rules' result and the evidence. With a Transcript, the run goes on from there.
	Record   *records.Record
	PriorArt []v1alpha1.PriorIncident
	// Live is nil for a snapshot.
	Live Live

	// The rest may be nil.

	// Reread reads a namespace in scope again, with an object as the target.
	Reread func(ctx context.Context, namespace string, spec v1alpha1.InvestigationSpec) (*topology.Graph, error)
	// Postmortems searches those of some namespaces in scope, and gives the best match first.
	Postmortems func(ctx context.Context, namespaces []string, words string) ([]v1alpha1.Postmortem, error)
	// Save stores a checkpoint. Its failure stops the run.
	Save   func(context.Context, *records.Record, v1alpha1.ModelRun) error
	Tokens TokenCounter
	// Watch is told of each action. Calls do not overlap.
	Watch func(records.Action)
}

// Live reads what was not collected beforehand. It holds each read to the scope.
type Live interface {
	Query(ctx context.Context, within scope.Scope, query string) (string, error)
	ReadPath(ctx context.Context, within scope.Scope, repository, path string) (string, error)
	SearchIssues(ctx context.Context, within scope.Scope, repository, words string) (string, error)
	ReadIssue(ctx context.Context, within scope.Scope, repository string, number int64) (string, error)
	// Repositories names those that belong to the scope.
	Repositories(within scope.Scope) []string
	// HasDeep reports whether a costly source is set up.
	HasDeep(source evidence.Source) bool
}

// TokenCounter counts the tokens of all runs.
type TokenCounter interface {
	// Spent covers the last 24 hours.
	Spent(ctx context.Context) (int64, error)
	Add(ctx context.Context, tokens int64) error
}

// Outcome is what a run came to.
type Outcome struct {
	// Record's Diagnosis is the rules' result, with whatever the model proved.
	Record *records.Record
	Run    v1alpha1.ModelRun
	// Reason and Message are for the ModelConsulted condition.
	Reason, Message string
	// Steps are those that the model proposes for the best hypothesis. They have yet to be checked against the cluster.
	Steps []v1alpha1.Step
	// Overturned is true when it refuted the cause that the rules had diagnosed.
	Overturned bool
}

// transcript is all that a run needs to go on after a restart.
type transcript struct {
	// Rules is the result that the run began from.
	Rules    *diagnose.Result `json:"rules"`
	Messages []model.Message  `json:"messages"`
	Steps    int32            `json:"steps"`
	Used     model.Usage      `json:"used"`
	// Context is the size in tokens of the latest request and its reply.
	Context   int64            `json:"context"`
	Elapsed   time.Duration    `json:"elapsed"`
	Progress  string           `json:"progress,omitempty"`
	ToolCalls map[string]int32 `json:"toolCalls,omitempty"`
	Skills    []string         `json:"skills,omitempty"`
	Subagents int              `json:"subagents,omitempty"`
	Rereads   int              `json:"rereads,omitempty"`
	// Reminded and Corrected are set once the model has had its one second chance: to call a tool, and to
	// mend a conclusion.
	Reminded  bool `json:"reminded,omitempty"`
	Corrected bool `json:"corrected,omitempty"`

	// TeamFiles is a hash of those that the run could read.
	TeamFiles string `json:"teamFiles,omitempty"`

	Workspace string              `json:"workspace,omitempty"`
	PlanMode  bool                `json:"planMode,omitempty"`
	Edits     map[string]fileEdit `json:"edits,omitempty"`

	Refused  []string `json:"refused,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	Thinking []string `json:"thinking,omitempty"`
	Ending   *ending  `json:"ending,omitempty"`
}

// ending is how a run ended.
type ending struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Conclusion has only checked quotes.
	Conclusion *tools.Conclusion `json:"conclusion,omitempty"`
	// Informal marks a conclusion that came as plain text, with no confidence.
	Informal  bool     `json:"informal,omitempty"`
	NextSteps []string `json:"nextSteps,omitempty"`
	// NamedCause is the model's own code for a cause that the catalog lacks.
	NamedCause string `json:"namedCause,omitempty"`
}

// run is one Case under way.
type run struct {
	*Agent
	Case
	library *Library
	store   *store
	remote  remoteTools
	// teamFiles are those of the folders that the settings give to the namespace, redacted, by path.
	teamFiles map[string]string
	// earlier is the conversation that a follow-up question goes on from.
	earlier []model.Message
	// began is when the run would have begun, had it never been stopped.
	began time.Time
	// scratch lets one call at a time into the sandbox.
	scratch sync.Mutex

	// mutex guards the rest against concurrent tools and subagents.
	mutex   sync.Mutex
	state   transcript
	actions []records.Action
}

// budgetError ends a run that has used what it may.
type budgetError string

func (e budgetError) Error() string { return string(e) }

// interruption is a failure of ours, not of the model. The run can go on from its checkpoint.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

// Run works until the model concludes, fails or has spent a budget. It returns an error only when
// the context ends or a checkpoint cannot be stored.
func (a *Agent) Run(ctx context.Context, c Case) (*Outcome, error) {
	r, err := a.resume(c)
	if err != nil {
		return nil, err
	}
	if r.state.Ending == nil {
		if err := r.work(ctx); err != nil {
			return nil, err
		}
		runsEnded.WithLabelValues(r.state.Ending.Reason).Inc()
	}
	return r.outcome()
}

func (a *Agent) resume(c Case) (*run, error) {
	r := &run{Agent: a, Case: c, state: transcript{Rules: c.Record.Diagnosis}, actions: slices.Clone(c.Record.Actions)}
	if len(c.Record.Transcript) > 0 {
		r.state = transcript{}
		if err := json.Unmarshal(c.Record.Transcript, &r.state); err != nil {
			return nil, fmt.Errorf("reading the checkpoint: %w", err)
		}
	}
	r.store, r.began = newStore(c.Record.Items, r.state.Rules.Namespaces), time.Now().Add(-r.state.Elapsed)
	return r, nil
}

func (r *run) work(parent context.Context) error {
	limit := r.Settings.Timeout.Duration
	ctx, cancel := context.WithDeadline(parent, r.began.Add(limit))
	defer cancel()
	ctx, span := startAgent(ctx, "inquest")
	r.library = LoadLibrary(r.Settings.WorkingDir)
	for _, problem := range r.library.Problems {
		r.note("%s", problem)
	}
	r.loadTeamFiles()
	defer r.connect(ctx)()
	defer r.closeWorkspace(parent)

	err := r.converse(ctx, parent)
	r.endSpan(span, err)
	_, interrupted := errors.AsType[interruption](err)
	_, spent := errors.AsType[budgetError](err)
	switch {
	case err == nil:
	case parent.Err() != nil:
		return parent.Err()
	case !time.Now().Before(r.began.Add(limit)):
		r.end(
			ending{
				Reason:  v1alpha1.ReasonBudgetSpent,
				Message: fmt.Sprintf("the run's time of %s is spent (AGENT_TIMEOUT)", limit),
			},
		)
	case interrupted:
		return err
	case spent:
		r.end(ending{Reason: v1alpha1.ReasonBudgetSpent, Message: err.Error()})
	default:
		r.end(ending{Reason: v1alpha1.ReasonModelFailed, Message: clip.Text(r.scrub(err.Error()), 2048)})
	}
	return r.checkpoint(parent)
}

// end keeps the first ending.
func (r *run) end(how ending) {
	r.change(func(state *transcript) {
		if state.Ending == nil {
			state.Ending = &how
		}
	})
}

func (r *run) change(change func(*transcript)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change(&r.state)
}

func (r *run) note(format string, values ...any) {
	note := clip.Text(r.scrub(fmt.Sprintf(format, values...)), 512)
	r.change(func(state *transcript) { state.Notes = addOnce(state.Notes, note) })
}

// addOnce keeps a list short and free of repeats.
func addOnce(list []string, entry string) []string {
	if len(list) >= 16 || slices.Contains(list, entry) {
		return list
	}
	return append(list, entry)
}

// checkpoint is called between steps, when no tool runs.
func (r *run) checkpoint(ctx context.Context) error {
	if r.Save == nil {
		return nil
	}
	record, err := r.record(r.state.Rules)
	if err == nil {
		err = r.Save(ctx, record, r.progress())
	}
	if err != nil {
		return interruption{fmt.Errorf("storing the checkpoint: %w", err)}
	}
	return nil
}

func (r *run) record(result *diagnose.Result) (*records.Record, error) {
	r.state.Elapsed = time.Since(r.began)
	data, err := json.Marshal(&r.state)
	record := &records.Record{
		Diagnosis: result, Items: r.store.all(), Actions: r.actions, Transcript: data, RulesMillis: r.Record.RulesMillis,
	}
	if r.state.Ending != nil {
		record.ModelMillis = new(r.state.Elapsed.Milliseconds())
	}
	return record, err
}

func (r *run) progress() v1alpha1.ModelRun {
	return v1alpha1.ModelRun{
		Name:         clip.Text(r.Settings.Model, 253),
		Progress:     r.state.Progress,
		Steps:        r.state.Steps,
		MaxSteps:     r.MaxSteps(&r.Spec),
		ToolCalls:    maps.Clone(r.state.ToolCalls),
		InputTokens:  r.state.Used.Input,
		OutputTokens: r.state.Used.Output,
	}
}
