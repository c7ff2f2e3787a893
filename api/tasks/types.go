// Package tasks has the types of Inquest's task API, and a client for it.
// A task is an Investigation with a free question. What is not known is left out of every answer.
package tasks

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"time"
)

// OpenAPI is the API's OpenAPI 3.1 document, in YAML.
//
//go:embed openapi.yaml
var OpenAPI string

// Priority orders the queue.
type Priority string

// The priorities, lowest first.
const (
	PriorityLow      Priority = "low"
	PriorityNormal   Priority = "normal"
	PriorityHigh     Priority = "high"
	PriorityCritical Priority = "critical"
)

// Request asks a question.
type Request struct {
	Task string `json:"task"`
	// TaskID may be any text. Within a namespace, sending one twice starts one task.
	TaskID   string   `json:"task_id,omitempty"`
	Context  Context  `json:"context,omitzero"`
	Priority Priority `json:"priority,omitempty"`
	// Metadata is given back with the task, redacted.
	Metadata map[string]any `json:"metadata,omitempty"`
}

// Context says where a task looks, and what it may do.
type Context struct {
	// Namespace is the operator's when left out.
	Namespace        string            `json:"namespace,omitempty"`
	WorkingDirectory string            `json:"working_directory,omitempty"`
	Environment      map[string]string `json:"environment,omitempty"`
	// Tools, if there are any, are the only ones that the model may call.
	Tools       []string    `json:"tools,omitempty"`
	Constraints Constraints `json:"constraints,omitzero"`
}

// Constraints narrow what the operator allows. They never widen it.
type Constraints struct {
	// MaxExecutionTime is in seconds.
	MaxExecutionTime    int      `json:"max_execution_time,omitempty"`
	MaxSteps            int      `json:"max_steps,omitempty"`
	AllowedPaths        []string `json:"allowed_paths,omitempty"`
	ForbiddenOperations []string `json:"forbidden_operations,omitempty"`
}

// Status says how far a task has come.
type Status string

// A task is queued, then running, then in one of the four final states.
const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusCompleted Status = "completed"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
	StatusTimeout   Status = "timeout"
)

// Final reports whether the task has ended.
func (s Status) Final() bool { return s != StatusQueued && s != StatusRunning }

// Response is a task as it stands.
type Response struct {
	TaskID string `json:"task_id"`
	// Namespace and Investigation name the resource behind the task.
	Namespace     string          `json:"namespace"`
	Investigation string          `json:"investigation"`
	Status        Status          `json:"status"`
	Result        *Result         `json:"result,omitempty"`
	Plan          *Plan           `json:"plan,omitempty"`
	Steps         []Step          `json:"steps,omitempty"`
	Metrics       *TaskMetrics    `json:"metrics,omitempty"`
	Error         *Error          `json:"error,omitempty"`
	Metadata      json.RawMessage `json:"metadata,omitempty"`
	CreatedAt     time.Time       `json:"created_at"`
	StartedAt     time.Time       `json:"started_at,omitzero"`
	CompletedAt   time.Time       `json:"completed_at,omitzero"`
}

// Result is what a completed task came to.
type Result struct {
	// Success is false when the outcome is inconclusive, or the model did not answer.
	Success bool `json:"success"`
	// Outcome is diagnosed, inconclusive or healthy.
	Outcome string `json:"outcome"`
	// FoundBy is rules or model.
	FoundBy   string     `json:"found_by,omitempty"`
	Cause     string     `json:"cause,omitempty"`
	Summary   string     `json:"summary"`
	Details   string     `json:"details,omitempty"`
	Artifacts []Artifact `json:"artifacts,omitempty"`
	// ExecutionTime is in seconds.
	ExecutionTime int64 `json:"execution_time"`
	// Warnings tell of tools that this install lacks, and of evidence that reads as orders to a model.
	Warnings []string `json:"warnings,omitempty"`
}

// Artifact is a file that a task produced.
type Artifact struct {
	// Type is json or report.
	Type string `json:"artifact_type"`
	Name string `json:"name"`
	// Content is left out of a large artifact. Client.Artifact fetches any.
	Content string `json:"content,omitempty"`
	Size    int    `json:"size"`
	// Metadata has the media_type, and the path to fetch.
	Metadata map[string]string `json:"metadata"`
}

// Plan says how the task was gone about. A proposed fix is the artifact remediation-plan.json.
type Plan struct {
	Understanding string     `json:"understanding"`
	Approach      string     `json:"approach"`
	Complexity    Complexity `json:"complexity"`
	// EstimatedSteps counts the steps so far, and the conclusion if that is still to come.
	EstimatedSteps int `json:"estimated_steps"`
	// Requirements are the tools that the model has called.
	Requirements []string  `json:"requirements,omitempty"`
	CreatedAt    time.Time `json:"created_at"`
}

// Complexity goes by the tools that the model has called so far, besides those that report or conclude.
type Complexity string

// A simple task has needed no such call, a moderate one up to five, and a complex one more, or a subagent.
const (
	ComplexitySimple   Complexity = "simple"
	ComplexityModerate Complexity = "moderate"
	ComplexityComplex  Complexity = "complex"
)

// Step is one thing that was done.
type Step struct {
	Number int `json:"step_number"`
	// Type is analysis, tool_use, planning or completion.
	Type        string          `json:"step_type"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"input,omitempty"`
	Output      json.RawMessage `json:"output,omitempty"`
	// Status is running, completed or failed.
	Status          Status    `json:"status"`
	Error           string    `json:"error,omitempty"`
	ExecutionTimeMS *int64    `json:"execution_time_ms,omitempty"`
	Timestamp       time.Time `json:"timestamp"`
}

// TaskMetrics are the figures of a task that has run.
type TaskMetrics struct {
	// TotalExecutionTime is in seconds.
	TotalExecutionTime int64 `json:"total_execution_time"`
	// PlanningTimeMS is how long it took to read the evidence and apply the rules.
	PlanningTimeMS *int64 `json:"planning_time_ms,omitempty"`
	// ExecutionTimeMS is how long the model worked after that: 0 with no model, and left out if it was cut short.
	ExecutionTimeMS *int64 `json:"execution_time_ms,omitempty"`
	StepsExecuted   int    `json:"steps_executed"`
	// ToolsUsed counts the different tools.
	ToolsUsed     int                `json:"tools_used"`
	CustomMetrics map[string]float64 `json:"custom_metrics,omitempty"`
}

// Error is a refusal, or the reason why a task did not complete.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Details string `json:"details,omitempty"`
	// TaskID is set when the task was started.
	TaskID    string    `json:"task_id,omitempty"`
	Timestamp time.Time `json:"timestamp"`
	// Result is what the rules found, in the refusal of a task whose model did not answer.
	Result *Result `json:"result,omitempty"`
	// StatusCode is the HTTP status that came with a refusal.
	StatusCode int `json:"-"`
}

func (e *Error) Error() string {
	if e.Details != "" {
		return fmt.Sprintf("%s: %s %s", e.Code, e.Message, e.Details)
	}
	return e.Code + ": " + e.Message
}

// The codes of an Error.
const (
	CodeInvalidRequest = "INVALID_REQUEST"
	CodeUnauthorized   = "UNAUTHORIZED"
	CodeForbidden      = "FORBIDDEN"
	CodeNotFound       = "NOT_FOUND"
	CodeConflict       = "CONFLICT"
	CodeBodyTooLarge   = "BODY_TOO_LARGE"
	CodeRateLimited    = "RATE_LIMIT_EXCEEDED"
	CodeUnavailable    = "SERVICE_UNAVAILABLE"
	CodeInternal       = "INTERNAL_ERROR"
	CodeTaskTimeout    = "TASK_TIMEOUT"
	CodeTaskCancelled  = "TASK_CANCELLED"
	CodeTaskFailed     = "TASK_FAILED"
	CodeModelError     = "MODEL_ERROR"
)

// Mode says how a batch runs.
type Mode string

// The modes. Parallel is the default.
const (
	ModeParallel   Mode = "parallel"
	ModeSequential Mode = "sequential"
)

// BatchRequest asks several questions.
type BatchRequest struct {
	Tasks []Request `json:"tasks"`
	Mode  Mode      `json:"mode,omitempty"`
	// ContinueOnError keeps a task that fails from cancelling those that have not ended.
	ContinueOnError bool `json:"continue_on_error,omitempty"`
}

// BatchResponse has a Response for each Request, in the same order.
type BatchResponse struct {
	BatchID    string          `json:"batch_id"`
	Responses  []Response      `json:"responses"`
	Statistics BatchStatistics `json:"statistics"`
}

// BatchStatistics sums up a batch. Failed counts every task that ended without completing, and times are in seconds.
type BatchStatistics struct {
	TotalTasks           int     `json:"total_tasks"`
	CompletedTasks       int     `json:"completed_tasks"`
	FailedTasks          int     `json:"failed_tasks"`
	TotalExecutionTime   int64   `json:"total_execution_time"`
	AverageExecutionTime float64 `json:"average_execution_time"`
}

// List is a page of tasks, newest first, without their steps, details and artifacts.
type List struct {
	Tasks []Response `json:"tasks"`
	// Total counts the matches on all pages.
	Total         int    `json:"total"`
	NextPageToken string `json:"next_page_token,omitempty"`
}
