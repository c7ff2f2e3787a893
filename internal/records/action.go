package records

import (
	"slices"
	"strings"
	"time"

	"inquest.dev/inquest/internal/evidence"
)

// Action is one tool call of a model, redacted and cut to size.
type Action struct {
	// Step is the model's turn, from 1.
	Step int `json:"step"`
	// Agent names the subagent that made the call, if one did.
	Agent string `json:"agent,omitempty"`
	Tool  string `json:"tool"`
	// Input is the arguments as the model wrote them, which may not be valid JSON.
	Input          string    `json:"input"`
	Output         string    `json:"output"`
	Failed         bool      `json:"failed,omitempty"`
	At             time.Time `json:"at"`
	DurationMillis int64     `json:"durationMillis"`
}

// expired stands for words of a conversation that are no longer kept.
const expired = "(removed with the transcript)"

// WithoutConversation takes out a subagent's prompt and answer, which are a part of the conversation.
func (a Action) WithoutConversation() Action {
	// A batch repeats the calls in it. Their names may have been cut off, but a prompt's key comes before its text.
	inBatch := a.Tool == "batch_tool" && strings.Contains(a.Input, `prompt"`)
	// read_evidence may show the answer again.
	if a.Tool == "task" || a.Tool == "delegate" || inBatch || strings.Contains(a.Output, SubagentAnswer) {
		a.Input, a.Output = "{}", expired
	}
	return a
}

// SubagentAnswer begins the title of the piece that holds one.
const SubagentAnswer = "answer of the subagent "

// ForgetConversation takes out the transcript, and what subagents were told and said.
func (r *Record) ForgetConversation() {
	r.Transcript = nil
	r.Items = slices.DeleteFunc(r.Items,
		func(item *evidence.Item) bool { return strings.HasPrefix(item.Title, SubagentAnswer) })
	for i, action := range r.Actions {
		r.Actions[i] = action.WithoutConversation()
	}
}
