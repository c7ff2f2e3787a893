package taskapi

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/internal/gateway/auth"
	"inquest.dev/inquest/internal/gateway/respond"
	"inquest.dev/inquest/internal/platform/version"
)

func (a *API) status(w http.ResponseWriter, r *http.Request) error {
	figures, err := a.figures(r)
	if err != nil {
		return err
	}
	status := tasks.ServiceStatus{
		Name: "Inquest", Version: version.String(), Status: "healthy", UptimeSeconds: figures.UptimeSeconds,
		ActiveTasks: figures.ActiveTasks, CompletedTasks: figures.CompletedTasks, FailedTasks: figures.FailedTasks,
		SystemMetrics: figures.SystemMetrics, LastUpdated: now(), AvailableTools: []string{},
	}
	for _, tool := range a.settings.Tools {
		status.AvailableTools = append(status.AvailableTools, tool.Name)
	}
	respond.JSON(w, http.StatusOK, status)
	return nil
}

func (a *API) metrics(w http.ResponseWriter, r *http.Request) error {
	figures, err := a.figures(r)
	if err == nil {
		respond.JSON(w, http.StatusOK, figures)
	}
	return err
}

// figures counts the tasks of the namespaces in which the caller may list them.
func (a *API) figures(r *http.Request) (*tasks.Metrics, error) {
	ctx, caller, only := r.Context(), auth.Caller(r.Context()), r.URL.Query().Get("namespace")
	all, err := a.index.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	figures := &tasks.Metrics{
		UptimeSeconds: int64(time.Since(a.began).Seconds()),
		SystemMetrics: a.process.read(),
		ToolUsage:     map[string]int{},
		ErrorCounts:   map[string]int{},
	}
	figures.SystemMetrics.DiskUsageMB = diskUsage(os.TempDir())
	figures.SystemMetrics.NetworkIO = a.settings.Traffic.read()
	visible, seconds := map[string]bool{}, int64(0)
	for _, task := range all {
		wanted := only == "" || only == task.Namespace
		if _, asked := visible[task.Namespace]; wanted && !asked {
			if visible[task.Namespace], err = caller.Can(ctx, "list", "investigations", task.Namespace); err != nil {
				return nil, err
			}
		}
		if !visible[task.Namespace] {
			continue
		}
		figures.TotalTasks++
		if failure := errorOf(task); failure != nil {
			figures.FailedTasks++
			figures.ErrorCounts[failure.Code]++
		} else if task.Status.Phase.Final() {
			ran, _ := runtimeOf(&task.Status)
			figures.CompletedTasks, seconds = figures.CompletedTasks+1, seconds+ran
		} else {
			figures.ActiveTasks++
		}
		if model := task.Status.Model; model != nil {
			for tool, calls := range model.ToolCalls {
				figures.ToolUsage[tool] += int(calls)
			}
		}
	}
	if figures.CompletedTasks > 0 {
		figures.AverageExecutionTimeSeconds = new(float64(seconds) / float64(figures.CompletedTasks))
	}
	return figures, nil
}

func (a *API) listTools(w http.ResponseWriter, _ *http.Request) error {
	list := tasks.ToolList{Tools: []tasks.Tool{}}
	for _, tool := range a.settings.Tools {
		var schema struct{ Properties map[string]json.RawMessage }
		if err := json.Unmarshal(tool.Parameters, &schema); err != nil {
			return err
		}
		parameters := append([]string{}, slices.Sorted(maps.Keys(schema.Properties))...)
		list.Tools = append(list.Tools, tasks.Tool{Name: tool.Name, Description: tool.Description, Parameters: parameters})
	}
	respond.JSON(w, http.StatusOK, list)
	return nil
}

func openAPI(w http.ResponseWriter, _ *http.Request) error {
	document, err := yaml.YAMLToJSON([]byte(tasks.OpenAPI))
	if err == nil {
		respond.JSON(w, http.StatusOK, json.RawMessage(document))
	}
	return err
}
