package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/model"
	"inquest.dev/inquest/internal/records"
)

const (
	defaultActions = 20
	maxSubagents   = 8
	subagentRules  = "\n\nYou help with an incident on Kubernetes. " + dataRule +
		" When you are done, reply in a few sentences, with the telling lines of " +
		"evidence copied to the letter, each with its id."
)

func (r *run) activateSkill(a *tools.SkillArguments) (string, error) {
	skill := r.library.Skills[a.Name]
	switch {
	case skill == nil:
		return "", fmt.Errorf("there is no skill %q", a.Name)
	case a.File != "":
		text, err := skill.read(a.File)
		if err != nil {
			return "", fmt.Errorf("the skill has no readable file %q", a.File)
		}
		return r.scrub(text), nil
	}
	r.change(func(state *transcript) {
		if !slices.Contains(state.Skills, a.Name) {
			state.Skills = append(state.Skills, a.Name)
		}
	})
	if scripts := slices.Sorted(maps.Keys(skill.scripts())); len(scripts) > 0 && r.sandbox != nil {
		var top string
		if start := r.filePath(""); start != "." {
			top = strings.Repeat("../", 1+strings.Count(start, "/"))
		}
		return r.scrub(skill.Body + "\nbash runs its scripts: " + top + strings.Join(scripts, " "+top)), nil
	}
	return r.scrub(skill.Body), nil
}

func (r *run) task(ctx context.Context, a *tools.TaskArguments) (string, error) {
	definition := r.library.Subagents[a.Agent]
	if definition == nil {
		return "", fmt.Errorf("there is no subagent %q", a.Agent)
	}
	return r.spawn(ctx, definition, a.Prompt)
}

func (r *run) delegate(ctx context.Context, a *tools.DelegateArguments) (string, error) {
	return r.spawn(ctx, &Definition{
		Name:         clip.Text(cmp.Or(a.Name, "delegate"), 64),
		Body:         a.SystemPrompt,
		AllowedTools: a.AllowedTools,
		MaxActions:   min(a.MaxActions, defaultActions),
	}, a.Prompt)
}

// spawn runs a subagent in a conversation of its own. It shares the run's evidence, limits and budgets.
func (r *run) spawn(ctx context.Context, definition *Definition, prompt string) (answer string, err error) {
	var started int
	r.change(func(state *transcript) { state.Subagents++; started = state.Subagents })
	if started > maxSubagents {
		return "", fmt.Errorf("a run has at most %d subagents", maxSubagents)
	}
	ctx, span := startAgent(ctx, definition.Name)
	defer func() { r.endSpan(span, err) }()
	who := &participant{
		name:     definition.Name,
		model:    r.modelFor(definition.Model),
		system:   r.scrub(definition.Body) + subagentRules,
		tools:    definition.AllowedTools,
		thinking: r.thinkingBudget(definition.ThinkingEnabled, definition.ThinkingBudget),
		left:     cmp.Or(max(definition.MaxActions, 0), defaultActions),
	}
	messages := []model.Message{{Role: model.RoleUser, Text: cmp.Or(prompt, "Begin.")}}
	for {
		reply, err := r.ask(ctx, who, messages, r.offered(who))
		switch text := spoken(reply.Message.Text); {
		case err != nil:
			return "", err
		case len(reply.Message.Calls) == 0:
			if text == "" || strayCall.MatchString(text) {
				return "", errors.New("the subagent gave no answer")
			}
			return r.keep(typeOutput, records.SubagentAnswer+who.name, text, tools.View{}), nil
		case who.left <= 0:
			return "", errors.New("the subagent used up its actions, and gave no answer")
		}
		results := r.callAll(ctx, who, reply.Message.Calls, true)
		if who.left <= 0 {
			results[len(results)-1].Text += "\n\nYou have no actions left. Give your answer now."
		}
		messages = slices.Concat(messages, []model.Message{reply.Message}, results)
	}
}
