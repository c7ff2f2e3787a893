package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/internal/recovery"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	return loadAs(t, "inquest.yaml", text)
}

func loadAs(t *testing.T, name, text string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return Load(path)
}

func TestDefaults(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("INQUEST_WEBHOOK_TOKEN", "from-a-file\n")
	config, err := Load("")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(config.Addr).To(Equal(":8080"))
	g.Expect(config.Recovery.Hold.Duration).To(Equal(time.Minute))
	g.Expect(config.WebhookToken).To(Equal("from-a-file"))
	g.Expect(load(t, "# nothing set\n")).To(Equal(config))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"plain":        "recovery:\n  hold: 90s\n",
		"Windows":      "\ufeffrecovery:\r\n  hold: 90s\r\n",
		"with a start": "---\nrecovery: {hold: \"1m30s\"}",
		"JSON":         `{"recovery": {"hold": "90s"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			config, err := load(t, text)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(config.Recovery.Rules()).To(Equal(recovery.Rules{
				Hold: 90 * time.Second, Timeout: 10 * time.Minute, Watch: 15 * time.Minute, WatchInterval: 30 * time.Second,
			}))
		})
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for text, named := range map[string]string{
		"recovery: {holdd: 1m}":                          `"recovery.holdd"`,
		"loglevel: info":                                 `"loglevel"`,
		"recovery: {hold: soon}":                         `recovery.hold: expected a positive duration such as 90s, not "soon"`,
		"recovery: {hold: 60}":                           "recovery.hold",
		"recovery: {timeout: -1m}":                       "recovery.timeout",
		"recovery: 1m":                                   "recovery: expected keys and values",
		"logLevel: loud":                                 "logLevel",
		"addr: 8080":                                     "addr",
		"addr: localhost":                                "addr",
		"logLevel: info\nlogLevel: warn":                 `"logLevel"`,
		"executor: {approvers: two}":                     "executor.approvers",
		"executor: {operations: [Delete]}":               "executor.operations",
		"executor: {namespaces: {shop: {approvers: 9}}}": "executor.namespaces.shop.approvers",
		"- a list":                                       "expected keys and values",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := load(t, text)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(named)))
		})
	}
}
