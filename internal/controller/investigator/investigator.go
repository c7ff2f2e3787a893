// Package investigator wires the reconcilers of the investigator role, which diagnoses Investigations, proposes
// plans and verifies recovery. It changes no workload.
package investigator

import (
	"context"
	"errors"

	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"

	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/controller/archiving"
	"inquest.dev/inquest/internal/controller/consultation"
	"inquest.dev/inquest/internal/controller/control"
	"inquest.dev/inquest/internal/controller/diagnosis"
	"inquest.dev/inquest/internal/controller/following"
	"inquest.dev/inquest/internal/controller/followup"
	"inquest.dev/inquest/internal/controller/notes"
	"inquest.dev/inquest/internal/controller/notification"
	"inquest.dev/inquest/internal/controller/recording"
	"inquest.dev/inquest/internal/controller/retention"
	"inquest.dev/inquest/internal/controller/review"
	"inquest.dev/inquest/internal/controller/rulestatus"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/conclusion"
	"inquest.dev/inquest/internal/controller/shared/dispatch"
	"inquest.dev/inquest/internal/controller/shared/evidencestore"
	"inquest.dev/inquest/internal/controller/shared/leaders"
	"inquest.dev/inquest/internal/controller/shared/planstore"
	"inquest.dev/inquest/internal/controller/shared/reads"
	"inquest.dev/inquest/internal/controller/shared/replicas"
	"inquest.dev/inquest/internal/controller/shared/statuswriter"
	"inquest.dev/inquest/internal/controller/transcript"
	"inquest.dev/inquest/internal/evidence/collect"
	"inquest.dev/inquest/internal/intake"
	"inquest.dev/inquest/internal/notify"
	"inquest.dev/inquest/internal/pipeline"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/internal/platform/archive"
	"inquest.dev/inquest/internal/recovery"
	"inquest.dev/inquest/internal/scope"
)

// Options are what the role is made from.
type Options struct {
	// Client reads from the API server, and Cache from the informers.
	Client client.Client
	Cache  client.Reader
	Cached cached.Investigations
	// Watcher has no time limit. It may be nil.
	Watcher client.WithWatch
	Source  collect.Collector
	Planner plan.Planner
	Events  events.EventRecorder
	Clock   clock.PassiveClock
	// Cluster is the setting clusterName.
	Cluster string
	// Replicas are the investigators that share the work.
	Replicas *replicas.Group
	Recovery recovery.Rules
	// RecoveryQueries are the PromQL checks that an Investigation may name.
	RecoveryQueries map[string]string
	// Agent is nil when no model is set.
	Agent *agent.Agent
	// Archive is nil when there is none.
	Archive   *archive.Archive
	Retention retention.Policy
	// Alerts stores the alerts that the investigator raises itself.
	Alerts   *intake.Store
	Notifier notify.Notifier
	// Following says what becomes of calls into other namespaces, and LeadersPerHour how often each namespace may
	// have an Investigation opened there.
	Following      scope.Following
	LeadersPerHour int
}

// parts are the role's reconcilers and what they share. Each reconciler has a queue of its own, so that watching
// old incidents never holds up a new one.
type parts struct {
	dispatcher *dispatch.Dispatcher
	writer     *statuswriter.Writer
	reader     *reads.Reader
	elector    *leaders.Elector
	sweeper    *retention.Sweeper

	diagnosis    *diagnosis.Reconciler
	control      *control.Reconciler
	consultation *consultation.Reconciler
	questions    *consultation.Answerer
	review       *review.Reconciler
	following    *following.Reconciler
	followUp     *followup.Reconciler
	notification *notification.Reconciler
	transcript   *transcript.Reconciler
	archiving    *archiving.Reconciler
	notes        *notes.Reconciler
	recording    *recording.Reconciler
	ruleStatus   *rulestatus.Reconciler
}

func (o Options) wire() *parts {
	o.Planner.BrokenRevisions = conclusion.BrokenRevisions(o.Cached)
	writer := &statuswriter.Writer{
		Client: o.Client, Events: o.Events, Clock: o.Clock, Replica: o.Replicas.Self, Cluster: o.Cluster,
	}
	reader := &reads.Reader{Client: o.Client, Pipeline: &pipeline.Pipeline{Collector: o.Source, Following: o.Following}}
	elector := &leaders.Elector{
		Client: o.Client, Namespace: o.Replicas.Namespace, Alerts: o.Alerts, Notifier: o.Notifier,
		Allowance: leaders.Allowance{PerHour: o.LeadersPerHour},
	}
	plans, stored := planstore.Store{Client: o.Client}, evidencestore.Store{Client: o.Client}
	recorder := &conclusion.Recorder{
		Writer: writer, Plans: plans, Evidence: stored, Leaders: elector, Planner: o.Planner, Agent: o.Agent,
		PriorArt: conclusion.PriorArt{Client: o.Client, Limit: o.Retention.Postmortems.Count}, Clock: o.Clock,
		Matches: conclusion.Matches{Client: o.Client, Cache: o.Cache, Clock: o.Clock},
	}
	live, _ := o.Source.(agent.Live)
	cases := &consultation.Cases{
		Client: o.Client, Namespace: o.Replicas.Namespace, Reader: reader, Live: live, Clock: o.Clock,
	}
	return &parts{
		dispatcher: &dispatch.Dispatcher{Client: o.Client, Cache: o.Cache, Replicas: o.Replicas},
		writer:     writer,
		reader:     reader,
		elector:    elector,
		sweeper: &retention.Sweeper{
			Client: o.Client, Cached: o.Cached, Replicas: o.Replicas, Archive: o.Archive, Policy: o.Retention,
			Clock: o.Clock,
		},
		diagnosis: &diagnosis.Reconciler{Writer: writer, Reader: reader, Recorder: recorder, Clock: o.Clock},
		control:   &control.Reconciler{Writer: writer, Clock: o.Clock},
		consultation: &consultation.Reconciler{
			Client: o.Client, Cached: o.Cached, Writer: writer, Evidence: stored,
			Replanner: &consultation.Replanner{Plans: plans, Leaders: elector, Reader: reader, Planner: o.Planner},
			Agent:     o.Agent, Cases: cases,
		},
		questions: &consultation.Answerer{Cache: o.Cache, Writer: writer, Evidence: stored, Cases: cases, Agent: o.Agent},
		review:    &review.Reconciler{Writer: writer, Plans: plans, Reader: reader},
		following: &following.Reconciler{
			Client: o.Client, Cached: o.Cached, Writer: writer, Reader: reader, Clock: o.Clock,
			RecoveryTimeout: o.Recovery.Timeout,
		},
		followUp: &followup.Reconciler{
			Client: o.Client, Writer: writer, Plans: plans, Reader: reader, Recorder: recorder, Planner: o.Planner,
			Clock: o.Clock, Rules: o.Recovery, Queries: o.RecoveryQueries, Watcher: o.Watcher,
		},
		notification: &notification.Reconciler{
			Client: o.Client, Plans: plans, Notifier: o.Notifier, Leaders: elector, Events: o.Events, Clock: o.Clock,
		},
		transcript: &transcript.Reconciler{Writer: writer, Evidence: stored, Clock: o.Clock},
		archiving:  &archiving.Reconciler{Client: o.Client, Writer: writer, Archive: o.Archive},
		notes:      &notes.Reconciler{Cache: o.Cache, Writer: writer, Plans: plans},
		recording:  &recording.Reconciler{Client: o.Client, Writer: writer, Clock: o.Clock},
		ruleStatus: &rulestatus.Reconciler{Client: o.Client, List: rulestatus.Lister(o.Cache)},
	}
}

// Setup has the manager run the reconcilers, and the work that runs on a timer.
func Setup(ctx context.Context, manager ctrl.Manager, o Options) error {
	p := o.wire()
	return errors.Join(
		p.reader.Pending.Watch(ctx, manager.GetCache()),
		p.diagnosis.Setup(manager, p.dispatcher),
		p.control.Setup(manager, p.dispatcher),
		p.consultation.Setup(manager, p.dispatcher),
		p.questions.Setup(manager, p.dispatcher),
		p.review.Setup(manager, p.dispatcher),
		p.following.Setup(manager, p.dispatcher),
		p.followUp.Setup(manager, p.dispatcher),
		p.notification.Setup(manager, p.dispatcher),
		p.transcript.Setup(manager, p.dispatcher),
		p.archiving.Setup(manager, p.dispatcher),
		p.notes.Setup(manager, p.dispatcher),
		p.recording.Setup(manager, p.dispatcher),
		p.ruleStatus.Setup(manager),
		manager.Add(o.Replicas),
		manager.Add(p.sweeper),
		manager.Add(ctrlmanager.RunnableFunc(o.Agent.ReloadUntilDone)),
		manager.Add(ctrlmanager.RunnableFunc(func(ctx context.Context) error {
			p.elector.SweepUntilDone(ctx, o.Replicas.Assigned)
			return nil
		})),
		manager.Add(ctrlmanager.RunnableFunc(func(ctx context.Context) error {
			if o.Alerts.Settings.Events.Enabled {
				o.Alerts.FollowEvents(ctx, o.Replicas.Assigned)
			}
			return nil
		})),
	)
}
