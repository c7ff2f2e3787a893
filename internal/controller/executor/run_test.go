package executor

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/approval"
)

// A pass that runs a step writes the Approval's status, the intent, the target and the receipt.
const (
	afterIntent = 4
	afterChange = 6
	lastMoment  = 8
)

func TestACrashNeitherLosesNorRepeatsAChange(t *testing.T) {
	for moment := 1; moment <= lastMoment; moment++ {
		t.Run(fmt.Sprint("killed at moment ", moment), func(t *testing.T) {
			b := newBench(t)
			b.approve(nil, "b", "a")
			b.pass(moment)
			b.settle()
			b.Expect(b.changed).To(Equal([]string{"a", "b"}))
			b.Expect([]v1alpha1.StepResult{b.result("a"), b.result("b")}).To(HaveEach(v1alpha1.StepApplied))
		})
	}
}

func TestAChangeThatWasRevertedDuringACrashIsNotMadeAgain(t *testing.T) {
	b := newBench(t)
	b.approve(nil, "a", "b")
	b.pass(afterChange)
	b.setImage("a", "app:bad")
	b.settle()
	b.Expect(b.changed).To(Equal([]string{"a"}), "the plan stops at the first failure")
	b.Expect(b.result("a")).To(Equal(v1alpha1.StepFailed))
}

func TestDeletingTheApprovalStopsTheStepsNotYetBegun(t *testing.T) {
	for moment, changed := range map[int][]string{afterIntent: {}, afterChange: {"a"}, 0: {"a"}} {
		b := newBench(t)
		a := b.approve(nil, "a", "b")
		b.pass(moment)
		b.Expect(env.Client.Delete(b.ctx, a)).To(Succeed())
		b.settle()
		b.Expect(b.changed).To(ConsistOf(changed))
		b.Expect(b.result("a")).NotTo(Equal(v1alpha1.StepIntended))
	}
}

func TestTwoExecutorsMakeOneChange(t *testing.T) {
	b := newBench(t)
	b.approve(nil, "a")
	b.onChange = func(string) {
		b.onChange = func(string) {}
		b.pass(0)
	}
	b.settle()
	b.Expect(b.changed).To(Equal([]string{"a"}))
	b.Expect(b.result("a")).To(Equal(v1alpha1.StepApplied))
}

func TestAWriteThatLandsLateGetsATrueReceipt(t *testing.T) {
	for read := 1; read <= 4; read++ {
		t.Run(fmt.Sprint("before read ", read), func(t *testing.T) {
			b, left := newBench(t), read
			a := b.approve(nil, "a")
			b.pass(afterIntent)
			b.onRead = func() {
				if left--; left == 0 {
					b.setImage("a", "app:good")
				}
			}
			b.settle()
			b.Expect(left).To(BeNumerically("<=", 0))
			b.Expect(b.changed).To(BeEmpty())
			b.Expect(b.result("a")).To(Equal(v1alpha1.StepApplied))
			b.Expect(env.Client.Get(b.ctx, client.ObjectKeyFromObject(a), a)).To(Succeed())
			b.Expect(a.Status.Conditions).To(ContainElement(HaveField("Reason", v1alpha1.ReasonApplied)))
		})
	}
}

func TestScalingDoesNotVoidARollback(t *testing.T) {
	b := newBench(t)
	deployment := b.deployment("a")
	deployment.Spec.Replicas = new(int32(7))
	b.Expect(env.Client.Update(b.ctx, deployment)).To(Succeed())
	b.approve(nil, "a")
	b.settle()
	b.Expect(b.image("a")).To(Equal("app:good"))
	b.Expect(*b.deployment("a").Spec.Replicas).To(BeEquivalentTo(7))
}

// TestOnlyWhatWasApprovedRunsAndOnlyOnce plays random histories. What may run is tracked here, apart from the gate.
func TestOnlyWhatWasApprovedRunsAndOnlyOnce(t *testing.T) {
	changes := 0
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			b, random := newBench(t), rand.New(rand.NewPCG(seed, 1))
			var standing []*v1alpha1.Approval
			var rejected, late bool
			b.onChange = func(name string) {
				b.Expect(standing).To(ContainElement(HaveField("Spec.Steps", ContainElement(name))), "not approved")
				b.Expect([]bool{rejected, late}).To(HaveEach(false), "rejected, or lapsed")
				b.Expect(b.image(name)).To(Equal("app:bad"), "not as previewed")
			}
			for range 14 {
				steps := [][]string{{"a"}, {"b"}, {"a", "b"}, {"b", "a"}}[random.IntN(4)]
				switch roll := random.IntN(24); {
				case roll < 5:
					standing = append(standing, b.approve(nil, steps...))
				case roll < 7:
					b.approve(func(s *v1alpha1.ApprovalSpec) { s.DryRun = nil }, steps...)
				case roll < 9:
					b.approve(func(s *v1alpha1.ApprovalSpec) { s.PlanDigest = approval.Hash("other") }, steps...)
				case roll < 10:
					b.approve(func(s *v1alpha1.ApprovalSpec) { s.Decision, s.Reason = v1alpha1.DecisionReject, "no" })
					rejected = true
				case roll < 12 && len(standing) > 0:
					b.Expect(client.IgnoreNotFound(env.Client.Delete(b.ctx, standing[0]))).To(Succeed())
					standing = standing[1:]
				case roll < 14:
					b.setImage(steps[0], []string{"app:bad", "app:other"}[random.IntN(2)])
				case roll < 16:
					late = true
					b.clock.SetTime(time.Now().Add(approval.Lifetime + time.Second))
					b.pass(0)
					late = false
					b.clock.SetTime(time.Now())
				default:
					b.pass(random.IntN(lastMoment + 1))
				}
			}
			b.settle()
			b.Expect(slices.IsSorted(b.changed) && len(slices.Compact(slices.Clone(b.changed))) == len(b.changed)).
				To(BeTrue(), "out of order, or twice: %v", b.changed)
			for _, id := range []string{"a", "b"} {
				b.Expect(b.result(id)).NotTo(Equal(v1alpha1.StepIntended))
				if slices.Contains(b.changed, id) {
					b.Expect(b.result(id)).NotTo(BeEmpty(), "a change with no receipt")
				} else {
					b.Expect(b.result(id)).NotTo(Equal(v1alpha1.StepApplied), "a receipt with no change")
				}
			}
			changes += len(b.changed)
		})
	}
	NewWithT(t).Expect(changes).To(BeNumerically(">", 10), "the histories must reach real changes")
}
