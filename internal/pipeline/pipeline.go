// Package pipeline is the one loop of a diagnosis, for the CLI and the operator alike: read the evidence,
// build the graph, apply the rules, and read more where that is asked for.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/diagnose/rules"
	"inquest.dev/inquest/internal/diagnose/rules/declared"
	"inquest.dev/inquest/internal/diagnose/rules/library"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/collect"
	"inquest.dev/inquest/internal/platform/telemetry"
	"inquest.dev/inquest/internal/scope"
	"inquest.dev/inquest/internal/topology"
)

// maxFurtherReads bounds how often one diagnosis goes back for more, and with that its time.
const maxFurtherReads = 3

// Pipeline diagnoses from one cluster or snapshot. It is safe for concurrent use, and must not be copied.
type Pipeline struct {
	Collector collect.Collector
	// Following says what becomes of calls into other namespaces.
	Following scope.Following
	// Rules are used besides those that are read, and in place of any with the same name. So is their OperatorNamespace.
	Rules evidence.Rules

	shared   sharedReads
	compiler declared.Compiler
}

// Request says what to read and diagnose.
type Request struct {
	evidence.Request
	// NotBefore lets the request share a read that began at or after that time. When it is zero, nothing is shared.
	NotBefore time.Time
	// FindTarget may replace the Bundle's Target by the object that it means, or fail the request. It may be nil.
	FindTarget func(*evidence.Bundle) (*evidence.Ref, error)
	// ReadMore names what else to read, given the diagnosis so far. It may be nil.
	ReadMore func(*Diagnosis) evidence.Needs
	// Recheck is set for a read that comes again and again, and so leaves out what it can do without.
	Recheck *Recheck
	// Attributes go on the spans.
	Attributes []attribute.KeyValue
}

// Recheck says what an earlier diagnosis found.
type Recheck struct {
	// Subject is nil if it found no cause.
	Subject *evidence.Ref
	// Citations are those of its best hypothesis.
	Citations []v1alpha1.Citation
	// StartedAt is when it began, or zero.
	StartedAt time.Time
}

// needs reports whether a link is to be followed: once the cause is known, calls that work are not.
func (r *Recheck) needs(l *topology.Link) bool {
	return r == nil || r.Subject == nil || l.Service.Namespace == r.Subject.Namespace || l.Failure() != nil ||
		l.Caller != nil && l.Caller.Trouble() != ""
}

// Diagnosis is the rules' result with the graph behind it. Other requests may share the graph's
// contents, which must not be changed.
type Diagnosis struct {
	*topology.Graph
	Result *diagnose.Result
	// Took is how long the reading and the rules took, if the caller has timed them.
	Took time.Duration
}

// read is the evidence so far.
type read struct {
	bundle *evidence.Bundle
	// assembler knows the secrets that the objects hold, which a symptom or a later read may repeat.
	assembler *collect.Assembler
	graphs    *graphs
	// linked is the bundle's graph, once that has been asked for.
	linked *topology.Graph
}

func (r *read) graph() *topology.Graph {
	if r.linked == nil {
		r.linked = r.graphs.of(r.bundle)
	}
	return r.linked
}

// extras are what following calls adds to a read.
type extras struct {
	verdicts  []*evidence.Verdict
	newcomers []*evidence.Newcomer
	gaps      []*evidence.Gap
}

// with does not change the read, whose contents others may share.
func (r read) with(e extras) read {
	if len(e.verdicts)+len(e.newcomers)+len(e.gaps) == 0 {
		return r
	}
	b := r.bundle.ShallowCopy()
	b.Verdicts, b.Newcomers = slices.Concat(b.Verdicts, e.verdicts), slices.Concat(b.Newcomers, e.newcomers)
	b.Gaps = slices.Concat(e.gaps, b.Gaps)
	return read{bundle: b, assembler: r.assembler, graphs: r.graphs}
}

// graphs builds those of the views of one read, and works out its calls and changes only once.
type graphs struct {
	once  sync.Once
	first *topology.Graph
	// deeper holds the deep reads that followed it, by what they are about.
	deeper sync.Map
}

func (g *graphs) of(view *evidence.Bundle) *topology.Graph {
	g.once.Do(func() { g.first = topology.Build(view) })
	if g.first.Bundle == view {
		return g.first
	}
	return g.first.For(view)
}

// Read gives the evidence, the deep too, without a diagnosis. With Only set, it reads no more than that.
func (p *Pipeline) Read(ctx context.Context, request Request) (*evidence.Bundle, error) {
	found, err := p.readFirst(ctx, request)
	if v := p.newVisit(request); err == nil && request.Only == nil && v != nil && v.Crossing == scope.Evidence {
		found, err = p.widen(ctx, request, found, v)
	}
	if err == nil && request.Only == nil {
		found, err = p.deepenAll(ctx, request, found)
	}
	return found.bundle, err
}

// Run reads everything in scope, and applies the rules. While ReadMore names something new, it reads only that,
// and applies the rules again, up to maxFurtherReads times. It fails only when there is nothing to go on.
func (p *Pipeline) Run(ctx context.Context, request Request) (*Diagnosis, error) {
	if request.Only != nil {
		return nil, errors.New("a diagnosis must read everything in scope, or it would take what it left out for healthy")
	}
	found, near, err := p.begin(ctx, request)
	if near != nil && request.Recheck == nil {
		near.FlagInstructions()
	}
	if err != nil || near != nil {
		return near, err
	}
	p.evaluateAlerts(ctx, request.Request, found)
	var asked []evidence.Needs
	for {
		diagnosis, err := p.diagnose(ctx, request, found)
		if err == nil && request.Recheck == nil {
			diagnosis.FlagInstructions()
		}
		if err != nil || request.ReadMore == nil || len(asked) == maxFurtherReads {
			return diagnosis, err
		}
		needs := request.ReadMore(diagnosis)
		for _, before := range asked {
			needs = needs.Without(before)
		}
		if needs.Empty() {
			return diagnosis, nil
		}
		asked = append(asked, needs)
		reading, end := telemetry.Span(ctx, "collect_evidence", request.Attributes...)
		found, err = p.readMore(reading, request.Request, found, needs)
		end(err)
		if err != nil {
			return nil, err
		}
	}
}

// begin makes the first read. In a crowded namespace, a part of that may already give the diagnosis.
func (p *Pipeline) begin(ctx context.Context, request Request) (read, *Diagnosis, error) {
	if request.NotBefore.IsZero() || request.FindTarget != nil || request.ReadMore != nil {
		found, err := p.readFirst(ctx, request)
		return found, nil, err
	}
	reading, end := telemetry.Span(ctx, "collect_evidence", request.Attributes...)
	shared, err := p.share(reading, request.Request, request.NotBefore)
	end(err)
	if err != nil {
		return read{}, nil, err
	}
	if near, err := p.diagnoseNearby(ctx, request, shared); err != nil || near != nil {
		return read{}, near, err
	}
	found, err := p.adopt(ctx, request.Request, shared)
	return found, nil, err
}

// diagnose follows the calls that leave the read, applies the rules, and reads deep if they leave a need.
func (p *Pipeline) diagnose(ctx context.Context, request Request, home read) (*Diagnosis, error) {
	v := p.newVisit(request)
	if v == nil {
		return p.deepen(ctx, request, home, p.applyRules(ctx, request, home))
	}
	home.graph() // The copies below then share it.
	var found read
	var err error
	if v.Crossing != scope.Evidence {
		found = p.addVerdicts(ctx, request, home, v)
	} else if found, err = p.widen(ctx, request, home, v); err != nil {
		return nil, err
	}
	if request.Recheck == nil {
		g := found.graph()
		found = found.with(extras{newcomers: p.findNewcomers(ctx, g, v)})
	}
	diagnosis := p.applyRules(ctx, request, found)
	if len(found.bundle.Neighbours) > 0 && diagnosis.Result.Outcome == v1alpha1.OutcomeInconclusive &&
		!slices.ContainsFunc(diagnosis.LinksInQuestion(), (*topology.Link).Down) {
		// A neighbour's noise and gaps are no reason to doubt a caller that is well.
		if alone := p.applyRules(ctx, request, home); alone.Result.Outcome == v1alpha1.OutcomeHealthy {
			return p.deepen(ctx, request, home, alone)
		}
	}
	return p.deepen(ctx, request, found, diagnosis)
}

func (p *Pipeline) applyRules(ctx context.Context, request Request, found read) *Diagnosis {
	_, end := telemetry.Span(ctx, "apply_rules", request.Attributes...)
	defer end(nil)
	graph := found.graph()
	book := p.compiler.Book(evidence.Rules{
		Items:             slices.Concat(p.Rules.Items, graph.Rules.Items),
		OperatorNamespace: cmp.Or(p.Rules.OperatorNamespace, graph.Rules.OperatorNamespace),
	}, graph.Namespaces)
	result := diagnose.Diagnose(graph, rules.All(), book.Match, library.Match)
	result.Gaps = slices.Concat(result.Gaps, book.Gaps)
	return &Diagnosis{Graph: graph, Result: result}
}

func (p *Pipeline) readFirst(ctx context.Context, request Request) (found read, err error) {
	ctx, end := telemetry.Span(ctx, "collect_evidence", request.Attributes...)
	defer func() { end(err) }()
	if request.NotBefore.IsZero() || request.Only != nil {
		found, err = p.readAlone(ctx, request.Request)
	} else {
		found, err = p.readShared(ctx, request.Request, request.NotBefore)
	}
	if err != nil || request.FindTarget == nil || found.bundle.Target == nil {
		return found, err
	}
	target, err := request.FindTarget(found.bundle)
	if err != nil {
		return read{}, err
	}
	found.bundle.Target = target
	return found, nil
}

func (p *Pipeline) readAlone(ctx context.Context, request evidence.Request) (read, error) {
	capture, err := collect.Run(ctx, p.Collector, request)
	if err != nil {
		return read{}, err
	}
	assembler := collect.NewAssembler()
	return read{bundle: assembler.Bundle(capture, request), assembler: assembler, graphs: &graphs{}}, nil
}

// readMore reads what is needed and nothing else, and adds it to a copy of the evidence so far.
func (p *Pipeline) readMore(
	ctx context.Context,
	request evidence.Request,
	before read,
	needs evidence.Needs,
) (read, error) {
	request.Only = &needs
	capture, err := collect.Run(ctx, p.Collector, request)
	if err != nil {
		return read{}, err
	}
	merged := collect.Merge(before.bundle, before.assembler.Bundle(capture, request))
	return read{bundle: merged, assembler: before.assembler, graphs: &graphs{}}, nil
}
