package remedy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/test/testenv"
)

var env *testenv.Env

func TestMain(m *testing.M) {
	var err error
	if env, err = testenv.Start(context.Background()); err == nil {
		err = env.InstallGitOpsKinds()
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if env != nil {
		err = errors.Join(err, env.Stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

const (
	password = "pl4nted-s3cret"
	// web is a workload's manifest, of the kind given.
	web = `apiVersion: apps/v1
kind: %s
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: registry.example:5000/shop/web:2
          ports: [{name: http, containerPort: 8080}]
          env:
            - name: DB_PASSWORD
              value: ` + password + `
            - name: CART
              value: http://cart:81/v1
            - name: FROM_SECRET
              valueFrom: {secretKeyRef: {name: web, key: key}}
          resources:
            limits: {cpu: 250m, memory: 64Mi}
          livenessProbe:
            httpGet: {path: /nowhere, port: 9090, scheme: HTTPS}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
`
	service    = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: wbe}, ports: [{port: 80, targetPort: 8081}]}}`
	cart       = `{apiVersion: v1, kind: Service, metadata: {name: cart}, spec: {selector: {app: cart}, ports: [{port: 80}]}}`
	autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
)

var deployment = fmt.Sprintf(web, kindDeployment)

// shop is a namespace of its own on the API server.
type shop struct {
	*WithT
	World
	ctx  context.Context
	plan *v1alpha1.RemediationPlan
	name string
}

func newShop(t *testing.T, manifests ...string) *shop {
	s := &shop{WithT: NewWithT(t), ctx: t.Context(), World: World{Client: env.Client}}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "shop-"}}
	s.Expect(env.Client.Create(s.ctx, namespace)).To(Succeed())
	s.name, s.plan = namespace.Name, &v1alpha1.RemediationPlan{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, UID: namespace.UID}}
	for _, manifest := range manifests {
		s.create(manifest)
	}
	return s
}

// create makes an object, in which $ns stands for the namespace.
func (s *shop) create(manifest string) *unstructured.Unstructured {
	var object unstructured.Unstructured
	s.Expect(yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "$ns", s.name)), &object)).To(Succeed())
	object.SetNamespace(s.name)
	s.Expect(env.Client.Create(s.ctx, &object)).To(Succeed())
	return &object
}

func (s *shop) get(kind, name string) client.Object {
	object, err := get(s.ctx, env.Client, v1alpha1.LocalReference{Kind: kind, Name: name}.In(s.name))
	s.Expect(err).NotTo(HaveOccurred())
	return object
}

// remember does what the workload's controller would: it keeps a template, with this image tag, as a revision.
func (s *shop) remember(kind string, number int, tag string) {
	owner := s.get(kind, "web")
	template := workloadOf(owner).template
	template.Spec.Containers[0].Image = "registry.example:5000/shop/web:" + tag
	data, err := json.Marshal(template)
	s.Expect(err).NotTo(HaveOccurred())
	metadata := fmt.Sprintf(`{name: web-%d, labels: {app: web}, annotations: {%s: "%d"},
  ownerReferences: [{apiVersion: apps/v1, kind: %s, name: web, uid: %s, controller: true}]}`, number, revisionAnnotation, number, kind, owner.GetUID())
	if kind == kindDeployment {
		s.create(fmt.Sprintf(`{apiVersion: apps/v1, kind: ReplicaSet, metadata: %s, spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: %s}}`, metadata, data))
	} else {
		s.create(fmt.Sprintf(`{apiVersion: apps/v1, kind: ControllerRevision, metadata: %s, revision: %d, data: {spec: {template: %s}}}`, metadata, number, data))
	}
}

// step reads a step, and has the API server check it as part of a plan.
func (s *shop) step(target, arguments string) v1alpha1.Step {
	var step v1alpha1.Step
	s.Expect(yaml.UnmarshalStrict([]byte("{"+strings.ReplaceAll(arguments, "$ns", s.name)+"}"), &step)).To(Succeed())
	step.ID = "step"
	step.Target.Kind, step.Target.Name, _ = strings.Cut(target, "/")
	return s.stored(step)
}

func (s *shop) stored(step v1alpha1.Step) v1alpha1.Step {
	plan := &v1alpha1.RemediationPlan{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, GenerateName: "plan-"}, Spec: v1alpha1.RemediationPlanSpec{Steps: []v1alpha1.Step{step}},
	}
	s.Expect(env.Client.Create(s.ctx, plan)).To(Succeed())
	return plan.Spec.Steps[0]
}

func (s *shop) prepare(step v1alpha1.Step) *Change {
	change, err := s.Prepare(s.ctx, s.plan, step)
	s.Expect(err).NotTo(HaveOccurred())
	return change
}

// apply previews a step and carries it out, and holds the two to each other.
func (s *shop) apply(step v1alpha1.Step) (*Change, Effect) {
	change := s.prepare(step)
	s.Expect(change.Done).To(BeFalse())
	preview, err := change.DryRun(s.ctx)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(s.prepare(step)).To(And(HaveField("Done", false), HaveField("Before", change.Before)), "a dry run changes nothing")
	effect, err := change.Apply(s.ctx)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(effect.Diff).To(And(Equal(preview.Diff), Not(BeEmpty()), Not(ContainSubstring(password))))
	s.Expect(s.prepare(step).Done).To(BeTrue())
	return change, effect
}

func (s *shop) refusal(step v1alpha1.Step) string {
	change, err := s.Prepare(s.ctx, s.plan, step)
	if err == nil {
		_, err = change.DryRun(s.ctx)
	}
	s.Expect(AsRefusal(err)).To(HaveOccurred(), "%v", err)
	return err.Error()
}

// propose asks for a cure for a cause in web, as if the diagnosis had quoted the objects of that kind and blamed the latest change.
func (s *shop) propose(kind string, cause diagnose.Cause, quoted string) Proposal {
	source, err := evidence.NewLive(env.Config, s.Settings)
	s.Expect(err).NotTo(HaveOccurred())
	bundle, err := evidence.Collect(s.ctx, source, evidence.Request{Namespace: s.name})
	s.Expect(err).NotTo(HaveOccurred())
	h := &diagnose.Hypothesis{Cause: cause, Confidence: 0.9, Summary: "It fails.", Subject: evidence.Ref{Kind: kind, Namespace: s.name, Name: "web"}}
	for object := range bundle.Objects.All() {
		if ref := evidence.RefOf(object); ref.Kind == quoted && ref.Name == "web" {
			h.Citations = append(h.Citations, v1alpha1.Citation{Evidence: bundle.Item(object).ID, Quote: "@everyone <b>look</b>"})
		}
	}
	if i := slices.IndexFunc(bundle.Changes, func(c *evidence.Change) bool { return c.Subject == h.Subject }); i >= 0 {
		h.Change = &diagnose.Change{Change: v1alpha1.Change{Evidence: bundle.Item(bundle.Changes[i]).ID}}
	}
	proposal, err := s.Propose(s.ctx, s.name, bundle, h)
	s.Expect(err).NotTo(HaveOccurred())
	for i, step := range proposal.Steps {
		s.Expect(step.Risk).NotTo(BeEmpty())
		proposal.Steps[i] = s.stored(step)
	}
	return proposal
}
