package tasks_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/scripted"
)

// The questions that change what the model does.
const (
	stall    = "Please stall."
	ramble   = "Please ramble."
	refuse   = "Please refuse."
	crash    = "Please crash."
	lockOut  = "Please refuse the key."
	giveUp   = "Please give up."
	pause    = "Please pause."
	delegate = "Please delegate."
	command  = "Please run a command."
)

// What a subagent is asked, and what it says.
const whispered, whisperedBack = "whispered question", "whispered answer"

var (
	model *scripted.Server
	// stalled hears when a call begins to stall, and hungUp when its caller has ended it.
	stalled, hungUp = make(chan bool, 8), make(chan bool, 8)
	// goOn lets one call that has paused go on.
	goOn = make(chan bool)
)

func startModel() *httptest.Server {
	model = scripted.Start(func(request scripted.Request) scripted.Reply {
		switch {
		case strings.Contains(request.Prompt, refuse):
			return scripted.Reply{Status: http.StatusBadRequest, Body: `{"error": {"message": "no such model"}}`}
		case strings.Contains(request.Prompt, crash):
			return scripted.Reply{Status: http.StatusInternalServerError, Body: `{"error": {"message": "out of order"}}`}
		case strings.Contains(request.Prompt, giveUp):
			return scripted.Calling("escalate_investigation", `{"reason": "I cannot tell."}`)
		case request.Prompt == whispered:
			return scripted.Reply{Text: whisperedBack}
		case request.Turn == 0 && strings.Contains(request.Prompt, delegate):
			return scripted.Reply{Calls: []scripted.Call{
				{Name: "delegate", Arguments: `{"prompt": "` + whispered + `"}`},
				{Name: "list_objects", Arguments: `{"kind": "Pod"}`},
			}}
		case request.Turn == 0 && strings.Contains(request.Prompt, command):
			return scripted.Reply{Calls: []scripted.Call{
				{Name: "run_command", Arguments: `{"command": "echo from the shell"}`},
				{Name: "list_files", Arguments: `{"path": "."}`},
			}}
		case request.Turn == 0 || strings.Contains(request.Prompt, ramble):
			return scripted.Calling("list_objects", `{"kind": "Pod"}`)
		}
		return scripted.Calling("complete_investigation", `{"summary": "No pods run here.", "confidence": 0.9}`)
	})
	// Only its handler is used, behind one that can stall.
	model.Close()
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A body that was cut off is refused below.
		if bytes.Contains(body, []byte(stall)) {
			stalled <- true
			<-r.Context().Done()
			hungUp <- true
			return
		}
		if bytes.Contains(body, []byte(pause)) {
			select {
			case <-goOn:
			case <-r.Context().Done():
			}
		}
		if bytes.Contains(body, []byte(lockOut)) {
			r.Header.Set("Authorization", "Bearer revoked")
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		model.Config.Handler.ServeHTTP(w, r)
	}))
}

func shop(t *testing.T) (*WithT, *tasks.Client) {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(40 * time.Second)
	client, err := tasks.FromEnv(tasks.WithNamespace("shop"))
	g.Expect(err).NotTo(HaveOccurred())
	return g, client
}

func TestAModelsAnswerStepsAndCostAreTheTasks(t *testing.T) {
	g, client := shop(t)
	before := len(model.Requests())
	task, err := client.Execute(
		t.Context(),
		tasks.Request{Task: "Which pods run?", Context: tasks.Context{Tools: []string{"list_objects"}}},
	)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(task.Result.Summary).To(HavePrefix("No pods run here."))
	g.Expect(task.Plan.Requirements).To(ContainElement("list_objects"))
	g.Expect(task.Steps).
		To(ContainElement(And(HaveField("Type", "tool_use"), HaveField("Input", MatchJSON(`{"kind": "Pod"}`)), HaveField("Status", tasks.StatusCompleted))))
	g.Expect(task.Metrics.CustomMetrics).
		To(And(HaveKeyWithValue("model_steps", 2.0), HaveKeyWithValue("input_tokens", BeNumerically(">", 0))))
	g.Expect(model.Requests()[before:]).
		To(HaveEach(HaveField("Tools", And(ContainElement("list_objects"), Not(ContainElement("get_logs"))))))
	g.Expect(client.Metrics(t.Context())).To(HaveField("ToolUsage", HaveKey("list_objects")))
}

func TestTheStepLimitEndsAModelThatRambles(t *testing.T) {
	g, client := shop(t)
	before := len(model.Requests())
	g.Expect(client.Execute(t.Context(), tasks.Request{Task: ramble, Context: tasks.Context{Constraints: tasks.Constraints{MaxSteps: 2}}})).
		Error().
		To(And(HaveField("StatusCode", http.StatusBadGateway), HaveField("Details", ContainSubstring("steps are spent"))))
	g.Expect(model.Requests()[before:]).To(HaveLen(2))
}

func TestAQuestionThatGotNoAnswerIsAFailedTask(t *testing.T) {
	for why, request := range map[string]tasks.Request{
		"no such model":        {Task: refuse},
		"out of order":         {Task: crash},
		"check OPENAI_API_KEY": {Task: lockOut},
		"steps are spent":      {Task: ramble, Context: tasks.Context{Constraints: tasks.Constraints{MaxSteps: 1}}},
	} {
		t.Run(why, func(t *testing.T) {
			g, client := shop(t)
			ctx := t.Context()
			failure := And(HaveField("Code", tasks.CodeModelError), HaveField("Details", ContainSubstring(why)))
			rules := HaveField("Result", And(HaveField("Success", false), HaveField("Outcome", "healthy"),
				HaveField("Summary", HavePrefix("The model did not answer the question ("))))
			failed := And(HaveField("Status", tasks.StatusFailed), HaveField("Error", failure), rules)
			before, err := client.Metrics(ctx)
			g.Expect(err).NotTo(HaveOccurred())

			named := request
			named.TaskID = why
			for range 2 {
				g.Expect(client.Execute(ctx, named)).Error().
					To(And(HaveField("StatusCode", http.StatusBadGateway), HaveField("TaskID", why), failure, rules))
			}
			g.Expect(client.Get(ctx, why)).To(And(failed, HaveField("Steps", ContainElement(And(
				HaveField(
					"Type",
					"completion",
				),
				HaveField("Status", tasks.StatusFailed),
				HaveField("Error", ContainSubstring(why)),
			)))))
			g.Expect(client.List(ctx, tasks.ListOptions{Status: tasks.StatusFailed})).
				To(HaveField("Tasks", ContainElement(And(HaveField("TaskID", why), failed))))
			var last tasks.Message
			for last, err = range client.Subscribe(ctx, why) {
				g.Expect(err).NotTo(HaveOccurred())
			}
			g.Expect(last).To(And(HaveField("Type", tasks.TaskFailed), HaveField("Data", failed)))
			g.Expect(client.Metrics(ctx)).To(And(HaveField("FailedTasks", before.FailedTasks+1),
				HaveField("ErrorCounts", HaveKeyWithValue(tasks.CodeModelError, before.ErrorCounts[tasks.CodeModelError]+1))))

			g.Expect(client.ExecuteBatch(ctx, tasks.BatchRequest{
				Mode: tasks.ModeSequential, Tasks: []tasks.Request{request, {Task: "Which pods run?"}},
			})).To(And(
				HaveField("Responses", HaveExactElements(failed, HaveField("Status", tasks.StatusCancelled))),
				HaveField("Statistics.FailedTasks", 2), HaveField("Statistics.CompletedTasks", 0),
			))
		})
	}
}

func TestAModelThatGivesUpIsNoSuccess(t *testing.T) {
	g, client := shop(t)
	g.Expect(client.Ask(t.Context(), giveUp)).To(And(
		HaveField("Result.Success", false), HaveField("Result.Details", ContainSubstring("I cannot tell.")),
		HaveField("Plan.Complexity", tasks.ComplexitySimple),
	))
}

func TestASubagentsWordsExpireWithTheTranscript(t *testing.T) {
	g, client := shop(t)
	task, err := client.Ask(t.Context(), delegate)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(task.Plan.Complexity).To(Equal(tasks.ComplexityComplex))
	everything := func(g Gomega) string {
		latest, err := client.Get(t.Context(), task.TaskID)
		g.Expect(err).NotTo(HaveOccurred())
		text := scripted.JSON(latest)
		for _, artifact := range latest.Result.Artifacts {
			content, err := client.Artifact(t.Context(), task.TaskID, artifact.Name)
			g.Expect(err).NotTo(HaveOccurred())
			text += string(content)
		}
		return text
	}
	g.Expect(everything(g)).To(And(ContainSubstring(whispered), ContainSubstring(whisperedBack)))

	g.Eventually(func(g Gomega) {
		var stored v1alpha1.Investigation
		g.Expect(env.Client.Get(t.Context(), types.NamespacedName{Namespace: "shop", Name: task.Investigation}, &stored)).
			To(Succeed())
		g.Expect(stored.Status.Model.TranscriptExpiresAt.Time).
			To(BeTemporally("~", task.StartedAt.Add(time.Hour), time.Minute))
		stored.Status.Model.TranscriptExpiresAt = new(metav1.Now())
		g.Expect(env.Client.Status().Update(t.Context(), &stored)).To(Succeed())
	}).Should(Succeed())
	g.Eventually(everything).WithPolling(200 * time.Millisecond).ShouldNot(ContainSubstring("whispered"))
	g.Expect(client.Get(t.Context(), task.TaskID)).To(And(
		HaveField("Steps", ContainElement(HaveField("Input", BeEquivalentTo(`{"kind":"Pod"}`)))),
		HaveField("Metrics.ExecutionTimeMS", task.Metrics.ExecutionTimeMS),
	))
}

func TestRunCommandIsAnotherNameForBash(t *testing.T) {
	g, client := shop(t)
	for _, name := range []string{"run_command", "bash"} {
		g.Expect(client.Execute(t.Context(), tasks.Request{Task: command, Context: tasks.Context{
			Tools: []string{
				name,
				"list_files",
			},
			WorkingDirectory: "/var/tmp",
			Environment:      map[string]string{"PATH": "/opt/bin"},
		}})).To(And(
			HaveField("Result.Warnings", BeEmpty()), HaveField("Steps", HaveEach(HaveField("Error", BeEmpty()))),
			HaveField("Steps", ContainElement(HaveField("Output", WithTransform(text, ContainSubstring("from the shell"))))),
		))
		g.Expect(client.Execute(t.Context(), tasks.Request{Task: command, Context: tasks.Context{
			Constraints: tasks.Constraints{ForbiddenOperations: []string{name}},
		}})).To(HaveField("Steps", ContainElement(HaveField("Error", ContainSubstring("not allowed")))))
	}
}

func text(data []byte) string { return string(data) }

func TestAnMCPServersOutageIsLoggedAtTheDefaultLevel(t *testing.T) {
	g, client := shop(t)
	g.Expect(client.Execute(t.Context(), tasks.Request{Task: "Which pods run?", Context: tasks.Context{Namespace: "depot"}})).
		To(HaveField("Result.Details", ContainSubstring("wiki is unavailable")))
	g.Expect(string(logged.Contents())).
		To(MatchRegexp(`"level":"ERROR","msg":"An MCP server is unavailable".*"depot".*Bad Gateway.*"server":"wiki"`))
}

func TestAnUnknownToolIsReported(t *testing.T) {
	g, client := shop(t)
	g.Expect(client.Execute(t.Context(),
		tasks.Request{Task: "Any pods?", Context: tasks.Context{Tools: []string{"list_objects", "teleport", "fetch"}}})).
		To(HaveField("Result.Warnings", ConsistOf(ContainSubstring("does not have: teleport, fetch."))))
}

func TestCancellingEndsTheCallInFlight(t *testing.T) {
	g, client := shop(t)
	task, err := client.Submit(t.Context(), tasks.Request{Task: stall})
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(stalled).Should(Receive())
	g.Expect(client.Cancel(t.Context(), task.TaskID)).To(Succeed())
	g.Eventually(hungUp).Should(Receive())
	g.Expect(client.Get(t.Context(), task.TaskID)).To(HaveField("Status", tasks.StatusCancelled))
}

func TestTheTimeLimitEndsATask(t *testing.T) {
	g, client := shop(t)
	g.Expect(client.Execute(t.Context(), tasks.Request{Task: stall + " Again.", Context: tasks.Context{Constraints: tasks.Constraints{MaxExecutionTime: 1}}})).
		Error().
		To(And(HaveField("StatusCode", http.StatusRequestTimeout), HaveField("Code", tasks.CodeTaskTimeout)))
}
