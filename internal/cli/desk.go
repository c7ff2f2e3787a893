package cli

import (
	"errors"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/incidents"
)

// openDesk acts with a kubeconfig's rights, in its namespace.
func openDesk(kubeconfig clientcmd.ClientConfig) (*incidents.Desk, error) {
	cluster, err := kubeconfig.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the cluster; give --kubeconfig: %w", err)
	}
	namespace, _, err := kubeconfig.Namespace()
	scheme := runtime.NewScheme()
	if err := errors.Join(err, v1alpha1.AddToScheme(scheme), authenticationv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	own, err := client.New(cluster, client.Options{Scheme: scheme})
	return &incidents.Desk{Client: own, Namespace: namespace}, err
}
