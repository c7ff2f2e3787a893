package config

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/internal/gateway/auth"
)

const serviceInTOML = `# For the gateway.
clusterName = "prod-eu"
recovery.hold = "90s"

[service]
max_concurrent_tasks = 4
default_task_timeout = 120
max_task_timeout = 1_800
enable_metrics = false
log_level = "warn"

[service.cors]
allowed_origins = ["https://portal.test"]
allowed_methods = [
  "GET",
]
allowed_headers = ['Authorization']
allow_credentials = true

[service.rate_limiting]
requests_per_minute = 30
burst_size = 3
cleanup_interval_seconds = 45

[[sources]]
type = "grafana"
name = "boards"
webhook_path = "/alerts/boards"
`

func TestTOMLAsPeopleSaveIt(t *testing.T) {
	windows := "\ufeff" + strings.ReplaceAll(serviceInTOML, "\n", "\r\n")
	powerShell, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, text := range map[string]string{
		"plain.toml": serviceInTOML, "WINDOWS.TOML": windows, "utf-16.toml": string(powerShell),
		"no-newline.toml": strings.TrimSpace(serviceInTOML),
	} {
		NewWithT(t).Expect(loadAs(t, name, text)).To(And(
			HaveField("Service", Service{
				MaxConcurrentTasks: 4, DefaultTaskTimeout: 120, MaxTaskTimeout: 1800, MaxConnections: 256,
				LogLevel: new(LogLevel(slog.LevelWarn)),
				CORS: auth.CORS{
					AllowedOrigins: []string{"https://portal.test"}, AllowedMethods: []string{"GET"},
					AllowedHeaders: []string{"Authorization"}, AllowCredentials: true,
				},
				RateLimiting: auth.RateLimiting{RequestsPerMinute: 30, BurstSize: 3, CleanupIntervalSeconds: 45},
			}),
			HaveField("LogLevel", LogLevel(slog.LevelWarn)), HaveField("ClusterName", "prod-eu"),
			HaveField("Recovery.Hold.Seconds()", 90.0), HaveField("Sources", ConsistOf(HaveField("Path", "/alerts/boards"))),
		), name)
	}
	NewWithT(t).Expect(loadAs(t, "empty.toml", "# nothing set\n")).To(HaveField("Service", DefaultService()))
}

func TestBadTOMLIsRefusedWithItsCause(t *testing.T) {
	var manyKeys strings.Builder
	for i := range maxTOMLEntries {
		fmt.Fprintf(&manyKeys, "k%d=1\n", i)
	}
	for message, text := range map[string]string{
		`unknown field "service.max_tasks"`:             "[service]\nmax_tasks = 1",
		`unknown field "Service"`:                       "[Service]\nmax_task_timeout = 1",
		"service.max_task_timeout: expected int, not s": "[service]\nmax_task_timeout = '60'",
		"service.max_concurrent_tasks: must be pos":     "[service]\nmax_concurrent_tasks = 0",
		"line 2: toml: key addr":                        "addr = ':1'\naddr = ':2'",
		"line 3: ":                                      "\n[service]\nlog_level = info",
		"over the limit of 4 MiB":                       strings.Repeat("#", maxFileBytes+1),
		"nested more than":                              "a = " + strings.Repeat("[", 1<<20),
		"exceeded max depth":                            strings.Repeat("a.", 20_000) + "a = 1",
		"over the limit of 50000 keys":                  manyKeys.String(),
		"50000 keys and values":                         strings.Repeat("a.", 100_000) + "a = 1",
	} {
		NewWithT(t).Expect(loadAs(t, "inquest.toml", text)).Error().To(MatchError(ContainSubstring(message)))
	}
	for _, text := range []string{serviceInTOML, "[service]\nmax_task_timeout = 60\n"} {
		NewWithT(t).Expect(loadAs(t, "settings", text)).Error().To(MatchError(ContainSubstring("must end in .toml")))
	}
}

func TestARoleReadsTheUsualFileIfNoneIsNamed(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	g.Expect(RoleFile("")).To(BeEmpty())
	// So it is in ~/.kube.
	g.Expect(os.WriteFile("config", nil, 0o600)).To(Succeed())
	g.Expect(RoleFile("")).To(BeEmpty())

	t.Chdir(t.TempDir())
	g.Expect(os.Mkdir("config", 0o700)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join("config", "alert-sources.yaml"), []byte("addr: ':9100'"), 0o600)).To(Succeed())
	g.Expect(Load(RoleFile(""))).To(HaveField("Addr", ":9100"))
	g.Expect(RoleFile("other.yaml")).To(Equal("other.yaml"))
	g.Expect(Load("")).To(HaveField("Addr", DefaultAddr))
}
