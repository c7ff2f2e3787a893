// Package cached keeps the informers' caches small, however many objects are stored.
package cached

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"

	"inquest.dev/inquest/api/v1alpha1"
)

// objectsPerRequest bounds how many objects are in memory with all their prose.
const objectsPerRequest = 500

// Investigations gives the cache's own Investigations, which must not be changed, of one namespace or of all.
// A list from the cache would copy each.
type Investigations func(namespace string) []*v1alpha1.Investigation

// Informers makes a manager's informers. The zero value is ready for use.
type Informers struct {
	mutex sync.Mutex
	// stores has one for each watched namespace, or one for the cluster.
	stores []toolscache.Indexer
}

// New is a cache's NewInformer.
func (i *Informers) New(
	source toolscache.ListerWatcher,
	kind runtime.Object,
	resync time.Duration,
	indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	whole := toolscache.ToListerWatcherWithContext(source)
	informer := toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		ListWithContextFunc: inPages(whole), WatchFuncWithContext: whole.WatchWithContext,
	}, kind, resync, indexers)
	if _, ok := kind.(*v1alpha1.Investigation); ok {
		i.mutex.Lock()
		defer i.mutex.Unlock()
		i.stores = append(i.stores, informer.GetIndexer())
	}
	return informer
}

// Investigations is an [Investigations].
func (i *Informers) Investigations(namespace string) (all []*v1alpha1.Investigation) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	for _, store := range i.stores {
		// Only an index that is missing would fail it, and the cache has one of namespaces.
		_ = toolscache.ListAllByNamespace(store, namespace, labels.Everything(),
			func(object any) { all = append(all, object.(*v1alpha1.Investigation)) })
	}
	return all
}

// inPages slims each page before it asks for the next. An informer would hold them all whole, where the API server
// cannot stream a list.
func inPages(source toolscache.ListerWithContext) toolscache.ListWithContextFunc {
	return func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		// Both versions let the API server answer from its cache, but with the first it ignores the limit.
		if options.Limit = objectsPerRequest; options.ResourceVersion == "0" {
			options.ResourceVersion = "1"
		}
		if options.ResourceVersion != "" {
			options.ResourceVersionMatch = metav1.ResourceVersionMatchNotOlderThan
		}
		all := &internalversion.List{}
		for {
			page, err := source.ListWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			err = meta.EachListItemWithAlloc(page, func(object runtime.Object) error {
				slim, err := Slim(object)
				all.Items = append(all.Items, slim.(runtime.Object))
				return err
			})
			if err != nil {
				return nil, err
			}
			listed := page.(metav1.ListInterface)
			all.ResourceVersion, options.Continue = listed.GetResourceVersion(), listed.GetContinue()
			if options.Continue == "" {
				return all, nil
			}
			options.ResourceVersion, options.ResourceVersionMatch = "", ""
		}
	}
}
