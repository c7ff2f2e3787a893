package pipeline

import (
	"context"
	"slices"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/topology"
)

const (
	// crowded is how many workloads make a namespace too large to put through the rules once for each of them.
	crowded = 50
	// fewPods are no more than would have their logs read anyway, with two revisions.
	fewPods = 6
)

// diagnoseNearby tries a broken workload of a crowded namespace with only what is linked to it. It gives nil unless
// that shows a fault in the workload's own container, which nothing else in the namespace could explain away.
func (p *Pipeline) diagnoseNearby(ctx context.Context, request Request, shared *sharedRead) (*Diagnosis, error) {
	if request.Spec.Target == nil {
		return nil, nil
	}
	target := request.Spec.Target.In(request.Namespace)
	near, err := p.readNearby(ctx, request, shared, target)
	if err != nil || near.bundle == nil {
		return nil, err
	}
	p.evaluateAlerts(ctx, request.Request, near)
	if near.graph(); !liesWithin(p.applyRules(ctx, request, near), target) {
		return nil, ctx.Err()
	}
	diagnosis, err := p.diagnose(ctx, request, near)
	if err != nil || !liesWithin(diagnosis, target) {
		return nil, err
	}
	return diagnosis, nil
}

// readNearby has no bundle where the whole namespace is to be used.
func (p *Pipeline) readNearby(
	ctx context.Context,
	request Request,
	shared *sharedRead,
	target evidence.Ref,
) (read, error) {
	objects := &shared.bundle.Objects
	workloads := len(objects.Deployments) + len(objects.StatefulSets) + len(objects.DaemonSets)
	if workloads < crowded || !evidence.CanReadAlone(target) ||
		shared.truncated(evidence.SourcePods) || !shared.hasKinds(request.Request) {
		return read{}, nil
	}
	cut := shared.vicinities().Of(target)
	if cut == nil {
		return read{}, nil
	}
	near := read{bundle: shared.assembler.View(cut, request.Request), assembler: shared.assembler, graphs: &graphs{}}
	if shared.covers(request.Request) {
		return near, nil
	}
	return p.readMore(ctx, request.Request, near, evidence.Needs{Logs: podsOrWorkload(&cut.Objects, target)})
}

// podsOrWorkload names a workload's pods if they are few. To find them by label, an API server may have to go through
// every pod of the namespace.
func podsOrWorkload(objects *evidence.Objects, workload evidence.Ref) (pods []evidence.Ref) {
	for _, pod := range objects.Pods {
		if evidence.Matches(workload, topology.RootOwnerOf(pod, objects.Get)) {
			pods = append(pods, evidence.RefOf(pod))
		}
	}
	if len(pods) == 0 || len(pods) > fewPods {
		return []evidence.Ref{workload}
	}
	return pods
}

// liesWithin reports whether a diagnosis is sure of a fault in a container of the target, and no call is in doubt.
func liesWithin(d *Diagnosis, target evidence.Ref) bool {
	if d.Result.Outcome != v1alpha1.OutcomeDiagnosed {
		return false
	}
	top, w := d.Result.Hypotheses[0], d.Workload(target)
	if w == nil || top.Subject != w.Ref || top.Facts.Object != w.Ref || top.Facts.Container == "" ||
		top.Facts.Call != nil {
		return false
	}
	// An address that only its log gives may be that of a Service which was cut away.
	return !slices.ContainsFunc(w.Calls, func(c *evidence.Call) bool { return c.Setting == "" && c.Service == nil })
}
