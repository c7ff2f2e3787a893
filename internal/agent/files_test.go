package agent

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/scope"
	"inquest.dev/inquest/internal/topology"
	"inquest.dev/inquest/test/scripted"
)

func TestARunReadsItsOwnTeamsFiles(t *testing.T) {
	for _, sandboxed := range []bool{false, true} {
		x := newTrial(t, scripted.InOrder(
			calls(`read_file {"path":"README.md"}`, `read_file {"path":"db/failover.md"}`,
				`list_files {}`, `read_file {"path":"plans.md"}`, `read_file {"path":"out.md"}`),
			calls(
				`complete_investigation {"summary":"It is about the ledger.","confidence":1,"citations":[{"quote":"Reopen the book."}]}`,
			),
		))
		if sandboxed {
			x.withSandbox()
		}
		dir := t.TempDir()
		save(t, dir, "shop/..data/README.md", "\uFEFFReopen the book.\r\npassword="+password+"\r\n")
		save(t, dir, "all/db/failover.md", "Promote the replica.")
		save(t, dir, "other/plans.md", theirSecret)
		x.Expect(os.Symlink("..data/README.md", dir+"/shop/README.md")).To(Succeed())
		x.Expect(os.Symlink("../other/plans.md", dir+"/shop/out.md")).To(Succeed())
		x.settings.Agent.Files = map[string]string{"shop": dir + "/shop", "*": dir + "/all", "other": dir + "/other"}
		x.Spec.Question = "Read the README.md file and summarize it"
		outcome, result := x.run()
		x.Expect(x.server.Requests()[0].Prompt).To(having("README.md db/failover.md"))
		x.Expect(x.results(1)).To(HaveExactElements(having("\nReopen the book.\n"), having("Promote"),
			And(having("db/failover.md"), Not(having("..data"))), HavePrefix("Error"), HavePrefix("Error")))
		x.Expect(result.Model.Citations).To(ConsistOf(HaveField("Source", "README.md")))
		x.Expect(scripted.JSON(outcome)).NotTo(Or(having(password), having(theirSecret)))
	}
}

func TestATeamsFileIsReadHoweverItWasSavedAndFromAnyDirectory(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Reopen the café.\r\n")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, sandboxed := range []bool{false, true} {
		x := newTrial(t, scripted.InOrder(calls(`read_file {"path":"wide.md"}`, `read_file {"path":"/old.md"}`,
			`read_file {"path":"logo.png"}`, `read_file {"path":"private.md"}`), proven))
		if sandboxed {
			x.withSandbox()
		}
		dir := t.TempDir()
		save(t, dir, "wide.md", wide)
		save(t, dir, "old.md", "Close the caf\xe9 at noon.")
		save(t, dir, "logo.png", "\x89PNG\x00")
		save(t, dir, "private.md", theirSecret)
		x.settings.Agent.Files, x.Spec.Task = map[string]string{"*": dir}, &v1alpha1.Task{WorkingDirectory: "/srv/project"}
		x.Spec.Constraints.AllowedPaths = []string{"wide.md", "old.md", "logo.png"}
		x.run()
		x.Expect(x.results(1)).To(HaveExactElements(
			having("\nReopen the café.\n"), having("Close the caf", "at noon."), HavePrefix("Error"), HavePrefix("Error")))
	}
}

func TestAnAnswerIsNotTakenOverWhenTheFilesOrTheGrantDiffer(t *testing.T) {
	x, dir := newTrial(t, scripted.InOrder(proven)), t.TempDir()
	save(t, dir, "README.md", "Reopen the book.")
	x.settings.Agent.Files = map[string]string{"shop": dir}
	earlier, _ := x.run()
	a := x.agent()
	x.Expect(a.Reuse(x.Case, "first", earlier.Record)).NotTo(BeNil())
	save(t, dir, "README.md", "Never reopen the book.")
	x.Expect(a.Reuse(x.Case, "first", earlier.Record)).To(BeNil())

	digest := a.Digest(&x.Spec, x.Record)
	x.Spec.EvidencePaths = []v1alpha1.EvidencePath{{Repository: "team/apps", Path: "shop"}}
	x.Expect(a.Digest(&x.Spec, x.Record)).NotTo(Equal(digest))
}

func TestAnEditIsProposedToTheRepositoryThatHasTheFile(t *testing.T) {
	const manifest = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 1}\n"
	for path, want := range map[string]OmegaMatcher{
		"Team/apps/eu/shop/web.yaml": ConsistOf(HaveField("OpenPullRequest",
			And(HaveField("Repository", "team/apps/eu"), HaveField("Path", "shop/web.yaml")))),
		"team/apps/eu/bank/web.yaml": BeEmpty(),
		"team/other/shop/web.yaml":   BeEmpty(),
	} {
		x := newTrial(t, scripted.InOrder(calls(
			`enter_plan_mode {}`,
			`edit_file {"path":"repositories/`+path+`","old_str":"replicas: 1","new_str":"replicas: 2"}`,
		), proven)).withSandbox()
		x.Live, x.Spec.EvidencePaths = openRepository{}, []v1alpha1.EvidencePath{{Repository: "team/apps/eu", Path: "shop"}}
		x.Record.Items = append(x.Record.Items, &evidence.Item{ID: "e90", Type: "file", Title: path, Text: manifest})
		outcome, result := x.run()
		x.Expect(result.Model.Diff).To(having("+spec: {replicas: 2}"))
		x.Expect(outcome.Steps).To(want, path)
	}
}

func TestASkillsScriptRunsUnderEitherNameOfBash(t *testing.T) {
	x := newTrial(t, scripted.InOrder(calls(
		`activate_skill {"name":"ledger"}`,
		`run_command {"command":"skills/ledger/scripts/find.sh checksum"}`,
		`bash {"command":"sh skills/ledger/scripts/top.sh"}`,
		`run_command {"command":"ls","working_dir":"skills"}`,
	), proven)).withSandbox()
	skill := filepath.Join(x.settings.Agent.WorkingDir, "skills/ledger")
	save(t, skill, "SKILL.md", definition("ledger", "allowed-tools: run_command", "Run find.sh."))
	save(t, skill, "scripts/find.sh", "#!/bin/sh\ngrep -rh \"$1\" evidence/log\n")
	save(t, skill, "top.sh", "echo from a ConfigMap")
	x.Spec.Constraints.Tools = []string{"run_command", "activate_skill"}
	x.run()
	x.Expect(x.results(1)).
		To(HaveExactElements(having("skills/ledger/scripts/find.sh"), having(trueQuote), having("from a ConfigMap"), having("\nledger")))
}

// openRepository lets any path be read, as a grant of a whole repository does.
type openRepository struct{ Live }

func (openRepository) Repositories(scope.Scope) []string {
	return []string{"team/apps", "team/apps/eu"}
}

func (openRepository) HasDeep(evidence.Source) bool { return false }

func (openRepository) ReadPath(_ context.Context, _ scope.Scope, _, path string) (string, error) {
	return "the content of " + path, nil
}

func TestACallersPathsAreAllThatAModelMayOpen(t *testing.T) {
	reads := []string{`get_git {"repository":"Team/apps","path":"/shop/a.yaml"}`}
	for _, path := range []string{"bank/a.yaml", "shop-2/a.yaml", "shop/../bank/a.yaml", "/", "."} {
		reads = append(reads, `get_git {"repository":"team/apps","path":"`+path+`"}`)
	}
	x := newTrial(
		t,
		scripted.InOrder(calls(append(reads, `get_git {"repository":"team/other","path":"shop/a.yaml"}`)...), proven),
	)
	x.Live, x.Spec.EvidencePaths = openRepository{}, []v1alpha1.EvidencePath{
		{Repository: "team/apps", Path: "shop/"},
		{ConfigMap: "c"},
	}
	x.run()
	x.Expect(x.results(1)[0]).To(having("the content of"))
	x.Expect(x.results(1)[1:]).To(HaveEach(having("granted only these paths")))
}

func (openRepository) SearchIssues(_ context.Context, _ scope.Scope, _, words string) (string, error) {
	return "#3 " + words, nil
}

func (openRepository) ReadIssue(context.Context, scope.Scope, string, int64) (string, error) {
	return falseQuote, nil
}

func TestAnIssueIsReadButProvesNothing(t *testing.T) {
	reads := calls(
		`get_issues {"repository":"team/apps","words":"totals"}`,
		`get_issues {"repository":"team/apps","number":3}`,
	)
	quoting := conclusion(0.9, "", falseQuote)
	x := newTrial(t, scripted.InOrder(reads, quoting, quoting, quoting))
	x.Live = openRepository{}
	_, result := x.run()
	x.Expect(x.results(1)).To(HaveExactElements(having("#3 totals"), having(falseQuote)))
	x.Expect(result.Outcome).To(BeEquivalentTo("inconclusive"))

	x = newTrial(t, scripted.InOrder(reads, proven))
	x.Live, x.Spec.EvidencePaths = openRepository{}, []v1alpha1.EvidencePath{{Repository: "team/apps", Path: "shop/"}}
	x.run()
	x.Expect(x.results(1)).To(HaveEach(Not(Or(having("#3"), having(falseQuote)))))
}

func TestTheWholeJournalCanBeReadAndQuoted(t *testing.T) {
	const made = "NetworkPolicy guard was created by helm"
	x := newTrial(t, scripted.InOrder(calls(`get_changes {}`), conclusion(0.9, "", made, trueQuote)))
	g, err := x.Reread(t.Context(), "shop", x.Spec)
	x.Expect(err).NotTo(HaveOccurred())
	g.Journal = []*evidence.NamespaceJournal{{Namespace: "shop", Incomplete: true, Entries: []*evidence.JournalEntry{{
		Object: evidence.Ref{Kind: "NetworkPolicy", Namespace: "shop", Name: "guard"}, Action: evidence.Created, By: "helm",
	}}}}
	x.Record.Items = Evidence(topology.Build(g.Bundle))
	_, result := x.run()
	x.Expect(x.results(1)).To(HaveExactElements(having(made, "not every object is followed")))
	x.Expect(result.Hypotheses[0].Citations).To(ContainElement(HaveField("Quote", made)))
}
