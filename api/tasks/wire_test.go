package tasks_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	. "github.com/onsi/gomega"
	. "github.com/onsi/gomega/gstruct"
	"k8s.io/apimachinery/pkg/types"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
)

// These tests read the JSON as a program in another language would, with none of this package's types.

// caller sends requests as curl would.
type caller struct {
	t        *testing.T
	url, key string
}

func sharedGateway(t *testing.T) (*WithT, caller) {
	g, _ := shop(t)
	return g, caller{t, os.Getenv("AI_AGENT_API_URL"), apiKey}
}

// send takes headers in pairs.
func (c caller) send(route, body string, headers ...string) (int, http.Header, string) {
	c.t.Helper()
	g := NewWithT(c.t)
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	g.Expect(err).NotTo(HaveOccurred())
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	g.Expect(err).NotTo(HaveOccurred())
	data, err := io.ReadAll(response.Body)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(response.Body.Close()).To(Succeed())
	return response.StatusCode, response.Header, string(data)
}

// object is the answer to a request, which must have that status.
func (c caller) object(status int, route, body string, headers ...string) (answer map[string]any) {
	c.t.Helper()
	g := NewWithT(c.t)
	got, header, data := c.send(route, body, headers...)
	g.Expect(got).To(Equal(status), data)
	g.Expect(header.Get("Content-Type")).To(HavePrefix("application/json"))
	g.Expect(json.Unmarshal([]byte(data), &answer)).To(Succeed())
	return answer
}

// at is the number at a path of keys.
func at(node any, keys ...string) float64 {
	for _, key := range keys {
		node = node.(map[string]any)[key]
	}
	return node.(float64)
}

func number(n float64) OmegaMatcher  { return BeNumerically("==", n) }
func atLeast(n float64) OmegaMatcher { return BeNumerically(">=", n) }
func words() OmegaMatcher            { return MatchRegexp(`\w`) }

func lately() OmegaMatcher {
	return WithTransform(func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) },
		BeTemporally("~", time.Now(), 5*time.Minute))
}

// with matches an object that has these keys, whatever else it has.
func with(keys Keys) OmegaMatcher { return MatchKeys(IgnoreExtras, keys) }

func TestEveryFieldOfATask(t *testing.T) {
	g, api := sharedGateway(t)
	began := time.Now()
	task := api.object(http.StatusOK, "POST /api/v1/tasks", `{
		"task": "Name the pods.", "task_id": "every-field", "priority": "critical", "metadata": {"desk": "north"},
		"context": {
			"working_directory": "/srv", "environment": {"LANG": "C"}, "tools": ["list_objects", "read_file"],
			"constraints": {
				"max_execution_time": 200, "max_steps": 6, "allowed_paths": ["/srv/notes"], "forbidden_operations": ["kill -9"]
			}
		}
	}`)
	waited := float64(time.Since(began).Milliseconds())
	step := func(place float64, kind string, rest Keys) OmegaMatcher {
		rest["step_number"], rest["step_type"], rest["status"] = number(place), Equal(kind), Equal("completed")
		rest["description"], rest["timestamp"] = words(), lately()
		return MatchAllKeys(rest)
	}
	artifact := func(kind, name, mediaType string) OmegaMatcher {
		return And(MatchAllKeys(Keys{
			"artifact_type": Equal(kind), "name": Equal(name), "content": words(), "size": atLeast(1),
			"metadata": MatchAllKeys(Keys{"media_type": Equal(mediaType), "path": ContainSubstring("/artifacts/" + name)}),
		}), Satisfy(func(file map[string]any) bool { return at(file, "size") == float64(len(file["content"].(string))) }))
	}
	seconds, planning := at(task, "metrics", "total_execution_time"), at(task, "metrics", "planning_time_ms")
	g.Expect(task).To(MatchAllKeys(Keys{
		"task_id": Equal("every-field"), "namespace": Equal("default"), "investigation": HavePrefix("task-"),
		"status": Equal("completed"), "metadata": MatchAllKeys(Keys{"desk": Equal("north")}),
		"created_at": lately(), "started_at": lately(), "completed_at": lately(),
		"result": MatchAllKeys(Keys{
			"success": BeTrue(), "outcome": Equal("healthy"), "found_by": Equal("rules"), "execution_time": number(seconds),
			"summary": HavePrefix("No pods run here."), "details": ContainSubstring("No pods run here."),
			"artifacts": ContainElements(
				artifact("json", "diagnosis.json", "application/json"), artifact("report", "summary.md", "text/markdown")),
		}),
		"plan": MatchAllKeys(Keys{
			"understanding": ContainSubstring("Name the pods"), "approach": ContainSubstring("model scripted"),
			"complexity": Equal("moderate"), "estimated_steps": number(4), "created_at": lately(),
			"requirements": ConsistOf("list_objects", "complete_investigation"),
		}),
		"steps": HaveExactElements(
			step(1, "analysis", Keys{"execution_time_ms": number(planning)}),
			step(2, "tool_use", Keys{
				"input": HaveKeyWithValue("kind", "Pod"), "output": HaveKey("text"), "execution_time_ms": atLeast(0),
			}),
			step(
				3,
				"tool_use",
				Keys{"input": HaveKey("summary"), "output": HaveKey("text"), "execution_time_ms": atLeast(0)},
			),
			step(4, "completion", Keys{"output": HaveKeyWithValue("outcome", "healthy")}),
		),
		"metrics": MatchAllKeys(Keys{
			"total_execution_time": BeNumerically("<=", waited/1000+1), "steps_executed": number(4), "tools_used": number(2),
			"planning_time_ms": atLeast(1), "execution_time_ms": And(atLeast(1), BeNumerically("<=", waited-planning)),
			"custom_metrics": with(Keys{"model_steps": number(2), "input_tokens": atLeast(1), "output_tokens": atLeast(1)}),
		}),
	}))
	g.Expect(api.object(http.StatusOK, "GET /api/v1/tasks/every-field", "")).
		To(HaveKeyWithValue("metrics", task["metrics"]))

	var stored v1alpha1.Investigation
	name := types.NamespacedName{Namespace: "default", Name: task["investigation"].(string)}
	g.Expect(env.Client.Get(t.Context(), name, &stored)).To(Succeed())
	g.Expect(stored.Spec).To(And(
		HaveField("Priority", v1alpha1.PriorityCritical), HaveField("Task.WorkingDirectory", "/srv"),
		HaveField("Task.Environment", HaveKey("LANG")),
		HaveField("Constraints", v1alpha1.Constraints{
			TimeoutSeconds: 200, MaxSteps: 6, Tools: []string{"list_objects", "read_file"},
			AllowedPaths: []string{"/srv/notes"}, ForbiddenOperations: []string{"kill -9"},
		}),
	))
}

func TestEveryFieldOfABatch(t *testing.T) {
	g, api := sharedGateway(t)
	batch := api.object(http.StatusOK, "POST /api/v1/tasks/batch", `{"mode": "parallel", "continue_on_error": true,
		"tasks": [{"task": "`+refuse+`"}, {"task": "Is all calm?", "priority": "low"}]}`)
	responses := batch["responses"].([]any)
	first, second := at(
		responses[0],
		"metrics",
		"total_execution_time",
	), at(
		responses[1],
		"metrics",
		"total_execution_time",
	)
	g.Expect(batch).To(MatchAllKeys(Keys{
		"batch_id": MatchRegexp(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`),
		"responses": HaveExactElements(
			with(Keys{"status": Equal("failed"), "error": MatchAllKeys(Keys{
				"code": Equal("MODEL_ERROR"), "message": words(), "details": ContainSubstring("no such model"),
				"task_id": words(), "timestamp": lately(),
			})}),
			And(with(Keys{"status": Equal("completed"), "result": HaveKeyWithValue("success", true)}), Not(HaveKey("error"))),
		),
		"statistics": MatchAllKeys(Keys{
			"total_tasks": number(2), "completed_tasks": number(1), "failed_tasks": number(1),
			"total_execution_time": atLeast(max(first, second)), "average_execution_time": number((first + second) / 2),
		}),
	}))
}

func TestEveryFieldOfTheSocketsMessages(t *testing.T) {
	g, api := sharedGateway(t)
	api.object(
		http.StatusAccepted,
		"POST /api/v1/tasks",
		`{"task": "`+pause+`", "task_id": "live"}`,
		"Prefer",
		"respond-async",
	)
	g.Eventually(api.object).WithArguments(http.StatusOK, "GET /api/v1/tasks/live", "").Should(And(
		with(Keys{"status": Equal("running"), "steps": HaveLen(1), "plan": with(Keys{
			"approach": ContainSubstring("model"), "complexity": Equal("simple"), "estimated_steps": number(2),
		})}),
		Not(HaveKey(BeElementOf("result", "metrics", "completed_at"))),
	))
	//nolint:bodyclose // The library closes it.
	socket, _, err := websocket.Dial(t.Context(), api.url+"/ws/tasks/live",
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + apiKey}}})
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	next := func() (message any) {
		g.Expect(wsjson.Read(t.Context(), socket, &message)).To(Succeed())
		return message
	}
	message := func(kind, status string, data Keys) OmegaMatcher {
		data["task_id"], data["status"] = Equal("live"), Equal(status)
		return MatchAllKeys(Keys{"type": Equal(kind), "data": MatchAllKeys(data)})
	}
	g.Expect(next()).To(message("TaskUpdate", "running", Keys{}))
	g.Expect(next()).To(message("TaskProgress", "running", Keys{"progress": words()}))
	g.Eventually(goOn).Should(BeSent(true))
	g.Eventually(goOn).Should(BeSent(true))
	g.Eventually(next).Should(message("TaskUpdate", "completed", Keys{}))
	g.Expect(next()).To(message("TaskCompleted", "completed", Keys{"result": HaveKeyWithValue("success", true)}))
}

func TestEveryFieldOfTheServicesOwnRoutes(t *testing.T) {
	g, api := sharedGateway(t)
	for _, route := range []string{"GET /health", "GET /healthz"} {
		g.Expect(caller{t, api.url, ""}.object(http.StatusOK, route, "")).To(MatchAllKeys(Keys{
			"status": Equal("healthy"), "timestamp": lately(), "service": Equal("inquest"), "version": words(),
		}))
	}
	api.object(http.StatusOK, "POST /api/v1/tasks", `{"task": "Count the pods."}`)
	api.object(http.StatusBadGateway, "POST /api/v1/tasks", `{"task": "`+refuse+`"}`)
	system := Keys{"network_io": MatchAllKeys(Keys{
		"bytes_received": atLeast(1), "bytes_sent": atLeast(1), "active_connections": atLeast(1),
	})}
	if runtime.GOOS == "linux" {
		system["cpu_usage_percent"], system["memory_usage_mb"], system["disk_usage_mb"] = atLeast(0), atLeast(1), atLeast(0)
	}
	metrics := api.object(http.StatusOK, "GET /api/v1/metrics", "")
	completed, failed := at(metrics, "completed_tasks"), at(metrics, "failed_tasks")
	g.Expect(metrics).To(MatchAllKeys(Keys{
		"uptime_seconds": atLeast(0), "total_tasks": number(completed + failed), "active_tasks": number(0),
		"completed_tasks": atLeast(1), "failed_tasks": atLeast(1), "average_execution_time_seconds": atLeast(0),
		"tool_usage": HaveKeyWithValue("list_objects", atLeast(1)), "system_metrics": with(system),
		"error_counts": HaveKeyWithValue("MODEL_ERROR", atLeast(1)),
	}))

	const padding = 100_000
	status := api.object(http.StatusOK, "GET /api/v1/status", strings.Repeat(" ", padding))
	g.Expect(status).To(MatchAllKeys(Keys{
		"name": Equal("Inquest"), "version": words(), "status": Equal("healthy"), "uptime_seconds": atLeast(0),
		"active_tasks": number(0), "completed_tasks": number(completed), "failed_tasks": number(failed),
		"available_tools": And(ContainElement("wiki_search"), Not(ContainElement(BeElementOf("fetch", "get_git")))),
		"system_metrics":  with(system), "last_updated": lately(),
	}))
	grown := func(key string) float64 {
		return at(status, "system_metrics", "network_io", key) - at(metrics, "system_metrics", "network_io", key)
	}
	g.Expect(grown("bytes_received")).To(BeNumerically("~", padding+500, 500))
	g.Expect(grown("bytes_sent")).To(BeNumerically("~", 1000, 900))

	tool := func(name string, parameters ...any) OmegaMatcher {
		return MatchAllKeys(Keys{"name": Equal(name), "description": words(), "parameters": ConsistOf(parameters...)})
	}
	g.Expect(api.object(http.StatusOK, "GET /api/v1/tools", "")).To(MatchAllKeys(Keys{"tools": And(
		HaveLen(len(status["available_tools"].([]any))),
		HaveEach(HaveKeyWithValue("name", BeElementOf(status["available_tools"]))),
		ContainElements(tool("read_file", "path"), tool("list_files", "path"), tool("write_file", "path", "content"),
			tool("run_command", "command", "working_dir")),
	)}))

	_, _, scraped := api.send("GET /metrics", "")
	for name, kind := range map[string]string{
		"requests_total": "counter", "request_duration_seconds": "histogram", "tasks_total": "counter",
		"tasks_completed_total": "counter", "tasks_failed_total": "counter", "active_tasks": "gauge",
		"cpu_usage_percent": "gauge", "memory_usage_mb": "gauge",
	} {
		g.Expect(strings.Split(scraped, "\n")).To(ContainElement("# TYPE ai_agent_" + name + " " + kind))
	}
}

func refusal(code string) OmegaMatcher {
	return MatchAllKeys(Keys{"code": Equal(code), "message": words(), "timestamp": lately()})
}

func TestEveryFieldOfARefusal(t *testing.T) {
	g, api := sharedGateway(t)
	g.Expect(api.object(http.StatusBadRequest, "POST /api/v1/tasks", `{}`)).To(refusal(tasks.CodeInvalidRequest))
	g.Expect(caller{t, api.url, "guess"}.object(http.StatusUnauthorized, "GET /api/v1/status", "")).
		To(refusal(tasks.CodeUnauthorized))
	g.Expect(api.object(http.StatusForbidden, "GET /api/v1/tasks?namespace=bank", "")).To(refusal(tasks.CodeForbidden))
	for _, route := range []string{"GET /api/v1/tasks/none", "DELETE /api/v1/tasks/none", "GET /ws/tasks/none"} {
		g.Expect(api.object(http.StatusNotFound, route, "")).To(refusal(tasks.CodeNotFound))
	}
	g.Expect(api.object(http.StatusRequestTimeout, "POST /api/v1/tasks",
		`{"task": "`+stall+`", "task_id": "late", "context": {"constraints": {"max_execution_time": 1}}}`)).
		To(MatchAllKeys(Keys{
			"code": Equal(
				"TASK_TIMEOUT",
			),
			"message":   words(),
			"details":   words(),
			"task_id":   Equal("late"),
			"timestamp": lately(),
		}))
	g.Expect(api.object(http.StatusOK, "GET /api/v1/tasks/late", "")).
		To(with(Keys{"status": Equal("timeout"), "error": HaveKeyWithValue("code", "TASK_TIMEOUT")}))
}
