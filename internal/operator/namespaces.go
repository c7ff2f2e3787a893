package operator

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/internal/controller/shared/cached"
)

// watched gives the namespaces that the roles are limited to, their own among them, or nil for the whole cluster.
func (o *Operator) watched() []string {
	if len(o.Config.WatchNamespaces) == 0 {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append([]string{o.Namespace}, o.Config.WatchNamespaces...))))
}

func (o *Operator) cacheOptions() cache.Options {
	options := cache.Options{DefaultTransform: cached.Slim, NewInformer: o.informers.New}
	if watched := o.watched(); watched != nil {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range watched {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}

// someNamespaces answers a list across the cluster from the namespaces in which it has Roles, in one page.
type someNamespaces struct {
	client.Client
	namespaces []string
}

func (s someNamespaces) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	asked := (&client.ListOptions{}).ApplyOptions(options)
	if asked.Namespace != "" {
		return s.Client.List(ctx, list, asked)
	}
	var all []runtime.Object
	for _, namespace := range s.namespaces {
		part := list.DeepCopyObject().(client.ObjectList)
		err := s.Client.List(
			ctx,
			part,
			&client.ListOptions{
				Namespace: namespace, LabelSelector: asked.LabelSelector, FieldSelector: asked.FieldSelector,
				Raw: asked.Raw.DeepCopy(),
			},
		)
		if err != nil {
			return err
		}
		items, err := meta.ExtractList(part)
		if err != nil {
			return err
		}
		all = append(all, items...)
	}
	return meta.SetList(list, all)
}
