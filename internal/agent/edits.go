package agent

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/manifest"
	"inquest.dev/inquest/internal/platform/yamltext"
)

const (
	maxEdits = 8
	maxDiff  = 32 << 10
)

// fileEdit is a file as it is, and as plan mode would have it.
type fileEdit struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func (e fileEdit) diff(path string) string {
	return udiff.Unified("a/"+path, "b/"+path, e.Before, e.After)
}

func (r *run) diff() string {
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(r.state.Edits)) {
		text.WriteString(r.state.Edits[path].diff(path))
	}
	return clip.Text(r.scrub(text.String()), maxDiff)
}

// pullRequests makes a step of each edited manifest whose change is one typed operation. A plan holds
// no file contents, so any other edit stays a diff for a person to read.
func (r *run) pullRequests(c *tools.Conclusion) []v1alpha1.Step {
	var steps []v1alpha1.Step
	for _, path := range slices.Sorted(maps.Keys(r.state.Edits)) {
		repository, file, granted := r.inRepository(path)
		if !granted {
			continue
		}
		step, err := r.typedStep(r.state.Edits[path].step())
		if err != nil || step.Operation == "" ||
			slices.Contains(r.Spec.Constraints.ForbiddenOperations, string(v1alpha1.OperationOpenPullRequest)) {
			r.note("The edit of %s is not one operation that may be proposed, so it stays a diff.", path)
			continue
		}
		steps = append(steps, v1alpha1.Step{
			Target: step.Target, Edit: v1alpha1.Edit{Operation: v1alpha1.OperationOpenPullRequest},
			OpenPullRequest: &v1alpha1.OpenPullRequest{
				Repository: repository, Path: file, Edit: &step.Edit,
				Title: clip.Text(string(step.Operation)+" on "+step.Target.String(), 200), Body: clip.Text(c.Summary, 8192),
			},
		})
	}
	return steps
}

// editable are the fields that an operation sets. The groups are the container and the operation's field.
var editable = map[tools.Operation]*regexp.Regexp{
	"Scale":            regexp.MustCompile(`^spec\.replicas()()$`),
	"SetAutoscalerMax": regexp.MustCompile(`^spec\.maxReplicas()()$`),
	"SetImageTag":      regexp.MustCompile(`^spec\.template\.spec\.containers\[([^]]+)]\.image()$`),
	"SetEnv":           regexp.MustCompile(`^spec\.template\.spec\.containers\[([^]]+)]\.env\[([^]]+)]\.value$`),
	"SetResources":     regexp.MustCompile(`^spec\.template\.spec\.containers\[([^]]+)]\.resources\.(.+)$`),
	"SetProbe":         regexp.MustCompile(`^spec\.template\.spec\.containers\[([^]]+)]\.(\w+Probe\..+)$`),
}

// step is the zero Step unless exactly one field of one object changed.
func (e fileEdit) step() tools.Step {
	before, after := manifest.Documents(e.Before), manifest.Documents(e.After)
	if len(before) != len(after) {
		return tools.Step{}
	}
	var step tools.Step
	var changes []v1alpha1.FieldChange
	for i := range before {
		var old, edited unstructured.Unstructured
		if before[i] == after[i] {
			continue
		}
		if errors.Join(yamltext.Check([]byte(before[i])), yamltext.Check([]byte(after[i]))) != nil {
			return tools.Step{}
		}
		if yaml.Unmarshal([]byte(before[i]), &old) != nil || yaml.Unmarshal([]byte(after[i]), &edited) != nil {
			return tools.Step{}
		}
		changes, step.Kind, step.Name = append(changes, evidence.Diff(&old, &edited)...), old.GetKind(), old.GetName()
	}
	if len(changes) != 1 {
		return tools.Step{}
	}
	for operation, field := range editable {
		if match := field.FindStringSubmatch(changes[0].Path); match != nil {
			step.Operation, step.Container, step.Field, step.Value = operation, match[1], match[2], changes[0].After
		}
	}
	if step.Operation == "SetImageTag" {
		at := strings.LastIndexByte(step.Value, ':') + 1
		if at == 0 || !strings.HasPrefix(changes[0].Before, step.Value[:at]) {
			return tools.Step{}
		}
		step.Value = step.Value[at:]
	}
	return step
}
