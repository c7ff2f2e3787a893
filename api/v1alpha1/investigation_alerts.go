package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Firing reports whether any of the alerts has not been resolved.
func (s *InvestigationSpec) Firing() bool {
	return slices.ContainsFunc(s.Alerts, func(a Alert) bool { return a.ResolvedAt == nil })
}

// Overflow counts what got no Investigation of its own.
type Overflow struct {
	// count is how many workloads and other subjects were folded in. Past 1,000 it is a lower bound.
	// +kubebuilder:validation:Minimum=0
	Count int32 `json:"count"`

	// subjects are the first 1,000 of them, each as a namespace and a Kind/name or an alert's name.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=384
	// +listType=atomic
	// +optional
	Subjects []string `json:"subjects,omitempty"`

	// lastAddedAt is when the count last rose.
	LastAddedAt metav1.Time `json:"lastAddedAt"`
}

// Leader names the Investigation that answers for a cause.
type Leader struct {
	// namespace is this Investigation's own, or the operator's.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`

	// name is the other Investigation's name.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// relay is true on one follower in each namespace when the leader is in another. That follower
	// tells the destinations of its namespace that the leader's messages do not reach.
	// +optional
	Relay bool `json:"relay,omitempty"`
}

// String gives the leader as namespace/name.
func (l Leader) String() string { return l.Namespace + "/" + l.Name }

// NotificationEvent is what a message tells.
// +kubebuilder:validation:Enum=diagnosed;planWaiting;escalated;recovered;recoveryFailed;overflow
type NotificationEvent string

// The events that are told.
const (
	EventDiagnosed      NotificationEvent = "diagnosed"
	EventPlanWaiting    NotificationEvent = "planWaiting"
	EventEscalated      NotificationEvent = "escalated"
	EventRecovered      NotificationEvent = "recovered"
	EventRecoveryFailed NotificationEvent = "recoveryFailed"
	EventOverflow       NotificationEvent = "overflow"
)

// DeliveryState says what became of a message.
// +kubebuilder:validation:Enum=Delivered;Retrying;Failed
type DeliveryState string

// The states of a message.
const (
	DeliveryDelivered DeliveryState = "Delivered"
	DeliveryRetrying  DeliveryState = "Retrying"
	DeliveryFailed    DeliveryState = "Failed"
)

// Notification is the latest message to one destination.
type Notification struct {
	// destination is the name of an entry in the operator's setting notifications.
	// +kubebuilder:validation:MaxLength=40
	Destination string `json:"destination"`

	// event is diagnosed, planWaiting, escalated, recovered, recoveryFailed or overflow.
	Event NotificationEvent `json:"event"`

	// digest stands for the news in the message. Another message goes out only when it changes.
	// +kubebuilder:validation:MaxLength=16
	Digest string `json:"digest"`

	// state is Delivered, Retrying or Failed.
	State DeliveryState `json:"state"`

	// attempts is how often the message was sent.
	// +kubebuilder:validation:Minimum=0
	Attempts int32 `json:"attempts"`

	// retryAt is when it is sent again, while the state is Retrying.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`

	// error says why the last attempt failed.
	// +kubebuilder:validation:MaxLength=96
	// +optional
	Error string `json:"error,omitempty"`
}
