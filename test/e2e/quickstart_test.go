//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/test/lab"
	"inquest.dev/inquest/test/story"
)

// The lab has no registry, so a push loads the image into its node.
const quickstartPreamble = `set -eu; crane() { hack/cluster load "$2"; }` + "\n"

// The lab runs Alertmanager without the Prometheus Operator, whose part routeAsTheOperatorWould plays.
const (
	alertmanagerConfigCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: alertmanagerconfigs.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: AlertmanagerConfig, plural: alertmanagerconfigs}
  versions:
    - {name: v1alpha1, served: true, storage: true,
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`
	namespaceRoute = `
route:
  receiver: nobody
  routes: [{receiver: inquest, matchers: ['namespace=%q'], group_wait: 2s, group_interval: 3s, continue: true}]
receivers:
  - name: nobody
  - name: inquest
    webhook_configs: [{url: %q, http_config: {authorization: {credentials: %q}}}]`
)

var _ = Describe("The quick start", func() {
	It("leads from nothing to a diagnosed alert, by the page's own commands", func(ctx SpecContext) {
		var script strings.Builder
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(must(os.ReadFile("docs/quickstart.md")), -1) {
			script.Write(block[1])
		}
		inLab := strings.NewReplacer("registry.example.com", "localhost", "busybox:stable", "lab.test/busybox:1")

		must(cluster.Helm(ctx, "uninstall", "inquest"))
		must(cluster.Kubectl(ctx, "delete", "namespace", lab.OperatorNamespace))
		must(cluster.Run(ctx, []byte(alertmanagerConfigCRD), "kubectl", "apply", "-f", "-"))
		// The page builds its image where the lab's is, which later suites load.
		Expect(os.Rename("bin/inquest.tar", "bin/inquest-lab.tar")).To(Succeed())
		DeferCleanup(func(ctx SpecContext) {
			Expect(os.Rename("bin/inquest-lab.tar", "bin/inquest.tar")).To(Succeed())
			must(cluster.Run(ctx, []byte(alertmanagerConfigCRD), "kubectl", "delete", "-f", "-"))
			must(cluster.Helm(ctx, "uninstall", "inquest", "--ignore-not-found", "--wait"))
			// The page's namespace lacks the labels that the other tests need.
			must(cluster.Kubectl(ctx, "delete", "namespace", lab.OperatorNamespace, "--ignore-not-found"))
			Expect(cluster.Install(ctx, story.Namespace)).To(Succeed())
		})

		running, stop := context.WithTimeout(ctx, 3*story.Patience)
		defer stop()
		go func() {
			defer GinkgoRecover()
			for running.Err() == nil &&
				story.Await(running, "the route", func() error { return routeAsTheOperatorWould(running, "inquest-demo") }) != nil {
				GinkgoWriter.Println("Alertmanager has no route to Inquest yet.")
			}
		}()
		Expect(cluster.Run(running, nil, "bash", "-c", quickstartPreamble+inLab.Replace(script.String()))).
			To(MatchRegexp(`(?s)Cause +BadRollout in Deployment/web.*WORKERS must be.*Roll Deployment/web back`))
	})
})

// routeAsTheOperatorWould gives Alertmanager the webhook of a namespace's AlertmanagerConfig, for that namespace alone.
func routeAsTheOperatorWould(ctx context.Context, namespace string) error {
	const hook = "{.spec.receivers[0].webhookConfigs[0]"
	found, err := cluster.Kubectl(ctx, "-n", namespace, "get", "alertmanagerconfig", "inquest", "-o", "jsonpath="+
		hook+".url} "+hook+".httpConfig.authorization.credentials.name} "+hook+".httpConfig.authorization.credentials.key}")
	if err != nil {
		return err
	}
	var address, secretName, key string
	if _, err := fmt.Sscan(found, &address, &secretName, &key); err != nil {
		return err
	}
	var secret corev1.Secret
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: secretName}, &secret); err != nil {
		return err
	}
	// Alertmanager runs outside the cluster, and cannot look up a Service's name.
	webhook := must(url.Parse(address))
	var service corev1.Service
	host := strings.Split(webhook.Hostname(), ".")
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: host[1], Name: host[0]}, &service); err != nil {
		return err
	}
	webhook.Host = net.JoinHostPort(service.Spec.ClusterIP, webhook.Port())
	routes := fmt.Appendf(nil, namespaceRoute, namespace, webhook, secret.Data[key])
	if err := os.WriteFile(cluster.Path("alertmanager.yaml"), routes, 0o600); err != nil {
		return err
	}
	_, err = story.Call(ctx, http.MethodPost, lab.Alertmanager+"/-/reload", "", nil)
	return err
}
