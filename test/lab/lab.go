// Package lab drives the cluster of hack/cluster. Its callers run in the lab's network, in the
// project's top folder, after `make lab`.
package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/test/story"
)

const (
	// OperatorNamespace is where Install puts Inquest.
	OperatorNamespace = "inquest-system"
	// Hold is how long a workload must stay well to count as recovered.
	Hold = 15 * time.Second
	// NodeAddress is where pods reach what listens in the lab's network.
	NodeAddress = "10.244.0.1"
)

// Lab is the running lab.
type Lab struct {
	*story.Cluster
	// Tap gets a copy of each notification that Alertmanager sends to the gateway.
	Tap *Tap
	// Token is the gateway's webhook token.
	Token string
	// Webhook is the gateway's address for Alertmanager, once Install has run.
	Webhook string
	// Values are more of the chart's values for Install, each as helm's --set takes it.
	Values []string
	// ValuesFiles have more, which those outrank.
	ValuesFiles []string
	// Checkout is the folder whose chart and bin/inquest.tar Install takes. It is this one when empty.
	Checkout string

	state string
}

// Connect finds the lab, and loads the workload's image. Close undoes it.
func Connect(ctx context.Context) (*Lab, error) {
	state := os.Getenv("INQUEST_LAB")
	if state == "" {
		return nil, errors.New("not in the lab: use make e2e, make demo-live or hack/cluster run")
	}
	cluster, err := story.Connect(filepath.Join(state, "kubeconfig"))
	if err != nil {
		return nil, err
	}
	lab := &Lab{Cluster: cluster, Token: rand.Text(), state: state}
	if err := lab.Load(ctx, "bin/workload.tar"); err != nil {
		return nil, err
	}
	lab.Tap = startTap()
	return lab, nil
}

// Path names a file in the lab's own folder. The folder, and whatever is mounted in it, goes with the lab.
func (l *Lab) Path(name string) string { return filepath.Join(l.state, name) }

// Close stops the Tap. The lab stays up.
func (l *Lab) Close() { l.Tap.server.Close() }

// Load gives the lab's Node an image.
func (l *Lab) Load(ctx context.Context, tarball string) error {
	_, err := l.Run(ctx, nil, "hack/cluster", "load", tarball)
	return err
}

// Install installs or upgrades the chart with the image of `make image`, lets those namespaces opt in
// to changes, and routes Alertmanager to the gateway.
func (l *Lab) Install(ctx context.Context, optedIn ...string) error {
	if err := l.Load(ctx, filepath.Join(l.Checkout, "bin/inquest.tar")); err != nil {
		return err
	}
	for _, namespace := range append([]string{OperatorNamespace}, optedIn...) {
		if err := l.CreateNamespace(ctx, namespace); err != nil {
			return err
		}
	}
	err := l.Apply(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: OperatorNamespace, Name: "webhook"},
		StringData: map[string]string{"INQUEST_WEBHOOK_TOKEN": l.Token},
	})
	if err != nil {
		return err
	}
	chart := filepath.Join(l.Checkout, "charts/inquest")
	_, installErr := l.Helm(ctx, "upgrade", "--install", "inquest", chart, "--wait", "--timeout",
		story.Patience.String(), "--set", "image.tag=lab,image.pullPolicy=Never,gateway.existingSecret=webhook", "--set",
		strings.Join(append([]string{"config.recovery.hold=" + Hold.String()}, l.Values...), ","), "--set",
		"remediation.namespaces={"+strings.Join(optedIn, ",")+"}", "--values="+strings.Join(l.ValuesFiles, ","))
	// kubectl learns of the category "inquest" only when it renews its cache, as this makes it do.
	_, err = l.Kubectl(ctx, "api-resources")
	if err := errors.Join(installErr, err); err != nil {
		return err
	}
	var gateway corev1.Service
	if err := l.Get(ctx, client.ObjectKey{Namespace: OperatorNamespace, Name: "inquest-gateway"}, &gateway); err != nil {
		return err
	}
	address := "http://" + net.JoinHostPort(gateway.Spec.ClusterIP, "8080")
	if err := story.AwaitReady(ctx, address); err != nil {
		return err
	}
	l.Webhook = address + "/alerts/prometheus"
	return l.routeAlerts(ctx)
}

// Expose gives a Service to a port at NodeAddress.
func (l *Lab) Expose(ctx context.Context, namespace, name string, port int32) error {
	meta := metav1.ObjectMeta{
		Namespace: namespace, Name: name, Labels: map[string]string{discoveryv1.LabelServiceName: name},
	}
	return errors.Join(
		l.CreateNamespace(ctx, namespace),
		l.Apply(
			ctx,
			&corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: port}}}},
		),
		l.Apply(ctx, &discoveryv1.EndpointSlice{
			ObjectMeta: meta, AddressType: discoveryv1.AddressTypeIPv4,
			Endpoints: []discoveryv1.Endpoint{{Addresses: []string{NodeAddress}}},
			Ports:     []discoveryv1.EndpointPort{{Port: &port}},
		}),
	)
}

// Helm runs helm in the operator's namespace.
func (l *Lab) Helm(ctx context.Context, args ...string) (string, error) {
	return l.Run(ctx, nil, "helm", append(args, "--namespace", OperatorNamespace)...)
}

// OperatorLogs gives the whole log of each of Inquest's pods.
func (l *Lab) OperatorLogs(ctx context.Context) (string, error) {
	return l.Kubectl(ctx, "-n", OperatorNamespace, "logs", "-l", "app.kubernetes.io/name=inquest", "--prefix",
		"--tail=-1")
}

// Describe says what is in the lab and what Inquest has logged, to explain a failure.
func (l *Lab) Describe(ctx context.Context) string {
	objects, objectsErr := l.Kubectl(ctx, "get", "pods,inquest", "-A", "-o", "wide")
	warnings, warningsErr := l.Kubectl(ctx, "events", "-A", "--types", "Warning")
	logs, logsErr := l.OperatorLogs(ctx)
	if err := errors.Join(objectsErr, warningsErr, logsErr); err != nil {
		return fmt.Sprint(objects, warnings, logs, err)
	}
	return objects + warnings + logs
}
