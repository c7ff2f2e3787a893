package remedy

import (
	"context"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
)

type setImageTag struct {
	templateEdit
	*v1alpha1.SetImageTag
}

func (s setImageTag) apply(_ context.Context, _ client.Reader, target client.Object) error {
	container, err := requireContainer(target, s.Container)
	if err != nil {
		return err
	}
	if strings.ContainsAny(s.Tag, "/:@") {
		return refuse("%q is not a tag", s.Tag)
	}
	repository, _ := splitImage(container.Image)
	container.Image = repository + ":" + s.Tag
	return nil
}

// splitImage drops a digest. A colon before the last slash is a registry's port.
func splitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon], image[colon+1:]
	}
	return image, ""
}

// proposeImageTag serves a workload with no history to go back to, when one other tag of its repository runs in the namespace.
func proposeImageTag(c *incident) *suggestion {
	container := c.container()
	if c.Cause != diagnose.ImageNotFound || container == nil {
		return nil
	}
	repository, missing := splitImage(container.Image)
	running := ""
	for _, pod := range c.bundle.Objects.Pods {
		for _, other := range pod.Spec.Containers {
			name, tag := splitImage(other.Image)
			if pod.Namespace != c.Subject.Namespace || name != repository || tag == "" || tag == missing || !evidence.PodServes(pod) {
				continue
			}
			if running != "" && running != tag {
				return nil
			}
			running = tag
		}
	}
	if running == "" {
		return nil
	}
	return &suggestion{
		summary: fmt.Sprintf("Move %s to the image tag %s", c.Subject, running), target: c.Subject,
		edit: v1alpha1.Edit{Operation: v1alpha1.OperationSetImageTag, SetImageTag: &v1alpha1.SetImageTag{Container: container.Name, Tag: running}},
		risk: "That tag runs elsewhere in this namespace, but may not be the version that was meant. " + podsReplaced,
	}
}
