package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/internal/evidence"
)

// The causes of a container that cannot get going.
const (
	SecretMissing         Cause = "SecretMissing"
	ConfigMapMissing      Cause = "ConfigMapMissing"
	BadCommand            Cause = "BadCommand"
	InitContainerFailing  Cause = "InitContainerFailing"
	ConfigInvalid         Cause = "ConfigInvalid"
	ContainerPortConflict Cause = "ContainerPortConflict"
	PermissionDenied      Cause = "PermissionDenied"
)

var startupFamily = Family{
	Name: "Start-up", clear: "No container lacks a Secret, a ConfigMap or its command, and none says that a setting or a right is wrong.",
	needs: []string{"logs"},
	Causes: []Rule{{
		Cause: SecretMissing, Subject: theWorkload, find: eachContainer(secretMissing),
		Meaning: "A Secret that the pod needs, or a key in it, does not exist.",
		Advice:  []string{"Restore the Secret, or see what it is really called: kubectl get secrets -n {namespace}", "Correct the reference: " + editCommand},
	}, {
		Cause: ConfigMapMissing, Subject: theWorkload, find: eachContainer(configMapMissing),
		Meaning: "A ConfigMap that the pod needs, or a key in it, does not exist.",
		Advice:  []string{"Restore the ConfigMap, or see what it is really called: kubectl get configmaps -n {namespace}", "Correct the reference: " + editCommand},
	}, {
		Cause: BadCommand, Subject: theWorkload, find: eachContainer(badCommand),
		Meaning: "A container cannot be started: its command does not exist in the image, or cannot be executed.",
		Advice:  []string{"Correct the command of container {container}, or its image: " + editCommand},
	}, {
		Cause: InitContainerFailing, Subject: theWorkload, find: eachContainer(initContainerFailing),
		Meaning: "An init container runs and fails, or never ends.",
		Advice:  []string{readLog, describePod},
	}, {
		Cause: ConfigInvalid, Subject: theWorkload, find: eachContainer(configInvalid),
		Meaning: "The program, or the kubelet, says that a setting is missing or wrong.",
		Advice:  []string{"Correct the setting in the pod template or its ConfigMap: " + editCommand, readLog},
	}, {
		Cause: ContainerPortConflict, Subject: theWorkload, find: eachContainer(containerPortConflict),
		Meaning: "Two containers of a pod want to listen on one port.",
		Advice:  []string{"Give one of the containers another port: " + editCommand, readLog},
	}, {
		Cause: PermissionDenied, Subject: theWorkload, find: eachContainer(permissionDenied),
		Meaning: "The Kubernetes API forbids something to the pod's ServiceAccount.",
		Advice: []string{
			"See what it may do: kubectl auth can-i --list -n {namespace} --as=system:serviceaccount:{namespace}:{account}",
			"Grant the missing right with a Role and a RoleBinding.",
		},
	}},
}

// What the kubelet says of a missing object or key.
var (
	secretWordings    = []string{`secret "`, `secrets "`, "in secret ", "non-existent secret key"}
	configMapWordings = []string{`configmap "`, `configmaps "`, "in configmap ", "non-existent config key"}
)

// unconfigured reports whether the kubelet has yet to put the container's settings together.
func (c *container) unconfigured() bool {
	return c.waiting("CreateContainerConfigError") || c.pod.creating()
}

// lacking is the kubelet's word that something which the container needs is not there.
func (c *container) lacking(wordings []string) *remark {
	said := c.pod.mountFailures()
	if c.waiting("CreateContainerConfigError") {
		// The status has the present reason; events also have earlier ones.
		said = c.messages("Failed")
		if c.status.State.Waiting.Message != "" {
			said = said[:1]
		}
	}
	return first(said, func(r *remark) bool {
		return has(r.text, wordings...) && has(r.text, "not found", "couldn't find", "non-existent")
	})
}

func secretMissing(s *scene, c *container) *finding {
	if said := c.lacking(secretWordings); said != nil {
		return c.finding(proven, "cannot start: a Secret that it needs is missing: %s.", said).said(said).state(c)
	}
	// Secrets are never read, so without the kubelet's word this goes by elimination.
	needed := secretsOf(c.Container)
	if !c.waiting("CreateContainerConfigError") || len(needed) == 0 || len(c.messages("Failed")) > 0 || s.missingConfig(c.pod) != nil {
		return nil
	}
	return c.finding(likely, "cannot start: container %s cannot be configured, and its ConfigMaps are there. It needs Secret %s.", c.Name, strings.Join(needed, ", ")).
		state(c).quoting(c.pod.Pod, "name: "+needed[0])
}

func secretsOf(c *corev1.Container) []string {
	var names []string
	for _, source := range c.EnvFrom {
		if from := source.SecretRef; from != nil && !ptr.Deref(from.Optional, false) {
			names = append(names, from.Name)
		}
	}
	for _, env := range c.Env {
		if from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{}).SecretKeyRef; from != nil && !ptr.Deref(from.Optional, false) {
			names = append(names, from.Name)
		}
	}
	return distinct(names)
}

// missingConfig is a ConfigMap or key that the pod must have, and that is surely not there.
func (s *scene) missingConfig(p *pod) *configUse {
	for _, use := range configMapsOf(&p.Spec) {
		if use.optional {
			continue
		}
		object := lookup[*corev1.ConfigMap](s, "ConfigMap", p.Namespace, use.name)
		if object == nil {
			if s.absent(ref("ConfigMap", p.Namespace, use.name)) {
				return &configUse{name: use.name}
			}
			continue
		}
		_, text := object.Data[use.key]
		_, binary := object.BinaryData[use.key]
		if use.key != "" && !text && !binary && len(object.Data) > 0 && !s.unread("configmaps", p.Namespace) {
			return &use
		}
	}
	return nil
}

func configMapMissing(s *scene, c *container) *finding {
	if !c.unconfigured() {
		return nil
	}
	said := c.lacking(configMapWordings)
	switch use := s.missingConfig(c.pod); {
	case use != nil:
		what := "ConfigMap " + use.name
		if use.key != "" {
			what = "key " + use.key + " of " + what
		}
		return c.finding(shown, "cannot start: %s does not exist.", what).confirmedBy(said).quoting(c.pod.Pod, "name: "+use.name).state(c)
	case said != nil:
		return c.finding(shown, "cannot start: a ConfigMap that it needs is missing: %s.", said).said(said).state(c)
	}
	return nil
}

// unstartable says why the container's command could not be run, or is nil.
func (c *container) unstartable() *remark {
	if !c.crashing() && !c.waiting("CreateContainerError") {
		return nil
	}
	exit := ptr.Deref(c.exit(), corev1.ContainerStateTerminated{})
	if exit.ExitCode == 0 || exit.ExitCode == 128 || exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun" {
		return first(c.messages("Failed"), func(r *remark) bool {
			return has(r.text, "exec: ", "executable file", "no command specified", "exec failed") && !has(r.text, "exec format error")
		})
	}
	// A shell exits with 127 for a command that it cannot find, and 126 for one that it cannot run.
	byShell := exit.ExitCode == 126 || exit.ExitCode == 127
	last := first(c.complaints, func(complaint *complaint) bool {
		return complaint.shows(signCommandNotFound) && (byShell || complaint.final())
	})
	if c.setup() || showing(c.complaints, signWrongArchitecture) != nil {
		return nil
	}
	if last == nil && byShell {
		return cmp.Or(c.lastWords(), &remark{c.pod.Pod, fmt.Sprintf("exitCode: %d", exit.ExitCode)})
	}
	return last.remark(signCommandNotFound)
}

func badCommand(_ *scene, c *container) *finding {
	if said := c.unstartable(); said != nil {
		return c.finding(proven, "cannot run the command of container %s: %s.", c.Name, said).said(said).field(c.pod.Pod, c.path("command")).state(c)
	}
	if exit := c.exit(); c.crashing() && exit != nil && exit.Reason == "StartError" && len(c.messages("Failed")) == 0 {
		return c.finding(inferred, "cannot start container %s. Most often its command is wrong.", c.Name).field(c.pod.Pod, c.exitPath("reason"), c.path("command"))
	}
	return nil
}

func initContainerFailing(s *scene, c *container) *finding {
	if !c.setup() || c.unstartable() != nil || outOfMemory(s, c) != nil || imageWrongArchitecture(s, c) != nil {
		return nil
	}
	var f *finding
	switch {
	case c.crashing():
		f = c.finding(proven, "cannot start: init container %s %s.", c.Name, c.howItEnds())
	case c.status.State.Running != nil && (c.pod.overdue() || showing(c.complaints, connectionSigns...) != nil && !s.within(settling, c.startedAt())):
		f = c.finding(inferred, "cannot start: init container %s has run for %s, and does not end.", c.Name, age(s.now.Sub(c.startedAt())))
	default:
		return nil
	}
	f.blames = c.suspectedCallees()
	if !c.crashing() {
		f.blames = c.pod.owner.callees
	}
	return f.said(c.lastWords()).state(c).field(c.pod.Pod, c.statusPath("state.running"))
}

// ownComplaints leaves out those of an init container, whose failure is a cause of its own.
func (c *container) ownComplaints() []*complaint {
	if c.setup() {
		return nil
	}
	return c.complaints
}

func configInvalid(_ *scene, c *container) *finding {
	if c.waiting("CreateContainerConfigError") {
		if said := c.messages("Failed").with("runasnonroot", "non-root policy", "invalid", "subpath"); said != nil {
			return c.finding(shown, "cannot start: the kubelet rejects the settings of container %s: %s.", c.Name, said).said(said).state(c)
		}
	}
	for _, complaint := range c.ownComplaints() {
		said := complaint.badSetting()
		if said != nil && complaint.final() && !complaint.shows(narrowerSigns...) {
			return c.finding(likely, "has a missing or wrong setting: container %s logs %s.", c.Name, said).said(said).state(c)
		}
	}
	return nil
}

// narrowerSigns have causes of their own, though a program may report them as a bad setting.
var narrowerSigns = append([]sign{
	signAuthFailed, signForbidden, signPortInUse, signFileDenied, signDiskFull, signCertificateExpired, signNoConnectionsLeft, signReadOnlyStore,
}, connectionSigns...)

// badSetting is the line that calls a setting wrong, in general words or by a variable's name.
func (c *complaint) badSetting() *remark {
	if said := c.remark(signBadSetting); said != nil {
		return said
	}
	line := headline(c.pattern)
	if c.shows(signDefect) && has(line, "keyerror") && has(c.pattern.Sample, "environ") ||
		variableName.MatchString(line) && wrongValue.MatchString(lower(line)) {
		return &remark{c.log, line}
	}
	return nil
}

func containerPortConflict(_ *scene, c *container) *finding {
	others := filter(c.pod.containers, func(other *container) bool { return other != c && !other.setup() })
	if c.setup() || len(others) == 0 {
		return nil
	}
	said := showing(c.complaints, signPortInUse).remark(signPortInUse)
	if said == nil && !c.crashing() && !c.restartedLately() && (!c.unready() || !c.pod.overdue()) {
		return nil
	}
	for _, other := range others {
		for _, port := range other.Ports {
			if c.wants(port) {
				return c.finding(likely, "has two containers, %s and %s, that both want port %d.", c.Name, other.Name, port.ContainerPort).
					confirmedBy(said).quoting(c.pod.Pod, fmt.Sprintf("containerPort: %d", port.ContainerPort)).state(c)
			}
		}
	}
	if said == nil {
		return nil
	}
	return c.finding(shown, "has a container, %s, whose port another container of the pod has taken: %s.", c.Name, said).said(said).state(c)
}

// wants reports whether the container declares a port, or is told to listen on it.
func (c *container) wants(port corev1.ContainerPort) bool {
	if slices.ContainsFunc(c.Ports, func(own corev1.ContainerPort) bool {
		return own.ContainerPort == port.ContainerPort && protocolOr(own.Protocol) == protocolOr(port.Protocol)
	}) {
		return true
	}
	command := strings.Join(slices.Concat(c.Command, c.Args), " ")
	told := len(c.Ports) == 0 && has(command, "listen", " -l", "http.server", "httpd") && slices.Contains(wordsIn(command), fmt.Sprint(port.ContainerPort))
	return told || slices.Contains(c.configuredPorts(), port.ContainerPort)
}

func permissionDenied(_ *scene, c *container) *finding {
	complaint := showing(c.ownComplaints(), signForbidden)
	if complaint == nil {
		return nil
	}
	said := complaint.remark(signForbidden)
	f := c.finding(shown, "is forbidden something by the Kubernetes API: %s.", said).said(said).
		field(c.pod.Pod, "spec.serviceAccountName").named("account", c.pod.owner.account())
	if c.status.Ready && complaint.pattern.Level == evidence.LevelWarn {
		f.confidence = inferred
	}
	return f
}
