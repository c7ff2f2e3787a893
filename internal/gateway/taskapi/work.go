package taskapi

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/internal/report"
)

// This file tells how a task was worked on: its plan, its steps and its figures.

// maxModerateCalls is one look each at the objects, events, logs, changes and metrics.
const maxModerateCalls = 5

func planOf(investigation *v1alpha1.Investigation, steps int) *tasks.Plan {
	plan := &tasks.Plan{
		Understanding: fmt.Sprintf("A question about the namespace %s: %s",
			investigation.Namespace, investigation.Spec.Title),
		Approach:   "Read the namespace's objects, events and logs, and apply the rules to them.",
		Complexity: tasks.ComplexitySimple, EstimatedSteps: steps,
		CreatedAt: timeOf(investigation.Status.StartedAt),
	}
	if !investigation.Status.Phase.Final() {
		plan.EstimatedSteps++ // The conclusion.
	}
	if model := investigation.Status.Model; model != nil {
		plan.Approach += " Then have the model " + model.Name + " go on from what they found."
		plan.Requirements, plan.Complexity = slices.Sorted(maps.Keys(model.ToolCalls)), complexityOf(model.ToolCalls)
	}
	return plan
}

func complexityOf(calls map[string]int32) tasks.Complexity {
	var count int32
	for tool, times := range calls {
		// The calls in a batch are counted themselves.
		if !slices.Contains([]string{tools.Report, tools.Complete, tools.Escalate, tools.Batch}, tool) {
			count += times
		}
	}
	switch {
	case count > maxModerateCalls || calls[tools.Task]+calls[tools.Delegate] > 0:
		return tasks.ComplexityComplex
	case count > 0:
		return tasks.ComplexityModerate
	}
	return tasks.ComplexitySimple
}

// metricsOf is nil until the task has run. It takes the steps and the plan from the response.
func metricsOf(incident report.Incident, response *tasks.Response) *tasks.TaskMetrics {
	s := &incident.Investigation.Status
	seconds, ran := runtimeOf(s)
	if !ran {
		return nil
	}
	metrics := &tasks.TaskMetrics{
		TotalExecutionTime: seconds, StepsExecuted: len(response.Steps), ToolsUsed: len(response.Plan.Requirements),
		CustomMetrics: figuresOf(incident),
	}
	if record := incident.Record; record != nil {
		metrics.PlanningTimeMS, metrics.ExecutionTimeMS = record.RulesMillis, record.ModelMillis
	}
	if s.Model == nil {
		metrics.ExecutionTimeMS = new(int64(0))
	}
	return metrics
}

func figuresOf(incident report.Incident) map[string]float64 {
	figures, s := map[string]float64{}, &incident.Investigation.Status
	if s.Confidence > 0 {
		figures["confidence"] = float64(s.Confidence) / 100
	}
	if incident.Record != nil {
		figures["evidence_pieces"] = float64(len(incident.Record.Items))
	}
	if s.Model != nil {
		figures["model_steps"] = float64(s.Model.Steps)
		figures["input_tokens"], figures["output_tokens"] = float64(s.Model.InputTokens), float64(s.Model.OutputTokens)
	}
	return figures
}

func stepsOf(incident report.Incident) []tasks.Step {
	s, status := &incident.Investigation.Status, statusOf(incident.Investigation)
	steps := []tasks.Step{
		{
			Type:        "analysis",
			Description: "Read the evidence, and apply the rules",
			Status:      tasks.StatusCompleted,
			Timestamp:   timeOf(s.StartedAt),
		},
	}
	analysed := s.Outcome != "" || s.Model != nil
	if !analysed && status.Final() {
		steps[0].Status, steps[0].Error = tasks.StatusFailed, s.Summary
	} else if !analysed {
		steps[0].Status = tasks.StatusRunning
	}
	if incident.Record != nil {
		steps[0].ExecutionTimeMS = incident.Record.RulesMillis
		for _, action := range incident.Record.Actions {
			steps = append(steps, stepOf(action))
		}
	}
	if len(incident.Plans) > 0 {
		first := &incident.Plans[0]
		steps = append(steps, tasks.Step{
			Type: "planning", Description: "Propose a fix: " + first.Spec.Summary, Output: object("plan", first.Name),
			Status: tasks.StatusCompleted, Timestamp: first.CreationTimestamp.UTC(),
		})
	}
	if status == tasks.StatusCompleted {
		steps = append(steps, tasks.Step{
			Type:        "completion",
			Description: "Conclude",
			Output:      object("outcome", string(s.Outcome)),
			Status:      tasks.StatusCompleted,
			Timestamp:   timeOf(s.FinishedAt),
		})
	} else if lifecycle.Unanswered(incident.Investigation) {
		steps = append(steps, tasks.Step{
			Type: "completion", Description: "Conclude", Error: errorOf(incident.Investigation).Details,
			Status: tasks.StatusFailed, Timestamp: timeOf(s.FinishedAt),
		})
	}
	for i := range steps {
		steps[i].Number = i + 1
	}
	return steps
}

func stepOf(action records.Action) tasks.Step {
	step := tasks.Step{
		Type: "tool_use", Description: "Call " + action.Tool, Input: json.RawMessage(action.Input),
		Status: tasks.StatusCompleted, ExecutionTimeMS: &action.DurationMillis, Timestamp: action.At.UTC(),
	}
	if action.Agent != "" {
		step.Description += ", as the subagent " + action.Agent
	}
	if !json.Valid(step.Input) || !strings.HasPrefix(strings.TrimSpace(action.Input), "{") {
		step.Input = object("text", action.Input)
	}
	if action.Failed {
		step.Status, step.Error = tasks.StatusFailed, action.Output
	} else {
		step.Output = object("text", action.Output)
	}
	return step
}

func object(key, value string) json.RawMessage {
	data, _ := json.Marshal(map[string]string{key: value}) // Strings always have a JSON form.
	return data
}
