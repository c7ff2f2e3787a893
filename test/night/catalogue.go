package main

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"time"
)

// incident is a few steps. After them the person on call approves every plan, and mends by hand what no plan cures.
type incident struct {
	name  string
	steps step
}

func tell(name string, steps ...step) incident { return incident{name, inTurn(steps...)} }

// catalogue is the night's incidents, and calm its stretches with no fault. Each must work after any other.
var (
	catalogue = []incident{
		tell("crashing-release", breaks(badRelease(orders, crashes))),
		tell("failing-release", breaks(badRelease(catalog, failsToServe))),
		tell("control-character",
			kubectl(invoices, "patch", invoices.object(), "--patch",
				`spec: {template: {metadata: {annotations: {example.com/note: "costs \u00805"}}}}`),
			allIsWell, breaks(badRelease(invoices, crashes))),
		tell("invalid-setting", breaks(badSetting(invoices, "PAGE_SIZE=twenty", "PAGE_SIZE=20", "ConfigInvalid"))),
		tell("wrong-port", breaks(badSetting(orders, "CATALOG_URL=http://catalog:8081/", "CATALOG_URL=http://catalog:8080/",
			"DependencyWrongAddress"))),
		tell("wrong-probe", breaks(badContainer(orders, "readinessProbe: {httpGet: {path: /healthz}}",
			"readinessProbe: {httpGet: {path: /ready}}", "ReadinessProbeWrongPath"))),
		tell("low-memory-limit", breaks(badContainer(orders, "resources: {limits: {memory: 16Mi}}",
			"resources: {limits: {memory: 128Mi}}", "OutOfMemory"))),
		tell("huge-request", breaks(badContainer(invoices, "resources: {requests: {cpu: '1000'}}",
			"resources: {requests: {cpu: 100m}}", "InsufficientCPU"))),
		tell("own-rule", ownRule),
		tell("missing-worker", breaks(missingWorker)),
		tell("nginx-typo", breaks(typoInNginx)),
		tell("bad-helm-upgrade", breaks(badUpgrade), advisesRollback),
		tell("edited-configmap", breaks(editedSettings)),
		tell("wrong-selector", breaks(wrongSelector(catalog).paging(orders))),
		tell("wrong-target-port", breaks(badService(orders, "{ports: [{port: 8080, targetPort: 8000}]}",
			"{ports: [{port: 8080, targetPort: 8080}]}", "ServicePortMismatch").paging(edge))),
		tell("stale-address", breaks(staleAddress)),
		tell("missing-secret", breaks(deletedSecret(orders))),
		tell("failed-external-secret", failedExternalSecret),
		tell("next-pod-would-fail", breaks(deletedSecret(invoices)), rollBack(invoices), timePasses(15*time.Second)),

		tell("quiet-errors", breaks(rareRequest(orders, "coupon", "ApplicationError"))),
		tell("slow-handler", breaks(slowHandler), alertComes(catalog, "HighLatency")),
		tell("slow-query", breaks(slowQuery)),
		tell("one-bad-replica", breaks(badReplica)),
		tell("few-errors", upgradeProvesItself, breaks(fewErrors)),
		tell("workers-killed", breaks(rareRequest(invoices, "export", "OutOfMemory"))),
		tell("pinned-cpu", breaks(pinnedCPU), alertComes(catalog, "CPUThrottlingHigh")),
		tell("rotated-password", deploys(invoices), breaks(rotatedPassword)),
		tell("full-disk-after-rollback", setImage(invoices, crashesAgain), timePasses(4*time.Second), rollBack(invoices),
			allIsWell, breaks(fullVolume(invoices))),

		tell("full-database-disk", breaks(fullVolume(postgres).shared("DependencyDown"))),
		tell("exhausted-connections", breaks(leakedConnections)),
		tell("greedy-job", breaks(greedyJob), isNamed(backfill, postgres)),
		tell("shared-outage", deploys(orders, invoices), breaks(brokenDatabase), callersFollow(postgres),
			ownerApproves(brokenDatabase)),
		tell("read-only-database", breaks(readOnlyDatabase)),
		tell("deploy-then-database-down", deploys(orders, invoices),
			breaks(scaledToZero(postgres, 1).shared("DependencyDown"))),
		tell("deploy-then-cache-down", deploys(catalog), breaks(badContainer(redis, "args: [--maxmemory, plenty]",
			"args: [--maxmemory, 16mb]", "ConfigInvalid", "BadRollout").shared("DependencyDown"))),

		tell("heals-alone", breaks(pausedRedis)),
		tell("outage-is-over", strikes(fullVolume(statements)), timePasses(10*time.Second), clearVolume(statements),
			alertComes(statements, "ErrorBudgetBurn")),
		tell("two-teams-at-once", breaks(missingImage(catalog), fullVolume(invoices))),
		tell("two-in-one-namespace", breaks(missingImage(orders), badRelease(catalog, crashesAgain))),
		tell("two-bad-revisions", breaks(badRelease(orders, crashes)),
			planIsReplaced(orders, strikes(badRelease(orders, crashesAgain)))),
		tell("restart-of-broken-rollout", breaks(badRelease(invoices, crashesAgain)),
			planIsReplaced(invoices, restart(invoices))),
		tell("fixed-by-hand", breaks(missingImage(invoices)), rollBack(invoices), allIsWell),
		tell("deleted-workload", breaks(fault{
			in: mailer, causes: []string{"BadRollout"}, rolledOut: true,
			strike: setImage(mailer, crashes), mend: reapply("Deployment", mailer),
		}), kubectl(mailer, "delete", mailer.object()), allIsWell),
		tell("relapse", breaks(scaledToZero(catalog, 2).paging(orders)), isResolved,
			breaks(scaledToZero(catalog, 2).paging(orders)), recoveryIsWithdrawn),
		tell("undo", breaks(badRelease(orders, failsToServe)), isResolved, undoes(orders), recoveryIsWithdrawn),
	}
	calm = []incident{
		tell("harmless-deploys", deploys(edge, orders, catalog)),
		tell("harmless-restart", restart(invoices), restart(statements), allIsWell),
		tell("harmless-scaling", scale(catalog, 3), allIsWell, scale(catalog, 2), allIsWell),
		tell("quiet-spell", timePasses(20*time.Second), noRuleMatches),
	}
)

// deal gives the incidents that the focus matches, in the order that they have in the seed's whole night.
func deal(seed uint64, focus *regexp.Regexp) []incident {
	all := slices.Concat(catalogue, calm)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return slices.DeleteFunc(all, func(i incident) bool { return !focus.MatchString(i.name) })
}
