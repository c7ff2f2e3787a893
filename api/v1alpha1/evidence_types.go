package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MaxEvidenceBytes is the most that an Evidence's data may hold, compressed.
const MaxEvidenceBytes = 512 << 10

// Evidence holds what one Investigation read, redacted and compressed, and its full diagnosis.
// The investigator writes it. It is deleted with its Investigation.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=evidence,singular=evidence,categories=inquest
// +kubebuilder:printcolumn:name="Investigation",type=string,JSONPath=`.spec.investigation`
// +kubebuilder:printcolumn:name="Pieces",type=integer,JSONPath=`.spec.pieces`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Evidence struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the stored evidence.
	Spec EvidenceSpec `json:"spec"`
}

// EvidenceSpec is the stored evidence.
type EvidenceSpec struct {
	// investigation is the name of the Investigation that read the evidence.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Investigation string `json:"investigation"`

	// capturedAt is when the evidence was read.
	CapturedAt metav1.Time `json:"capturedAt"`

	// formatVersion is the version of the document in data.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	FormatVersion int32 `json:"formatVersion"`

	// pieces is how many pieces of evidence the data holds.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Pieces int32 `json:"pieces,omitempty"`

	// omittedPieces is how many pieces were left out to fit. A cited piece is the last to go.
	// +kubebuilder:validation:Minimum=0
	// +optional
	OmittedPieces int32 `json:"omittedPieces,omitempty"`

	// data is a JSON document, compressed with gzip to at most 512 KiB. To read it:
	// kubectl get evidence NAME -o jsonpath='{.spec.data}' | base64 -d | gunzip
	// +kubebuilder:validation:MaxLength=699052
	Data []byte `json:"data"`
}

// EvidenceList is a list of Evidence.
//
// +kubebuilder:object:root=true
type EvidenceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Evidence `json:"items"`
}
