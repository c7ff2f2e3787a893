package evidence

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

const argoTrackingAnnotation = "argocd.argoproj.io/tracking-id"

var (
	applications = schema.GroupVersionResource{Group: argoGroup, Version: "v1alpha1", Resource: "applications"}
	fluxOwners   = []schema.GroupVersionResource{
		{Group: kustomizeGroup, Version: "v1", Resource: "kustomizations"},
		{Group: helmGroup, Version: "v2", Resource: "helmreleases"},
	}
)

// readGitOps reads the Applications that the settings give the scope, and the Applications and Flux
// objects that the listed objects say they come from.
func (r *reading) readGitOps(ctx context.Context, listed []Object) {
	var granted []Ref
	for _, namespace := range r.namespaces {
		for _, name := range r.settings.Namespaces[namespace].ArgoApplications {
			if ref := r.settings.ArgoCD.application(name); !slices.Contains(granted, ref) {
				granted = append(granted, ref)
				r.tasks.Go(func() { r.readApplication(ctx, ref, namespace) })
			}
		}
	}
	for _, name := range r.request.Spec.DiagnosticTargets.ArgoApplications {
		if !slices.Contains(granted, r.settings.ArgoCD.application(name)) {
			r.gap(GapFailed, "argocd", "", "the Application %q is not in argoApplications of a namespace in scope, so it was not read", name)
		}
	}
	claims := r.claimedOwners(listed)
	tracked := false
	for from, claimants := range claims {
		isArgo := from.Group == argoGroup
		if tracked = tracked || isArgo; !isArgo || !slices.Contains(granted, Ref{Kind: "Application", Namespace: from.namespace, Name: from.name}) {
			r.tasks.Go(func() { r.readClaimedOwner(ctx, from, claimants) })
		}
	}
	if len(granted) == 0 && !tracked {
		r.gap(GapSetupRequired, "argocd", "", "To see Argo CD's syncs, list the Applications in namespaces.NAMESPACE.argoApplications. "+
			"If Argo CD runs in another cluster, also set ARGOCD_URL and ARGOCD_TOKEN.")
	}
}

func (r *reading) readApplication(ctx context.Context, ref Ref, namespace string) {
	ctx, cancel := context.WithTimeout(ctx, integrationTimeout)
	defer cancel()
	var application Object
	var err error
	if r.argo == nil {
		application, err = r.api.get(ctx, place{GroupVersionResource: applications, namespace: ref.Namespace, name: ref.Name})
	} else {
		application, err = r.applicationOverREST(ctx, ref)
	}
	if err != nil {
		r.gap(GapFailed, "argocd", namespace, "the Application %s could not be read: %v", ref.Name, err)
		return
	}
	r.add(application)
}

// restApplication decodes numbers as the API server's clients do. Argo CD's REST API leaves the kind out.
type restApplication struct{ unstructured.Unstructured }

func (a *restApplication) UnmarshalJSON(data []byte) error {
	return utiljson.Unmarshal(data, &a.Object)
}

func (r *reading) applicationOverREST(ctx context.Context, ref Ref) (Object, error) {
	query := url.Values{}
	if ref.Namespace != r.settings.ArgoCD.namespace() {
		query.Set("appNamespace", ref.Namespace)
	}
	var application restApplication
	if err := r.argo.Get(ctx, "/api/v1/applications/"+ref.Name, query, &application); err != nil {
		return nil, err
	}
	if application.GetName() != ref.Name {
		return nil, errors.New("the reply is not that Application")
	}
	application.SetGroupVersionKind(applications.GroupVersion().WithKind("Application"))
	return &application.Unstructured, nil
}

// claimedOwners gathers the owners that objects name in their labels and annotations. Anyone can write those.
func (r *reading) claimedOwners(listed []Object) map[place][]Object {
	claims := map[place][]Object{}
	claim := func(from place, object Object) {
		if isNamespace(from.namespace) && isObjectName(from.name) && (claims[from] != nil || len(claims) < maxByName) {
			claims[from] = append(claims[from], object)
		}
	}
	slices.SortFunc(listed, func(x, y Object) int {
		return cmp.Or(cmp.Compare(x.GetNamespace(), y.GetNamespace()), cmp.Compare(x.GetName(), y.GetName()))
	})
	for _, object := range listed {
		if len(object.GetOwnerReferences()) > 0 {
			continue
		}
		if name, _, ok := strings.Cut(object.GetAnnotations()[argoTrackingAnnotation], ":"); ok {
			ref := r.settings.ArgoCD.application(strings.Replace(name, "_", "/", 1))
			claim(place{GroupVersionResource: applications, namespace: ref.Namespace, name: ref.Name}, object)
		}
		for _, resource := range fluxOwners {
			labels := object.GetLabels()
			claim(place{GroupVersionResource: resource, namespace: labels[resource.Group+"/namespace"], name: labels[resource.Group+"/name"]}, object)
		}
	}
	return claims
}

// readClaimedOwner keeps an owner only if it confirms the claim. It says the same of one that is
// missing and one that is another tenant's.
func (r *reading) readClaimedOwner(ctx context.Context, from place, claimants []Object) {
	object, err := r.api.get(ctx, from)
	owner, _ := object.(*unstructured.Unstructured)
	switch {
	case err == nil && owner != nil && newScope(r.namespaces).confirms(owner, claimants):
		r.add(owner)
	case from.Group == argoGroup:
		r.gap(GapSetupRequired, "argocd", claimants[0].GetNamespace(),
			"To see the syncs of the Application %s, list it in namespaces.%s.argoApplications.", from.name, claimants[0].GetNamespace())
	case apierrors.IsForbidden(err):
		r.gap(GapSetupRequired, "flux", "", "To see the syncs of %s, allow get on %s in %s.", from.name, from.GroupResource(), from.namespace)
	case err != nil && !apierrors.IsNotFound(err):
		r.gap(GapFailed, "flux", "", "%s %s could not be read: %v", from.Resource, from.name, err)
	}
}

// confirms reports whether an owner that no setting names may be read: it is in scope itself, or its own
// record says that it delivers one of the claimants. An Application must also deliver nowhere else.
func (s scope) confirms(owner *unstructured.Unstructured, claimants []Object) bool {
	if s[owner.GetNamespace()] {
		return true
	}
	if groupOf(owner) == helmGroup {
		target, _, _ := unstructured.NestedString(owner.Object, "spec", "targetNamespace")
		return s[target]
	}
	delivered := statusOfSync(owner).delivered()
	return slices.ContainsFunc(claimants, func(claimant Object) bool { return slices.Contains(delivered, RefOf(claimant)) }) &&
		(!isApplication(owner) || !s.isShared(delivered))
}
