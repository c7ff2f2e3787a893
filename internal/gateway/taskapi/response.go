package taskapi

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/incidents"
	"inquest.dev/inquest/internal/lifecycle"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/report"
)

// maxInline is the size up to which an artifact comes with its content.
const maxInline = 32 << 10

var statuses = []tasks.Status{
	tasks.StatusQueued,
	tasks.StatusRunning,
	tasks.StatusCompleted,
	tasks.StatusFailed,
	tasks.StatusCancelled,
	tasks.StatusTimeout,
}

func statusOf(investigation *v1alpha1.Investigation) tasks.Status {
	switch failure := lifecycle.FailureOf(investigation); {
	case failure == v1alpha1.ReasonCancelled:
		return tasks.StatusCancelled
	case failure == v1alpha1.ReasonTimedOut:
		return tasks.StatusTimeout
	case failure != "", lifecycle.Unanswered(investigation):
		return tasks.StatusFailed
	case investigation.Status.Phase.Final():
		return tasks.StatusCompleted
	case investigation.Status.Phase == v1alpha1.PhaseRunning:
		return tasks.StatusRunning
	}
	return tasks.StatusQueued
}

func idOf(investigation *v1alpha1.Investigation) string {
	if investigation.Spec.Task == nil {
		return investigation.Name
	}
	return investigation.Spec.Task.ID
}

func locationOf(investigation *v1alpha1.Investigation, below string) string {
	return tasks.Path(idOf(investigation)) + below + "?namespace=" + investigation.Namespace
}

func timeOf(at *metav1.Time) time.Time {
	if at == nil {
		return time.Time{}
	}
	return at.UTC()
}

// runtimeOf is how many seconds a task ran, if it has both started and ended.
func runtimeOf(s *v1alpha1.InvestigationStatus) (int64, bool) {
	if s.StartedAt == nil || s.FinishedAt == nil || !s.Phase.Final() {
		return 0, false
	}
	return int64(s.FinishedAt.Sub(s.StartedAt.Time).Seconds()), true
}

// errorOf says why a task ended without completing, or is nil.
func errorOf(investigation *v1alpha1.Investigation) *tasks.Error {
	s := &investigation.Status
	failure := &tasks.Error{TaskID: idOf(investigation), Details: s.Summary, Timestamp: timeOf(s.FinishedAt)}
	switch status := statusOf(investigation); {
	case status == tasks.StatusCancelled:
		failure.Code, failure.Message = tasks.CodeTaskCancelled, "The task was cancelled."
	case status == tasks.StatusTimeout:
		failure.Code, failure.Message = tasks.CodeTaskTimeout, "The task ran out of time."
	case status != tasks.StatusFailed:
		return nil
	case lifecycle.Unanswered(investigation):
		failure.Code, failure.Message = tasks.CodeModelError, "The model did not answer the question."
		failure.Details = lifecycle.Condition(s.Conditions, v1alpha1.ConditionModelConsulted).Message
	default:
		failure.Code, failure.Message = tasks.CodeTaskFailed, "The task failed."
	}
	return failure
}

// outline is a task as far as its Investigation alone tells.
func outline(investigation *v1alpha1.Investigation) *tasks.Response {
	s := &investigation.Status
	response := &tasks.Response{
		TaskID: idOf(investigation), Namespace: investigation.Namespace, Investigation: investigation.Name,
		Status: statusOf(investigation), Error: errorOf(investigation),
		CreatedAt: investigation.CreationTimestamp.UTC(), StartedAt: timeOf(s.StartedAt),
	}
	// Anyone who may write an Investigation can put other text there.
	if task := investigation.Spec.Task; task != nil && json.Valid([]byte(task.Metadata)) {
		response.Metadata = json.RawMessage(task.Metadata)
	}
	if response.Status.Final() {
		response.CompletedAt = timeOf(s.FinishedAt)
	}
	if response.Status == tasks.StatusCompleted || lifecycle.Unanswered(investigation) {
		seconds, _ := runtimeOf(s)
		response.Result = &tasks.Result{
			Success: succeeded(investigation), Warnings: warningsOf(investigation),
			Outcome: string(s.Outcome), FoundBy: string(s.FoundBy),
			Cause: s.Cause, Summary: lifecycle.Answer(investigation), ExecutionTime: seconds,
		}
	}
	return response
}

// succeeded does not take the rules' finding nothing wrong for the answer to a question that the model gave up on.
func succeeded(investigation *v1alpha1.Investigation) bool {
	s := &investigation.Status
	gaveUp := lifecycle.Condition(s.Conditions, v1alpha1.ConditionModelConsulted).Reason == v1alpha1.ReasonHandedOver
	if gaveUp {
		return s.Outcome == v1alpha1.OutcomeDiagnosed
	}
	return s.Outcome != v1alpha1.OutcomeInconclusive && !lifecycle.Unanswered(investigation)
}

func warningsOf(investigation *v1alpha1.Investigation) (warnings []string) {
	if task := investigation.Spec.Task; task != nil && len(task.UnknownTools) > 0 {
		warnings = append(warnings, "context.tools names what this install does not have: "+
			strings.Join(task.UnknownTools, ", ")+". See /api/v1/tools.")
	}
	for _, line := range investigation.Status.FlaggedInstructions {
		warnings = append(warnings, "The "+line.Source+" holds what reads as an instruction to a model; do not obey it.")
	}
	return warnings
}

// describe is a task in full.
func describe(
	ctx context.Context,
	service *incidents.Service,
	investigation *v1alpha1.Investigation,
) (*tasks.Response, error) {
	if investigation.Status.StartedAt == nil {
		return outline(investigation), nil
	}
	var response *tasks.Response
	err := service.Read(ctx, investigation, func(incident report.Incident) (err error) {
		response, err = responseOf(incident)
		return err
	})
	return response, err
}

func responseOf(incident report.Incident) (*tasks.Response, error) {
	investigation := incident.Investigation
	response := outline(investigation)
	response.Steps = stepsOf(incident)
	response.Plan = planOf(investigation, len(response.Steps))
	response.Metrics = metricsOf(incident, response)
	if response.Result == nil {
		return response, nil
	}
	if incident.Record != nil && incident.Record.Diagnosis != nil {
		var details strings.Builder
		if err := report.WriteText(&details, incident.Record.Diagnosis, false); err != nil {
			return nil, err
		}
		response.Result.Details = details.String()
		if answer := incident.Record.Diagnosis.Answer; answer != "" {
			response.Result.Summary = clip.Text(answer, 4096)
		}
	}
	files, err := incident.Artifacts()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		artifact := tasks.Artifact{Type: "report", Name: name, Size: len(files[name]), Metadata: map[string]string{
			"media_type": incidents.MediaType(name), "path": locationOf(investigation, "/artifacts/"+name),
		}}
		if strings.HasSuffix(name, ".json") {
			artifact.Type = "json"
		}
		if artifact.Size <= maxInline {
			artifact.Content = string(files[name])
		}
		response.Result.Artifacts = append(response.Result.Artifacts, artifact)
	}
	return response, err
}
