package cached

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"inquest.dev/inquest/api/v1alpha1"
)

// oldServer cannot stream a list, and ignores the limit of one at any version.
func oldServer(stored int, largestPage *int) *toolscache.ListWatch {
	return &toolscache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, end := &v1alpha1.InvestigationList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}, stored
			if options.Continue != "" && options.ResourceVersion != "" {
				return nil, errors.New("a list that goes on has its version in the token")
			}
			first, _ := strconv.Atoi(options.Continue)
			if next := first + int(options.Limit); options.ResourceVersion != "0" && next > first && next < stored {
				list.Continue, end = strconv.Itoa(next), next
			}
			for i := first; i < end; i++ {
				list.Items = append(list.Items, v1alpha1.Investigation{
					ObjectMeta: metav1.ObjectMeta{Namespace: fmt.Sprint("shop-", i%2), Name: fmt.Sprint("web-", i)},
					Status:     v1alpha1.InvestigationStatus{Cause: "BadRollout", Summary: "Revision 2 crashes."},
				})
			}
			*largestPage = max(*largestPage, len(list.Items))
			return list, nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, errors.New("sendInitialEvents is forbidden")
			}
			return watch.NewFake(), nil
		},
	}
}

func TestAListComesInPagesThatAreSlimmed(t *testing.T) {
	const stored = 2*objectsPerRequest + 2
	g, largestPage := NewWithT(t), 0
	var informers Informers
	informer := informers.New(oldServer(stored, &largestPage), &v1alpha1.Investigation{}, 0,
		toolscache.Indexers{toolscache.NamespaceIndex: toolscache.MetaNamespaceIndexFunc})
	go informer.RunWithContext(t.Context())
	g.Eventually(informer.HasSynced, "1m").Should(BeTrue())

	g.Expect(largestPage).To(Equal(objectsPerRequest))
	g.Expect(informer.LastSyncResourceVersion()).To(Equal("7"))
	g.Expect(informers.Investigations("")).To(HaveLen(stored))
	g.Expect(informers.Investigations("shop-1")).To(And(HaveLen(stored/2), HaveEach(And(
		HaveField("Namespace", "shop-1"), HaveField("Status.Cause", "BadRollout"), HaveField("Status.Summary", ""),
	))))
}

func TestAPlanKeepsWhatTellsItsState(t *testing.T) {
	step := func(risk, title string) v1alpha1.Step {
		return v1alpha1.Step{
			ID: "revert", Risk: risk, Edit: v1alpha1.Edit{Operation: v1alpha1.OperationOpenPullRequest},
			OpenPullRequest: &v1alpha1.OpenPullRequest{Title: title},
		}
	}
	plan := func(prose string) *v1alpha1.RemediationPlan {
		return &v1alpha1.RemediationPlan{
			Spec: v1alpha1.RemediationPlanSpec{
				Summary: prose, Alternatives: []string{"other"}, Steps: []v1alpha1.Step{step(prose, prose)},
			},
			Status: v1alpha1.RemediationPlanStatus{Steps: []v1alpha1.StepStatus{{
				ID: "revert", Diff: prose, Inverse: new(step(prose, prose)),
				Receipt: &v1alpha1.Receipt{
					Result: v1alpha1.StepApplied, Message: prose,
					PullRequest: &v1alpha1.PullRequestStatus{Number: 3, State: v1alpha1.PullRequestOpen},
				},
			}}},
		}
	}
	NewWithT(t).Expect(Slim(plan("Long words."))).To(Equal(plan("")))
}

func TestEpisodesShareTheirOtherLabels(t *testing.T) {
	g := NewWithT(t)
	for episode, target := range []string{"web", "web", "cart"} {
		investigation := &v1alpha1.Investigation{ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{v1alpha1.LabelTarget: target, v1alpha1.LabelEpisode: strconv.Itoa(episode)},
		}}
		g.Expect(Slim(investigation)).To(HaveField("Labels", map[string]string{v1alpha1.LabelTarget: target}))
	}
}
