//go:build services

package investigator

import (
	"io"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/controller/retention"
	"inquest.dev/inquest/internal/controller/shared/evidencestore"
	"inquest.dev/inquest/internal/platform/archive"
	"inquest.dev/inquest/internal/platform/egress"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/test/services"
)

func TestNothingIsRemovedBeforeItIsInTheArchive(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	address := services.StartS3(t)
	s3, err := minio.New(
		address,
		&minio.Options{Creds: credentials.NewStaticV4(services.S3AccessKey, services.S3SecretKey, ""), Region: "us-east-1"},
	)
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(s3.MakeBucket, "1m", "1s").WithArguments(ctx, "incidents", minio.MakeBucketOptions{}).Should(Succeed())
	archiveWith := func(secret string) *archive.Archive {
		store, err := archive.New(archive.Settings{
			URL: "http://" + address, Bucket: "incidents", Prefix: "prod",
			AccessKey: services.S3AccessKey, SecretKey: secret,
		}, egress.Settings{})
		g.Expect(err).NotTo(HaveOccurred())
		return store
	}
	const day = 24 * time.Hour
	options, clock := newOptions(t)
	options.Archive = archiveWith("wrong")
	options.Retention = retention.Policy{
		Investigations: retention.Limit{Age: 7 * day, Count: 10},
		Postmortems:    retention.Limit{Age: 365 * day, Count: 10},
	}
	// The sweep must not see the other tests' Investigations.
	options.Client = client.NewNamespacedClient(env.Client, "default")
	options.Cached = readBy(t, options.Client)
	p := options.wire()

	metadata := metav1.ObjectMeta{Namespace: "default", Name: "web"}
	investigation := &v1alpha1.Investigation{
		ObjectMeta: metadata,
		Spec:       v1alpha1.InvestigationSpec{Title: "Is it well?", Question: "Is it well?", WritePostmortem: true},
	}
	g.Expect(env.Client.Create(ctx, investigation)).To(Succeed())
	g.Expect(p.diagnosis.Reconcile(ctx, investigation)).To(BeZero())
	g.Expect(p.followUp.Reconcile(ctx, investigation)).Error().NotTo(HaveOccurred())
	g.Expect(evidencestore.Store{Client: env.Client}.Amend(ctx, investigation, func(record *records.Record) {
		record.Actions = []records.Action{{Tool: "delegate", Input: `{"prompt": "private"}`, Output: "private too"}}
	})).To(Succeed())
	postmortem := &v1alpha1.Postmortem{ObjectMeta: metadata}
	exists := func(object client.Object) bool {
		return env.Client.Get(ctx, client.ObjectKeyFromObject(object), object) == nil
	}
	stored := func(file string) ([]byte, error) {
		object, err := s3.GetObject(ctx, "incidents", "prod/default/web-"+string(investigation.UID[:8])+"/"+file,
			minio.GetObjectOptions{})
		if err != nil {
			return nil, err
		}
		defer func() { _ = object.Close() }()
		return io.ReadAll(object)
	}

	clock.SetTime(time.Now().Add(400 * day))
	g.Expect(p.archiving.Reconcile(ctx, investigation)).Error().To(MatchError(ContainSubstring("signature")))
	g.Expect(meta.IsStatusConditionFalse(investigation.Status.Conditions, v1alpha1.ConditionArchived)).To(BeTrue())
	g.Expect(p.sweeper.Sweep(ctx)).NotTo(Succeed())
	g.Expect([]bool{exists(investigation), exists(postmortem)}).To(Equal([]bool{true, true}))

	options.Archive = archiveWith(services.S3SecretKey)
	p = options.wire()
	clock.SetTime(time.Now().Add(6 * day))
	g.Eventually(func() (time.Duration, error) { return p.archiving.Reconcile(ctx, investigation) }, "1m", "1s").
		Should(BeZero())
	g.Expect(meta.IsStatusConditionTrue(investigation.Status.Conditions, v1alpha1.ConditionArchived)).To(BeTrue())
	g.Expect(stored("diagnosis.json")).To(ContainSubstring(`"outcome"`))
	g.Expect(stored("actions.json")).To(And(ContainSubstring("delegate"), Not(ContainSubstring("private"))))
	g.Expect(stored("summary.md")).To(HavePrefix("# Is it well?"))
	g.Expect(p.sweeper.Sweep(ctx)).To(Succeed())
	g.Expect(exists(investigation)).To(BeTrue())

	clock.SetTime(time.Now().Add(8 * day))
	g.Expect(p.sweeper.Sweep(ctx)).To(Succeed())
	g.Expect([]bool{exists(investigation), exists(postmortem)}).To(Equal([]bool{false, true}))

	postmortem.Spec.ActionItems[0].Owner = "payments"
	g.Expect(env.Client.Update(ctx, postmortem)).To(Succeed())
	clock.SetTime(time.Now().Add(366 * day))
	g.Expect(p.sweeper.Sweep(ctx)).To(Succeed())
	g.Expect(exists(postmortem)).To(BeFalse())
	g.Expect(stored("postmortem.md")).To(ContainSubstring("| payments |"))
}
