package agent

import (
	"encoding/json"
	"time"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/duration"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/platform/model/cloud"
	"inquest.dev/inquest/internal/sandbox"
)

// ModelUse says when a model runs.
type ModelUse string

// With UseAuto, the model runs for a question, and where the rules leave something open.
const (
	UseAuto   ModelUse = "auto"
	UseAlways ModelUse = "always"
	UseNever  ModelUse = "never"
)

// The two APIs that a model's server can have.
const (
	ProviderOpenAI    = "openai"
	ProviderAnthropic = "anthropic"
)

// The two APIs of ProviderOpenAI.
const (
	APIChat      = "chat"
	APIResponses = "responses"
)

// Settings say which model takes over from the rules, and within what limits.
type Settings struct {
	Model    string   `json:"model"`
	Use      ModelUse `json:"use"`
	Provider string   `json:"provider"`
	URL      string   `json:"url"`
	// API is chat or responses. When left out, a server that refuses the first is asked with the second.
	API string `json:"api"`
	// Cloud follows from the provider's name. It is zero unless a cloud's own credentials are used.
	Cloud cloud.Account `json:"-"`
	// Missing says which variables the model needs and was not given. It is empty if there are none.
	Missing string `json:"-"`
	// Key comes from the environment alone.
	Key string `json:"-"`
	// ModelAliases give the models that a subagent means by haiku, sonnet or opus.
	ModelAliases map[string]string `json:"modelAliases"`

	MaxTokens       int64  `json:"maxTokens"`
	MaxTokensField  string `json:"maxTokensField"`
	ThinkingEnabled bool   `json:"thinkingEnabled"`
	ThinkingBudget  int64  `json:"thinkingBudget"`
	ShowThinking    bool   `json:"showThinking"`

	MaxSteps              int64             `json:"maxSteps"`
	RunTokens             int64             `json:"runTokens"`
	DailyTokens           int64             `json:"dailyTokens"`
	Timeout               duration.Positive `json:"timeout"`
	MaxConcurrentRequests int64             `json:"maxConcurrentRequests"`
	CompactionThreshold   int64             `json:"compactionThreshold"`
	TranscriptTTL         duration.Positive `json:"transcriptTTL"`

	// WorkingDir is where the folders of skills and subagents are looked for.
	WorkingDir string `json:"workingDir"`
	// Files names, for a namespace or for AllNamespaces, a folder that its runs may read.
	Files      map[string]string `json:"files"`
	MCPServers []MCPServer       `json:"mcpServers"`
	SandboxURL string            `json:"sandboxURL"`
	Safety     sandbox.Safety    `json:"safety"`
}

// MCPServer is a server whose listed tools a model may call.
type MCPServer struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// TokenEnv names the variable that holds Token.
	TokenEnv string   `json:"tokenEnv"`
	Token    string   `json:"-"`
	Tools    []string `json:"tools"`
	// Namespaces are those whose Investigations may use it. When left out, all may.
	Namespaces []string `json:"namespaces"`
}

// DefaultSettings name no model.
func DefaultSettings() Settings {
	return Settings{
		Use:                   UseAuto,
		MaxTokens:             20_000,
		MaxTokensField:        "max_tokens",
		ThinkingBudget:        10_000,
		MaxSteps:              20,
		RunTokens:             500_000,
		DailyTokens:           5_000_000,
		Timeout:               duration.Positive{Duration: 5 * time.Minute},
		MaxConcurrentRequests: 4,
		CompactionThreshold:   160_000,
		TranscriptTTL:         duration.Positive{Duration: 24 * time.Hour},
		WorkingDir:            ".",
		Safety:                sandbox.Safety{CommandValidationMode: sandbox.Whitelist, AskOnUnknown: true},
	}
}

// Enabled reports whether a model may run at all.
func (s *Settings) Enabled() bool { return s.Model != "" && s.Use != UseNever }

// AllNamespaces is the key in Files of the folder that every run may read.
const AllNamespaces = "*"

// Offered lists the tools that a model may be given, as far as the settings tell.
func (s *Settings) Offered(install tools.Install) (offered []tools.Tool) {
	install.Sandbox, install.Files = s.SandboxURL != "", len(s.Files) > 0
	offered = lists.Filter(tools.All(), install.Offers)
	if alias, _ := tools.Named(tools.Bash); install.Sandbox {
		alias.Name, alias.Description = tools.RunCommand, "Another name for bash."
		offered = append(offered, alias)
	}
	for _, server := range s.MCPServers {
		for _, name := range server.Tools {
			offered = append(offered, tools.Tool{
				Name: server.offeredName(name), Description: "A tool of the MCP server " + server.Name + ".",
				Parameters: json.RawMessage("{}"),
			})
		}
	}
	return offered
}

func (s MCPServer) offeredName(tool string) string {
	return clip.Prefix(s.Name+"_"+illegalInName.ReplaceAllString(tool, "_"), 64)
}
