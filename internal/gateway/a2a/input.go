package a2a

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/incidents"
)

// apiName is the value of v1alpha1.LabelFront on an incident that an agent opened.
const apiName = "a2a"

// input is what a message asks, for any skill.
type input struct {
	Skill      skill  `json:"skill"`
	IncidentID string `json:"incident_id"`
	Namespace  string `json:"namespace"`

	Title             string            `json:"title"`
	Question          string            `json:"question"`
	Severity          v1alpha1.Severity `json:"severity"`
	Symptoms          []string          `json:"symptoms"`
	AffectedServices  []string          `json:"affected_services"`
	Environment       string            `json:"environment"`
	DiagnosticTargets struct {
		KubernetesNamespaces []string `json:"kubernetes_namespaces"`
		ArgoApplications     []string `json:"argo_applications"`
		PrometheusQueries    []string `json:"prometheus_queries"`
		HealthcheckURLs      []string `json:"healthcheck_urls"`
		GiteaRepositories    []string `json:"gitea_repositories"`
	} `json:"diagnostic_targets"`
	EvidencePaths  []evidencePath `json:"evidence_paths"`
	RecoveryChecks []string       `json:"recovery_checks"`

	PlanPath                string   `json:"plan_path"`
	PlanDigest              string   `json:"plan_digest"`
	ApprovedStepIDs         []string `json:"approved_step_ids"`
	ApprovalAcknowledgement string   `json:"approval_acknowledgement"`
	DryRun                  *bool    `json:"dry_run"`
}

type evidencePath struct {
	Repository string `json:"repository"`
	Path       string `json:"path"`
	ConfigMap  string `json:"config_map"`
}

// An id is one segment of a path, whatever system the artifacts are saved on.
var incidentID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$`)

// parse reads a message: a JSON object, as data or as text, or else a question in plain text.
func parse(request *sdk.SendMessageRequest) (*input, error) {
	message := request.Message
	if message == nil || message.ID == "" || len(message.Parts) == 0 {
		return nil, incidents.Invalid("a message needs a messageId and parts")
	}
	in := &input{}
	var prose []string
	for _, part := range message.Parts {
		if part == nil {
			return nil, incidents.Invalid("a part is empty")
		}
		var err error
		switch text := strings.TrimSpace(strings.TrimPrefix(part.Text(), "\uFEFF")); {
		case part.Data() != nil:
			var data []byte
			if data, err = json.Marshal(part.Data()); err == nil {
				err = in.decode(data)
			}
		case part.Raw() != nil || part.URL() != "":
			return nil, sdk.NewError(sdk.ErrUnsupportedContentType, "send data or text; files are not read")
		case strings.HasPrefix(text, "{"):
			err = in.decode([]byte(text))
		case slices.Contains(skills, skill(text)):
			in.Skill = skill(text)
		case text != "":
			prose = append(prose, text)
		}
		if err != nil {
			return nil, incidents.Invalid("the input is not valid: %v", err)
		}
	}
	metadata := func(keys ...string) (value string) {
		for _, key := range keys {
			ofMessage, _ := message.Metadata[key].(string)
			ofRequest, _ := request.Metadata[key].(string)
			value = cmp.Or(value, ofMessage, ofRequest)
		}
		return value
	}
	in.Question = cmp.Or(in.Question, strings.Join(prose, "\n"))
	in.Namespace = cmp.Or(in.Namespace, metadata("namespace"))
	in.Skill = cmp.Or(in.Skill, skill(metadata("skill", "skillId", "skill_id")), in.impliedSkill())
	if in.Skill == diagnoseIncident && in.IncidentID == "" {
		in.IncidentID = incidents.HashedName("incident", message.ID)
	}
	// A task's context is its incident, so a client that goes on in that context need not name it again.
	in.IncidentID = cmp.Or(in.IncidentID, message.ContextID)
	return in, in.validate()
}

// decode refuses a field that it does not know, since a mistyped one could change what is approved.
func (in *input) decode(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(in)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	if !isMistyped {
		return err
	}
	expected := map[reflect.Kind]string{
		reflect.Struct: "an object", reflect.Slice: "a list", reflect.String: "a string", reflect.Bool: "true or false",
	}[mistyped.Type.Kind()]
	if mistyped.Type == reflect.TypeFor[evidencePath]() {
		expected = `objects with "repository" and "path", or with "config_map"`
	}
	return fmt.Errorf("%s: expected %s, got %s", cmp.Or(mistyped.Field, "data"), expected, mistyped.Value)
}

// impliedSkill is the only skill that takes the fields which are there, or empty.
func (in *input) impliedSkill() skill {
	switch {
	case len(in.ApprovedStepIDs) > 0 || in.ApprovalAcknowledgement != "":
		return executeRemediation
	case in.Title != "" || in.Question != "" || len(in.Symptoms) > 0:
		return diagnoseIncident
	}
	return ""
}

func (in *input) validate() error {
	severities := []v1alpha1.Severity{"", v1alpha1.SeverityCritical, v1alpha1.SeverityWarning, v1alpha1.SeverityInfo}
	targets := in.DiagnosticTargets
	hasChecks := len(in.RecoveryChecks)+len(targets.HealthcheckURLs)+len(targets.PrometheusQueries) > 0
	switch {
	case !slices.Contains(skills, in.Skill):
		return incidents.Invalid(`name one of the skills %v, in the input's "skill" or the message's metadata`, skills)
	case !incidentID.MatchString(in.IncidentID) || strings.Contains(in.IncidentID, ".."):
		return incidents.Invalid(
			"incident_id must be letters, digits, and single dots, dashes or underscores, not %.100q", in.IncidentID)
	case in.PlanPath != "" && in.PlanPath != pathOf(in.IncidentID, planFile):
		return incidents.Invalid("plan_path can only be this incident's own plan, %s", pathOf(in.IncidentID, planFile))
	case !slices.Contains(severities, in.Severity):
		return incidents.Invalid("severity is critical, warning or info, not %.100q", in.Severity)
	case in.Skill != diagnoseIncident && hasChecks:
		return incidents.Invalid("checks are given to %s; they would not be run from here", diagnoseIncident)
	case in.Skill == executeRemediation && in.ApprovalAcknowledgement != v1alpha1.Acknowledgement:
		return incidents.Invalid("approval_acknowledgement must be exactly %s", v1alpha1.Acknowledgement)
	case in.Skill == executeRemediation && len(in.ApprovedStepIDs) == 0:
		return incidents.Invalid("approved_step_ids must list the steps to approve")
	}
	for _, granted := range in.EvidencePaths {
		inRepository := fs.ValidPath(strings.TrimSuffix(granted.Path, "/")) && !strings.Contains(granted.Path, `\`)
		if granted.ConfigMap == "" && !inRepository {
			return incidents.Invalid("evidence_paths: %.100q is not a path within a repository", granted.Path)
		}
	}
	return nil
}

func pathOf(incident, file string) string { return "outputs/incidents/" + incident + "/" + file }

// name is the Investigation's. An id that is a legal name is used as it is, so any Investigation can be named by it.
func (in *input) name() string {
	if len(validation.IsDNS1123Subdomain(in.IncidentID)) == 0 {
		return in.IncidentID
	}
	return incidents.HashedName("incident", in.IncidentID)
}

// draft is the Investigation that diagnose_incident asks for. It lives in the first namespace that is named.
func (in *input) draft(timeout int32) *v1alpha1.Investigation {
	targets := in.DiagnosticTargets
	namespace := cmp.Or(append([]string{in.Namespace}, targets.KubernetesNamespaces...)...)
	spec := v1alpha1.InvestigationSpec{
		Title: in.Title, Question: in.Question, Severity: in.Severity, Symptoms: in.Symptoms,
		AffectedServices: in.AffectedServices, Environment: in.Environment, RecoveryChecks: in.RecoveryChecks,
		Task: &v1alpha1.Task{ID: in.IncidentID}, Constraints: v1alpha1.Constraints{TimeoutSeconds: timeout},
		DiagnosticTargets: v1alpha1.DiagnosticTargets{
			ArgoApplications: targets.ArgoApplications, PrometheusQueries: targets.PrometheusQueries,
			HealthCheckURLs: targets.HealthcheckURLs, Repositories: targets.GiteaRepositories,
		},
	}
	if strings.TrimSpace(in.Title+in.Question) == "" {
		spec.Title = in.IncidentID
	}
	others := slices.Compact(slices.Sorted(slices.Values(targets.KubernetesNamespaces)))
	if others = slices.DeleteFunc(others, func(other string) bool { return other == namespace }); len(others) > 0 {
		spec.Scope = &v1alpha1.Scope{Namespaces: others}
	}
	for _, granted := range in.EvidencePaths {
		spec.EvidencePaths = append(spec.EvidencePaths, v1alpha1.EvidencePath(granted))
	}
	return &v1alpha1.Investigation{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace,
			Name:      in.name(),
			Labels:    map[string]string{v1alpha1.LabelFront: apiName},
		},
		Spec: spec,
	}
}

// consent is what execute_remediation approves of a plan.
func (in *input) consent(
	investigation *v1alpha1.Investigation,
	plan *v1alpha1.RemediationPlan,
) (incidents.Consent, error) {
	consent := incidents.Consent{
		Digest:          cmp.Or(in.PlanDigest, plan.Status.Digest),
		Acknowledgement: in.ApprovalAcknowledgement,
		Apply:           in.DryRun != nil && !*in.DryRun,
	}
	// While there has been only one plan, its path can mean no other change.
	if consent.Apply && in.PlanDigest == "" && investigation.Status.Proposals > 1 {
		return consent, incidents.Invalid(
			"the plan has been replaced; read it again, and send its status.digest as plan_digest",
		)
	}
	var ids []string
	for _, step := range plan.Spec.Steps {
		ids = append(ids, step.ID)
	}
	for _, id := range in.ApprovedStepIDs {
		meant := []string{id}
		if !slices.Contains(ids, id) {
			meant = nil
			for _, step := range plan.Spec.Steps {
				if id == strings.ToLower("step-"+string(step.Operation)+"-"+step.Target.Kind) {
					meant = append(meant, step.ID)
				}
			}
		}
		if len(meant) != 1 {
			return consent, incidents.Invalid("%.100q does not name one step; the plan has %s", id, strings.Join(ids, ", "))
		}
		if !slices.Contains(consent.Steps, meant[0]) {
			consent.Steps = append(consent.Steps, meant[0])
		}
	}
	return consent, nil
}
