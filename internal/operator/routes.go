package operator

import (
	"context"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"inquest.dev/inquest/internal/gateway/a2a"
	"inquest.dev/inquest/internal/gateway/auth"
	"inquest.dev/inquest/internal/gateway/console"
	"inquest.dev/inquest/internal/gateway/identity"
	"inquest.dev/inquest/internal/gateway/mcp"
	"inquest.dev/inquest/internal/gateway/taskapi"
	"inquest.dev/inquest/internal/gateway/taskindex"
)

// addAuthenticatedRoutes adds the routes that know their caller: the metrics of every role, and the gateway's
// task API, A2A, MCP and console.
// The cluster's config has a time limit, and direct is made from it.
func (o *Operator) addAuthenticatedRoutes(
	ctx context.Context,
	group *errgroup.Group,
	routes *http.ServeMux,
	cluster *rest.Config,
	direct client.Client,
) error {
	settings, log := o.Config.Service, o.Log.WithName("fronts")
	options := identity.Options{Cluster: cluster, Client: direct, Namespace: o.Namespace, Keys: settings.APIKeys}
	var tasks *taskindex.Index
	if o.has(Gateway) {
		unlimited := rest.CopyConfig(cluster)
		unlimited.Timeout = 0
		watcher, err := client.NewWithWatch(unlimited, client.Options{Scheme: direct.Scheme(), Mapper: direct.RESTMapper()})
		if err != nil {
			return err
		}
		if tasks, err = taskindex.New(watcher, o.watched(), settings.MaxConcurrentTasks, log); err != nil {
			return err
		}
		options.Gate = tasks
	} else {
		// One file serves all roles, and each has a Secret of its own.
		options.Keys = slices.DeleteFunc(slices.Clone(options.Keys),
			func(key identity.APIKey) bool { return key.Secret == "" })
	}
	identities, err := identity.New(options)
	if err != nil {
		return err
	}
	var anonymous *identity.Caller
	if o.NoAuth {
		anonymous = identities.Held(identity.Anonymous, "a caller with no credential", "*")
	}
	guard, own := auth.NewGuard(ctx, identities, anonymous, settings.Guard(), log), prometheus.NewRegistry()
	if settings.EnableMetrics {
		routes.Handle("GET /metrics",
			guard.ProtectMetrics(promhttp.HandlerFor(prometheus.Gatherers{metrics.Registry, own}, promhttp.HandlerOpts{})))
	}
	if !o.has(Gateway) {
		return nil
	}
	offered := settings.TaskAPI()
	offered.Tools, offered.Traffic = o.Config.Tools(o.has(Investigator)), &o.traffic
	api := taskapi.New(offered, tasks)
	api.Register(routes, guard)
	a2a.Register(routes, guard, settings.A2A())
	mcp.Register(routes, guard, settings.MCP(), o.NoAuth)
	console.Register(routes, guard, o.Config.Console())
	own.MustRegister(slices.Concat(guard.Collectors(), tasks.Collectors(), api.Collectors())...)
	group.Go(func() error {
		tasks.Run(ctx)
		return nil
	})
	return nil
}
