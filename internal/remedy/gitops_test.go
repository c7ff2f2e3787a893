package remedy

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

// argo is an Application that has just synced web, with that sync policy and latest revision.
func argo(policy, revision string) string {
	return fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web},
  spec: {destination: {namespace: $ns}, source: {repoURL: "https://git.example/team/deploy.git", path: $ns, targetRevision: HEAD}, syncPolicy: {%s}},
  status: {sync: {revision: %[2]q}, resources: [{kind: Deployment, namespace: $ns, name: web}], operationState: {phase: Succeeded},
    history: [{id: 6, revision: aaa111, source: {path: old}, deployedAt: "2026-01-01T00:00:00Z"}, {id: 7, revision: %[2]q, deployedAt: %[3]q}]}}`,
		policy, revision, time.Now().UTC().Format(time.RFC3339))
}

const (
	selfHeal    = "automated: {selfHeal: true}"
	syncWeb     = "operation: SyncApplication, syncApplication: {application: {kind: Application, namespace: $ns, name: web}, revision: bbb222}"
	rollBackWeb = "operation: RollbackApplication, rollbackApplication: {application: {kind: Application, namespace: $ns, name: web}, historyID: 6}"
)

// rolledOut is a Deployment at its second revision, which these objects manage.
func rolledOut(t *testing.T, manifest string, owners ...string) *shop {
	s := newShop(t, manifest)
	s.Settings.Namespaces = map[string]evidence.NamespaceSettings{s.name: {ArgoApplications: []string{s.name + "/web"}}}
	s.remember(kindDeployment, 1, "1")
	s.remember(kindDeployment, 2, "2")
	for _, owner := range owners {
		s.create(owner)
	}
	return s
}

func TestAnApplicationThatDoesNotSyncByItselfIsRolledBack(t *testing.T) {
	s := rolledOut(t, deployment, argo("syncOptions: [ServerSideApply=true]", "bbb222"))
	steps := s.propose(kindDeployment, diagnose.BadRollout, "").Steps
	s.Expect(steps).To(ConsistOf(HaveField("RollbackApplication.HistoryID", int64(6))))

	change, effect := s.apply(steps[0])
	s.Expect(changed(effect)).To(ContainElements("revision=aaa111", "path=old", "syncOptions[0]=ServerSideApply=true", "username=inquest-executor"))
	s.Expect(effect.Diff).NotTo(ContainSubstring("prune"))
	s.Expect(change.Inverse.RollbackApplication.HistoryID).To(BeEquivalentTo(7))
	s.Expect(s.refusal(s.stored(*change.Inverse))).To(ContainSubstring("another operation is running"))
}

func TestAFailedSyncIsTriedAgainAtThePinnedRevision(t *testing.T) {
	s := rolledOut(t, deployment, argo(selfHeal, "bbb222"))
	steps := s.propose(kindDeployment, diagnose.GitOpsSyncFailed, "Application").Steps
	s.Expect(steps).To(HaveLen(1))
	_, effect := s.apply(steps[0])
	s.Expect(changed(effect)).To(ContainElement("revision=bbb222"))
}

func TestWhatNoStepMayDoToAnApplication(t *testing.T) {
	plain := argo("", "bbb222")
	for _, c := range []struct{ application, arguments, reason string }{
		{argo("automated: {}", "bbb222"), rollBackWeb, "would sync forward again"},
		{argo("", "ccc333"), syncWeb, "now tracks revision"},
		{argo("syncOptions: [Replace=true]", "bbb222"), syncWeb, "by force"},
		{strings.Replace(plain, "name: web}], op", "name: other}], op", 1), syncWeb, "does not list Deployment/web"},
		{strings.Replace(plain, "resources: [", "resources: [{kind: Deployment, namespace: bank, name: ledger}, ", 1), syncWeb, "other namespaces"},
		{strings.Replace(plain, "{name: web}", "{name: bank}", 1), strings.Replace(syncWeb, "name: web", "name: bank", 1), "is not in the setting"},
	} {
		s := rolledOut(t, deployment, c.application)
		s.Expect(s.refusal(s.step("Deployment/web", c.arguments))).To(ContainSubstring(c.reason))
	}
}

// fluxed labels the Deployment as Flux would.
func fluxed(group string) string {
	return strings.Replace(deployment, "  name: web", fmt.Sprintf("  name: web\n  labels: {%[1]s.toolkit.fluxcd.io/name: web, %[1]s.toolkit.fluxcd.io/namespace: $ns}", group), 1)
}

func kustomization(spec string) string {
	return `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: web}, spec: {` + spec + `},
  status: {inventory: {entries: [{id: $ns_web_apps_Deployment}]}}}`
}

func helmRelease(spec string) string {
	return `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {` + spec + `}}`
}

func TestNoDirectChangeIsProposedThatItsOwnerWouldUndo(t *testing.T) {
	for name, c := range map[string]struct {
		manifest, owner string
		direct          bool
	}{
		"self-healing":              {deployment, argo(selfHeal, "bbb222"), false},
		"automated only":            {deployment, argo("automated: {}", "bbb222"), true},
		"a Kustomization":           {fluxed("kustomize"), kustomization(""), false},
		"a suspended Kustomization": {fluxed("kustomize"), kustomization("suspend: true"), true},
		"a HelmRelease":             {fluxed("helm"), helmRelease(""), true},
		"one that corrects drift":   {fluxed("helm"), helmRelease("driftDetection: {mode: enabled}"), false},
	} {
		t.Run(name, func(t *testing.T) {
			s := rolledOut(t, c.manifest, c.owner)
			proposal := s.propose(kindDeployment, diagnose.BadRollout, "")
			if c.direct {
				s.Expect(proposal.Steps).To(ConsistOf(And(HaveField("Operation", v1alpha1.OperationRollback), HaveField("Risk", ContainSubstring("make it in Git too")))))
			} else {
				s.Expect(proposal.Steps).To(BeEmpty())
				s.Expect(proposal.Advice).To(ConsistOf(ContainSubstring("so make it in Git: Roll Deployment/web back to revision 1")))
			}
		})
	}
}

func TestAFluxObjectIsReconciledOnlyIfItConfirmsThatItOwnsTheTarget(t *testing.T) {
	s := rolledOut(t, fluxed("kustomize"))
	owner := s.create(kustomization(""))
	steps := s.propose(kindDeployment, diagnose.GitOpsSyncFailed, "Kustomization").Steps
	s.Expect(steps).To(HaveLen(1))
	s.apply(steps[0])
	s.Expect(env.Client.Get(s.ctx, client.ObjectKeyFromObject(owner), owner)).To(Succeed())
	s.Expect(owner.GetAnnotations()).To(HaveKey("reconcile.fluxcd.io/requestedAt"))

	unstructured.RemoveNestedField(owner.Object, "status")
	s.Expect(env.Client.Update(s.ctx, owner)).To(Succeed())
	s.Expect(s.refusal(steps[0])).To(ContainSubstring("does not list"))
	elsewhere := rolledOut(t, fluxed("helm"), helmRelease("targetNamespace: bank"))
	s.Expect(elsewhere.refusal(steps[0])).To(ContainSubstring("another namespace"))
}
