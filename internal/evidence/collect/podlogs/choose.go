package podlogs

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/collect"
	"inquest.dev/inquest/internal/topology"
)

const (
	// maxTroubledPods and maxWellPods are how many pods of one revision of a workload are read: more say the same.
	maxTroubledPods = 3
	maxWellPods     = 2
	// cronJobSuffixDigits is the length of the scheduled time, in minutes, that ends the name of a CronJob's Job.
	cronJobSuffixDigits = 8
)

// A pod's rank is the sum of what it lacks, so the target's pods come first, then the unwell, then the restarted.
const (
	notTargeted    = 4
	notUnwell      = 2
	neverRestarted = 1
	unremarkable   = notTargeted + notUnwell + neverRestarted
)

// candidate is a log that is worth reading.
type candidate struct {
	collect.RawLog
	// troubled logs are of a pod that is unwell, has restarted, or is the target's.
	troubled bool
	// spare logs are of a pod with a sibling that is read already.
	spare bool
	// expected logs are of a container that is ready, and so cannot be gone.
	expected bool
}

// priority puts troubled logs first, and within each group the spare ones last.
func (c candidate) priority() int {
	priority := 0
	if !c.troubled {
		priority += 2
	}
	if c.spare {
		priority++
	}
	return priority
}

// rankOf takes the names of the pods and workloads that were asked about.
func rankOf(pod *corev1.Pod, targets []string) int {
	rank := 0
	isTarget := func(target string) bool { return pod.Name == target || strings.HasPrefix(pod.Name, target+"-") }
	if !slices.ContainsFunc(targets, isTarget) {
		rank += notTargeted
	}
	if !topology.PodUnwell(pod) {
		rank += notUnwell
	}
	restarted := func(status corev1.ContainerStatus) bool { return status.RestartCount > 0 }
	if !slices.ContainsFunc(evidence.ContainerStatuses(pod), restarted) {
		rank += neverRestarted
	}
	return rank
}

// siblingKey is the same for the pods of one revision of a workload, and for the runs of a CronJob.
func siblingKey(pod *corev1.Pod) evidence.Ref {
	owner, controlled := topology.ControllerOf(pod)
	if !controlled {
		return evidence.Ref{Namespace: pod.Namespace, Name: pod.Name}
	}
	stem := strings.TrimRight(owner.Name, "0123456789")
	if owner.Kind == "Job" && len(owner.Name)-len(stem) >= cronJobSuffixDigits {
		return evidence.Ref{Kind: "CronJob", Namespace: pod.Namespace, Name: stem}
	}
	return owner
}

// choose lists the logs to read, the most useful first.
func choose(pods []*corev1.Pod, targets []string) []candidate {
	ranks := make(map[*corev1.Pod]int, len(pods))
	for _, pod := range pods {
		ranks[pod] = rankOf(pod, targets)
	}
	pods = slices.SortedFunc(slices.Values(pods), func(x, y *corev1.Pod) int {
		return cmp.Or(cmp.Compare(ranks[x], ranks[y]), y.CreationTimestamp.Compare(x.CreationTimestamp.Time),
			cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	pods = slices.CompactFunc(pods, func(x, y *corev1.Pod) bool { return x.Namespace == y.Namespace && x.Name == y.Name })

	var chosen []candidate
	taken := map[evidence.Ref]int{}
	for _, pod := range pods {
		key, troubled, most := siblingKey(pod), ranks[pod] < unremarkable, maxWellPods
		if troubled {
			most = maxTroubledPods
		}
		enoughSiblings := taken[key] >= most && !slices.Contains(targets, pod.Name)
		finishedWell := pod.Status.Phase == corev1.PodSucceeded && !troubled
		runs := runsOf(pod)
		if len(runs) == 0 || enoughSiblings || finishedWell {
			continue
		}
		for _, run := range runs {
			chosen = append(chosen,
				candidate{RawLog: run, troubled: troubled, spare: taken[key] > 0, expected: isServing(pod, run)})
		}
		taken[key]++
	}
	slices.SortStableFunc(chosen, func(x, y candidate) int { return cmp.Compare(x.priority(), y.priority()) })
	return chosen
}

func isServing(pod *corev1.Pod, run collect.RawLog) bool {
	return !run.Previous && pod.DeletionTimestamp == nil &&
		slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
			return status.Name == run.Container && status.Ready && status.RestartCount == 0
		})
}

// runsOf lists the runs that have a log. A crash may have left its proof in either of a container's two.
func runsOf(pod *corev1.Pod) []collect.RawLog {
	var runs []collect.RawLog
	for i, status := range evidence.ContainerStatuses(pod) {
		ended := status.State.Terminated
		finishedInit := i < len(pod.Status.InitContainerStatuses) && ended != nil && ended.ExitCode == 0
		if finishedInit && !topology.PodUnwell(pod) {
			continue
		}
		run := collect.RawLog{Namespace: pod.Namespace, Pod: pod.Name, Container: status.Name}
		ranBefore := status.LastTerminationState.Terminated != nil
		if status.State.Running != nil || ended != nil || ranBefore {
			runs = append(runs, run)
		}
		if ranBefore {
			run.Previous = true
			runs = append(runs, run)
		}
	}
	return runs
}
