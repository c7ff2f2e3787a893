package tasks

import "time"

// ServiceStatus describes the service. It counts the stored tasks that the caller may list.
type ServiceStatus struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Status  string `json:"status"`
	// UptimeSeconds is that of the replica which answered.
	UptimeSeconds  int64         `json:"uptime_seconds"`
	ActiveTasks    int           `json:"active_tasks"`
	CompletedTasks int           `json:"completed_tasks"`
	FailedTasks    int           `json:"failed_tasks"`
	AvailableTools []string      `json:"available_tools"`
	SystemMetrics  SystemMetrics `json:"system_metrics"`
	LastUpdated    time.Time     `json:"last_updated"`
}

// Metrics are figures over the stored tasks that the caller may list.
type Metrics struct {
	UptimeSeconds  int64 `json:"uptime_seconds"`
	TotalTasks     int   `json:"total_tasks"`
	CompletedTasks int   `json:"completed_tasks"`
	FailedTasks    int   `json:"failed_tasks"`
	ActiveTasks    int   `json:"active_tasks"`
	// AverageExecutionTimeSeconds is over the completed tasks.
	AverageExecutionTimeSeconds *float64       `json:"average_execution_time_seconds,omitempty"`
	ToolUsage                   map[string]int `json:"tool_usage"`
	// ErrorCounts is keyed by the code of an Error.
	ErrorCounts   map[string]int `json:"error_counts"`
	SystemMetrics SystemMetrics  `json:"system_metrics"`
}

// SystemMetrics are those of the replica which answered.
type SystemMetrics struct {
	// CPUUsagePercent is of one core, since the previous reading.
	CPUUsagePercent *float64 `json:"cpu_usage_percent,omitempty"`
	// MemoryUsageMB is the resident memory, in units of 2^20 bytes.
	MemoryUsageMB *float64 `json:"memory_usage_mb,omitempty"`
	// DiskUsageMB is the space in use on the file system that has the replica's temporary folder, in the same units.
	DiskUsageMB *float64   `json:"disk_usage_mb,omitempty"`
	NetworkIO   *NetworkIO `json:"network_io,omitempty"`
}

// NetworkIO is the traffic on the replica's own port, since it started.
type NetworkIO struct {
	BytesReceived int64 `json:"bytes_received"`
	BytesSent     int64 `json:"bytes_sent"`
	// ActiveConnections are open now, whether or not they are idle.
	ActiveConnections int64 `json:"active_connections"`
}

// ToolList names the tools that a model can be given.
type ToolList struct {
	Tools []Tool `json:"tools"`
}

// Tool is one of a model's tools.
type Tool struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Parameters  []string `json:"parameters"`
}

// MessageType says what a live update is about.
type MessageType string

// A subscription begins with a TaskUpdate, and ends with a TaskCompleted or a TaskFailed.
const (
	TaskUpdate    MessageType = "TaskUpdate"
	TaskProgress  MessageType = "TaskProgress"
	TaskCompleted MessageType = "TaskCompleted"
	TaskFailed    MessageType = "TaskFailed"
)

// Message is a live update.
type Message struct {
	Type MessageType `json:"type"`
	Data MessageData `json:"data"`
}

// MessageData is the content of a live update.
type MessageData struct {
	TaskID string `json:"task_id"`
	Status Status `json:"status"`
	// Progress says what a running task is doing. Steps counts the model's turns so far.
	Progress string  `json:"progress,omitempty"`
	Steps    int     `json:"steps,omitempty"`
	Result   *Result `json:"result,omitempty"`
	Error    *Error  `json:"error,omitempty"`
}
