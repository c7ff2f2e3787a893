package story

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
)

// Watch is a running `kubectl get investigations -w`.
type Watch struct {
	command *exec.Cmd
	output  transcript
}

type transcript struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// Watch starts to watch a namespace's Investigations, and returns once no change can be missed.
func (c *Cluster) Watch(ctx context.Context, namespace string) (*Watch, error) {
	// Only kubectl's log of its requests tells when the watch is open.
	watch := &Watch{command: c.Command(ctx, "kubectl", "-n", namespace, "get", "investigations", "-w", "-v=6")}
	var requests transcript
	watch.command.Stdout, watch.command.Stderr = &watch.output, &requests
	if err := watch.command.Start(); err != nil {
		return nil, err
	}
	err := Await(ctx, "kubectl to watch", func() error {
		if !strings.Contains(requests.String(), "watch=true") {
			return errors.New(requests.String())
		}
		return nil
	})
	if err != nil {
		watch.Stop()
		return nil, err
	}
	return watch, nil
}

// Until waits for kubectl to print some text, and gives all that it has printed.
func (w *Watch) Until(ctx context.Context, text string) (string, error) {
	err := Await(ctx, "the watch to show "+text, func() error {
		if seen := w.output.String(); !strings.Contains(seen, text) || !strings.HasSuffix(seen, "\n") {
			return fmt.Errorf("it shows:\n%s", seen)
		}
		return nil
	})
	return w.output.String(), err
}

// Stop ends kubectl.
func (w *Watch) Stop() {
	_ = w.command.Process.Kill()
	_ = w.command.Wait()
}
