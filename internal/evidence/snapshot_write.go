package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// WriteSnapshot saves a Bundle so that it gives the same diagnosis again. The folder must be new or
// empty: files of an older snapshot would be read as part of this one.
func (b *Bundle) WriteSnapshot(dir string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); err != nil {
		return err
	} else if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(b.writeFiles(root), root.Close())
}

func (b *Bundle) writeFiles(root *os.Root) error {
	m := manifest{FormatVersion: SnapshotFormat, CapturedAt: b.CapturedAt, Namespaces: b.Namespaces, Commits: b.commits, Checks: b.Checks, Gaps: b.Gaps}
	for _, log := range b.Logs {
		name := RawLog{Namespace: log.Pod.Namespace, Pod: log.Pod.Name, Container: log.Container, Previous: log.Previous}.path()
		if log.Truncated {
			m.TruncatedLogs = append(m.TruncatedLogs, name)
		}
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o750), root.WriteFile(name, []byte(log.text()), 0o600)); err != nil {
			return err
		}
	}
	var matrix []matrixSeries
	for _, series := range b.Series {
		matrix = append(matrix, series.matrix())
	}
	err := writeJSON(root, manifestFile, m)
	if len(matrix) > 0 {
		err = errors.Join(err, writeJSON(root, metricsFile, matrix))
	}
	if len(b.Symptoms) > 0 {
		err = errors.Join(err, writeJSON(root, symptomsFile, symptomList{b.Symptoms}))
	}
	if err != nil {
		return err
	}
	// The objects go last, so that a snapshot that was cut short cannot be diagnosed.
	return writeJSON(root, objectsFile, struct {
		APIVersion string   `json:"apiVersion"`
		Kind       string   `json:"kind"`
		Items      []Object `json:"items"`
	}{"v1", "List", slices.Collect(b.Objects.All())})
}

func writeJSON(root *os.Root, name string, value any) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return root.WriteFile(name, append(data, '\n'), 0o600)
}

func (l *Log) text() string {
	var text strings.Builder
	for _, line := range l.Lines {
		if !line.At.IsZero() {
			text.WriteString(line.At.Format(time.RFC3339Nano) + " ")
		}
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}
