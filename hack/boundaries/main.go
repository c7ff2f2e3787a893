// Command boundaries writes AGENT_BOUNDARIES.md from the rendered chart, which it reads on standard input.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"
)

//go:embed boundaries.md.tmpl
var page string

const roleLabel = "app.kubernetes.io/component"

// object has the fields of every kind that the page describes.
type object struct {
	Kind            string
	Metadata        metav1.ObjectMeta
	Rules           []rbacv1.PolicyRule
	AggregationRule rbacv1.AggregationRule
	RoleRef         rbacv1.RoleRef
	Callers         map[string][]string
	Spec            struct {
		Ingress  []networkingv1.NetworkPolicyIngressRule
		Egress   []networkingv1.NetworkPolicyEgressRule
		Template corev1.PodTemplateSpec
	}
}

// tables holds the rows of each table, by its name in the page.
type tables map[string][]string

func (t tables) add(table string, cells ...string) {
	t[table] = append(t[table], "| "+strings.Join(cells, " | ")+" |")
}

func main() {
	var objects []object
	for decoder := yaml.NewYAMLToJSONDecoder(os.Stdin); ; {
		var next object
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		objects = append(objects, next)
	}
	slices.SortStableFunc(objects, func(a, b object) int {
		return cmp.Or(
			cmp.Compare(a.Metadata.Labels[roleLabel], b.Metadata.Labels[roleLabel]),
			cmp.Compare(a.Metadata.Name, b.Metadata.Name),
		)
	})
	if err := template.Must(template.New("").Option("missingkey=error").Parse(page)).
		Execute(os.Stdout, describe(objects)); err != nil {
		log.Fatal(err)
	}
}

func describe(objects []object) tables {
	t, rules := tables{}, map[string][]rbacv1.PolicyRule{}
	for _, o := range objects {
		if o.Kind == "ClusterRole" {
			rules[o.Metadata.Name] = append(o.Rules, aggregated(o, objects)...)
		}
	}
	for _, o := range objects {
		switch role := o.Metadata.Labels[roleLabel]; {
		case o.Kind == "Callers":
			for _, setting := range slices.Sorted(maps.Keys(o.Callers)) {
				t.add("settings", "`"+setting+"`", strings.Join(o.Callers[setting], ", "))
			}
		case o.Kind == "NetworkPolicy" && role != "":
			t.network(role, o)
		case o.Kind == "Deployment":
			t.files(role, o.Spec.Template.Spec)
		case strings.HasSuffix(o.Kind, "RoleBinding"):
			t.rights(role, o, rules[o.RoleRef.Name])
		}
	}
	return t
}

// aggregated gives the rules that a ClusterRole takes from others.
func aggregated(role object, objects []object) (rules []rbacv1.PolicyRule) {
	for _, selector := range role.AggregationRule.ClusterRoleSelectors {
		for _, part := range objects {
			if labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(part.Metadata.Labels)) {
				rules = append(rules, part.Rules...)
			}
		}
	}
	return rules
}

func (t tables) network(role string, policy object) {
	var in, out []string
	for _, rule := range policy.Spec.Ingress {
		in = append(in, reach(rule.From, rule.Ports))
	}
	for _, rule := range policy.Spec.Egress {
		out = append(out, reach(rule.To, rule.Ports))
	}
	t.add("network", role, cmp.Or(strings.Join(out, "; "), "nothing"), cmp.Or(strings.Join(in, "; "), "nobody"))
}

func reach(peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort) string {
	var who, where []string
	for _, peer := range peers {
		who = append(who, nameOf(peer))
	}
	for _, port := range ports {
		where = append(where, fmt.Sprintf("%s/%s", port.Port, *port.Protocol))
	}
	return cmp.Or(strings.Join(who, ", "), "any address") + " on " + cmp.Or(strings.Join(where, ", "), "any port")
}

// nameOf stops at a peer that it has no words for, since the page must be true and readable.
func nameOf(peer networkingv1.NetworkPolicyPeer) string {
	pods, namespaces := peer.PodSelector, peer.NamespaceSelector
	switch {
	case pods != nil && namespaces == nil && pods.MatchLabels[roleLabel] != "":
		return "the " + pods.MatchLabels[roleLabel]
	case pods == nil && namespaces != nil && namespaces.MatchLabels[corev1.LabelMetadataName] != "":
		return "the namespace `" + namespaces.MatchLabels[corev1.LabelMetadataName] + "`"
	}
	log.Fatalf("teach nameOf this peer: %s", &peer)
	return ""
}

func (t tables) files(role string, pod corev1.PodSpec) {
	var read, write []string
	for _, mount := range pod.Containers[0].VolumeMounts {
		volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		if mount.ReadOnly {
			read = append(read, "`"+mount.MountPath+"`")
		} else {
			write = append(write, fmt.Sprintf("`%s`, up to %s", mount.MountPath, volume.EmptyDir.SizeLimit))
		}
	}
	if !*pod.Containers[0].SecurityContext.ReadOnlyRootFilesystem {
		write = append(write, "its image")
	}
	if pod.AutomountServiceAccountToken == nil || *pod.AutomountServiceAccountToken {
		read = append(read, "its ServiceAccount's token")
	}
	t.add("files", role, strings.Join(read, ", "), strings.Join(write, "; "))
}

// rights gives a row to each set of verbs.
func (t tables) rights(role string, binding object, rules []rbacv1.PolicyRule) {
	where := map[string]string{"": "everywhere", "inquest-system": "its own namespace"}[binding.Metadata.Namespace]
	if strings.HasPrefix(binding.RoleRef.Name, "inquest-executor-") {
		where = "by opt-in"
	}
	resources := map[string][]string{}
	for _, rule := range rules {
		verbs := strings.Join(rule.Verbs, ", ")
		if len(rule.ResourceNames) > 0 {
			verbs += " (only `" + strings.Join(rule.ResourceNames, "`, `") + "`)"
		}
		if slices.Contains(rule.Resources, rbacv1.ResourceAll) {
			rule.Resources = []string{"every kind of " + strings.Join(rule.APIGroups, ", ") + ";"}
		}
		resources[verbs] = append(resources[verbs], rule.Resources...)
	}
	for _, verbs := range slices.Sorted(maps.Keys(resources)) {
		t.add("rights", role, where, verbs, strings.ReplaceAll(strings.Join(resources[verbs], ", "), ";,", ";"))
	}
}
