package config

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/platform/egress"
)

func agentFrom(environment string) (agent.Settings, error) {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(environment) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	settings := agent.DefaultSettings()
	err := loadAgent(&settings, func(name string) string { return values[name] }, egress.Settings{})
	return settings, err
}

func TestAKeyGoesOnlyToItsOwnServer(t *testing.T) {
	for environment, want := range map[string][3]string{
		"AGENT_MODEL=m":                                                                                           {"openai", "", ""},
		"AGENT_MODEL=m OPENAI_API_KEY=o":                                                                          {"openai", "https://api.openai.com/v1", "o"},
		"AGENT_MODEL=m ANTHROPIC_API_KEY=a":                                                                       {"anthropic", "https://api.anthropic.com", "a"},
		"AGENT_MODEL=claude-x ANTHROPIC_API_KEY=a OPENAI_API_KEY=o":                                               {"anthropic", "https://api.anthropic.com", "a"},
		"AGENT_MODEL=claude-x ANTHROPIC_API_KEY=a OPENAI_BASE_URL=http://localhost:1":                             {"openai", "http://localhost:1", ""},
		"AI_AGENT_MODEL_NAME=m AI_AGENT_MODEL_PROVIDER=zhipu AI_AGENT_API_KEY=k":                                  {"openai", "", ""},
		"AI_AGENT_MODEL_NAME=m AI_AGENT_MODEL_PROVIDER=zhipu OPENAI_API_KEY=o":                                    {"openai", "", "o"},
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=anthropic ANTHROPIC_BASE_URL=http://localhost:1/":                     {"anthropic", "http://localhost:1/", ""},
		"AGENT_MODEL=eu.anthropic.claude-x AGENT_MODEL_PROVIDER=bedrock AWS_REGION=eu-west-1 ANTHROPIC_API_KEY=a": {"anthropic", "https://bedrock-runtime.eu-west-1.amazonaws.com", ""},
		"AGENT_MODEL=google/gemini AGENT_MODEL_PROVIDER=vertex GOOGLE_CLOUD_PROJECT=p OPENAI_API_KEY=o":           {"openai", "https://aiplatform.googleapis.com/v1/projects/p/locations/global", ""},
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=bedrock OPENAI_BASE_URL=http://localhost:1":                           {"openai", "", ""},
	} {
		settings, err := agentFrom(environment)
		NewWithT(t).Expect([3]string{settings.Provider, settings.URL, settings.Key}, err).To(Equal(want), environment)
		NewWithT(t).Expect(settings.Enabled()).To(BeTrue())
	}
}

func TestLowAgentSettingsAreRaised(t *testing.T) {
	NewWithT(t).Expect(agentFrom("AGENT_COMPACTION_THRESHOLD=5 AGENT_THINKING_BUDGET=5")).To(
		And(HaveField("CompactionThreshold", int64(10_000)), HaveField("ThinkingBudget", int64(1024))))
}

func TestABadAgentSettingIsNamed(t *testing.T) {
	for _, environment := range []string{
		"AGENT_MODEL_USE=sometimes", "AGENT_MAX_STEPS=0", "AGENT_MAX_TOKENS=many", "AGENT_TIMEOUT=5", "AGENT_SHOW_THINKING=perhaps",
		"AGENT_MODEL_PROVIDER=other", "AGENT_THINKING_BUDGET=20000 AGENT_THINKING_ENABLED=true", "OPENAI_BASE_URL=http://models.test AGENT_MODEL=m",
		"AGENT_SANDBOX_URL=sandbox", "AGENT_MODEL_API=both", "AGENT_FILES=Shop=/x", "AGENT_SAFETY_COMMAND_VALIDATION_MODE=none", `AGENT_SAFETY_COMMAND_WHITELIST_JSON=[{"pattern":"("}]`,
		`AGENT_SAFETY_COMMAND_WHITELIST_JSON=[{"pattern":"a","exclude":"b"}]`, `AGENT_SAFETY_COMMAND_WHITELIST_JSON=[{}]`,
	} {
		name, _, _ := strings.Cut(environment, "=")
		_, err := agentFrom(environment)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(name)))
	}
}

func TestOnlyTheToolsThatCanWorkAreListed(t *testing.T) {
	namesIn := func(environment string, change func(*Config)) (names []string) {
		settings, err := agentFrom(environment)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		config := &Config{Agent: settings}
		change(config)
		for _, tool := range config.Tools(false) {
			names = append(names, tool.Name)
		}
		return names
	}
	g, unchanged := NewWithT(t), func(*Config) {}
	g.Expect(namesIn("", unchanged)).To(And(ContainElement("get_logs"),
		Not(ContainElement(BeElementOf("bash", "run_command", "read_file", "fetch", "get_git", "get_traces")))))
	g.Expect(namesIn("AGENT_FILES=/runbooks", unchanged)).
		To(And(ContainElement("read_file"), Not(ContainElement("bash"))))
	g.Expect(namesIn("AGENT_SANDBOX_URL=http://localhost:1", func(c *Config) {
		c.Egress.Allow, c.Agent.MCPServers = []string{"a.test"}, []agent.MCPServer{{Name: "kb", Tools: []string{"a.b"}}}
	})).To(ContainElements("bash", "run_command", "write_file", "fetch", "kb_a_b"))
}

func TestAnInstallWithNoModelOffersNoTool(t *testing.T) {
	for _, c := range []struct {
		environment          string
		investigates, offers bool
	}{
		{"AGENT_MODEL=m", true, true},
		{"", true, false},
		{"", false, true},
		{"AGENT_MODEL=m AGENT_MODEL_USE=never", false, false},
	} {
		settings, err := agentFrom(c.environment)
		offers := len((&Config{Agent: settings}).Tools(c.investigates)) > 0
		NewWithT(t).Expect(offers, err).To(Equal(c.offers), "%+v", c)
	}
}

func TestWhatAProviderLacksIsNamedAndStopsNothing(t *testing.T) {
	const local = " OPENAI_BASE_URL=http://localhost:1"
	for environment, missing := range map[string]string{
		"":                      "",
		"AGENT_MODEL=m" + local: "",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=ollama" + local:                 "",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=zhipu OPENAI_API_KEY=o" + local: "",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=bedrock AWS_REGION=eu-west-1":   "",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=zhipu AGENT_MODEL_USE=never":    "",
		"AGENT_MODEL=m": "the model m needs OPENAI_BASE_URL, or OPENAI_API_KEY, or ANTHROPIC_API_KEY",
		"AGENT_MODEL=m OPENAI_BASE_URL=https://api.openai.com/v1":                "the model m needs OPENAI_API_KEY",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=anthropic OPENAI_API_KEY=o":          "the provider anthropic needs ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=ollama":                              "the provider ollama needs OPENAI_BASE_URL",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=azure OPENAI_API_KEY=o":              "the provider azure needs OPENAI_BASE_URL",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=deepseek" + local:                    "the provider deepseek needs OPENAI_API_KEY",
		"AGENT_MODEL=m AGENT_MODEL_PROVIDER=bedrock":                             "the provider bedrock needs AWS_REGION",
		"AGENT_MODEL_PROVIDER=vertex":                                            "the provider vertex needs AGENT_MODEL and GOOGLE_CLOUD_PROJECT",
		"AI_AGENT_MODEL_NAME=m AI_AGENT_MODEL_PROVIDER=zhipu AI_AGENT_API_KEY=k": "the provider zhipu needs OPENAI_BASE_URL and OPENAI_API_KEY; AI_AGENT_API_KEY is for callers, and is never sent to a model",
	} {
		NewWithT(t).Expect(agentFrom(environment)).To(HaveField("Missing", missing), environment)
	}
}
