package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
)

func TestASnapshotComesFromStandardInput(t *testing.T) {
	var out strings.Builder
	root := NewRoot()
	root.SetArgs([]string{"diagnose", "--snapshot", "-", "--since", "1h"})
	root.SetIn(strings.NewReader(crashingPod))
	root.SetOut(&out)
	NewWithT(t).Expect(root.ExecuteContext(t.Context())).To(Succeed())
	NewWithT(t).Expect(out.String()).To(And(ContainSubstring("Pod/ledger"), ContainSubstring("no log was read")))
}

func TestTheTextNamesASkippedFile(t *testing.T) {
	g, dir := NewWithT(t), crashSnapshot(t, "FATAL boom")
	g.Expect(os.WriteFile(filepath.Join(dir, "notes.md"), []byte("see the ticket"), 0o600)).To(Succeed())
	g.Expect(runCommand(t, "diagnose", "--snapshot", dir)).To(ContainSubstring("skipped notes.md"))
}

// A dump has a StatefulSet's pods and Events, and not the StatefulSet.
func TestADumpOfAStatefulSetWhosePodsAreRefused(t *testing.T) {
	const dump = `{"kind":"EventList","apiVersion":"v1","items":[{"metadata":{"name":"db.1","namespace":"shop"},
"involvedObject":{"apiVersion":"apps/v1","kind":"StatefulSet","namespace":"shop","name":"db"},
"type":"Warning","reason":"FailedCreate","count":12,"lastTimestamp":"2026-01-02T%s:00Z","message":
"create Pod db-1 in StatefulSet db failed error: pods \"db-1\" is forbidden: exceeded quota: pods, requested: pods=1, used: pods=1, limited: pods=1"}]}
{"kind":"PodList","apiVersion":"v1","items":[{"metadata":{%s,"creationTimestamp":"2026-01-02T01:00:00Z"},
"spec":{"containers":[{"name":"main"}]},"status":{"phase":"Running",
"conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-01-02T03:00:00Z"}]}}]}`
	g := NewWithT(t)
	for _, pod := range []string{
		`"name":"web","namespace":"shop"`, `"name":"web","namespace":"bank"`,
		`"name":"db-0","namespace":"shop","ownerReferences":[{"apiVersion":"apps/v1","kind":"StatefulSet","name":"db","controller":true}]`,
	} {
		now := diagnosisOf(t, "--snapshot", saveFile(t, "dump.txt", fmt.Sprintf(dump, "02:58", pod)))
		g.Expect(now.Hypotheses).To(HaveExactElements(And(
			HaveField("Cause", diagnose.Cause("PodQuotaExceeded")), HaveField("Summary", ContainSubstring("db")))), pod)

		old := diagnosisOf(t, "--snapshot", saveFile(t, "dump.txt", fmt.Sprintf(dump, "02:10", pod)))
		g.Expect(old.Outcome).To(Equal(v1alpha1.OutcomeInconclusive), pod)
		g.Expect(old.Summary).To(ContainSubstring("StatefulSet/db was not saved"), pod)
	}
}

func TestOnlyTheRolesReadTheUsualSettingsFile(t *testing.T) {
	g, snapshot := NewWithT(t), crashSnapshot(t, "FATAL boom")
	t.Chdir(t.TempDir())
	g.Expect(os.Mkdir("config", 0o700)).To(Succeed())
	g.Expect(os.WriteFile("config/alert-sources.yaml", []byte("sauces: []"), 0o600)).To(Succeed())
	for _, role := range []string{"serve", "gateway", "investigator", "executor"} {
		g.Expect(runCommand(t, role)).Error().To(MatchError(`config/alert-sources.yaml: unknown field "sauces"`), role)
	}
	g.Expect(runCommand(t, "diagnose", "--snapshot", snapshot)).Error().NotTo(HaveOccurred())
}
