package agent

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/collect/live"
	"inquest.dev/inquest/internal/platform/egress"
	"inquest.dev/inquest/internal/scope"
	"inquest.dev/inquest/test/scripted"
)

func TestTheReadingToolsShowTheirPartOfTheEvidence(t *testing.T) {
	x := newTrial(t, scripted.InOrder(calls(
		`list_objects {"kind":"pods"}`,
		`get_object {"kind":"deployment","name":"web","search":"image"}`,
		`get_events {"kind":"Deployment","name":"web"}`,
		`get_changes {"name":"web"}`,
		`get_metrics {"name":"web"}`,
		`get_argocd {}`,
		`get_git {}`,
		`get_metrics {"query":"up"}`,
		`batch_tool {"parallel":true,"calls":[{"name":"read_evidence","arguments":{"id":"e92"}},{"name":"get_logs"}]}`,
	), proven))
	x.Record.Items = append(
		x.Record.Items,
		&evidence.Item{
			ID:      "e90",
			Type:    "change",
			Title:   "rollout of Deployment/web",
			Subject: &evidence.Ref{Kind: "Deployment", Namespace: "shop", Name: "web"},
			Text:    "rolled",
		},
		&evidence.Item{
			ID:      "e91",
			Type:    "change",
			Title:   "commit of Namespace/shop",
			Subject: &evidence.Ref{Kind: "Namespace", Name: "shop"},
			Text:    "committed",
		},
		&evidence.Item{ID: "e92", Type: "series", Title: "cpu_cores of web", Text: "a 1\nb 2\nc 3\nd 4\ne 5\n"},
		&evidence.Item{
			ID:      "e93",
			Type:    "object",
			Title:   "Application/shop",
			Subject: &evidence.Ref{Kind: "Application", Namespace: "argocd", Name: "shop"},
			Text:    "OutOfSync",
		},
	)
	x.run()
	x.Expect(x.results(1)).To(HaveExactElements(
		having(
			"Pod/web-1 Running",
		),
		And(having("containers[app].image: web:1"), Not(having("replicas"))),
		having("message: something odd"),
		And(
			having("rolled"),
			Not(having("committed")),
		),
		having("a 1\nb 2"),
		having("OutOfSync"),
		having("committed"),
		having("snapshot"),
		having("b 2", "2. get_logs\nError"),
	))
}

func TestLiveReadsAreHeldToTheScope(t *testing.T) {
	var asked sync.Map
	services := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, r.FormValue("query"))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, map[string]string{
			"/api/v1/query": `{"status":"success","data":{"resultType":"vector","result":[{"metric":{"job":"made up words"},"value":[1,"7"]}]}}`,
			"/api/v1/repos/team/apps/contents/shop/a.yaml": `{"type":"file","path":"shop/a.yaml","content":"cmVwbGljYXM6IDM="}`,
			"/status": "backlog is 9000, password=" + password,
		}[r.URL.Path])
	}))
	defer services.Close()
	x := newTrial(t, scripted.InOrder(calls(
		`get_metrics {"query":"label_replace(up, \"job\", \"made up words\", \"\", \"\")"}`,
		`get_git {"repository":"team/apps","path":"shop/a.yaml"}`,
		`get_git {"repository":"team/apps","path":"shop/../other/a.yaml"}`,
		`fetch {"url":"http://web.shop.svc/status"}`,
		`fetch {"url":"http://web.other.svc/status"}`,
	), conclusion(0.9, "", "backlog is 9000", "replicas: 3", "made up words")))
	settings := live.Settings{
		Namespaces: map[string]scope.Grant{
			"shop": {Repositories: []scope.Repository{{Name: "team/apps", Paths: []string{"shop"}}}},
		},
	}
	settings.Prometheus.URL, settings.Gitea.URL = services.URL, services.URL
	collector, err := live.New(&rest.Config{Host: services.URL}, settings)
	x.Expect(err).NotTo(HaveOccurred())
	a := x.agent()
	a.out, err = egress.New(egress.Settings{Allow: []string{"*.svc"}}, egress.Network{
		Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		},
		Dial: func(_ context.Context, network, address string) (net.Conn, error) {
			if address != x.server.Listener.Addr().String() {
				address = services.Listener.Addr().String()
			}
			return net.Dial(network, address)
		},
	})
	x.Expect(err).NotTo(HaveOccurred())
	x.Live, a.mayFetch = collector, true
	outcome, err := a.Run(t.Context(), x.Case)
	x.Expect(err).NotTo(HaveOccurred())
	x.Expect(x.results(1)).
		To(HaveExactElements(having("} 7"), having("replicas: 3"), having("does not belong"), having("9000, password=[REDACTED]"), having("out of scope")))
	query, _ := asked.Load("/api/v1/query")
	x.Expect(query).To(having(`up{namespace=~"shop"}`))
	x.Expect(outcome.Record.Diagnosis.Hypotheses[0].Citations).
		To(HaveExactElements(HaveField("Quote", "backlog is 9000"), HaveField("Quote", "replicas: 3")))
}

func TestConstraintsOnlyNarrow(t *testing.T) {
	x := newTrial(t, scripted.InOrder(calls(`batch_tool {"calls":[{"name":"get_events"}]}`, `get_logs {"pod":"web"}`),
		conclusion(0.9, `"steps":[{"operation":"Restart","kind":"Deployment","name":"web"}],`, trueQuote)))
	x.Spec.Constraints = v1alpha1.Constraints{
		Tools:               []string{"batch_tool", "get_logs", "bash"},
		ForbiddenOperations: []string{"get_logs", "Restart"},
	}
	outcome, _ := x.run()
	x.Expect(x.server.Requests()[0].Tools).To(ConsistOf("batch_tool", "complete_investigation", "escalate_investigation"))
	x.Expect(x.results(1)).To(HaveEach(having("not allowed")))
	x.Expect(outcome.Steps).To(BeEmpty())
}

func TestOnlyTheListedToolsOfAnMCPServerAreOffered(t *testing.T) {
	type search struct {
		Query string `json:"query"`
	}
	knowledge := mcp.NewServer(&mcp.Implementation{Name: "kb"}, nil)
	for _, name := range []string{"notes.search", "notes.delete"} {
		mcp.AddTool(
			knowledge,
			&mcp.Tool{Name: name},
			func(_ context.Context, call *mcp.CallToolRequest, in search) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{
					Content: []mcp.Content{
						&mcp.TextContent{Text: name + " " + in.Query + " " + call.Extra.Header.Get("Authorization")},
					},
				}, nil, nil
			},
		)
	}
	up := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return knowledge }, nil))
	defer up.Close()
	down := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }),
	)
	defer down.Close()

	x := newTrial(
		t,
		scripted.InOrder(
			calls(`kb_notes_search {"query":"password=`+password+`"}`, `kb_notes_search {}`,
				`kb_notes_delete {"query":"all"}`),
			calls(`kb_notes_search {"query":"`+falseQuote+`"}`),
			conclusion(0.9, "", falseQuote),
			proven,
		),
	)
	x.settings.Agent.MCPServers = []MCPServer{
		{
			Name:  "kb",
			URL:   up.URL,
			Token: "token-of-the-kb",
			Tools: []string{"notes.search"},
		},
		{Name: "forge", URL: down.URL, Tools: []string{"read"}},
		{Name: "theirs", URL: up.URL, Tools: []string{"notes.search"}, Namespaces: []string{"other"}},
	}
	_, result := x.run()
	x.Expect(x.server.Requests()[0].Tools).
		To(And(ContainElement("kb_notes_search"), Not(ContainElement(MatchRegexp("delete|theirs|forge")))))
	x.Expect(x.results(1)).
		To(HaveExactElements(having("notes.search password=[REDACTED] Bearer [REDACTED]"), having("schema"), having("no tool")))
	x.Expect(x.results(3)).To(ConsistOf(having("not in the evidence")), "an echo of the model's words is no proof")
	x.Expect(result).
		To(And(HaveField("Outcome", v1alpha1.OutcomeDiagnosed), HaveField("Model.Notes", ConsistOf(having("forge is unavailable")))))
}

func definition(name, more, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: About %s.\n%s\n---\n%s\n", name, name, more, body)
}

func TestSkillsComeFromThreeFoldersInOrder(t *testing.T) {
	g, project, home := NewWithT(t), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	for folder, names := range map[string]string{project + "/skills": "a", project + "/.claude/skills": "a b", home + "/.claude/skills": "a b crash-loop"} {
		for name := range strings.FieldsSeq(names) {
			save(t, folder, name+"/SKILL.md",
				"\uFEFF"+strings.ReplaceAll(definition(name, "license: MIT", folder), "\n", "\r\n"))
		}
	}
	save(t, project, "skills/misnamed/SKILL.md", definition("other", "", ""))
	// This is how the kubelet mounts a ConfigMap.
	save(t, project, "skills/mounted/..data/SKILL.md", definition("mounted", "", "first"))
	g.Expect(os.Symlink("..data/SKILL.md", project+"/skills/mounted/SKILL.md")).To(Succeed())

	library := LoadLibrary(project)
	for name, body := range map[string]string{"a": project + "/skills", "b": project + "/.claude/skills", "crash-loop": home + "/.claude/skills", "mounted": "first"} {
		g.Expect(library.Skills[name].Body).To(Equal(body))
	}
	g.Expect(library.Problems).To(ConsistOf(having("misnamed", "its folder's")))
	g.Expect(library.Skills).To(And(HaveKey("slow-service"), HaveKey("what-changed")))
	g.Expect(library.Subagents).To(HaveLen(2))
	for _, subagent := range library.Subagents {
		g.Expect(subagent.AllowedTools).
			To(HaveEach(Satisfy(func(name string) bool { _, known := tools.Named(name); return known })))
	}
}

func TestASkillAddedLaterIsFoundAndRestrictsTheSession(t *testing.T) {
	for _, api := range apis {
		x := newTrial(
			t,
			scripted.InOrder(proven,
				calls(`activate_skill {"name":"ledger","file":"references/sums.md"}`, `activate_skill {"name":"ledger"}`),
				calls(`get_events {}`, `get_logs {"pod":"web"}`), proven),
		).over(api)
		a := x.agent()
		x.Expect(a.Run(t.Context(), x.Case)).NotTo(BeNil())
		save(t, x.settings.Agent.WorkingDir, "skills/ledger/SKILL.md",
			definition("ledger", "allowed-tools: get_logs read_evidence", "Add it up."))
		save(t, x.settings.Agent.WorkingDir, "skills/ledger/references/sums.md", "1+1")
		x.Expect(a.Run(t.Context(), x.Case)).NotTo(BeNil())

		x.Expect(x.server.Requests()[1].System).To(And(having("ledger: About ledger."), Not(having("Add it up."))))
		x.Expect(x.results(2)).To(HaveExactElements("1+1", "Add it up."))
		x.Expect(x.server.Requests()[2].Tools).
			To(ConsistOf("get_logs", "read_evidence", "complete_investigation", "escalate_investigation"))
		x.Expect(x.results(3)).To(HaveExactElements(having("not allowed"), having(trueQuote)))
	}
}

func TestAHangupReadsTheSkillsAgain(t *testing.T) {
	x, logged := newTrial(t, nil), make(chan string, 2)
	a := x.agent()
	ctx := logr.NewContext(t.Context(), funcr.New(func(_, line string) { logged <- line }, funcr.Options{}))
	go func() { _ = a.ReloadUntilDone(ctx) }()
	x.Expect(<-logged).NotTo(having("ledger"))
	save(t, x.settings.Agent.WorkingDir, "skills/ledger/SKILL.md", definition("ledger", "", ""))
	x.Expect(syscall.Kill(os.Getpid(), syscall.SIGHUP)).To(Succeed())
	x.Eventually(logged, "1m").Should(Receive(having("ledger")))
}

func TestSubagentsRunAtOnceEachInItsOwnContext(t *testing.T) {
	var met sync.WaitGroup
	met.Add(2)
	x := newTrial(t, func(request scripted.Request) scripted.Reply {
		switch {
		case strings.HasPrefix(request.Prompt, "Scope"):
			return []scripted.Reply{calls(`task {"agent":"auditor","prompt":"Audit."}`, `delegate {"prompt":"Loop.","system_prompt":"You loop.","max_actions":2}`), proven}[request.Turn]
		case request.Turn == 0:
			met.Done()
			met.Wait()
			return calls(`task {"agent":"auditor","prompt":"Again."}`)
		case request.Prompt == "Audit.":
			return scripted.Reply{Text: "Told: " + request.Results[0]}
		}
		return readLog
	}).over(ProviderAnthropic)
	x.settings.Agent.ModelAliases = map[string]string{"haiku": "small"}
	save(
		t,
		x.settings.Agent.WorkingDir,
		"agents/auditor/AGENT.md",
		definition("auditor",
			"allowed_tools: [get_logs, task]\nmodel: haiku\nthinking_enabled: true\nthinking_budget: 2048", "You audit."),
	)
	outcome, _ := x.run()

	requests := x.server.Requests()
	x.Expect(requests).
		To(ContainElement(And(HaveField("Model", "small"), HaveField("System", HavePrefix("You audit.")), HaveField("Tools", ConsistOf("get_logs")),
			HaveField("Body", And(having(`"budget_tokens":2048`), Not(having("Totals")))))))
	x.Expect(requests[len(requests)-1].Results).
		To(HaveExactElements(having("Told: Error: the tool task is not allowed"), having("used up its actions")))
	x.Expect(outcome.Run.OutputTokens).To(BeEquivalentTo(50 * len(requests)))
	x.Expect(outcome.Record.Actions).
		To(ContainElement(And(HaveField("Agent", "delegate"), HaveField("Tool", "get_logs"))))
}

func TestAnEditInPlanModeBecomesADiffAndAPullRequestStep(t *testing.T) {
	const path = "repositories/team/apps/web.yaml"
	x := newTrial(t, scripted.InOrder(calls(`bash {"command":"grep -rh checksum evidence/log"}`, `enter_plan_mode {}`,
		`edit_file {"path":"`+path+`","old_str":"web:1","new_str":"web:2"}`,
		`write_file {"path":"repositories/team/apps/new.txt","content":"hello\n"}`,
		`read_file {"path":"`+path+`"}`), proven)).withSandbox()
	x.Live = openRepository{}
	x.Record.Items = append(x.Record.Items, &evidence.Item{
		ID:    "e90",
		Type:  "file",
		Title: "team/apps/web.yaml",
		Text:  "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: app, image: 'web:1'}]}}}\n",
	})
	outcome, result := x.run()
	x.Expect(x.results(1)[0]).To(having(trueQuote))
	x.Expect(x.results(1)[4]).To(having("web:1"))
	x.Expect(result.Model).
		To(And(HaveField("Diff", having("+++ b/"+path, "'web:2'", "+hello")), HaveField("Notes", ConsistOf(having("new.txt")))))
	x.Expect(outcome.Steps).To(ConsistOf(HaveField("OpenPullRequest", And(
		HaveField("Repository", "team/apps"),
		HaveField("Path", "web.yaml"),
		HaveField("Edit.SetImageTag", Equal(&v1alpha1.SetImageTag{Container: "app", Tag: "2"})),
	))))
}

func TestFlatStepsBecomeTypedOnes(t *testing.T) {
	for step, want := range map[string]string{
		"Rollback - 3": `"revision":3`, "SetResources limits.memory 1Gi": `"limits":{"memory":"1Gi"}`, "SetProbe liveness.port 80": `"probe":"liveness","port":80`,
		"SetEnv MODE safe": `"name":"MODE","value":"safe"`, "SetAutoscalerMax - 9": `"maxReplicas":9`, "SetServiceSelector - app=web": `{"app":"web"}`,
		"SetServicePort http.targetPort web": `"name":"http","targetPort":"web"`,
		"Scale - -1":                         "whole number", "SetProbe liveness.command sh": "the field is", "SetProbe liveness.port x": "whole number",
		"SetResources limits.memory 1e999999": "such as",
	} {
		words := strings.Fields(step)
		edit := v1alpha1.Edit{Operation: v1alpha1.Operation(words[0])}
		err := fillEdit(&edit, tools.Step{Field: words[1], Value: words[2]})
		NewWithT(t).Expect(fmt.Sprint(scripted.JSON(edit), err)).To(having(want))
	}
}
