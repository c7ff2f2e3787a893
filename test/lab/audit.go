package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Write is a request to change a workload, a pod, a ConfigMap or a Service, whether or not it succeeded.
type Write struct {
	// Role is gateway, investigator or executor.
	Role     string
	Verb     string
	Resource string
	Name     string
	Status   int
}

type auditEvent struct {
	Verb           string
	RequestURI     string
	User           struct{ Username string }
	ObjectRef      struct{ Resource, Namespace, Name string }
	ResponseStatus struct{ Code int }
}

// Writes lists what Inquest's roles have asked to change in a namespace, by the API server's audit log.
// Dry runs are left out.
func (l *Lab) Writes(namespace string) ([]Write, error) {
	log, err := os.ReadFile(filepath.Join(l.state, "log", "audit.json"))
	if err != nil {
		return nil, err
	}
	var writes []Write
	// The API server may be in the middle of the last line.
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		role, ours := strings.CutPrefix(event.User.Username, "system:serviceaccount:"+OperatorNamespace+":inquest-")
		if ours && event.ObjectRef.Namespace == namespace && !strings.Contains(event.RequestURI, "dryRun=All") {
			writes = append(writes,
				Write{role, event.Verb, event.ObjectRef.Resource, event.ObjectRef.Name, event.ResponseStatus.Code})
		}
	}
	return writes, nil
}

// WritesButConflicts leaves out the tries that lost a race, as with a controller that writes a workload's status.
func (l *Lab) WritesButConflicts(namespace string) ([]Write, error) {
	writes, err := l.Writes(namespace)
	return slices.DeleteFunc(writes, func(w Write) bool { return w.Status == http.StatusConflict }), err
}
