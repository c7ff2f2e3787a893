package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Acknowledgement is the exact text with which a person approves steps.
const Acknowledgement = "I_APPROVE_THE_LISTED_STEPS"

// Approval is a person's decision on a RemediationPlan. It is used once, and lapses after an hour.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=inquest
// +kubebuilder:printcolumn:name="Plan",type=string,JSONPath=`.spec.plan`
// +kubebuilder:printcolumn:name="Approver",type=string,JSONPath=`.spec.approver`
// +kubebuilder:printcolumn:name="Dry run",type=boolean,JSONPath=`.spec.dryRun`
// +kubebuilder:printcolumn:name="Accepted",type=string,JSONPath=`.status.conditions[?(@.type=="Accepted")].status`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.conditions[?(@.type=="Applied")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Applied")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Approval struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the decision. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="an Approval's spec cannot change; create another Approval"
	Spec ApprovalSpec `json:"spec"`

	// status says what the executor did with the decision.
	// +optional
	Status ApprovalStatus `json:"status,omitzero"`
}

// Decision is a person's answer to a plan.
// +kubebuilder:validation:Enum=approve;reject
type Decision string

// The decisions.
const (
	DecisionApprove Decision = "approve"
	DecisionReject  Decision = "reject"
)

// ApprovalSpec says who approves which steps of which digest.
//
// +kubebuilder:validation:XValidation:rule="has(self.acknowledgement) ? self.acknowledgement == 'I_APPROVE_THE_LISTED_STEPS' : self.decision == 'reject'",message="acknowledgement must be exactly I_APPROVE_THE_LISTED_STEPS"
// +kubebuilder:validation:XValidation:rule="self.decision == 'reject' || (has(self.planDigest) && has(self.steps))",message="an approval needs planDigest and steps"
// +kubebuilder:validation:XValidation:rule="self.decision != 'reject' || has(self.reason)",message="a rejection needs a reason"
type ApprovalSpec struct {
	// plan is the name of the RemediationPlan, as in the Investigation's status.plan.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Plan string `json:"plan"`

	// planDigest is the plan's whole status.digest. It ties the approval to the diff that was read.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +optional
	PlanDigest string `json:"planDigest,omitempty"`

	// steps are the ids of the approved steps. They run in the plan's order.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	Steps []string `json:"steps,omitempty"`

	// approver must be the user who creates the Approval, as `kubectl auth whoami` shows it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Approver string `json:"approver"`

	// acknowledgement must be exactly I_APPROVE_THE_LISTED_STEPS. A rejection needs none.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Acknowledgement string `json:"acknowledgement,omitempty"`

	// dryRun must be set to false for anything to change. Otherwise the steps are only tried on the API server.
	// +kubebuilder:default=true
	// +optional
	DryRun *bool `json:"dryRun,omitempty"`

	// undoIfWorse also approves each step's inverse, which the executor runs if the step makes things
	// worse: fewer pods ready than before, for two minutes with no progress. Deleting the Approval takes this back.
	// +optional
	UndoIfWorse bool `json:"undoIfWorse,omitempty"`

	// decision is approve, or reject. A rejection voids the plan, whatever dryRun says.
	// +kubebuilder:default=approve
	// +optional
	Decision Decision `json:"decision,omitempty"`

	// reason says why. A rejection needs one.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Reason string `json:"reason,omitempty"`
}

// IsDryRun reports whether the Approval forbids a real change, as it does unless it says otherwise.
func (s ApprovalSpec) IsDryRun() bool { return s.DryRun == nil || *s.DryRun }

// ApprovalStatus says what the executor did with a decision.
type ApprovalStatus struct {
	// conditions are Accepted (the Approval passed the executor's checks) and Applied (its steps
	// were carried out). Once Applied is True or False, the Approval is spent.
	// +kubebuilder:validation:MaxItems=8
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ApprovalList is a list of Approvals.
//
// +kubebuilder:object:root=true
type ApprovalList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Approval `json:"items"`
}
