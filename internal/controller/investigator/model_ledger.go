package investigator

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	ledgerName = "inquest-model-tokens"
	// hourPrefix and an hour in hourLayout name the annotation that counts that hour's tokens.
	hourPrefix = "tokens.inquest.dev/"
	hourLayout = "2006-01-02T15"
)

// ledger counts tokens on a Lease, where all replicas see them, and where deleting an Investigation does not give them back.
type ledger struct {
	client    client.Client
	namespace string
	clock     clock.PassiveClock
}

// read gives a Lease with no resource version if there is none yet.
func (l *ledger) read(ctx context.Context) (*coordinationv1.Lease, error) {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.namespace, Name: ledgerName}}
	return lease, client.IgnoreNotFound(l.client.Get(ctx, client.ObjectKeyFromObject(lease), lease))
}

// expired reports whether an annotation counts an hour that ended over a day ago.
func (l *ledger) expired(key, _ string) bool {
	return strings.HasPrefix(key, hourPrefix) && key < hourKey(l.clock.Now().Add(-24*time.Hour))
}

func hourKey(at time.Time) string { return hourPrefix + at.UTC().Format(hourLayout) }

func tokensIn(annotation string) int64 {
	tokens, _ := strconv.ParseInt(annotation, 10, 64) // What is no number counts as none.
	return tokens
}

func (l *ledger) Spent(ctx context.Context) (int64, error) {
	lease, err := l.read(ctx)
	var spent int64
	for key, value := range lease.Annotations {
		if strings.HasPrefix(key, hourPrefix) && !l.expired(key, value) {
			spent += tokensIn(value)
		}
	}
	return spent, err
}

func (l *ledger) Add(ctx context.Context, tokens int64) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Jitter: 4}, raced, func() error {
		lease, err := l.read(ctx)
		if err != nil {
			return err
		}
		key, before := hourKey(l.clock.Now()), lease.DeepCopy()
		maps.DeleteFunc(lease.Annotations, l.expired)
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, key, strconv.FormatInt(tokensIn(lease.Annotations[key])+tokens, 10))
		if lease.ResourceVersion == "" {
			return l.client.Create(ctx, lease)
		}
		return l.client.Patch(ctx, lease, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
}
