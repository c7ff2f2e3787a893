package tasks_test

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	. "github.com/onsi/gomega/gstruct"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/config"
	"inquest.dev/inquest/internal/operator"
	"inquest.dev/inquest/internal/platform/telemetry"
)

// another runs a second operator until the test ends, from a TOML file and the environment. It serves only a new
// namespace, whose tasks the shared investigator takes up too.
func another(t *testing.T, file string, roles ...operator.Role) (api caller, namespace string, log *gbytes.Buffer) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "inquest.toml")
	home := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "annex-"}}
	g.Expect(env.Client.Create(t.Context(), home)).To(Succeed())
	g.Expect(os.WriteFile(path, []byte("watchNamespaces = ['"+home.Name+"']\n"+file), 0o600)).To(Succeed())
	t.Setenv("AI_AGENT_API_KEY_NAMESPACES", "")
	t.Setenv("BIND_ADDRESS", "127.0.0.1:0")
	settings, err := config.Load(path)
	g.Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", settings.Addr)
	g.Expect(err).NotTo(HaveOccurred())
	log = gbytes.NewBuffer()
	process := &operator.Operator{
		Roles: roles, Config: settings, Kubernetes: env.Config, Namespace: home.Name,
		Log: telemetry.NewLogger(log, settings.LogLevel),
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- process.Run(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		g.Expect(<-ended).To(Succeed())
	})
	api = caller{t, "http://" + listener.Addr().String(), apiKey}
	g.Eventually(func() int { status, _, _ := api.send("GET /ready", ""); return status }).
		WithTimeout(time.Minute).Should(Equal(http.StatusOK))
	return api, home.Name, log
}

func TestTheVariablesBoundTasksAndOpenTheGatewayToPages(t *testing.T) {
	g, _ := shop(t)
	for name, value := range map[string]string{
		"AI_AGENT_MAX_CONCURRENT_TASKS": "1", "AI_AGENT_DEFAULT_TASK_TIMEOUT": "77", "AI_AGENT_ENABLE_METRICS": "false",
		"AI_AGENT_LOG_LEVEL": "error", "AI_AGENT_CORS_ALLOWED_ORIGINS": "*",
	} {
		t.Setenv(name, value)
	}
	api, namespace, log := another(t, "service.rate_limiting.burst_size = 100", operator.Gateway)
	task := api.object(http.StatusAccepted, "POST /api/v1/tasks", `{"task": "`+stall+`", "task_id": "one"}`,
		"Prefer", "respond-async")
	g.Expect(api.object(http.StatusServiceUnavailable, "POST /api/v1/tasks", `{"task": "And me?"}`)).
		To(refusal(tasks.CodeUnavailable))
	g.Expect(api.object(http.StatusOK, "GET /api/v1/status", "")).To(HaveKeyWithValue("active_tasks", 1.0))
	var stored v1alpha1.Investigation
	name := types.NamespacedName{Namespace: namespace, Name: task["investigation"].(string)}
	g.Expect(env.Client.Get(t.Context(), name, &stored)).To(Succeed())
	g.Expect(stored.Spec.Constraints.TimeoutSeconds).To(BeEquivalentTo(77))

	status, header, body := api.send("DELETE /api/v1/tasks/one", "", "Origin", "https://portal.test")
	g.Expect([]any{status, header.Get("Access-Control-Allow-Origin"), body}).To(Equal([]any{204, "*", ""}))
	g.Eventually(api.object).WithArguments(http.StatusOK, "GET /api/v1/tasks/one", "").WithPolling(time.Second).
		Should(with(Keys{"status": Equal("cancelled"), "error": HaveKeyWithValue("code", "TASK_CANCELLED")}))
	status, _, _ = api.send("GET /metrics", "")
	g.Expect(status).To(Equal(http.StatusNotFound))
	g.Expect(log).NotTo(gbytes.Say("Started"))
}

func TestAnInstallWithNoModelListsNoToolAndPacesItsCallers(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("AI_AGENT_MODEL_NAME", "")
	t.Setenv("AI_AGENT_MODEL_PROVIDER", "")
	api, _, log := another(t, "[service.rate_limiting]\nrequests_per_minute = 1\nburst_size = 2",
		operator.Gateway, operator.Investigator)
	g.Expect(api.object(http.StatusOK, "GET /api/v1/tools", "")).To(HaveKeyWithValue("tools", []any{}))
	g.Expect(api.object(http.StatusOK, "GET /api/v1/status", "")).To(HaveKeyWithValue("available_tools", []any{}))
	g.Expect(api.object(http.StatusTooManyRequests, "GET /api/v1/status", "")).To(refusal(tasks.CodeRateLimited))
	g.Expect(log).NotTo(gbytes.Say("model is not set up"))
}

func TestAProviderWithNoAddressIsReportedAtStart(t *testing.T) {
	t.Setenv("OPENAI_BASE_URL", "")
	_, _, log := another(t, "", operator.Investigator)
	NewWithT(t).Expect(log).
		To(gbytes.Say(`"level":"ERROR","msg":"The model is not set up.*the provider zhipu needs OPENAI_BASE_URL`))
}
