package remedy

import (
	"context"
	"regexp"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/clip"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

// Proposal is a plan's content, or what a person must do when there is no safe step.
type Proposal struct {
	Summary string
	Steps   []v1alpha1.Step
	// Advice is what a person must do besides, or instead.
	Advice []string
}

// incident is what a proposer works from.
type incident struct {
	*diagnose.Hypothesis
	bundle *evidence.Bundle
	reader client.Reader
	// workload is the subject as it is now, unredacted. It has no template if the subject is of another kind.
	workload workload
}

type suggestion struct {
	summary string
	step    v1alpha1.Step
}

// proposers are asked in this order. One that has nothing to offer returns nil.
var proposers = []func(context.Context, *incident) (*suggestion, error){proposeRollback}

// Propose finds the steps that cure a diagnosed cause, within one namespace.
func Propose(ctx context.Context, reader client.Reader, namespace string, bundle *evidence.Bundle, cause *diagnose.Hypothesis) (Proposal, error) {
	c := &incident{Hypothesis: cause, bundle: bundle, reader: reader}
	if cause.Subject.Namespace != namespace {
		return Proposal{}, nil
	}
	subject, err := get(ctx, reader, cause.Subject)
	if err != nil {
		if AsRefusal(classify(err)) != nil {
			return Proposal{}, nil
		}
		return Proposal{}, err
	}
	if c.workload = workloadOf(subject); c.workload.paused {
		return Proposal{Advice: []string{"The rollout is paused, so no change would take effect. Resume it with: kubectl -n " +
			namespace + " rollout resume deployment/" + cause.Subject.Name}}, nil
	}
	for _, propose := range proposers {
		found, err := propose(ctx, c)
		if err != nil {
			return Proposal{}, err
		}
		if found != nil {
			found.step.ID = stepID(found.step)
			return Proposal{Summary: found.summary, Steps: []v1alpha1.Step{found.step}}, nil
		}
	}
	return Proposal{}, nil
}

var wordStart = regexp.MustCompile(`(.)([A-Z])`)

// stepID gives ids such as rollback-checkout.
func stepID(step v1alpha1.Step) string {
	verb := strings.ToLower(wordStart.ReplaceAllString(string(step.Operation), "$1-$2"))
	return strings.TrimRight(clip.Prefix(verb+"-"+step.Target.Name, 63), "-.")
}
