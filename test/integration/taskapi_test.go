package integration

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/incidents"
)

var _ = Describe("The task API", func() {
	var shop, bank team
	var url string
	var api *tasks.Client
	BeforeEach(func(ctx context.Context) {
		shop, bank = newTeam(ctx), newTeam(ctx)
		url = startGateway(frontSettings(shop, bank))
		api = taskClient(url, shop.key)
	})
	inShop := func(id string) tasks.Request {
		return tasks.Request{Task: "What is wrong?", TaskID: id, Context: tasks.Context{Namespace: shop.namespace}}
	}
	queued := func(ctx context.Context, id string) *v1alpha1.Investigation {
		return held(ctx, shop.namespace, incidents.HashedName("task", id), "tasks", id)
	}

	It("follows an incident from diagnosis to postmortem, on any replica", func(ctx context.Context) {
		optIn(ctx, shop.namespace)
		app := broken(ctx, shop.namespace)
		request := inShop("night-1")
		request.Task, request.Priority = "Why does checkout fail? I tried password="+plantedPassword, tasks.PriorityHigh
		request.Metadata = map[string]any{"ticket": 9007199254740993, "login": map[string]any{"password": plantedPassword}}
		request.Context.Environment = map[string]string{"DB_PASSWORD": plantedPassword}
		request.Context.Tools = []string{"get_logs", "get_logs"}
		request.Context.Constraints = tasks.Constraints{
			MaxExecutionTime:    999999,
			MaxSteps:            3,
			AllowedPaths:        []string{"notes"},
			ForbiddenOperations: []string{"Scale"},
		}
		task, err := api.Execute(ctx, request)
		Expect(err).NotTo(HaveOccurred())
		Expect(task.Status).To(Equal(tasks.StatusCompleted))
		Expect(task.Result).To(And(
			HaveField("Success", true),
			HaveField("Outcome", "diagnosed"),
			HaveField("Cause", "BadRollout"),
			HaveField("FoundBy", "rules"),
			HaveField("Summary", HavePrefix("No model answered")),
			HaveField("Details", ContainSubstring(fatalLine)),
			HaveField(
				"Artifacts",
				ContainElement(
					And(HaveField("Name", "remediation-plan.json"), HaveField("Content", ContainSubstring("rollback-checkout"))),
				),
			),
		))
		Expect(
			task.Steps,
		).To(HaveExactElements(HaveField("Type", "analysis"), HaveField("Type", "planning"), HaveField("Type", "completion")))
		Expect(task).To(And(
			HaveField("Plan.Complexity", tasks.ComplexitySimple), HaveField("Plan.EstimatedSteps", 3),
			HaveField("Metrics.PlanningTimeMS", HaveValue(BeNumerically(">", 0))),
			HaveField("Metrics.ExecutionTimeMS", HaveValue(BeZero())),
		))
		Expect(string(task.Metadata)).To(ContainSubstring(`"ticket":9007199254740993`))

		investigation := &investigationsIn(ctx, shop.namespace)[0]
		Expect(jsonOf([]any{task, investigation})).NotTo(ContainSubstring(plantedPassword))
		Expect(investigation.Spec.Priority).To(Equal(v1alpha1.PriorityHigh))
		Expect(investigation.Spec.Constraints).To(Equal(v1alpha1.Constraints{
			TimeoutSeconds:      3600,
			MaxSteps:            3,
			Tools:               []string{"get_logs"},
			AllowedPaths:        []string{"notes"},
			ForbiddenOperations: []string{"Scale"},
		}))

		submit(ctx, approvalOf(planOf(ctx, investigation)))
		app.converge(ctx, true)
		other := taskClient(startGateway(frontSettings(shop)), shop.key)
		Eventually(
			other.Artifact,
		).WithArguments(ctx, "night-1", "postmortem.md").
			Should(ContainSubstring("back to revision 1"))
		Expect(
			other.Metrics(ctx),
		).To(And(HaveField("TotalTasks", 1), HaveField("CompletedTasks", 1), HaveField("SystemMetrics.MemoryUsageMB", HaveValue(BeNumerically(">", 1)))))
		Expect(
			other.Status(ctx),
		).To(And(HaveField("CompletedTasks", 1), HaveField("AvailableTools", ContainElement("get_logs"))))
		Expect(
			other.Tools(ctx),
		).To(HaveField("Tools", ContainElement(And(HaveField("Name", "get_logs"), HaveField("Parameters", ContainElement("pod"))))))
	})

	It("takes any text as an id, and starts one task however often it is sent", func(ctx context.Context) {
		ids := []string{
			"..",
			".",
			"/",
			"a/b//c/",
			"batch",
			"x/artifacts/summary.md",
			"Ünï ?#%41 \"\n\x00",
			"A",
			"a",
			strings.Repeat("é", 1024),
		}
		for _, id := range ids {
			var sending sync.WaitGroup
			for range 2 {
				sending.Go(func() {
					defer GinkgoRecover()
					Expect(api.Submit(ctx, inShop(id))).To(HaveField("TaskID", id))
				})
			}
			sending.Wait()
			Expect(api.Get(ctx, id)).To(HaveField("TaskID", id))
			Expect(api.Artifact(ctx, id, "summary.md")).NotTo(BeEmpty(), id)
		}
		Expect(investigationsIn(ctx, shop.namespace)).To(HaveLen(len(ids)))

		By("listing them page by page")
		var listed []string
		for token, more := "", true; more; more = token != "" {
			page, err := api.List(ctx, tasks.ListOptions{Limit: 3, PageToken: token})
			Expect(err).NotTo(HaveOccurred())
			Expect(page).To(And(HaveField("Total", len(ids)), HaveField("Tasks", HaveLen(min(3, len(ids)-len(listed))))))
			for _, task := range page.Tasks {
				listed = append(listed, task.TaskID)
			}
			token = page.NextPageToken
		}
		Expect(listed).To(ConsistOf(ids))
	})

	It("keeps each team from reading, listing or touching another's tasks", func(ctx context.Context) {
		Expect(api.Execute(ctx, inShop("ours"))).To(HaveField("Status", tasks.StatusCompleted))
		bankToken, _ := tokenFor(ctx, bank.namespace, "inquest-requester")
		for _, credential := range []string{bank.key, bankToken} {
			stranger, pointed := taskClient(url, credential), taskClient(url, credential, tasks.WithNamespace(shop.namespace))
			Expect(stranger.List(ctx, tasks.ListOptions{})).To(HaveField("Tasks", BeEmpty()))
			Expect(stranger.Metrics(ctx)).To(HaveField("TotalTasks", 0))
			for caller, refused := range map[*tasks.Client]OmegaMatcher{stranger: beRefused(404, tasks.CodeNotFound), pointed: beRefused(403, tasks.CodeForbidden)} {
				Expect(caller.Get(ctx, "ours")).Error().To(refused)
				Expect(caller.Artifact(ctx, "ours", "summary.md")).Error().To(refused)
				Expect(caller.Cancel(ctx, "ours")).To(refused)
				Expect(updates(ctx, caller, "ours")).Error().To(refused)
			}
			Expect(pointed.List(ctx, tasks.ListOptions{})).Error().To(beRefused(403, tasks.CodeForbidden))
			Expect(stranger.Execute(ctx, inShop("ours"))).Error().To(beRefused(403, tasks.CodeForbidden))
			Expect(stranger.Ask(ctx, "And in the operator's namespace?")).Error().To(beRefused(403, tasks.CodeForbidden))
		}

		By("letting both use one id")
		Expect(
			taskClient(url, bankToken,
				tasks.WithNamespace(bank.namespace)).Execute(ctx, tasks.Request{Task: "And here?", TaskID: "ours"}),
		).To(HaveField("Namespace", bank.namespace))
		Expect(taskClient(url, bankToken).Get(ctx, "ours")).To(HaveField("Namespace", bank.namespace))
		Expect(api.Get(ctx, "ours")).To(HaveField("Namespace", shop.namespace))

		By("giving a token exactly its rights")
		viewerToken, viewerName := tokenFor(ctx, shop.namespace, "inquest-viewer")
		viewer := taskClient(url, viewerToken)
		Expect(
			viewer.List(ctx, tasks.ListOptions{}),
		).To(HaveField("Tasks", ConsistOf(HaveField("Namespace", shop.namespace))))
		Expect(viewer.Metrics(ctx)).To(HaveField("TotalTasks", 1))
		Expect(viewer.Execute(ctx, inShop("more"))).Error().To(beRefused(403, tasks.CodeForbidden))
		bind(ctx, bank.namespace, "inquest-viewer", viewerName)
		Eventually(
			func() error { _, err := viewer.Get(ctx, "ours"); return err },
		).Should(MatchError(ContainSubstring("name the namespace")))
	})

	It("streams a task's updates, and cancels", func(ctx context.Context) {
		first := queued(ctx, "first")
		var seen []tasks.Message
		for message, err := range api.Subscribe(ctx, "first") {
			Expect(err).NotTo(HaveOccurred())
			if seen = append(seen, message); len(seen) == 1 {
				letGo(ctx, first)
			}
		}
		Expect(seen[0]).To(And(HaveField("Type", tasks.TaskUpdate), HaveField("Data.Status", tasks.StatusQueued)))
		Expect(
			seen[len(seen)-1],
		).To(And(HaveField("Type", tasks.TaskCompleted), HaveField("Data.Result.Outcome", Not(BeEmpty()))))
		Expect(api.Cancel(ctx, "first")).To(beRefused(409, tasks.CodeConflict))

		queued(ctx, "second")
		Expect(api.Cancel(ctx, "second")).To(Succeed())
		Expect(
			updates(ctx, api, "second"),
		).To(ContainElement(And(HaveField("Type", tasks.TaskFailed), HaveField("Data.Error.Code", tasks.CodeTaskCancelled))))
		Expect(api.Cancel(ctx, "second")).To(Succeed())
		Expect(
			api.List(ctx, tasks.ListOptions{Status: tasks.StatusCancelled}),
		).To(HaveField("Tasks", ConsistOf(HaveField("TaskID", "second"))))

		By("taking a browser's credential as a subprotocol")
		socket, _, err := websocket.Dial(ctx, url+"/ws/tasks/first", &websocket.DialOptions{
			Subprotocols: []string{"inquest.v1", "bearer." + base64.RawURLEncoding.EncodeToString([]byte(shop.key))},
		})
		Expect(err).NotTo(HaveOccurred())
		defer func() { _ = socket.CloseNow() }()
		var message tasks.Message
		Expect(wsjson.Read(ctx, socket, &message)).To(Succeed())
		Expect([]any{socket.Subprotocol(), message.Data.TaskID}).To(Equal([]any{"inquest.v1", "first"}))
	})

	It("runs a batch, in parallel or in sequence", func(ctx context.Context) {
		Expect(
			api.ExecuteBatch(ctx, tasks.BatchRequest{Tasks: []tasks.Request{inShop("a"), inShop("b"), inShop("a")}}),
		).To(And(
			HaveField("Statistics.CompletedTasks", 3),
			HaveField("Responses",
				HaveExactElements(HaveField("TaskID", "a"), HaveField("TaskID", "b"), HaveField("TaskID", "a"))),
		))
		statuses := func(ids ...string) (all []tasks.Status) {
			for _, id := range ids {
				task, err := api.Get(ctx, id)
				Expect(err).NotTo(HaveOccurred())
				all = append(all, task.Status)
			}
			return all
		}
		for prefix, rest := range map[string]tasks.Status{"stop": tasks.StatusCancelled, "go-on": tasks.StatusCompleted} {
			queued(ctx, prefix+"1")
			Expect(api.SubmitBatch(ctx, tasks.BatchRequest{
				Mode:            tasks.ModeSequential,
				ContinueOnError: prefix == "go-on",
				Tasks:           []tasks.Request{inShop(prefix + "1"), inShop(prefix + "2"), inShop(prefix + "3")},
			})).Error().NotTo(HaveOccurred())
			Consistently(
				statuses,
			).WithArguments(prefix+"2", prefix+"3").
				WithTimeout(300 * time.Millisecond).
				Should(HaveEach(tasks.StatusQueued))
			Expect(api.Cancel(ctx, prefix+"1")).To(Succeed())
			Eventually(statuses).WithArguments(prefix+"2", prefix+"3").Should(HaveEach(rest))
		}

		By("starting none if one is bad")
		before, tooLong := len(investigationsIn(ctx, shop.namespace)), inShop("bad")
		tooLong.Context.WorkingDirectory = strings.Repeat("d", 300)
		Expect(api.ExecuteBatch(ctx, tasks.BatchRequest{Tasks: []tasks.Request{inShop("good"), tooLong}})).Error().
			To(And(beRefused(400, tasks.CodeInvalidRequest), MatchError(ContainSubstring("tasks[1]"))))
		Expect(investigationsIn(ctx, shop.namespace)).To(HaveLen(before))
	})

	It("names what is wrong with a request", func(ctx context.Context) {
		for _, c := range []struct {
			method, path, body string
			status             int
			says               string
		}{
			{"POST", "/api/v1/tasks", ``, 400, "empty"},
			{"POST", "/api/v1/tasks", `{"task": " "}`, 400, "task is missing"},
			{"POST", "/api/v1/tasks", `{"task": 7}`, 400, "task cannot be a JSON number"},
			{"POST", "/api/v1/tasks", `{"task": "a"} {}`, 400, "goes on"},
			{"POST", "/api/v1/tasks", `{"task": "a", "priority": "urgent"}`, 400, "priority"},
			{"POST", "/api/v1/tasks", `{"task": "a", "context": {"constraints": {"max_step": 1}}}`, 400, "max_step"},
			{"POST", "/api/v1/tasks", `{"task": "a", "context": {"constraints": {"max_steps": -1}}}`, 400, "negative"},
			{"POST", "/api/v1/tasks", `{"task": "a", "context": {"namespace": "a/b"}}`, 400, "not the name of a namespace"},
			{"POST", "/api/v1/tasks", `{"task": "a", "metadata": {"a": ` + strings.Repeat("[", 20000) + `}}`, 400, "depth"},
			{"POST", "/api/v1/tasks", `{"task": "` + strings.Repeat("a", 1<<20) + `"}`, 413, "1048576 bytes"},
			{"POST", "/api/v1/tasks", "\uFEFF{\r\n\"task\": \"a\", \"priority\": null, \"context\": {\"namespace\": \"" + shop.namespace + "\"}}\r\n", 200, `"completed"`},
			{"POST", "/api/v1/tasks/batch", `{"tasks": [` + strings.Repeat(`{"task": "a"},`, 50) + `{"task": "a"}]}`, 400, "from 1 to 50"},
			{"POST", "/api/v1/tasks/batch", `{"tasks": [{"task": "a"}], "mode": "random"}`, 400, "mode"},
			{"GET", "/api/v1/tasks?limit=201", "", 400, "from 1 to 200"},
			{"GET", "/api/v1/tasks?page_token=x", "", 400, "page token"},
			{"GET", "/api/v1/tasks?status=done", "", 400, "queued"},
			{"GET", "/api/v1/nothing", "", 404, "NOT_FOUND"},
			{"PUT", "/api/v1/tools", "", http.StatusMethodNotAllowed, "method"},
			{"GET", "/api/v1/openapi.json", "", 200, `"openapi":"3.1.0"`},
		} {
			Expect(
				ask(ctx, shop.key, c.method, url+c.path, c.body),
			).To(And(HaveField("Status", c.status), HaveField("Body", ContainSubstring(c.says))))
		}
	})
})

func updates(ctx context.Context, api *tasks.Client, id string) (all []tasks.Message, _ error) {
	for message, err := range api.Subscribe(ctx, id) {
		if err != nil {
			return nil, err
		}
		all = append(all, message)
	}
	return all, nil
}
