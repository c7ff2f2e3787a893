// Package operator puts the roles together, and runs them.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/config"
	"inquest.dev/inquest/internal/controller/executor"
	"inquest.dev/inquest/internal/controller/investigator"
	"inquest.dev/inquest/internal/controller/retention"
	"inquest.dev/inquest/internal/controller/rulestatus"
	"inquest.dev/inquest/internal/controller/shared/cached"
	"inquest.dev/inquest/internal/controller/shared/replicas"
	"inquest.dev/inquest/internal/controller/shared/requests"
	"inquest.dev/inquest/internal/evidence/collect/live"
	"inquest.dev/inquest/internal/execute"
	"inquest.dev/inquest/internal/gateway/taskapi"
	"inquest.dev/inquest/internal/notify"
	"inquest.dev/inquest/internal/plan"
	"inquest.dev/inquest/internal/platform/archive"
	"inquest.dev/inquest/internal/platform/egress"
	"inquest.dev/inquest/internal/scope"
)

// Role is one of the operator's parts. In a cluster each is a Deployment with rights of its own.
type Role string

// The roles.
const (
	Gateway      Role = "gateway"
	Investigator Role = "investigator"
	Executor     Role = "executor"
)

// Operator is one process.
type Operator struct {
	Roles  []Role
	Config *config.Config
	// ConfigFile is where Config came from, if anywhere. The sources of alerts are read from it again.
	ConfigFile string
	Kubernetes *rest.Config
	// Namespace is the operator's own.
	Namespace string
	// NoAuth has the gateway take callers that have no credential.
	NoAuth bool
	// Write lets the executor open pull requests.
	Write bool
	// ElectLeader keeps the controllers idle until this process holds the executor's Lease.
	ElectLeader bool
	// Heartbeat is how often an investigator renews its Lease. Zero means the usual.
	Heartbeat time.Duration
	Log       logr.Logger

	ready     atomic.Bool
	informers cached.Informers
	traffic   taskapi.Traffic
}

// Run serves on the listener, and works, until the context ends or a part fails.
func (o *Operator) Run(ctx context.Context, listener net.Listener) error {
	if missing := o.Config.Agent.Missing; missing != "" && o.has(Investigator) {
		o.Log.Error(errors.New(missing), "The model is not set up; the rules work without it")
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	cluster := rest.CopyConfig(o.Kubernetes)
	// The API server's own priority and fairness paces the requests.
	cluster.QPS = -1
	cluster.Wrap(requests.Counting)
	bounded := rest.CopyConfig(cluster)
	bounded.Timeout = 10 * time.Second
	direct, err := client.New(bounded, client.Options{Scheme: scheme})
	if err != nil {
		return err
	}
	if watched := o.watched(); watched != nil {
		direct = someNamespaces{direct, watched}
	}

	routes := o.commonRoutes()
	if o.has(Gateway) {
		o.webhooks(direct).Register(routes)
		listener = o.traffic.Count(listener)
	}
	group, ctx := errgroup.WithContext(ctx)
	if err := o.addAuthenticatedRoutes(ctx, group, routes, bounded, direct); err != nil {
		return err
	}
	group.Go(func() error { return o.serve(ctx, listener, routes) })
	if o.has(Investigator) || o.has(Executor) {
		group.Go(func() error { return o.runControllers(ctx, cluster, direct, listener.Addr()) })
	} else {
		o.ready.Store(true)
	}
	o.Log.Info("Started", "roles", o.Roles, "addr", listener.Addr().String(), "namespace", o.Namespace,
		"settings", o.ConfigFile)
	return group.Wait()
}

func (o *Operator) has(role Role) bool { return slices.Contains(o.Roles, role) }

// runControllers runs the reconcilers. Only Inquest's own kinds are ever cached.
func (o *Operator) runControllers(
	ctx context.Context,
	cluster *rest.Config,
	direct client.Client,
	addr net.Addr,
) error {
	if err := checkKinds(direct.RESTMapper()); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme: direct.Scheme(), Logger: o.Log,
		Cache:          o.cacheOptions(),
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     ctrlconfig.Controller{SkipNameValidation: new(true)},
		LeaderElection: o.ElectLeader, LeaderElectionID: "inquest-executor",
		LeaderElectionNamespace: o.Namespace, LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	out, err := egress.New(o.Config.Egress, egress.Network{})
	if err != nil {
		return err
	}
	forges, err := o.Config.Forges(out)
	if err != nil {
		return err
	}
	access := execute.NewAccess(o.Config.Grants(), forges)
	if o.has(Investigator) {
		if err := o.addInvestigator(ctx, manager, direct, access, addr); err != nil {
			return err
		}
	}
	if o.has(Executor) {
		reconciler := &executor.Reconciler{
			Client: direct, Limits: o.Config.Executor, Journaled: o.Config.Journal.Enabled,
			Executor: execute.Executor{Client: direct, Access: access, OpenPullRequests: o.Write},
			Events:   manager.GetEventRecorder("inquest-executor"), Clock: clock.RealClock{},
		}
		if err := reconciler.SetupWithManager(ctx, manager); err != nil {
			return err
		}
	}
	// The manager fills the caches that exist when it starts; both roles need this one.
	if _, err := manager.GetCache().GetInformer(ctx, &v1alpha1.RemediationPlan{}); err != nil {
		return err
	}
	go func() { o.ready.Store(manager.GetCache().WaitForCacheSync(ctx)) }()
	return manager.Start(ctx)
}

func checkKinds(mapper meta.RESTMapper) error {
	for _, kind := range []string{"RemediationPlan", "ChangeLog", "DiagnosisRule", "Note"} {
		_, err := mapper.RESTMapping(v1alpha1.GroupVersion.WithKind(kind).GroupKind(), v1alpha1.GroupVersion.Version)
		if meta.IsNoMatchError(err) {
			return fmt.Errorf("the CRDs are missing; install the chart, or run kubectl apply -k config/crd: %w", err)
		} else if err != nil {
			return fmt.Errorf("reaching the API server: %w", err)
		}
	}
	return nil
}

func (o *Operator) addInvestigator(
	ctx context.Context,
	manager ctrl.Manager,
	direct client.Client,
	access execute.Access,
	addr net.Addr,
) error {
	source, err := live.New(manager.GetConfig(), o.Config.Settings)
	if err != nil {
		return err
	}
	source.Rules.List, source.Rules.OperatorNamespace = rulestatus.Lister(manager.GetCache()), o.Namespace
	store, err := archive.New(o.Config.Archive, o.Config.Egress)
	if err != nil {
		return err
	}
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	group := &replicas.Group{
		Client: direct, Namespace: o.Namespace, Self: replicas.Name(host, addr.String()),
		Heartbeat: cmp.Or(o.Heartbeat, replicas.DefaultHeartbeat),
	}
	// The others are known before any work begins. A failure recurs at the next beat, which logs it.
	_ = group.Beat(ctx)
	site := notify.Site{Cluster: o.Config.ClusterName, PublicURL: o.Config.Service.PublicURL}
	notifier, err := notify.New(o.Config.Notifications, site, o.Config.Egress, os.Getenv)
	if err != nil {
		return fmt.Errorf("bad setting %w", err)
	}
	modelAgent, err := agent.New(o.Config.Agent, o.Config.Egress)
	if err != nil {
		return fmt.Errorf("bad setting %w", err)
	}
	if err := o.addJournal(manager, direct, group); err != nil {
		return err
	}
	watcher, err := client.NewWithWatch(
		manager.GetConfig(),
		client.Options{Scheme: direct.Scheme(), Mapper: direct.RESTMapper()},
	)
	if err != nil {
		return err
	}
	kept := o.Config.Retention
	return investigator.Setup(ctx, manager, investigator.Options{
		Client: direct, Cache: manager.GetCache(), Cached: o.informers.Investigations,
		Watcher: watcher, Source: source, Archive: store, Replicas: group,
		Planner: plan.Planner{Checker: execute.Checker{Reader: direct, Access: access}},
		Alerts:  o.alertStore(direct), Notifier: notifier, Agent: modelAgent,
		Retention: retention.Policy{
			Investigations: retention.Limit{Age: kept.Investigations.Duration, Count: kept.MaxInvestigations},
			Postmortems:    retention.Limit{Age: kept.Postmortems.Duration, Count: kept.MaxPostmortems},
			Records:        retention.Limit{Age: kept.Records.Duration, Count: kept.MaxRecords},
		},
		Events: manager.GetEventRecorder("inquest-investigator"), Clock: clock.RealClock{},
		Cluster:         o.Config.ClusterName,
		Recovery:        o.Config.Recovery.Rules(),
		RecoveryQueries: o.Config.Recovery.Checks,
		Following:       o.Config.Neighbours.Following(scope.Verdicts, o.watched()),
		LeadersPerHour:  o.Config.Neighbours.MaxLeadersPerHour,
	})
}
