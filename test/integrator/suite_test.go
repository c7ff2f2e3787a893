// Package integrator uses the program as someone does who connects it to their own systems: one `inquest serve` and
// one `inquest sandbox`, set up by flags, variables and files alone, and asked over HTTP with the official clients.
package integrator

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"inquest.dev/inquest/internal/cli"
	"inquest.dev/inquest/test/fakegitlab"
	"inquest.dev/inquest/test/scripted"
	"inquest.dev/inquest/test/shop"
	"inquest.dev/inquest/test/testenv"
)

const (
	operatorNamespace = "inquest-system"
	apiKey            = "key-of-the-integrator"
	webhookToken      = "token-of-the-senders"
	password          = "pl4nted-s3cret"
)

var (
	env *testenv.Env
	// project is where the processes run, and home is their user's folder.
	project, home string
	serve         *gexec.Session
	gateway       string
)

// TestMain is the program itself when it is given a command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		os.Exit(cli.Main())
	}
	m.Run()
}

func TestIntegrator(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(60 * time.Second)
	EnforceDefaultTimeoutsWhenUsingContexts()
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "Integrator")
}

const settings = `
addr: ":8080"
sources:
  - {type: prometheus, name: pager, webhook_path: /alerts/prometheus}
  - {type: gcp_monitoring, name: cloud, webhook_path: /alerts/gcp}
service: {rate_limiting: {burst_size: 10000}}
egress: {allow: [%[2]q]}
namespaces:
  granted: {repositories: [{name: team/shop/deploy, forge: gitlab}]}
  on-gitlab: {repositories: [{name: team/shop/deploy, forge: gitlab}]}
  on-github: {repositories: [{name: team/deploy, forge: github}]}
  on-gitea: {repositories: [{name: team/deploy, forge: gitea}]}
agent:
  modelAliases: {haiku: small}
  mcpServers:
    - {name: wiki, url: %[1]s/wiki, tools: [search], namespaces: [granted, degraded]}
    - {name: tracker, url: %[1]s/away, tools: [search], namespaces: [degraded]}
`

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	env, err = testenv.Start(ctx)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(env.Stop)
	Expect(shop.Namespace(ctx, env, operatorNamespace)).To(Succeed())
	project, home = GinkgoT().TempDir(), GinkgoT().TempDir()
	Expect(testenv.WriteKubeconfig(filepath.Join(home, "kubeconfig"), env.Config, operatorNamespace)).To(Succeed())
	startServices()
	save(project, "config/alert-sources.yaml", fmt.Sprintf(settings, services.URL, services.Listener.Addr()))
	save(project, "runbooks/common/README.md", "# Kiosk\nThe kiosk sells tram tickets.\npassword="+password+"\n")
	save(project, "runbooks/ferry/README.md", "# Ferry\nThe ferry sails at dawn.\n")

	_, sandbox := start([]string{
		`AGENT_SAFETY_COMMAND_VALIDATION_MODE=whitelist`,
		`AGENT_SAFETY_ASK_LLM_ON_UNKNOWN=true`,
		`AGENT_SAFETY_COMMAND_WHITELIST_JSON=[{"pattern": "^cp\\s", "exclude_pattern": "(?i)\\.BAK$", "description": "copy"}]`,
	}, "sandbox")
	serve, gateway = start([]string{
		"INQUEST_WEBHOOK_TOKEN=" + webhookToken, "AI_AGENT_API_KEY=" + apiKey, "AI_AGENT_API_KEY_NAMESPACES=*",
		"AGENT_MODEL=large", "ANTHROPIC_API_KEY=" + scripted.Key, "ANTHROPIC_BASE_URL=" + model.URL,
		"AGENT_MAX_TOKENS=9000", "AGENT_THINKING_ENABLED=true", "AGENT_THINKING_BUDGET=3000", "AGENT_SHOW_THINKING=true",
		"AGENT_COMPACTION_THRESHOLD=50000", "AGENT_WORKING_DIR=" + project, "AGENT_SANDBOX_URL=" + sandbox,
		"AGENT_FILES=runbooks/common,ferry=runbooks/ferry",
		"GITEA_URL=" + services.URL, "GITEA_TOKEN=" + forgeToken,
		"GITHUB_API_URL=" + services.URL, "GITHUB_TOKEN=" + forgeToken,
		"GITLAB_URL=" + services.URL, "GITLAB_TOKEN=" + fakegitlab.Token,
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + services.URL, "OTEL_BSP_SCHEDULE_DELAY=100",
	}, "serve", "--auto-approve-safe")
	Eventually(get).WithArguments(ctx, "", "/ready").Should(HaveField("Status", 200))
})

var _ = AfterEach(func() { Expect(model.Refusals()).To(BeEmpty()) })

// run starts the program with no variable but these, and ends it with the spec or the suite.
func run(variables []string, args ...string) *gexec.Session {
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	command := exec.Command(self, args...)
	command.Dir = project
	command.Env = []string{"HOME=" + home, "TMPDIR=" + home, "KUBECONFIG=" + filepath.Join(home, "kubeconfig")}
	command.Env = append(command.Env, variables...)
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { Eventually(session.Terminate()).Should(gexec.Exit()) })
	return session
}

var started = regexp.MustCompile(`"msg":"Started".*"addr":"([\d.:]+)"`)

// start runs a role on a free port, and gives its URL.
func start(variables []string, args ...string) (*gexec.Session, string) {
	session := run(variables, append(args, "--addr", "127.0.0.1:0")...)
	Eventually(session.Err).Should(gbytes.Say(started.String()))
	return session, "http://" + string(started.FindSubmatch(session.Err.Contents())[1])
}

func save(folder, name, text string) {
	Expect(os.CopyFS(folder, fstest.MapFS{name: {Data: []byte(text)}})).To(Succeed())
}
