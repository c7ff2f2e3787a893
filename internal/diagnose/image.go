package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"inquest.dev/inquest/api/v1alpha1"
)

// The causes of an image that cannot be pulled or run.
const (
	ImageNotFound          Cause = "ImageNotFound"
	ImagePullUnauthorized  Cause = "ImagePullUnauthorized"
	RegistryUnreachable    Cause = "RegistryUnreachable"
	ImageWrongArchitecture Cause = "ImageWrongArchitecture"
)

var imageFamily = Family{
	Name: "Image", clear: "No container is waiting for an image, or has one that its Node cannot run.",
	Causes: []Rule{{
		Cause: ImageNotFound, Subject: theWorkload, find: pullFails(ImageNotFound, "no such image exists"),
		Meaning: "The registry has no image of that name and tag, or the name is not valid.",
		Advice:  []string{"Push the image, or correct its name or tag: " + editCommand, describePod},
	}, {
		Cause: ImagePullUnauthorized, Subject: theWorkload, find: pullFails(ImagePullUnauthorized, "the registry refuses access"),
		Meaning: "The registry answered, and refused the pod's credentials or their absence.",
		Advice:  []string{"Give the pod or its ServiceAccount a valid imagePullSecret, and check the repository's name: " + editCommand, describePod},
	}, {
		Cause: RegistryUnreachable, Subject: theWorkload, find: pullFails(RegistryUnreachable, "the registry does not answer"),
		Meaning: "The registry did not serve the request: its name does not resolve, the connection or TLS fails, or it is overloaded.",
		Advice:  []string{"Check the registry's host name in the image: " + editCommand, "Check that Node {node} can reach the registry."},
	}, {
		Cause: ImageWrongArchitecture, Subject: theWorkload, find: eachContainer(imageWrongArchitecture),
		Meaning: "The image was built for another processor than the Node's.",
		Advice:  []string{"Build the image for the Node's architecture: kubectl get node {node} -L kubernetes.io/arch"},
	}},
}

// pullWordings are what containerd, CRI-O and Docker say, most telling first: an answer from the
// registry outweighs a time-out on another try.
var pullWordings = []struct {
	cause   Cause
	phrases []string
}{
	{ImageWrongArchitecture, []string{"no match for platform", "no matching manifest for", "no image found in manifest list", "no image found in image index"}},
	{ImagePullUnauthorized, []string{
		"unauthorized", "authentication required", "access denied", "denied:", "forbidden", "authorization failed",
		"no basic auth credentials", "insufficient_scope", "access to the resource is denied", "invalid username/password",
	}},
	{ImageNotFound, []string{
		"not found", "notfound", "manifest unknown", "name unknown", "does not exist", "invalid reference format",
		"couldn't parse image", "is not present with pull policy",
	}},
	{RegistryUnreachable, []string{
		"no such host", "dial tcp", "timeout", "connection refused", "connection reset", "deadline exceeded", "x509:", "tls:",
		"server misbehaving", "http response to https", "service unavailable", "bad gateway", "internal server error",
		"too many requests", "toomanyrequests", "failed to do request", "pinging container registry", ": eof",
	}},
}

// pullFailure says why a container's image cannot be pulled. The cause is empty if it can be.
func (s *scene) pullFailure(c *container) (Cause, *remark) {
	if !c.waiting("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "RegistryUnavailable") {
		return "", nil
	}
	said := filter(c.messages("Failed", "InspectFailed", "ErrImageNeverPull"), func(r *remark) bool {
		return r.piece == c.pod.Pod || strings.Contains(r.text, c.Image)
	})
	// The image's own name may hold any word.
	var parts []string
	for _, part := range strings.FieldsFunc(c.Image, func(r rune) bool { return strings.ContainsRune("/:@", r) }) {
		parts = append(parts, "/"+part, "/", `"`+part, `"`, ":"+part, ":")
	}
	nameless := strings.NewReplacer(parts...)
	for _, wording := range pullWordings {
		r := first(said, func(r *remark) bool { return has(nameless.Replace(r.text), wording.phrases...) })
		if r == nil {
			continue
		}
		if wording.cause == ImagePullUnauthorized && has(r.text, "does not exist") && s.misspeltRepository(c) {
			return ImageNotFound, r
		}
		return wording.cause, r
	}
	return ImageNotFound, nil
}

// misspeltRepository settles "does not exist or may require authorization": the workload ran
// an image from a repository of nearly the same name.
func (s *scene) misspeltRepository(c *container) bool {
	rollout := c.pod.rollout()
	return rollout != nil && slices.ContainsFunc(rollout.Fields, func(field v1alpha1.FieldChange) bool {
		before, after := repository(field.Before), repository(c.Image)
		return field.After == c.Image && before != after && distance(before, after) <= 2
	})
}

func repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

func pullFails(cause Cause, why string) finder {
	return eachContainer(func(s *scene, c *container) *finding {
		found, said := s.pullFailure(c)
		if found != cause {
			return nil
		}
		f := c.finding(proven, "cannot pull image %s: %s.", c.Image, why)
		if said == nil && !c.waiting("InvalidImageName", "ErrImageNeverPull") {
			f = c.finding(possible, "cannot pull image %s, and the reason is no longer on record. Most often the name or tag is wrong.", c.Image)
		}
		return f.said(said).field(c.pod.Pod, c.path("image:")).state(c).said(remarksOf(c.events("FailedToRetrieveImagePullSecret")).newest())
	})
}

func imageWrongArchitecture(s *scene, c *container) *finding {
	cause, said := s.pullFailure(c)
	if cause != ImageWrongArchitecture {
		said = nil
	}
	if c.crashing() {
		said = cmp.Or(c.messages("Failed").with("exec format error"), showing(c.complaints, signWrongArchitecture).remark(signWrongArchitecture))
	}
	if said == nil {
		return nil
	}
	return c.finding(proven, "cannot run image %s: it was not built for the processor of Node %s.", c.Image, c.pod.Spec.NodeName).
		said(said).field(c.pod.Pod, c.path("image:"))
}
