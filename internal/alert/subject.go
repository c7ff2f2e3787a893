package alert

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation"

	"inquest.dev/inquest/api/v1alpha1"
)

// subjectLabels come most specific first. The pod comes late, because on most alerts that name
// another kind it is the exporter's. A Job is job_name: job is the scrape job.
var subjectLabels = []struct{ label, kind string }{
	{"deployment", "Deployment"},
	{"statefulset", "StatefulSet"},
	{"daemonset", "DaemonSet"},
	{"job_name", "Job"},
	{"cronjob", "CronJob"},
	{"horizontalpodautoscaler", "HorizontalPodAutoscaler"},
	{"poddisruptionbudget", "PodDisruptionBudget"},
	{"persistentvolumeclaim", "PersistentVolumeClaim"},
	{"resourcequota", "ResourceQuota"},
	{"pod", "Pod"},
	{"node", "Node"},
}

// Subject says what the alert is about. The namespace is empty if it names none, and the target
// nil if it is about a whole namespace.
func (a Alert) Subject() (namespace string, target *v1alpha1.LocalReference) {
	// Where Prometheus does not honour an exporter's labels, it moves them to exported_*.
	label := func(name string) string { return cmp.Or(a.Labels["exported_"+name], a.Labels[name]) }
	if namespace = label("namespace"); len(validation.IsDNS1123Label(namespace)) > 0 {
		namespace = ""
	}
	for _, subject := range subjectLabels {
		name := label(subject.label)
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		if subject.kind == "Node" {
			return "", &v1alpha1.LocalReference{Kind: subject.kind, Name: name}
		}
		if namespace != "" {
			return namespace, &v1alpha1.LocalReference{Kind: subject.kind, Name: name}
		}
	}
	return namespace, nil
}
