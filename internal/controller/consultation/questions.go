package consultation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/evidencestore"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/admission"
	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/records"
)

// freshFailure is how long a fix that did not help is worth a model's look. A model that was just set takes up no
// older one.
const freshFailure = time.Hour

// Answerer answers the questions that come after a diagnosis: people's, and why a fix did not help.
type Answerer struct {
	Cache    client.Reader
	Writer   *statuswriter.Writer
	Evidence evidencestore.Store
	Cases    *Cases
	// Agent is nil when no model is set.
	Agent *agent.Agent
}

// question is one that waits for its answer.
type question struct {
	records.Answer
	widen bool
}

// Setup has the manager run it.
func (a *Answerer) Setup(manager ctrl.Manager, d *dispatch.Dispatcher) error {
	itsInvestigation := handler.EnqueueRequestsFromMapFunc(
		func(_ context.Context, object client.Object) []reconcile.Request {
			note, _ := object.(*v1alpha1.Note)
			return []reconcile.Request{
				{NamespacedName: client.ObjectKey{Namespace: note.Namespace, Name: note.Spec.Investigation}},
			}
		},
	)
	needed := func(investigation *v1alpha1.Investigation) bool {
		next, _ := a.next(context.Background(), investigation) // A cache that has been filled does not fail.
		return next != nil
	}
	// There is no timeout, since a run has a time limit of its own.
	return d.Controller(manager, "questions", needed).WithOptions(d.FairQueue(dispatch.Workers, 0)).
		Watches(&v1alpha1.Note{}, itsInvestigation).
		Complete(d.ByNamespace(needed, a.Reconcile))
}

func (a *Answerer) next(ctx context.Context, investigation *v1alpha1.Investigation) (*question, error) {
	if !investigation.Status.Phase.Final() || !lifecycle.TakesQuestions(investigation) {
		return nil, nil
	}
	var list v1alpha1.NoteList
	err := a.Cache.List(ctx, &list, client.InNamespace(investigation.Namespace), client.UnsafeDisableDeepCopy)
	open := openQuestions(investigation, list.Items, a.Agent.Allowed(&investigation.Spec), a.Cases.Clock.Now())
	if len(open) == 0 {
		return nil, err
	}
	return &open[0], err
}

// openQuestions come oldest first.
func openQuestions(
	investigation *v1alpha1.Investigation,
	notes []v1alpha1.Note,
	hasModel bool,
	now time.Time,
) []question {
	var all []question
	if at := lifecycle.FixFailedAt(investigation); hasModel && now.Sub(at) < freshFailure {
		all = append(all, question{Answer: records.Answer{
			Key: lifecycle.QuestionKey(fmt.Sprint("fix ", at.Unix())), AskedAt: at,
			Question: fmt.Sprintf("The approved fix for %s in %s did not bring recovery. "+
				"Why not, and what is the cause now?", investigation.Status.Cause, investigation.Status.Subject),
		}})
	}
	for i := range notes {
		note := &notes[i]
		if note.Spec.Type == v1alpha1.NoteQuestion && note.Spec.Text != "" && note.About(investigation) {
			all = append(all, question{widen: note.Spec.Widen, Answer: records.Answer{
				Key: lifecycle.QuestionKey(string(note.UID)), Note: note.Name, Author: note.Spec.Author,
				Question: note.Spec.Text, AskedAt: note.CreationTimestamp.UTC(),
			}})
		}
	}
	slices.SortFunc(
		all,
		func(a, b question) int { return cmp.Or(a.AskedAt.Compare(b.AskedAt), cmp.Compare(a.Note, b.Note)) },
	)
	return slices.DeleteFunc(all, func(q question) bool { return lifecycle.HasAnswered(investigation, q.Key) })
}

// Reconcile stores one answer, and then the status that tells of it. That write wakes it for the next.
func (a *Answerer) Reconcile(ctx context.Context, investigation *v1alpha1.Investigation) (time.Duration, error) {
	asked, err := a.next(ctx, investigation)
	if asked == nil {
		return 0, err
	}
	stored, err := a.stored(ctx, investigation)
	if err != nil {
		return 0, err
	}
	answer := stored.AnswerTo(asked.Key)
	if answer == nil {
		answer = &asked.Answer
		quoted, err := a.answer(ctx, investigation, stored, asked)
		if err == nil {
			err = a.Evidence.Amend(ctx, investigation, func(record *records.Record) { record.AddAnswer(answer, quoted) })
		}
		if err != nil && !errors.Is(err, records.ErrTooLarge) {
			return 0, err
		}
	}
	return 0, a.markAnswered(ctx, investigation, answer)
}

// stored gives the record, and first makes one for a diagnosis that failed or whose Evidence is lost.
func (a *Answerer) stored(ctx context.Context, investigation *v1alpha1.Investigation) (*records.Record, error) {
	record, err := a.Evidence.Get(ctx, investigation)
	if !apierrors.IsNotFound(err) && !errors.Is(err, evidencestore.ErrUnreadable) {
		return record, err
	}
	s := &investigation.Status
	record = &records.Record{Diagnosis: &diagnose.Result{
		Outcome: cmp.Or(s.Outcome, v1alpha1.OutcomeInconclusive), Summary: s.Summary, Hypotheses: []diagnose.Hypothesis{},
		FoundBy: cmp.Or(s.FoundBy, v1alpha1.FoundByRules), CapturedAt: a.Cases.Clock.Now().UTC(),
		Namespaces: []string{investigation.Namespace},
	}}
	return record, a.Evidence.Put(ctx, investigation, *record, 0)
}

func (a *Answerer) answer(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	stored *records.Record,
	asked *question,
) ([]*evidence.Item, error) {
	answer := &asked.Answer
	answer.Question = redact.Text(answer.Question)
	refusal, err := a.whyRefused(ctx, investigation, asked)
	if err != nil {
		return nil, err
	}
	var found *reads.Diagnosis
	if refusal == "" {
		if found, err = a.Cases.Reader.Diagnose(ctx, investigation); errors.Is(err, reads.ErrScopeNotGuarded) {
			refusal = err.Error()
		}
	}
	if refusal != "" {
		answer.Failure, answer.Text = refusal, "The question was not taken: "+refusal+"."
		return nil, nil
	}
	fresh := stored
	if err == nil {
		fresh = &records.Record{Diagnosis: found.Result, Items: agent.Evidence(found.Graph)}
	} else {
		answer.Warnings = []string{"The cluster could not be read again, so this is from the stored evidence: " +
			redact.Text(err.Error())}
	}
	return a.Agent.Answer(ctx, a.Cases.Of(investigation, stored), fresh, answer)
}

// whyRefused is empty unless the question would read a wider scope, and nothing shows that its author may.
func (a *Answerer) whyRefused(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	asked *question,
) (string, error) {
	switch {
	case investigation.Spec.Scope == nil || asked.Note == "":
		return "", nil
	case !asked.widen:
		return `this Investigation has spec.scope, so its questions need spec.widen, and that needs the verb "widen"`, nil
	}
	guard, err := admission.Question.Read(ctx, a.Cases.Client)
	if unchecked := guard.Covers(asked.AskedAt); err == nil && unchecked != nil {
		return unchecked.Error(), nil
	}
	return "", err
}

// markAnswered writes on top of whatever has happened to the status while the model ran.
func (a *Answerer) markAnswered(
	ctx context.Context,
	investigation *v1alpha1.Investigation,
	answer *records.Answer,
) error {
	answered := lifecycle.Answered{Key: answer.Key}
	if answer.Note == "" && answer.Model != "" && len(answer.Citations) > 0 && len(answer.Flagged) == 0 {
		answered.WhyFixFailed = answer.Text
	}
	return retry.RetryOnConflict(statuswriter.PersistentBackoff, func() error {
		var latest v1alpha1.Investigation
		err := a.Cases.Client.Get(ctx, client.ObjectKeyFromObject(investigation), &latest)
		if err != nil || latest.UID != investigation.UID {
			return client.IgnoreNotFound(err)
		}
		return a.Writer.Apply(ctx, &latest, answered)
	})
}
