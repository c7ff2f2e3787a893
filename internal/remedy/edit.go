package remedy

import (
	"context"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/redact"
)

// edit is an operation that patches one Kubernetes object.
type edit interface {
	// kinds are those that the operation applies to. The other methods get no other.
	kinds() []string
	// depends names and gives the fields whose change since the preview voids an Approval.
	depends(target client.Object) (aspect string, fields any)
	// apply changes the target in memory.
	apply(ctx context.Context, reader client.Reader, target client.Object) error
}

func (w World) prepareEdit(ctx context.Context, namespace string, step v1alpha1.Step, operation edit) (*Change, error) {
	if !slices.Contains(operation.kinds(), step.Target.Kind) {
		return nil, refuse("%s applies to %v, not to a %s", step.Operation, operation.kinds(), step.Target.Kind)
	}
	before, err := get(ctx, w.Client, step.Target.In(namespace))
	if err != nil {
		return nil, classify(err)
	}
	if before.GetDeletionTimestamp() != nil {
		return nil, refuse("%s is being deleted", step.Target)
	}
	if workloadOf(before).paused {
		return nil, refuse("%s is paused", step.Target)
	}
	after := clone(before)
	if err := operation.apply(ctx, w.Client, after); err != nil {
		return nil, classify(err)
	}
	expected, err := effect(step.Target, before, after)
	if err != nil {
		return nil, err
	}
	aspect, fields := operation.depends(before)
	_, wanted := operation.depends(after)
	return &Change{
		Before: approval.Hash(before.GetUID(), fields), Aspect: aspect, Version: version(before),
		Done: equality.Semantic.DeepEqual(fields, wanted), Expected: expected,
		write: func(ctx context.Context, dryRun bool) (Effect, error) {
			options := []client.PatchOption{client.FieldOwner(FieldManager)}
			if dryRun {
				options = append(options, client.DryRunAll)
			}
			// A merge patch computed from both versions also removes what only the newer one has.
			result := clone(after)
			if err := w.Client.Patch(ctx, result, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), options...); err != nil {
				return Effect{}, classify(err)
			}
			return effect(step.Target, before, result)
		},
	}, nil
}

func version(object client.Object) string {
	if generation := object.GetGeneration(); generation > 0 {
		return strconv.FormatInt(generation, 10)
	}
	return object.GetResourceVersion()
}

func effect(target v1alpha1.LocalReference, before, after client.Object) (Effect, error) {
	// One Redactor for both sides, so that a changed secret shows as a change.
	redactor := redact.New()
	var views [2]*unstructured.Unstructured
	var texts [2]string
	for i, object := range []client.Object{before, after} {
		object = clone(object)
		redactor.Object(object)
		tree, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return Effect{}, err
		}
		views[i] = &unstructured.Unstructured{Object: map[string]any{"spec": tree["spec"]}}
		views[i].SetLabels(object.GetLabels())
		views[i].SetAnnotations(object.GetAnnotations())
		text, err := yaml.Marshal(views[i].Object)
		if err != nil {
			return Effect{}, err
		}
		texts[i] = string(text)
	}
	return Effect{
		Diff:   udiff.Unified(target.String()+" (now)", target.String()+" (after)", texts[0], texts[1]),
		Fields: evidence.Diff(views[0], views[1]),
	}, nil
}

func redactedMessage(err error) string { return redact.Text(err.Error()) }
