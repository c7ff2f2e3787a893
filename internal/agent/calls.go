package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/model"
	"inquest.dev/inquest/internal/records"
)

const (
	maxActions     = 1000
	maxActionBytes = 2 << 10
	// maxCounted is the bound on status.model.toolCalls.
	maxCounted = 32
)

var (
	// endingTools are never withheld from the main agent.
	endingTools = []string{tools.Complete, tools.Escalate}
	// mainTools are never given to a subagent.
	mainTools = []string{tools.Complete, tools.Escalate, tools.Task, tools.Delegate, tools.ActivateSkill}
	// orderedTools change what a later call of the same turn does.
	orderedTools = []string{tools.ActivateSkill, tools.EnterPlanMode, tools.Batch, tools.Complete, tools.Escalate}
)

// permits applies every restriction. Each can only narrow.
func (r *run) permits(who *participant, name string) bool {
	if who.name == "" && slices.Contains(endingTools, name) {
		return true
	}
	limits := r.Spec.Constraints
	switch {
	case !r.hasUseFor(name),
		len(limits.Tools) > 0 && !tools.Lists(limits.Tools, name), tools.Lists(limits.ForbiddenOperations, name),
		who.name != "" && slices.Contains(mainTools, name), len(who.tools) > 0 && !tools.Lists(who.tools, name):
		return false
	}
	var bySkills []string
	r.change(func(state *transcript) {
		for _, active := range state.Skills {
			if skill := r.library.Skills[active]; skill != nil {
				bySkills = append(bySkills, skill.AllowedTools...)
			}
		}
	})
	return len(bySkills) == 0 || tools.Lists(bySkills, name)
}

// hasUseFor is false of a tool that could only say that it has nothing, since every request pays for its schema.
func (r *run) hasUseFor(name string) bool {
	has := func(is func(*evidence.Item) bool) bool { return slices.ContainsFunc(r.store.all(), is) }
	switch name {
	case tools.GetResources:
		return has(func(item *evidence.Item) bool { return isDerived(item) && item.Title == titleResources })
	case tools.GetNeighbours:
		return has(isVerdict)
	case tools.GetIssues:
		return len(r.repositories()) > 0 && !r.heldToPaths()
	case tools.SearchRecords:
		return r.Postmortems != nil
	}
	tool, _ := tools.Named(name)
	isOfGit := func(item *evidence.Item) bool {
		return item.IsChange(evidence.ChangeCommit) || item.Type == string(evidence.CheckFile)
	}
	return tools.Install{
		Sandbox: r.sandbox != nil, Files: len(r.teamFiles) > 0, AllowList: r.mayFetch,
		Repositories: name == tools.GetGit && (len(r.repositories()) > 0 || has(isOfGit)),
		Traces: name == tools.GetTraces && (r.Live != nil && r.Reread != nil && r.Live.HasDeep(evidence.SourceTraces) ||
			has(isTrace)),
	}.Offers(tool)
}

func (r *run) offered(who *participant) []model.Tool {
	var all []model.Tool
	for _, tool := range tools.All() {
		all = append(all, offer(tool))
	}
	for _, tool := range r.remote {
		all = append(all, tool.Tool)
	}
	return slices.DeleteFunc(all, func(tool model.Tool) bool { return !r.permits(who, tool.Name) })
}

// callAll gives one result for each call, in their order.
func (r *run) callAll(ctx context.Context, who *participant, calls []model.Call, parallel bool) []model.Message {
	parallel = parallel && !slices.ContainsFunc(calls, func(call model.Call) bool {
		tool, _ := tools.Named(call.Name)
		return tool.Sandbox || slices.Contains(orderedTools, call.Name)
	})
	results := make([]model.Message, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		switch {
		case i >= maxCalls:
			results[i] = model.Message{
				Role:   model.RoleTool,
				CallID: call.ID,
				Failed: true,
				Text:   fmt.Sprintf("Error: only %d calls run at a time.", maxCalls),
			}
		case parallel:
			running.Go(func() { results[i] = r.call(ctx, who, call) })
		default:
			results[i] = r.call(ctx, who, call)
		}
	}
	running.Wait()
	return results
}

// call runs a tool and records it. A failure is a result, which the model can learn from.
func (r *run) call(ctx context.Context, who *participant, call model.Call) model.Message {
	label := call.Name
	if _, builtIn := tools.Named(label); !builtIn && r.remote.named(label) == nil {
		label = "unknown"
	}
	ctx, span := startTool(ctx, label)
	began := time.Now()
	text, err := r.dispatch(ctx, who, call)
	r.endSpan(span, err)
	toolsCalled.WithLabelValues(label, resultLabel(err)).Inc()
	if err != nil {
		text = "Error: " + clip.Text(r.scrub(err.Error()), 2048)
	}
	r.change(func(state *transcript) {
		action := records.Action{
			Step: int(
				state.Steps,
			),
			Agent:          who.name,
			Tool:           call.Name,
			Input:          clip.Text(string(call.Arguments), maxActionBytes),
			Output:         clip.Text(text, maxActionBytes),
			Failed:         err != nil,
			At:             began.UTC(),
			DurationMillis: time.Since(began).Milliseconds(),
		}
		if len(r.actions) >= maxActions {
			action.Input, action.Output = clip.Text(action.Input, 128), clip.Text(action.Output, 128)
		}
		r.actions = append(r.actions, action)
		if state.ToolCalls == nil {
			state.ToolCalls = map[string]int32{}
		}
		if state.ToolCalls[label] > 0 || len(state.ToolCalls) < maxCounted {
			state.ToolCalls[label]++
		}
		if r.Watch != nil {
			r.Watch(action)
		}
	})
	return model.Message{Role: model.RoleTool, CallID: call.ID, Text: cmp.Or(text, "(no output)"), Failed: err != nil}
}

func (r *run) dispatch(ctx context.Context, who *participant, call model.Call) (string, error) {
	tool, builtIn := tools.Named(call.Name)
	remote := r.remote.named(call.Name)
	switch {
	case !r.takeAction(who):
		return "", errors.New("you have no actions left; give your answer now")
	case !builtIn && remote == nil:
		return "", fmt.Errorf("there is no tool %q", call.Name)
	case !r.permits(who, call.Name):
		return "", fmt.Errorf("the tool %s is not allowed here", call.Name)
	case call.Broken:
		return "", errors.New("the arguments were cut off, too long or not a JSON object, so the tool did not run")
	case remote != nil:
		return r.callRemote(ctx, remote, call.Arguments)
	}
	arguments, err := tool.Decode(call.Arguments)
	if err != nil {
		return "", err
	}
	if tool.Sandbox {
		return r.inFolder(ctx, arguments)
	}
	switch arguments := arguments.(type) {
	case *tools.BatchArguments:
		return r.batch(ctx, who, arguments)
	case *tools.SkillArguments:
		return r.activateSkill(arguments)
	case *tools.TaskArguments:
		return r.task(ctx, arguments)
	case *tools.DelegateArguments:
		return r.delegate(ctx, arguments)
	case *tools.PlanModeArguments:
		r.change(func(state *transcript) { state.PlanMode = true })
		return "Plan mode is on. Edits become a diff for review, and commands that could write do not run.", nil
	case *tools.ReportArguments:
		r.change(func(state *transcript) { state.Progress = clip.Text(arguments.Message, 256) })
		return "Noted.", nil
	case *tools.Conclusion:
		return r.conclude(arguments)
	case *tools.EscalateArguments:
		return r.escalate(arguments)
	}
	return r.read(ctx, arguments)
}

func (r *run) takeAction(who *participant) bool {
	if who.name == "" {
		return true
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	who.left--
	return who.left >= 0
}

// batch puts each call through the same checks as one made alone.
func (r *run) batch(ctx context.Context, who *participant, arguments *tools.BatchArguments) (string, error) {
	if len(arguments.Calls) > maxCalls {
		return "", fmt.Errorf("a batch has at most %d calls", maxCalls)
	}
	var calls []model.Call
	for _, call := range arguments.Calls {
		if call.Name == tools.Batch {
			return "", errors.New("a batch cannot hold a batch")
		}
		calls = append(calls, model.NewCall("", clip.Prefix(call.Name, 64), call.Arguments))
	}
	var text strings.Builder
	for i, result := range r.callAll(ctx, who, calls, arguments.Parallel) {
		fmt.Fprintf(&text, "%d. %s\n%s\n", i+1, calls[i].Name, result.Text)
	}
	return text.String(), nil
}
