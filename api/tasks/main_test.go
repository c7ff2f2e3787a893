package tasks_test

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/config"
	"inquest.dev/inquest/internal/operator"
	"inquest.dev/inquest/internal/platform/telemetry"
	"inquest.dev/inquest/internal/sandbox"
	"inquest.dev/inquest/test/leaks"
	"inquest.dev/inquest/test/scripted"
	"inquest.dev/inquest/test/testenv"
)

const apiKey = "key-for-the-examples"

var (
	env *testenv.Env
	// logged is the log of the operator that the tests share.
	logged = gbytes.NewBuffer()
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "work" {
		sandbox.Work()
	}
	if err := withInquest(func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
	leaks.Check()
}

// withInquest runs the examples and tests beside a real API server, gateway, investigator and sandbox and a scripted
// model, which the environment points to. The namespace depot also has an MCP server, which is down.
func withInquest(run func()) (err error) {
	ctrllog.SetLogger(logr.Discard())
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	if env, err = testenv.Start(ctx); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "inquest-examples")
	defer func() { err = errors.Join(err, env.Stop(), os.RemoveAll(folder)) }()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	provider := startModel()
	defer provider.Close()
	kubeconfig := filepath.Join(folder, "kubeconfig")
	if err := errors.Join(
		env.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}),
		env.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "depot"}}),
		testenv.WriteKubeconfig(kubeconfig, env.Config, "shop"),
		os.Setenv("KUBECONFIG", kubeconfig),
		os.Setenv("AI_AGENT_API_URL", "http://"+listener.Addr().String()),
		os.Setenv("AI_AGENT_API_KEY", apiKey),
		os.Setenv("AI_AGENT_API_KEY_NAMESPACES", "shop,depot,default"),
		os.Setenv("AI_AGENT_MODEL_PROVIDER", "zhipu"),
		os.Setenv("AI_AGENT_MODEL_NAME", "scripted"),
		os.Setenv("OPENAI_BASE_URL", provider.URL+"/v1"),
		os.Setenv("OPENAI_API_KEY", scripted.Key),
	); err != nil {
		return err
	}
	settings, err := config.Load("testdata/inquest.toml")
	if err != nil {
		return err
	}
	shell, err := sandbox.NewServer(folder, settings.Agent.Safety, []string{os.Args[0], "work"})
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	shell.Register(routes)
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	helpers := httptest.NewServer(routes)
	defer helpers.Close()
	settings.Agent.SandboxURL = helpers.URL
	settings.Agent.MCPServers = []agent.MCPServer{
		{Name: "wiki", URL: helpers.URL + "/mcp", Tools: []string{"search"}, Namespaces: []string{"depot"}},
	}
	process := &operator.Operator{
		Roles:      []operator.Role{operator.Gateway, operator.Investigator},
		Config:     settings,
		Kubernetes: env.Config,
		Namespace:  "default",
		Log:        telemetry.NewLogger(logged, settings.LogLevel),
	}
	ended := make(chan error)
	go func() { ended <- process.Run(ctx, listener) }()
	run()
	stop()
	return errors.Join(<-ended, shell.Close())
}
