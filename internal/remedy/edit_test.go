package remedy

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/test/testenv"
)

func changed(effect Effect) []string {
	var lines []string
	for _, field := range effect.Fields {
		lines = append(lines, field.Path[strings.LastIndex(field.Path, ".")+1:]+"="+field.After)
	}
	return lines
}

func TestEachEditChangesWhatItSaysAndItsInverseTakesThatBack(t *testing.T) {
	for _, c := range []struct{ target, arguments, fields string }{
		{"Deployment/web", `operation: Restart, restart: {at: "2026-03-01T12:00:00Z"}`, "io/restartedAt=2026-03-01T12:00:00Z"},
		{"Deployment/web", "operation: Scale, scale: {replicas: 3}", "replicas=3"},
		{"StatefulSet/web", "operation: Scale, scale: {replicas: 0}", "replicas=0"},
		{"DaemonSet/web", "operation: SetResources, setResources: {container: app, limits: {memory: 1Gi}, requests: {cpu: 100m}}", "memory=1Gi cpu=100m"},
		{"Deployment/web", "operation: SetProbe, setProbe: {container: app, probe: liveness, port: 8080, scheme: HTTP, initialDelaySeconds: 9}", "port=8080 scheme=HTTP initialDelaySeconds=9"},
		{"StatefulSet/web", `operation: SetEnv, setEnv: {container: app, name: CART, value: "http://cart"}`, "value=http://cart"},
		{"Deployment/web", `operation: SetImageTag, setImageTag: {container: app, tag: "1.9"}`, "image=registry.example:5000/shop/web:1.9"},
		{"HorizontalPodAutoscaler/web", "operation: SetAutoscalerMax, setAutoscalerMax: {maxReplicas: 9}", "maxReplicas=9"},
		{"Service/web", "operation: SetServiceSelector, setServiceSelector: {selector: {tier: web}}", "app= tier=web"},
		{"Service/web", "operation: SetServicePort, setServicePort: {targetPort: http, protocol: UDP}", "protocol=UDP targetPort=http"},
		{"Node/" + testenv.NodeName, "operation: Cordon", "unschedulable=true"},
	} {
		t.Run(c.arguments, func(t *testing.T) {
			kind, name, _ := strings.Cut(c.target, "/")
			s := newShop(t, service, autoscaler)
			if strings.HasSuffix(kind, "Set") || kind == kindDeployment {
				s.create(fmt.Sprintf(web, kind))
				s.remember(kind, 1, "2")
			}
			before := s.get(kind, name)
			change, effect := s.apply(s.step(c.target, c.arguments))
			s.Expect(changed(effect)).To(Equal(strings.Fields(c.fields)))

			s.apply(s.stored(*change.Inverse))
			s.Expect(evidence.Diff(before, s.get(kind, name))).To(HaveEach(HaveField("Path", HavePrefix("metadata."))))
		})
	}
}

func TestWhatNoStepMayDo(t *testing.T) {
	s := newShop(t, deployment, service, strings.Replace(fmt.Sprintf(web, kindStatefulSet), "spec:", "spec:\n  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}", 1))
	// A revision that is not the Deployment's own, though it has its labels.
	foreign := workloadOf(s.get(kindDeployment, "web")).template
	foreign.Spec.ServiceAccountName, foreign.Spec.DeprecatedServiceAccount = "admin", "admin"
	set := s.create(strings.Replace(strings.Replace(deployment, "Deployment", "ReplicaSet", 1), "  name: web", "  name: web-9\n  labels: {app: web}\n  annotations: {"+revisionAnnotation+`: "9"}`, 1))
	s.Expect(env.Client.Patch(s.ctx, set, client.RawPatch("application/merge-patch+json", []byte(`{"spec":{"template":{"spec":{"serviceAccountName":"admin"}}}}`)))).To(Succeed())

	for _, c := range []struct{ target, arguments, reason string }{
		{"Deployment/web", "operation: Rollback, rollback: {templateDigest: \"" + templateDigest(foreign) + "\"}", "no revision of web has the pinned template"},
		{"Secret/web", "operation: Scale, scale: {replicas: 1}", "not to a Secret"},
		{"Namespace/" + s.name, `operation: Restart, restart: {at: "2026-03-01T12:00:00Z"}`, "not to a Namespace"},
		{"Deployment/absent", "operation: Scale, scale: {replicas: 1}", "not found"},
		{"StatefulSet/web", "operation: Scale, scale: {replicas: 0}", "would delete its volume claims"},
		{"Deployment/web", "operation: SetEnv, setEnv: {container: app, name: LD_PRELOAD, value: x}", "no variable LD_PRELOAD"},
		{"Deployment/web", "operation: SetEnv, setEnv: {container: app, name: FROM_SECRET, value: x}", "with a plain value"},
		{"Deployment/web", "operation: SetEnv, setEnv: {container: app, name: DB_PASSWORD, value: x}", "holds a secret"},
		{"Deployment/web", `operation: SetEnv, setEnv: {container: app, name: CART, value: "http://[REDACTED-1]"}`, "holds a secret"},
		{"Deployment/web", `operation: SetEnv, setEnv: {container: app, name: CART, value: "http://$(FROM_SECRET).example"}`, "other variables"},
		{"Deployment/web", "operation: SetProbe, setProbe: {container: app, probe: startup, port: 1}", "no startup probe"},
		{"Deployment/web", "operation: SetResources, setResources: {container: other}", "no container"},
		{"Deployment/web", "operation: SetResources, setResources: {container: app, requests: {memory: 1Gi}}", "must be less than or equal"},
		{"Service/web", "operation: SetServicePort, setServicePort: {name: admin, port: 22}", "no port named"},
	} {
		s.Expect(s.refusal(s.step(c.target, c.arguments))).To(ContainSubstring(c.reason))
	}
	s.Expect(s.refusal(v1alpha1.Step{
		Target: v1alpha1.LocalReference{Kind: kindDeployment, Name: "web"},
		Edit:   v1alpha1.Edit{Operation: v1alpha1.OperationSetImageTag, SetImageTag: &v1alpha1.SetImageTag{Container: "app", Tag: "443/other:1"}},
	})).To(ContainSubstring("not a tag"))
}

func TestEachCauseGetsItsCure(t *testing.T) {
	running := `{apiVersion: v1, kind: Pod, metadata: {name: canary}, spec: {containers: [{name: app, image: "registry.example:5000/shop/web:1"}]}}`
	for _, c := range []struct {
		cause     diagnose.Cause
		manifests []string
		fields    string
	}{
		{diagnose.OutOfMemory, []string{deployment}, "memory=128Mi"},
		{diagnose.CPUSaturation, []string{deployment}, "replicas=2"},
		{diagnose.CPUSaturation, []string{deployment, autoscaler}, "cpu=500m"},
		{diagnose.AutoscalerAtLimit, []string{deployment, autoscaler}, "maxReplicas=6"},
		{diagnose.ScaledToZero, []string{strings.Replace(deployment, "spec:", "spec:\n  replicas: 0", 1)}, "replicas=1"},
		{diagnose.LivenessProbeWrongPort, []string{deployment}, "port=8080"},
		{diagnose.LivenessProbeWrongProtocol, []string{deployment}, "scheme=HTTP"},
		{diagnose.LivenessProbeWrongPath, []string{deployment}, "path=/healthz"},
		{diagnose.LivenessProbeTooEarly, []string{deployment}, "initialDelaySeconds=60"},
		{diagnose.DependencyWrongAddress, []string{deployment, cart}, "value=http://cart:80/v1"},
		{diagnose.ServiceSelectorMismatch, []string{deployment, service}, "app=web"},
		{diagnose.ServicePortMismatch, []string{deployment, service}, "targetPort=8080"},
		{diagnose.ServiceProtocolMismatch, []string{deployment, strings.Replace(service, "8081", "8080, protocol: UDP", 1)}, "protocol=TCP"},
		{diagnose.ImageNotFound, []string{deployment, running}, "image=registry.example:5000/shop/web:1"},
		{diagnose.MemoryLeak, []string{deployment}, "io/restartedAt="},
		{diagnose.NodesCordoned, []string{deployment}, "unschedulable="},
		{diagnose.ImageNotFound, []string{deployment}, ""},
		{diagnose.SecretMissing, []string{deployment}, ""},
	} {
		t.Run(string(c.cause), func(t *testing.T) {
			s := newShop(t, c.manifests[0])
			for _, manifest := range c.manifests[1:] {
				if object := s.create(manifest); manifest == running {
					s.Expect(env.Client.Status().Patch(s.ctx, object, client.RawPatch("application/merge-patch+json", []byte(`{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`)))).To(Succeed())
				}
			}
			if c.cause == diagnose.NodesCordoned {
				s.apply(s.step("Node/"+testenv.NodeName, "operation: Cordon"))
			}
			steps := s.propose(kindDeployment, c.cause, kindService).Steps
			if c.fields == "" {
				s.Expect(steps).To(BeEmpty())
				return
			}
			s.Expect(steps).To(HaveLen(1))
			_, effect := s.apply(steps[0])
			s.Expect(changed(effect)).To(ConsistOf(HavePrefix(c.fields)))
		})
	}
}

func TestARollbackSkipsRevisionsThatAreKnownNotToWork(t *testing.T) {
	for _, kind := range []string{kindDeployment, kindStatefulSet, kindDaemonSet} {
		t.Run(kind, func(t *testing.T) {
			s := newShop(t, fmt.Sprintf(web, kind))
			for number, tag := range []string{"older", "good", "crashed", "2"} {
				s.remember(kind, number+1, tag)
			}
			// The one pod is stuck on revision 3, and no controller is here to replace it.
			pod := fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: web-0, labels: {controller-revision-hash: web-3},
  ownerReferences: [{apiVersion: apps/v1, kind: %s, name: web, uid: %s, controller: true}]}, spec: {containers: [{name: app, image: x}]}}`, kind, s.get(kind, "web").GetUID())
			s.create(pod)

			proposal := s.propose(kind, diagnose.BadRollout, "")
			s.Expect(proposal.Steps).To(HaveLen(1))
			_, effect := s.apply(proposal.Steps[0])
			s.Expect(changed(effect)).To(ConsistOf(HaveSuffix(":good")))
			if kind == kindStatefulSet {
				s.Expect(proposal.Advice).To(ConsistOf(HaveSuffix("kubectl delete pod web-0 -n " + s.name)))
			} else {
				s.Expect(proposal.Advice).To(BeEmpty())
			}
		})
	}
}
