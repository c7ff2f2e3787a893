package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/platform/egress"
	"inquest.dev/inquest/internal/platform/model"
	"inquest.dev/inquest/internal/platform/model/anthropic"
	"inquest.dev/inquest/internal/platform/model/cloud"
	"inquest.dev/inquest/internal/platform/model/openai"
	"inquest.dev/inquest/internal/records"
)

// usefulContext is the least in which a run is not compacted at every turn, in tokens.
const usefulContext = 16_000

// connection is one model, with what its server's refusals have taught.
type connection struct {
	model.Fitting
	// either is nil unless the server chooses between OpenAI's APIs.
	either *openai.Either
}

func (a *Agent) chat(name string) (*connection, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if chat := a.chats[name]; chat != nil {
		return chat, nil
	}
	settings := &a.Settings
	if settings.URL == "" {
		return nil, errors.New("the model has no address: " + cmp.Or(settings.Missing, "set OPENAI_BASE_URL"))
	}
	client, err := a.out.Configured(settings.URL, egress.Limits{Bytes: 4 << 20, Time: settings.Timeout.Duration})
	if err != nil {
		return nil, err
	}
	endpoint := model.Endpoint{URL: settings.URL, Key: settings.Key, Model: name, Client: client}
	isAnthropic := settings.Provider == ProviderAnthropic
	if settings.Cloud.Vendor != "" {
		endpoint = settings.Cloud.Reach(endpoint)
		isAnthropic = settings.Cloud.Vendor != cloud.Azure && cloud.IsClaude(name)
	}
	chat, retrying := &connection{}, model.RetryingClient{Slots: a.slots, Pause: a.pause}
	switch completions := openai.New(endpoint, settings.MaxTokensField == "max_completion_tokens"); {
	case isAnthropic:
		retrying.Chat = anthropic.New(endpoint)
	case settings.API == APIChat:
		retrying.Chat = completions
	case settings.API == APIResponses:
		retrying.Chat = openai.NewResponses(endpoint)
	default:
		chat.either = &openai.Either{Chat: completions, Responses: openai.NewResponses(endpoint)}
		retrying.Chat = chat.either
	}
	chat.Chat, a.chats[name] = retrying, chat
	return chat, nil
}

// compactionThreshold is the setting, or two thirds of a smaller context.
func (a *Agent) compactionThreshold() int64 {
	if chat, err := a.chat(a.Settings.Model); err == nil && chat.Limits().Context > 0 {
		return min(a.Settings.CompactionThreshold, chat.Limits().Context*2/3)
	}
	return a.Settings.CompactionThreshold
}

// withAdvice adds to a server's refusal the setting that would cure it.
func (a *Agent) withAdvice(err error) error {
	if advice := a.adviceOn(err); advice != "" {
		return fmt.Errorf("%w (%s)", err, advice)
	}
	return err
}

func (a *Agent) adviceOn(err error) string {
	key, address := strings.ToUpper(a.Settings.Provider)+"_API_KEY", strings.ToUpper(a.Settings.Provider)+"_BASE_URL"
	switch a.Settings.Cloud.Vendor {
	case cloud.Bedrock:
		key, address = "the pod's IAM role, AWS_ACCESS_KEY_ID or AWS_BEARER_TOKEN_BEDROCK", "AWS_REGION"
	case cloud.Vertex:
		key, address = "the pod's workload identity or GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_LOCATION"
	case cloud.Azure:
		key = "the pod's workload identity, AZURE_CLIENT_ID or OPENAI_API_KEY"
	}
	_, unauthorized := errors.AsType[*model.CredentialError](err)
	switch failure, answered := errors.AsType[*model.Error](err); {
	case unauthorized, answered && (failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden):
		return "check " + key
	case !answered:
		return ""
	case model.IsContextFull(err):
		return fmt.Sprintf("give the model a context of %d tokens or more, or lower AGENT_COMPACTION_THRESHOLD",
			usefulContext)
	case model.IsReplyTooLong(err):
		return "lower AGENT_MAX_TOKENS"
	case a.Settings.API == APIChat && failure.Mentions("/responses", "responses api"):
		return "set AGENT_MODEL_API=responses"
	case failure.Status == http.StatusNotFound && a.Settings.API != "":
		return "check AGENT_MODEL, AGENT_MODEL_API and " + address
	case failure.Status == http.StatusNotFound:
		return "check AGENT_MODEL and " + address
	case a.Settings.ThinkingEnabled && failure.Mentions("thinking", "reasoning"):
		return "set AGENT_THINKING_ENABLED=false"
	}
	return ""
}

// Check sends a run's own prompt and tools, asks for one call, and replays that with a result. It says what went
// wrong, or else which settings would spare each process a refused request.
func (a *Agent) Check(ctx context.Context) (settings []string, err error) {
	r, err := a.resume(Case{Record: &records.Record{Diagnosis: &diagnose.Result{}}})
	if err != nil {
		return nil, err
	}
	r.library = LoadLibrary(a.Settings.WorkingDir)
	request := model.Request{
		System: r.systemPrompt(), MaxTokens: a.Settings.MaxTokens, ThinkingBudget: a.thinkingBudget(nil, 0),
		Messages: []model.Message{{
			Role: model.RoleUser, Text: `This is a test. Call report_investigation once, with the message "ready".`,
		}},
	}
	for _, tool := range tools.All() {
		request.Tools = append(request.Tools, offer(tool))
	}
	reply, err := a.complete(ctx, a.Settings.Model, request)
	if err != nil {
		return nil, errors.New(a.scrub(err.Error()))
	}
	if len(reply.Message.Calls) == 0 {
		return nil, fmt.Errorf(
			"the model called no tool; see that it can, and that its server parses tool calls. It said: %.200q",
			a.scrub(reply.Message.Text))
	}
	request.Messages = append(request.Messages, reply.Message)
	for _, call := range reply.Message.Calls {
		tool, known := tools.Named(call.Name)
		if known {
			_, err = tool.Decode(call.Arguments)
		}
		if !known || err != nil {
			return nil, fmt.Errorf("the model made a call that it was not asked for: %.200q",
				a.scrub(call.Name+" "+string(call.Arguments)))
		}
		request.Messages = append(request.Messages, model.Message{Role: model.RoleTool, CallID: call.ID, Text: "Noted."})
	}
	if _, err := a.complete(ctx, a.Settings.Model, request); err != nil {
		return nil, errors.New("the server did not take the tool's result: " + a.scrub(err.Error()))
	}
	chat, err := a.chat(a.Settings.Model)
	if err != nil {
		return nil, err
	}
	return chat.lessons(), nil
}

func (c *connection) lessons() (settings []string) {
	if c.either != nil && c.either.Switched() {
		settings = append(settings, "AGENT_MODEL_API=responses")
	}
	limits := c.Limits()
	if limits.Context > 0 {
		limits.Reply = limits.Context / 4
		settings = append(settings, fmt.Sprint("AGENT_COMPACTION_THRESHOLD=", limits.Context*2/3))
	}
	if limits.Reply > 0 {
		settings = append(settings, fmt.Sprint("AGENT_MAX_TOKENS=", limits.Reply))
	}
	return settings
}
