package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/internal/evidence"
)

// store is a kind of database or broker.
type store struct {
	name string
	port int32
	// images are how its images are named, and marks what its drivers' errors hold.
	images, marks []string
}

var stores = []*store{
	{"MySQL", 3306, []string{"mysql", "mariadb", "percona"}, []string{"mysql", "mariadb", "communications link failure", "access denied for user", "error 1040", "error 1290"}},
	{"PostgreSQL", 5432, []string{"postgres", "postgis", "timescale", "spilo"}, []string{
		"postgres", "psql", "pq:", "pgx", "psycopg", "npgsql", "too many clients", "connection slots", "password authentication failed", "read-only transaction",
	}},
	{"Redis", 6379, []string{"redis", "valkey"}, []string{"redis", "valkey", "wrongpass", "noauth", "read only replica", "max number of clients"}},
	{"MongoDB", 27017, []string{"mongo"}, []string{"mongo", "notwritableprimary"}},
	{"AMQP", 5672, []string{"rabbitmq"}, []string{"amqp", "rabbit", "access_refused"}},
	{"SQL Server", 1433, []string{"mssql"}, []string{"sqlclient", "sqlserver", "login failed for user"}},
	{"Kafka", 9092, []string{"kafka"}, []string{"kafka"}},
}

func storeOnPort(port int32) *store {
	return first(stores, func(kind *store) bool { return kind.port == port })
}

// store tells which kind of store a workload is, or nil. It must have the port: clients use the servers' images too.
func (w *workload) store() *store {
	ports := portNumbers(declaredPorts(&w.template.Spec))
	for _, svc := range w.services {
		for _, port := range svc.Spec.Ports {
			ports = append(ports, port.Port)
		}
	}
	return first(stores, func(kind *store) bool {
		return slices.Contains(ports, kind.port) || len(w.services) > 0 && slices.ContainsFunc(w.template.Spec.Containers[:min(1, len(w.template.Spec.Containers))], func(c corev1.Container) bool {
			image := repository(c.Image)
			return slices.Contains(kind.images, image[strings.LastIndex(image, "/")+1:])
		})
	})
}

// store tells which kind of store a complaint is about, or nil.
func (c *complaint) store() *store {
	text := lower(c.pattern.Sample)
	return first(stores, func(kind *store) bool { return indexAny(text, kind.marks) >= 0 })
}

// storeBehind finds the workload in the cluster that a complaint is about. It is nil for a store outside.
func (s *scene) storeBehind(c *complaint, signs ...sign) *workload {
	caller, kind := c.container.pod.owner, c.store()
	if c.service != nil && len(c.service.backends) > 0 {
		return c.service.backends[0]
	}
	ofKind := func(w *workload) bool { return w != caller && w.store() != nil && (kind == nil || w.store() == kind) }
	candidates := filter(caller.callees, ofKind)
	if len(candidates) == 0 {
		if slices.ContainsFunc(caller.calls, func(call *evidence.Call) bool { return s.external(call) && storeOnPort(call.Port) != nil }) {
			return nil
		}
		if kind == nil && len(caller.callees) == 1 {
			return caller.callees[0]
		}
		candidates = filter(s.storesIn[caller.ref.Namespace], ofKind)
	}
	if len(candidates) == 0 {
		return nil
	}
	// The address is in a Secret. Prefer the store that says the same, then the one named like the
	// caller, then the one installed with it.
	return slices.MaxFunc(candidates, func(a, b *workload) int {
		return cmp.Or(
			compareBools(a.admits(signs...) != nil, b.admits(signs...) != nil),
			kinship(a.ref.Name, caller.ref.Name)-kinship(b.ref.Name, caller.ref.Name),
			cmp.Compare(b.created().Sub(caller.created()).Abs(), a.created().Sub(caller.created()).Abs()),
		)
	})
}

func (w *workload) created() time.Time {
	if w.object == nil {
		return time.Time{}
	}
	return w.object.GetCreationTimestamp().Time
}

// admits is a store's own word for a fault: in its log, or in the output of a probe that fails.
func (w *workload) admits(signs ...sign) *remark {
	if said := showing(w.complaints, signs...).remark(signs...); said != nil {
		return said
	}
	for _, p := range w.suspects {
		for _, e := range p.events("Unhealthy") {
			for sign := range signsIn(lower(e.Message)) {
				if slices.Contains(signs, sign) && p.scene.within(lately, lastSeen(e)) {
					return &remark{e, e.Message}
				}
			}
		}
	}
	return nil
}
