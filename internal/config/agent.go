package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/platform/egress"
)

const (
	minThinkingBudget      = 1024
	minCompactionThreshold = 10_000
)

// loadAgent lets the environment override the file, and checks the result. An error names the key.
func loadAgent(a *agent.Settings, getenv func(string) string, out egress.Settings) error {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	if err := readEnv(env, []variable{
		{"AI_AGENT_MODEL_NAME", &a.Model},
		{"AGENT_MODEL", &a.Model},
		{"AGENT_MODEL_USE", (*string)(&a.Use)},
		{"AI_AGENT_MODEL_PROVIDER", &a.Provider},
		{"AGENT_MODEL_PROVIDER", &a.Provider},
		{"AGENT_MODEL_API", &a.API},
		{"AGENT_MAX_TOKENS", &a.MaxTokens},
		{"AGENT_MAX_TOKENS_FIELD", &a.MaxTokensField},
		{
			"AGENT_THINKING_ENABLED",
			&a.ThinkingEnabled,
		},
		{"AGENT_THINKING_BUDGET", &a.ThinkingBudget},
		{"AGENT_SHOW_THINKING", &a.ShowThinking},
		{
			"AGENT_MAX_STEPS",
			&a.MaxSteps,
		},
		{"AGENT_RUN_TOKENS", &a.RunTokens},
		{"AGENT_DAILY_TOKENS", &a.DailyTokens},
		{"AGENT_TIMEOUT", &a.Timeout},
		{"AGENT_MAX_CONCURRENT_REQUESTS", &a.MaxConcurrentRequests},
		{"AGENT_COMPACTION_THRESHOLD", &a.CompactionThreshold},
		{
			"AGENT_TRANSCRIPT_TTL",
			&a.TranscriptTTL,
		},
		{"AGENT_WORKING_DIR", &a.WorkingDir},
		{"AGENT_SANDBOX_URL", &a.SandboxURL},
	}); err != nil {
		return err
	}
	if err := loadSafety(&a.Safety, env); err != nil {
		return err
	}
	if err := loadFiles(a, env("AGENT_FILES")); err != nil {
		return err
	}
	a.ThinkingBudget = max(a.ThinkingBudget, minThinkingBudget)
	a.CompactionThreshold = max(a.CompactionThreshold, minCompactionThreshold)
	for i := range a.MCPServers {
		a.MCPServers[i].Token = env(a.MCPServers[i].TokenEnv)
	}
	if err := cmp.Or(locateModel(a, env), validateAgent(a, out), validateServers(a, out)); err != nil {
		return fmt.Errorf("agent.%w", err)
	}
	return nil
}

// loadFiles reads FOLDER, which is for every namespace, or NAMESPACE=FOLDER, or several of those with commas.
func loadFiles(a *agent.Settings, variable string) error {
	if variable != "" {
		a.Files = map[string]string{}
		for entry := range strings.SplitSeq(variable, ",") {
			namespace, folder, named := strings.Cut(entry, "=")
			if !named {
				namespace, folder = agent.AllNamespaces, entry
			}
			a.Files[strings.TrimSpace(namespace)] = strings.TrimSpace(folder)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(a.Files)) {
		if a.Files[namespace] == "" || namespace != agent.AllNamespaces && len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf(`agent.files (AGENT_FILES): expected a namespace or "*", and a folder, not %q and %q`,
				namespace, a.Files[namespace])
		}
	}
	return nil
}

// Tools are those that this install can offer a model, and none if it has no model. Only a process that
// investigates is told the model's name, so any other goes by agent.use.
func (c *Config) Tools(investigates bool) []tools.Tool {
	if c.Agent.Use == agent.UseNever || investigates && !c.Agent.Enabled() {
		return []tools.Tool{}
	}
	install := tools.Install{AllowList: len(c.Egress.Allow) > 0, Traces: c.Jaeger.URL+c.Tempo.URL != ""}
	for _, grant := range c.Namespaces {
		install.Repositories = install.Repositories || len(grant.Repositories) > 0
	}
	return c.Agent.Offered(install)
}

func validateAgent(a *agent.Settings, out egress.Settings) error {
	switch {
	case !slices.Contains([]agent.ModelUse{agent.UseAuto, agent.UseAlways, agent.UseNever}, a.Use):
		return fmt.Errorf("use (AGENT_MODEL_USE): %q is not auto, always or never", a.Use)
	case !slices.Contains([]string{"", agent.APIChat, agent.APIResponses}, a.API):
		return fmt.Errorf("api (AGENT_MODEL_API): %q is not chat or responses", a.API)
	case a.MaxTokensField != "max_tokens" && a.MaxTokensField != "max_completion_tokens":
		return fmt.Errorf("maxTokensField (AGENT_MAX_TOKENS_FIELD): %q is not max_tokens or max_completion_tokens",
			a.MaxTokensField)
	case a.ThinkingEnabled && a.ThinkingBudget >= a.MaxTokens:
		return fmt.Errorf("thinkingBudget (AGENT_THINKING_BUDGET): %d must be less than maxTokens (AGENT_MAX_TOKENS), %d",
			a.ThinkingBudget, a.MaxTokens)
	case a.MaxSteps > 1000:
		return errors.New("maxSteps (AGENT_MAX_STEPS): must be at most 1000")
	}
	counts := map[string]int64{
		"maxTokens (AGENT_MAX_TOKENS)":                          a.MaxTokens,
		"maxSteps (AGENT_MAX_STEPS)":                            a.MaxSteps,
		"runTokens (AGENT_RUN_TOKENS)":                          a.RunTokens,
		"dailyTokens (AGENT_DAILY_TOKENS)":                      a.DailyTokens,
		"maxConcurrentRequests (AGENT_MAX_CONCURRENT_REQUESTS)": a.MaxConcurrentRequests,
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if counts[key] < 1 {
			return fmt.Errorf("%s: must be positive, not %d", key, counts[key])
		}
	}
	// Other programs read these variables too, so with no model they are none of our business.
	if err := out.CheckConfigured(a.URL); a.Enabled() && a.URL != "" && err != nil {
		return fmt.Errorf("url (%s_BASE_URL): %w", strings.ToUpper(a.Provider), err)
	}
	if err := out.CheckConfigured(a.SandboxURL); a.SandboxURL != "" && err != nil {
		return fmt.Errorf("sandboxURL (AGENT_SANDBOX_URL): %w", err)
	}
	return nil
}

var serverName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,23}$`)

func validateServers(a *agent.Settings, out egress.Settings) error {
	taken := map[string]bool{}
	for i, server := range a.MCPServers {
		switch err := out.CheckConfigured(server.URL); {
		case !serverName.MatchString(server.Name) || taken[server.Name]:
			return fmt.Errorf(
				"mcpServers[%d].name: expected a name of its own, of up to 24 lower-case letters, digits and hyphens", i)
		case err != nil:
			return fmt.Errorf("mcpServers[%d].url: %w", i, err)
		case len(server.Tools) == 0:
			return fmt.Errorf("mcpServers[%d].tools: list the tools that a model may call", i)
		}
		taken[server.Name] = true
	}
	return nil
}

// variable is an environment variable, and a pointer to the setting that it overrides.
type variable struct {
	name    string
	setting any
}

func readEnv(env func(string) string, variables []variable) error {
	for _, v := range variables {
		value := env(v.name)
		if value == "" {
			continue
		}
		var err error
		var expected string
		switch setting := v.setting.(type) {
		case *string:
			*setting = value
		case *bool:
			*setting, err = strconv.ParseBool(value)
			expected = "true or false"
		case *int64:
			*setting, err = strconv.ParseInt(value, 10, 64)
			expected = "a whole number"
		case *Duration:
			err, expected = setting.UnmarshalJSON([]byte(value)), "a positive duration such as 90s"
		}
		if err != nil {
			return fmt.Errorf("%s: expected %s, not %q", v.name, expected, value)
		}
	}
	return nil
}
