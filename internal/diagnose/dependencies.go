package diagnose

import (
	"slices"
	"strconv"

	"inquest.dev/inquest/internal/evidence"
)

// The causes that lie between a program and what it depends on.
const (
	DependencyWrongAddress         Cause = "DependencyWrongAddress"
	DependencyWrongPort            Cause = "DependencyWrongPort"
	DependencyAuthFailed           Cause = "DependencyAuthFailed"
	DependencyReadOnly             Cause = "DependencyReadOnly"
	DependencyConnectionsExhausted Cause = "DependencyConnectionsExhausted"
	DependencyDown                 Cause = "DependencyDown"
)

const theDatabase = "the database if it runs in the cluster, or else the caller"

var addressAdvice = []string{
	"Correct the setting, in the pod template or in the ConfigMap or Secret that holds it: " + editCommand,
	"See the Services and their ports: kubectl get services -n {namespace}",
}

var dependencyFamily = Family{
	Name: "Dependencies", clear: "No address in a setting is wrong, and no log shows a dependency refusing its callers.",
	needs: []string{"logs", "services"},
	Causes: []Rule{{
		Cause: DependencyWrongAddress, Subject: theCaller, Advice: addressAdvice, find: eachCall(dependencyWrongAddress),
		Meaning: "A setting with a host, host:port or URL matches no Service, or none of its ports.",
	}, {
		Cause: DependencyWrongPort, Subject: theCaller, Advice: addressAdvice,
		Meaning: "A setting that holds only a port is not the dependency's port.",
		find:    either(eachCall(dependencyWrongPort), eachWorkload(hiddenWrongPort)),
	}, {
		Cause: DependencyAuthFailed, Subject: theCaller, find: eachWorkload(dependencyAuthFailed),
		Meaning: "A dependency rejects the caller's credentials.",
		Advice:  []string{"Check the user and password that the caller is given, and restart it after correcting them: kubectl rollout restart {workload} -n {namespace}", readLog},
	}, {
		Cause: DependencyReadOnly, Subject: theDatabase, find: storeRefuses(signReadOnlyStore, "refuses writes"),
		Meaning: "A database refuses writes, because it is read-only or is a replica.",
		Advice:  []string{"Find out why the database is read-only: a failover, a full disk or a setting. Check that callers reach the primary.", readLog},
	}, {
		Cause: DependencyConnectionsExhausted, Subject: theDatabase, find: storeRefuses(signNoConnectionsLeft, "has no connections left"),
		Meaning: "A database has reached its limit of connections.",
		Advice:  []string{"See who holds the connections. Raise the database's limit, or make the callers' pools smaller.", readLog},
	}, {
		Cause: DependencyDown, Subject: theCaller, find: eachCall(dependencyDown),
		Meaning: "Something outside the cluster does not answer.",
		Advice:  []string{"Check the dependency's own health, and the firewalls between it and the cluster.", readLog},
	}},
}

// eachCall gives each running workload the surest finding about any of its calls.
func eachCall(check func(*scene, *workload, *evidence.Call) *finding) finder {
	return eachWorkload(func(s *scene, w *workload) *finding {
		var surest *finding
		for _, call := range w.calls {
			if len(w.suspects) == 0 {
				break
			}
			if f := check(s, w, call); f != nil && (surest == nil || f.confidence > surest.confidence) {
				surest = f
			}
		}
		return surest
	})
}

func dependencyWrongAddress(s *scene, w *workload, call *evidence.Call) *finding {
	if s.isRoute(w, call) {
		return nil
	}
	return s.wrongAddress(w, call)
}

// wrongAddress checks an address against the Services. Unused settings are common, so one that
// leads nowhere counts only if the program complains, or it is plainly a slip.
func (s *scene) wrongAddress(w *workload, call *evidence.Call) *finding {
	svc, heard := s.serviceCalled(call), w.failureToReach(call)
	missing, local := s.localName(w.ref.Namespace, call.Host)
	var f *finding
	switch {
	case s.dangling[call] || call.Setting == "" && (heard == nil || !heard.telling()):
	case call.Setting == "" && local && overlap(s.callersOf[missing], w.callees):
		// It passes on the words of a dependency.
	case svc != nil && svc.offers(call.Port):
		return s.wrongService(w, call, svc)
	case svc != nil:
		f = noSuchPort(w, call, svc, heard)
	case local:
		f = s.noSuchService(w, call, heard, s.readdressed(w, call) != nil)
	case heard != nil && heard.telling():
		f = s.leadsNowhere(w, call, heard)
	}
	if f == nil {
		return nil
	}
	if call.Setting != "" {
		f.summary += " The address comes from " + call.Setting + "."
		if heard != nil && f.confidence >= likely {
			f.confidence = proven
		}
	}
	f.said(heard.remark(connectionSigns...)).quoting(call.Origin, call.Quote)
	if svc != nil {
		f.field(svc.Service, "spec.ports")
	}
	return f
}

func noSuchPort(w *workload, call *evidence.Call, svc *service, heard *complaint) *finding {
	if call.PortSetting != "" || call.Setting == "" || svc.headless() && heard == nil || svc.portMoved(call.Port) {
		return nil
	}
	return w.callerFinding(heard, likely, "calls %s, and Service %s has only port %s.", addressOf(call), svc.Name, svc.ports())
}

// leadsNowhere is for an address that fails, and that no Service of the namespaces read could have.
func (s *scene) leadsNowhere(w *workload, call *evidence.Call, heard *complaint) *finding {
	changed := s.readdressed(w, call) != nil
	if loopback(call.Host) {
		served := len(w.template.Spec.Containers) > 1 || slices.Contains(portNumbers(declaredPorts(&w.template.Spec)), call.Port)
		if call.Setting == "" || served || !heard.fatal() && !changed {
			return nil
		}
		return w.callerFinding(heard, inferred, "calls %s, which is its own pod, and nothing listens there.", addressOf(call))
	}
	if changed && call.PortSetting == "" || s.misplaced(w, call, heard) {
		return w.callerFinding(heard, likely, "calls %s, which leads nowhere.", addressOf(call))
	}
	return nil
}

// misplaced reports whether DNS denies a name beyond the namespaces that were read, though the
// pod asks the right server.
func (s *scene) misplaced(w *workload, call *evidence.Call, heard *complaint) bool {
	return call.Setting != "" && heard.shows(signNoSuchHost) && !heard.shows(signResolverDown) && !bypassesClusterDNS(&w.template.Spec) &&
		(heard.fatal() || s.meant(w, call) != nil)
}

func (s *scene) noSuchService(w *workload, call *evidence.Call, heard *complaint, changed bool) *finding {
	meant := s.meant(w, call)
	if meant != nil && slices.ContainsFunc(w.calls, func(other *evidence.Call) bool { return other.Setting != "" && s.serviceCalled(other) == meant }) && heard == nil {
		meant = nil
	}
	switch {
	case heard.shows(signResolverDown) && meant == nil && !changed, bypassesClusterDNS(&w.template.Spec):
		return nil
	case meant != nil && (heard != nil || call.Port != 0 && meant.offers(call.Port) || changed):
		return w.callerFinding(heard, likely, "calls %s, and there is no such Service. It may mean %s.", addressOf(call), meant.Name)
	case changed || heard != nil && heard.telling() && call.Setting != "" && !s.onceExisted(w, call):
		return w.callerFinding(heard, likely, "calls %s, and there is no such Service.", addressOf(call))
	case heard != nil && heard.fatal() && !s.onceExisted(w, call):
		return w.callerFinding(heard, inferred, "calls %s, and there is no such Service.", addressOf(call))
	}
	return nil
}

// wrongService finds a setting that is named after one Service and points at another, which does not know the call.
func (s *scene) wrongService(w *workload, call *evidence.Call, svc *service) *finding {
	if call.Setting == "" || namedAfter([]*service{svc}, call.Setting) != nil {
		return nil
	}
	rebuffed := first(w.complaints, func(c *complaint) bool { return c.telling() && c.shows(signUnknownCall) })
	if rebuffed == nil {
		return nil
	}
	meant := namedAfter(guessAmong(s, s.servicesIn[w.ref.Namespace]), call.Setting)
	if meant == nil || overlap(meant.backends, svc.backends) {
		return nil
	}
	return w.callerFinding(rebuffed, likely, "has %s point at Service %s, which does not know its calls. It may mean %s.", call.Setting, svc.Name, meant.Name).
		said(rebuffed.remark(signUnknownCall)).quoting(call.Origin, call.Quote)
}

func dependencyWrongPort(s *scene, w *workload, call *evidence.Call) *finding {
	svc, heard := s.serviceCalled(call), w.failureToReach(call)
	// A port seen only in the log comes from a Secret, or from a setting that we could not pair with its host.
	fromLog := call.Setting == "" && heard != nil && heard.telling() && !heard.container.pod.outdated() && heard.mentions(strconv.Itoa(int(call.Port)))
	if call.PortSetting == "" && !fromLog {
		return nil
	}
	var f *finding
	switch {
	case svc != nil && !svc.offers(call.Port) && !svc.portMoved(call.Port) && (heard != nil || !svc.headless()):
		if fromLog && w.configured(svc, call.Port) {
			return nil
		}
		f = w.callerFinding(heard, likely, "calls %s on port %d, and that Service has only port %s.", svc.Name, call.Port, svc.ports()).
			confirmedBy(heard.remark(connectionSigns...)).field(svc.Service, "spec.ports")
	case svc == nil && heard != nil && !heard.shows(signNoSuchHost) && !fromLog && s.readdressed(w, call) != nil:
		f = w.callerFinding(heard, likely, "gets no answer from %s since its port was changed.", addressOf(call)).said(heard.remark(connectionSigns...))
	default:
		return nil
	}
	if call.PortSetting != "" {
		f.summary += " The port comes from " + call.PortSetting + "."
		f.quoting(call.Origin, call.PortSetting+"].value: "+strconv.Itoa(int(call.Port)))
	}
	return f.quoting(call.Origin, call.Quote)
}

// configured reports whether a setting of the workload holds this Service and port.
func (w *workload) configured(svc *service, port int32) bool {
	return slices.ContainsFunc(w.calls, func(call *evidence.Call) bool {
		return call.Setting != "" && call.Port == port && call.Service != nil && call.Service.Name == svc.Name
	})
}

// hiddenWrongPort goes by elimination when the address is in a Secret and the driver does not
// print it: the name resolves, the store is up and turns no one else away, and nothing answers.
func hiddenWrongPort(s *scene, w *workload) *finding {
	heard := first(w.complaints, func(c *complaint) bool {
		return c.fatal() && !c.container.setup() && c.shows(signRefused, signConnectTimeout, signUnreachable) && c.store() != nil
	})
	if heard == nil || w.store() != nil || slices.ContainsFunc(w.complaints, func(c *complaint) bool {
		return c.shows(signNoSuchHost, signResolverDown, signAuthFailed, signNoConnectionsLeft) && c.fatal() ||
			c.store() == heard.store() && c.mentions(strconv.Itoa(int(heard.store().port)))
	}) {
		return nil
	}
	target := s.storeBehind(heard)
	if target == nil || target.ready < max(target.desired, 1) || slices.ContainsFunc(w.calls, func(call *evidence.Call) bool {
		svc := s.serviceCalled(call)
		return svc != nil && call.Port != 0 && slices.Contains(svc.backends, target)
	}) {
		return nil
	}
	confidence := inferred
	if s.troubleWith[heard.store()] > 1 || slices.ContainsFunc(target.services, func(svc *service) bool { return svc.serving() && !heard.after(svc.servingSince()) }) {
		confidence = possible
	}
	said := heard.remark(signRefused, signConnectTimeout, signUnreachable)
	f := heard.container.finding(confidence, "cannot connect to %s, though its name resolves and %s is up. The port is probably not %d: %s.",
		heard.store().name, target.ref, heard.store().port, said).said(said).state(heard.container)
	for _, env := range heard.container.Env {
		if port := portNumber(env.Value); port != 0 && port != heard.store().port && has(env.Name, "port") && has(env.Name, append([]string{"db", "database"}, heard.store().images...)...) {
			f.confidence = shown
			f.field(heard.container.pod.Pod, heard.container.path("env["+env.Name+"].value"))
		}
	}
	f.blames = []*workload{target}
	return f
}

// dependencyAuthFailed must tell a caller that is turned away from a server that turns others away.
func dependencyAuthFailed(_ *scene, w *workload) *finding {
	heard := first(w.complaints, func(c *complaint) bool {
		if c.container.setup() || !c.telling() || !c.shows(signAuthFailed) || c.shows(signForbidden) {
			return false
		}
		if kind := c.store(); kind != nil {
			return w.store() != kind || c.container.crashing()
		}
		return c.final() || c.service != nil
	})
	if heard == nil {
		return nil
	}
	said := heard.remark(signAuthFailed)
	f := heard.container.finding(shown, "is refused for its credentials: container %s logs %s.", heard.container.Name, said).said(said)
	if heard.container.crashing() {
		f.state(heard.container).confidence = proven
	}
	return f
}

// storeRefuses blames a store for what its callers complain of.
func storeRefuses(fault sign, does string) finder {
	return eachWorkload(func(s *scene, w *workload) *finding {
		heard := showing(w.complaints, fault)
		if heard == nil {
			return nil
		}
		said := heard.remark(fault)
		if w.store() != nil {
			return heard.container.finding(likely, "%s: it logs %s.", does, said).said(said)
		}
		target := s.storeBehind(heard, fault)
		if target == nil {
			return heard.container.finding(shown, "depends on a database that %s: %s.", does, said).said(said)
		}
		if slices.ContainsFunc(target.suspects, func(p *pod) bool { return p.ready() && !heard.after(p.CreationTimestamp.Time) }) {
			return nil // the store was replaced since
		}
		f := target.callerFinding(nil, shown, "%s: %s logs %s.", does, w.ref, said).explaining(w).said(said).confirmedBy(target.admits(fault))
		f.contained = false
		return f
	})
}

func dependencyDown(s *scene, w *workload, call *evidence.Call) *finding {
	heard := w.failureToReach(call)
	if heard == nil || !s.external(call) || !heard.telling() || !heard.persists() || heard.shows(signNoSuchHost, signResolverDown, signCertificateExpired) || s.readdressed(w, call) != nil {
		return nil
	}
	confidence := shown
	if !heard.fatal() {
		confidence = inferred
		// A warning about an address that no setting names is most often telemetry.
		if call.Setting == "" && heard.pattern.Level == evidence.LevelWarn {
			confidence = faint
		}
	}
	said := heard.remark(connectionSigns...)
	return heard.container.finding(confidence, "gets no answer from %s, which is outside the cluster: %s.", addressOf(call), said).
		said(said).quoting(call.Origin, call.Quote)
}
