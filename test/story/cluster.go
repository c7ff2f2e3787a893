// Package story holds what the demos and the end-to-end suite share: a handle on a cluster, the
// workload that breaks, and the moves of the person on call.
package story

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"inquest.dev/inquest/api/v1alpha1"
)

// Patience is how long anything is awaited. It allows for a busy machine.
const Patience = 3 * time.Minute

// Cluster is an administrator's access to a cluster. It needs kubectl on the PATH.
type Cluster struct {
	client.Client
	Kubeconfig string

	typed kubernetes.Interface
}

// Connect reads a kubeconfig. kubectl keeps its cache beside that file.
func Connect(kubeconfig string) (*Cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	cluster := &Cluster{Kubeconfig: kubeconfig}
	if cluster.Client, err = client.New(config, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	cluster.typed, err = kubernetes.NewForConfig(config)
	return cluster, err
}

// Command prepares a program to act on the cluster.
func (c *Cluster) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(),
		"KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(filepath.Dir(c.Kubeconfig), "kubectl-cache"))
	return command
}

// CommandError is the failure of a program, with what it said.
type CommandError struct {
	Args   []string
	Stderr string
	Cause  error
}

func (e *CommandError) Error() string {
	return fmt.Sprintf("%s: %v: %s", strings.Join(e.Args, " "), e.Cause, e.Stderr)
}

// Run runs a program with that input and gives its output. Its error is a CommandError.
func (c *Cluster) Run(ctx context.Context, input []byte, program string, args ...string) (string, error) {
	var stderr strings.Builder
	command := c.Command(ctx, program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		err = &CommandError{Args: command.Args, Stderr: strings.TrimSpace(stderr.String()), Cause: err}
	}
	return string(output), err
}

// Kubectl runs kubectl.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	return c.Run(ctx, nil, "kubectl", args...)
}

// Apply sends an object through `kubectl apply`, with more flags if any are given.
func (c *Cluster) Apply(ctx context.Context, object client.Object, flags ...string) error {
	kind, err := c.GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	manifest, err := yaml.Marshal(object)
	if err != nil {
		return err
	}
	_, err = c.Run(ctx, manifest, "kubectl", append([]string{"apply", "-f", "-"}, flags...)...)
	return err
}

// CreateNamespace makes a namespace, if it is missing, that admits only restricted pods.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	return client.IgnoreAlreadyExists(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: name, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}))
}

// Log reads the log of a pod's only container, with timestamps.
func (c *Cluster) Log(ctx context.Context, pod *corev1.Pod, previous bool) (string, error) {
	options := &corev1.PodLogOptions{Previous: previous, Timestamps: true}
	text, err := c.typed.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	return string(text), err
}

// Await repeats a check until it passes. When patience runs out, the error holds the last complaint.
func Await(ctx context.Context, what string, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, Patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", what, errors.Join(err, last))
	}
	return nil
}

// AwaitObject reads an object into itself until it is as wanted.
func (c *Cluster) AwaitObject(ctx context.Context, what string, object client.Object, wanted func() bool) error {
	return Await(ctx, what, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil || wanted() {
			return err
		}
		object.SetManagedFields(nil)
		text, err := yaml.Marshal(object)
		return errors.Join(fmt.Errorf("it is:\n%s", text), err)
	})
}
