// Package records is the format in which an Evidence stores a diagnosis, with what was read for it.
package records

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

const (
	recordVersion = 1
	// maxRecordBytes bounds a record before compression, when it is written and when it is read.
	maxRecordBytes = 16 << 20
)

// ErrTooLarge is returned for a record that no Evidence can hold.
var ErrTooLarge = fmt.Errorf("even with no pieces, the record is larger than %d bytes, compressed",
	v1alpha1.MaxEvidenceBytes)

// Record is the document in an Evidence's data.
type Record struct {
	Diagnosis *diagnose.Result `json:"diagnosis"`
	Items     []*evidence.Item `json:"items"`
	// Actions are a model's tool calls, in order.
	Actions []Action `json:"actions,omitempty"`
	// Answers are those to later questions, oldest first.
	Answers []*Answer `json:"answers,omitempty"`
	// RulesMillis is how long it took to read the evidence and apply the rules. The first release did not store it.
	RulesMillis *int64 `json:"rulesMillis,omitempty"`
	// ModelMillis is how long a model's run took, once it has come to its end.
	ModelMillis *int64 `json:"modelMillis,omitempty"`
	// Transcript is the model's conversation, from which a restarted run goes on. No artifact holds it.
	Transcript json.RawMessage `json:"transcript,omitempty"`
}

// Pack leaves out as many pieces as it must: the last ones first, and the cited ones last.
func (r Record) Pack(investigation string) (v1alpha1.EvidenceSpec, error) {
	items := r.citedFirst()
	for count := len(items); ; count = count * 2 / 3 {
		r.Items = items[:count]
		data, fits, err := compress(r)
		if err != nil {
			return v1alpha1.EvidenceSpec{}, err
		}
		if fits {
			return v1alpha1.EvidenceSpec{
				Investigation: investigation, CapturedAt: metav1.NewTime(r.Diagnosis.CapturedAt),
				FormatVersion: recordVersion, Pieces: int32(count), OmittedPieces: int32(len(items) - count), Data: data,
			}, nil
		}
		if count == 0 {
			return v1alpha1.EvidenceSpec{}, ErrTooLarge
		}
	}
}

func (r Record) citedFirst() []*evidence.Item {
	cited := map[string]bool{}
	var citations []v1alpha1.Citation
	for _, h := range r.Diagnosis.Hypotheses {
		citations = append(citations, h.Citations...)
		if h.Change != nil {
			cited[h.Change.Evidence] = true
		}
	}
	if run := r.Diagnosis.Model; run != nil {
		citations = slices.Concat(citations, run.Citations, run.FlaggedInstructions)
		for _, refuted := range run.Refuted {
			citations = append(citations, refuted.Citation)
		}
	}
	citations = append(citations, r.Diagnosis.FlaggedInstructions...)
	for _, answer := range r.Answers {
		citations = append(citations, answer.Citations...)
	}
	for _, citation := range citations {
		cited[citation.Evidence] = true
	}
	var items, others []*evidence.Item
	for _, item := range r.Items {
		if cited[item.ID] {
			items = append(items, item)
		} else {
			others = append(others, item)
		}
	}
	return slices.Concat(items, others)
}

func compress(record Record) (data []byte, fits bool, err error) {
	document, err := json.Marshal(record)
	if err != nil || len(document) > maxRecordBytes {
		return nil, false, err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(document); err != nil {
		return nil, false, err
	}
	if err := writer.Close(); err != nil {
		return nil, false, err
	}
	return packed.Bytes(), packed.Len() <= v1alpha1.MaxEvidenceBytes, nil
}

// Unpack reads what Pack stored.
func Unpack(spec *v1alpha1.EvidenceSpec) (*Record, error) {
	if spec.FormatVersion != recordVersion {
		return nil, fmt.Errorf("the evidence has format version %d, and this release reads version %d",
			spec.FormatVersion, recordVersion)
	}
	var record Record
	reader, err := gzip.NewReader(bytes.NewReader(spec.Data))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(reader, maxRecordBytes)).Decode(&record)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the evidence: %w", err)
	}
	return &record, nil
}
