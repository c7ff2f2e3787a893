package evidence

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// maxInNamespace and maxInCluster are how many objects of one kind are read.
	maxInNamespace = 2000
	maxInCluster   = 10_000
	// maxByName is how many volumes or owners are fetched one by one.
	maxByName = 32
)

var httpRoutes = schema.GroupVersionResource{Group: "gateway.networking.k8s.io", Version: "v1", Resource: "httproutes"}

// readNamespaces settles the scope.
func (r *reading) readNamespaces(ctx context.Context) error {
	r.namespaces, r.all = r.request.namespaces()
	if r.all {
		objects, more, err := r.api.list(ctx, namespaceKind.in(""), nil, maxInCluster)
		if err != nil {
			return r.cannot("list the namespaces", err)
		}
		r.namespaces = nil
		for _, namespace := range objects {
			r.namespaces = append(r.namespaces, namespace.GetName())
		}
		r.listed("namespaces", "", objects, more, nil)
		return nil
	}
	if len(r.namespaces) == 0 {
		return errors.New("no namespace was named")
	}
	var present []string
	for i, name := range r.namespaces {
		namespace, err := r.api.get(ctx, namespaceKind.in("").named(name))
		switch status := statusOf(err); {
		case err == nil:
			r.capture.Objects = append(r.capture.Objects, namespace)
		case status == http.StatusNotFound && i == 0:
			return fmt.Errorf("the namespace %q does not exist: %w", name, err)
		case status == http.StatusNotFound:
			r.gap(GapFailed, "namespaces", "", "the namespace %q does not exist", name)
			continue
		case status == 0 || status == http.StatusUnauthorized:
			return r.cannot("read the namespace "+name, err)
		default:
			r.failed("namespaces", "", err)
		}
		present = append(present, name)
	}
	r.namespaces = present
	return nil
}

func (r *reading) cannot(action string, err error) error {
	if _, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach the API server at %s: %w", r.api.host, err)
	}
	return fmt.Errorf("cannot %s: %w", action, err)
}

// readObjects starts the reads from the API server. Logs follow as soon as the pods are known.
func (r *reading) readObjects(ctx context.Context) {
	places := r.namespaces
	if r.all {
		places = []string{metav1.NamespaceAll}
	}
	var lists sync.WaitGroup
	for _, namespace := range places {
		lists.Go(func() { r.readPods(ctx, namespace, namespace == places[0]) })
		lists.Go(func() { r.readEvents(ctx, namespace) })
		lists.Go(func() { r.readRoutes(ctx, namespace) })
		for _, k := range kinds {
			if !k.clusterScoped && !slices.Contains([]*kind{podKind, eventKind, leaseKind, customKind}, k) {
				lists.Go(func() { r.list(ctx, k.in(namespace), nil) })
			}
		}
	}
	for _, k := range kinds {
		if k.clusterScoped && k != namespaceKind && k != volumeKind {
			r.tasks.Go(func() { r.list(ctx, k.in(""), nil) })
		}
	}
	r.readSystem(ctx)
	r.tasks.Go(func() {
		lists.Wait()
		var listed []Object
		r.keep(func(c *Capture) { listed = slices.Clone(c.Objects) })
		inScope := newScope(r.namespaces)
		listed = slices.DeleteFunc(listed, func(object Object) bool { return !inScope[object.GetNamespace()] })
		for _, object := range listed {
			setKind(object)
		}
		r.readVolumes(ctx, listed)
		r.readOwners(ctx, listed)
		r.readGitOps(ctx, listed)
	})
}

// list reads a collection into the capture, and reports whether it was cut short.
func (r *reading) list(ctx context.Context, from place, selectors url.Values) bool {
	objects, more, err := r.api.list(ctx, from, selectors, limitIn(from.namespace))
	r.listed(from.Resource, from.namespace, objects, more, err)
	return more
}

func limitIn(namespace string) int {
	if namespace == metav1.NamespaceAll {
		return maxInCluster
	}
	return maxInNamespace
}

func (r *reading) listed(source, namespace string, objects []Object, more bool, err error) {
	r.add(objects...)
	if err != nil && !apierrors.IsNotFound(err) {
		r.failed(source, namespace, err)
	} else if more {
		r.gap(GapTruncated, source, namespace, "only the first %d %s were read", len(objects), source)
	}
}

func (r *reading) add(objects ...Object) {
	r.keep(func(c *Capture) { c.Objects = append(c.Objects, objects...) })
}

func fieldSelector(selector string) url.Values { return url.Values{"fieldSelector": {selector}} }

func (r *reading) readPods(ctx context.Context, namespace string, home bool) {
	pods, more, err := r.api.list(ctx, podKind.in(namespace), nil, limitIn(namespace))
	if err != nil && len(pods) == 0 && home {
		r.keep(func(*Capture) { r.fatal = r.cannot("list the pods", err) })
		return
	}
	r.listed("pods", namespace, pods, more, err)
	if more {
		// The cut is already a Gap, so these need not be whole.
		for _, selectors := range r.podsThatMatter(ctx, namespace) {
			extra, _, _ := r.api.list(ctx, podKind.in(namespace), selectors, pageSize)
			r.add(extra...)
			pods = append(pods, extra...)
		}
	}
	r.readLogs(ctx, namespace, pods)
}

// podsThatMatter selects what must not be lost to a cut: pods that do not run, and the target's.
func (r *reading) podsThatMatter(ctx context.Context, namespace string) []url.Values {
	selections := []url.Values{fieldSelector("status.phase!=Running,status.phase!=Succeeded")}
	target := r.request.Spec.Target
	if target == nil || namespace != r.request.Namespace {
		return selections
	}
	if target.Kind == "Pod" {
		return append(selections, fieldSelector("metadata.name="+target.Name))
	}
	if k := kindFor(apps.WithKind(target.Kind).GroupKind()); k != customKind {
		if workload, err := r.api.get(ctx, k.in(namespace).named(target.Name)); err == nil {
			selections = append(selections, url.Values{"labelSelector": {metav1.FormatLabelSelector(selectorOf(workload))}})
		}
	}
	return selections
}

func (r *reading) readEvents(ctx context.Context, namespace string) {
	if r.list(ctx, eventKind.in(namespace), nil) {
		warnings, _, _ := r.api.list(ctx, eventKind.in(namespace), fieldSelector("type=Warning"), maxInNamespace)
		r.add(warnings...)
	}
}

func (r *reading) readRoutes(ctx context.Context, namespace string) {
	if r.api.lacked(httpRoutes.GroupVersion()) {
		return
	}
	routes, more, err := r.api.list(ctx, place{GroupVersionResource: httpRoutes, namespace: namespace}, nil, limitIn(namespace))
	if !r.api.lacks(ctx, httpRoutes.GroupVersion(), err) {
		r.listed(httpRoutes.Resource, namespace, routes, more, err)
	}
}

// readSystem reads the health of the system components. NewBundle strips what is more than that.
func (r *reading) readSystem(ctx context.Context) {
	read := func(source string, from place, selectors url.Values) {
		if from.Resource != leaseKind.resource && slices.Contains(r.namespaces, from.namespace) {
			return
		}
		r.tasks.Go(func() {
			objects, more, err := r.api.list(ctx, from, selectors, maxInCluster)
			r.listed(source, "", scope{}.narrow(objects), more, err)
		})
	}
	read("system pods", podKind.in(metav1.NamespaceSystem), nil)
	read("leases", leaseKind.in(metav1.NamespaceSystem), nil)
	read("leases", leaseKind.in(corev1.NamespaceNodeLease), nil)
	read("node events", eventKind.in(metav1.NamespaceDefault), fieldSelector("involvedObject.kind=Node"))
}

// readVolumes lists every volume only when a claim still waits for one.
func (r *reading) readVolumes(ctx context.Context, listed []Object) {
	var bound []string
	for _, object := range listed {
		claim, ok := object.(*corev1.PersistentVolumeClaim)
		if !ok {
			continue
		}
		if bound = append(bound, claim.Spec.VolumeName); claim.Status.Phase != corev1.ClaimBound || claim.Spec.VolumeName == "" || len(bound) > maxByName {
			r.tasks.Go(func() { r.list(ctx, volumeKind.in(""), nil) })
			return
		}
	}
	for _, name := range bound {
		r.tasks.Go(func() {
			if volume, err := r.api.get(ctx, volumeKind.in("").named(name)); err == nil {
				r.add(volume)
			} else if !apierrors.IsNotFound(err) {
				r.failed(volumeKind.resource, "", err)
			}
		})
	}
}

// readOwners gets the custom resources that control pods and workloads. A diagnosis names an owner
// without reading it, and no role can be given every kind, so one that cannot be read is no Gap.
func (r *reading) readOwners(ctx context.Context, listed []Object) {
	seen := map[place]bool{}
	for _, object := range listed {
		owner := metav1.GetControllerOfNoCopy(object)
		if owner == nil || !runsPods(object) {
			continue
		}
		name := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind)
		resource, _ := meta.UnsafeGuessKindToResource(name)
		from := place{GroupVersionResource: resource, namespace: object.GetNamespace(), name: owner.Name}
		if name.Group == "" || kindFor(name.GroupKind()) != customKind || seen[from] || len(seen) == maxByName {
			continue
		}
		seen[from] = true
		r.tasks.Go(func() {
			if found, err := r.api.get(ctx, from); err == nil && found.GetUID() == owner.UID {
				r.add(found)
			}
		})
	}
}
