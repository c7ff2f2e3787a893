package integration

import (
	"context"

	"github.com/a2aproject/a2a-go/v2/a2a"
	. "github.com/onsi/gomega"
	. "github.com/onsi/gomega/gstruct"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
)

// haveData matches a task by the JSON of its first artifact.
func haveData(matcher OmegaMatcher) OmegaMatcher {
	return WithTransform(func(task *a2a.Task) any { return task.Artifacts[0].Parts[0].Data() }, matcher)
}

func beATime() OmegaMatcher { return MatchRegexp(`^\d{4}-\d\d-\d\dT[\d:]{8}Z$`) }

func beTheExecutionOf(ctx context.Context, namespace, id, approver string) OmegaMatcher {
	var plans v1alpha1.RemediationPlanList
	Expect(admin.List(ctx, &plans, client.InNamespace(namespace))).To(Succeed())
	Expect(plans.Items).To(HaveLen(1))
	status := plans.Items[0].Status
	return haveData(MatchAllKeys(Keys{
		"incident_id": Equal(id), "approver": Equal(approver), "plan_digest": Equal(status.Digest),
		"approval": Equal(status.Steps[0].Receipt.Approvals[0].Name),
		"dry_run":  BeFalse(), "applied": BeTrue(), "reason": Equal("Applied"), "message": Not(BeEmpty()),
		"steps": ConsistOf(MatchKeys(IgnoreExtras, Keys{
			"id": Equal("rollback-checkout"), "diff": MatchRegexp(`\+ +image: .*app:1`), "serverDryRun": BeTrue(),
			"inverse": HaveKeyWithValue("id", "undo-rollback-checkout"),
			"receipt": MatchKeys(IgnoreExtras, Keys{
				"result": Equal("Applied"), "startedAt": beATime(), "finishedAt": beATime(),
				"approvals": ConsistOf(HaveKeyWithValue("approver", approver)),
			}),
		})),
	}))
}

func beTheRecoveryOf(id string) OmegaMatcher {
	return haveData(MatchAllKeys(Keys{
		"incident_id": Equal(id),
		"recovered":   BeTrue(),
		"state":       Equal("Recovered"),
		"message":     HavePrefix("It has recovered."),
		"checked_at":  beATime(),
		"checks": And(
			HaveEach(HaveKeyWithValue("passed", true)),
			ContainElement(HaveKeyWithValue("name", "RolloutComplete")),
		),
	}))
}

func beThePostmortemOf(namespace string) OmegaMatcher {
	aDuration := MatchRegexp(`^\d.*s$`)
	return haveData(MatchKeys(IgnoreExtras, Keys{
		"kind": Equal("Postmortem"), "metadata": HaveKeyWithValue("namespace", namespace),
		"spec": MatchKeys(IgnoreExtras, Keys{
			"title": Equal("Orders fail"), "cluster": Equal(clusterName), "impact": ContainSubstring("Nobody can pay"),
			"rootCause": HaveKeyWithValue("cause", "BadRollout"), "resolution": ContainSubstring("back to revision 1"),
			"timeToDiagnose": aDuration, "timeToApprove": aDuration, "timeToRecover": aDuration,
			"timeline":    HaveEach(MatchAllKeys(Keys{"at": beATime(), "event": Not(BeEmpty())})),
			"actionItems": HaveEach(And(HaveKey("description"), HaveKey("owner"))),
		}),
	}))
}
