package evidence

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// maxLogsInNamespace and maxLogsInCluster are how many logs are read.
	maxLogsInNamespace = 200
	maxLogsInCluster   = 600
	// maxTroubledPods and maxWellPods are how many pods of one revision of a workload are read.
	maxTroubledPods = 3
	maxWellPods     = 2
	wellLogLines    = 300
	// fewLogLines is asked for when the lines are so long that the usual number does not fit.
	fewLogLines      = 20
	maxLogFetchBytes = 2 << 20
	maxLogBytes      = 256 << 10
	maxWellLogBytes  = 64 << 10
	logTimeout       = 4 * time.Second
)

// logWish is a log that is worth reading.
type logWish struct {
	RawLog
	// troubled logs are of a pod that is unwell, has restarted, or is the target's.
	troubled bool
	// spare logs are of a pod whose like is read already.
	spare bool
}

// podRank puts the target's pods first, then the unwell, then those that have restarted.
func podRank(pod *corev1.Pod, target string) int {
	rank := 0
	if target == "" || pod.Name != target && !strings.HasPrefix(pod.Name, target+"-") {
		rank += 4
	}
	if !isUnwell(pod) {
		rank += 2
	}
	if !slices.ContainsFunc(containerStatuses(pod), func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 }) {
		rank++
	}
	return rank
}

// rankWell is the rank of a pod with nothing to set it apart.
const rankWell = 7

// siblingKey is the same for the pods of one revision of a workload, and for the runs of a CronJob.
func siblingKey(pod *corev1.Pod) Ref {
	owner := metav1.GetControllerOfNoCopy(pod)
	switch {
	case owner == nil || owner.Kind == "Node":
		return Ref{Namespace: pod.Namespace, Name: pod.Name}
	case owner.Kind == "Job" && len(owner.Name)-len(strings.TrimRight(owner.Name, "0123456789")) >= 8:
		return Ref{Kind: "CronJob", Namespace: pod.Namespace, Name: strings.TrimRight(owner.Name, "0123456789")}
	default:
		return Ref{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
	}
}

// chooseLogs lists the logs to read, the most telling first.
func chooseLogs(pods []*corev1.Pod, target string) []logWish {
	ranks := make(map[*corev1.Pod]int, len(pods))
	for _, pod := range pods {
		ranks[pod] = podRank(pod, target)
	}
	slices.SortFunc(pods, func(x, y *corev1.Pod) int {
		return cmp.Or(cmp.Compare(ranks[x], ranks[y]), y.CreationTimestamp.Compare(x.CreationTimestamp.Time),
			cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	var wishes []logWish
	taken := map[Ref]int{}
	for _, pod := range slices.CompactFunc(pods, func(x, y *corev1.Pod) bool { return x.Namespace == y.Namespace && x.Name == y.Name }) {
		key, troubled, most := siblingKey(pod), ranks[pod] < rankWell, maxWellPods
		if troubled {
			most = maxTroubledPods
		}
		logs := logsOf(pod)
		if len(logs) == 0 || taken[key] >= most && pod.Name != target || pod.Status.Phase == corev1.PodSucceeded && !troubled {
			continue
		}
		for _, log := range logs {
			wishes = append(wishes, logWish{RawLog: log, troubled: troubled, spare: taken[key] > 0})
		}
		taken[key]++
	}
	slices.SortStableFunc(wishes, func(x, y logWish) int {
		return cmp.Or(compareBool(!x.troubled, !y.troubled), compareBool(x.spare, y.spare))
	})
	return wishes
}

// logsOf lists the runs that have a log. A crash may have left its proof in either of a container's two.
func logsOf(pod *corev1.Pod) []RawLog {
	var logs []RawLog
	for i, status := range containerStatuses(pod) {
		ended := status.State.Terminated
		if i < len(pod.Status.InitContainerStatuses) && ended != nil && ended.ExitCode == 0 && !isUnwell(pod) {
			continue
		}
		log := RawLog{Namespace: pod.Namespace, Pod: pod.Name, Container: status.Name}
		ranBefore := status.LastTerminationState.Terminated != nil
		if status.State.Running != nil || ended != nil || ranBefore {
			logs = append(logs, log)
		}
		if log.Previous = true; ranBefore {
			logs = append(logs, log)
		}
	}
	return logs
}

func (r *reading) readLogs(ctx context.Context, namespace string, objects []Object) {
	var pods []*corev1.Pod
	for _, object := range objects {
		if pod, ok := object.(*corev1.Pod); ok {
			pods = append(pods, pod)
		}
	}
	target, limit := "", maxLogsInNamespace
	if r.request.Spec.Target != nil {
		target = r.request.Spec.Target.Name
	}
	if namespace == metav1.NamespaceAll {
		limit = maxLogsInCluster
	}
	wishes := chooseLogs(pods, target)
	if len(wishes) > limit {
		if slices.ContainsFunc(wishes[limit:], func(wish logWish) bool { return !wish.spare }) {
			r.gap(GapTruncated, "logs", namespace, "only %d of %d logs were read, those of unwell pods first", limit, len(wishes))
		}
		wishes = wishes[:limit]
	}
	r.tasks.Go(func() {
		errs := make([]error, len(wishes))
		var group errgroup.Group
		group.SetLimit(maxLogRequests / 2)
		for i, wish := range wishes {
			group.Go(func() error {
				errs[i] = r.readLog(ctx, wish)
				return nil
			})
		}
		_ = group.Wait() // Each error is in errs.
		r.reportLogs(wishes, errs)
	})
}

// reportLogs gives each namespace one Gap for its failed logs.
func (r *reading) reportLogs(wishes []logWish, errs []error) {
	failed := map[string][]int{}
	for i, err := range errs {
		if err != nil {
			failed[wishes[i].Namespace] = append(failed[wishes[i].Namespace], i)
		}
	}
	for namespace, indexes := range failed {
		first, err := wishes[indexes[0]], errs[indexes[0]]
		others := ""
		if len(indexes) > 1 {
			others = fmt.Sprintf(" (and %d more)", len(indexes)-1)
		}
		r.gap(GapFailed, "logs", namespace, "the log of %s/%s%s could not be read: %v", first.Pod, first.Container, others, err)
	}
}

func (r *reading) readLog(ctx context.Context, wish logWish) error {
	lines, size := wellLogLines, maxWellLogBytes
	if wish.troubled {
		lines, size = maxLogLines, maxLogBytes
	}
	data, err := r.api.log(ctx, wish.RawLog, lines)
	// The kubelet's byte limit cuts off the newest lines, which are the ones that matter.
	if err == nil && len(data) >= maxLogFetchBytes {
		lines = fewLogLines
		data, err = r.api.log(ctx, wish.RawLog, lines)
	}
	if isNoLog(err) {
		return nil
	}
	if len(data) > 0 || err == nil {
		log := wish.RawLog
		log.Text, log.Truncated = tailOf(data, size)
		log.Truncated = log.Truncated || bytes.Count(data, []byte("\n")) >= lines
		r.keep(func(c *Capture) { c.Logs = append(c.Logs, log) })
	}
	if err == nil && len(data) >= maxLogFetchBytes {
		return fmt.Errorf("its last %d lines are over 2 MiB, and their end was cut off", lines)
	}
	return err
}

// isNoLog is true when the pod has gone, or the container has no such run.
func isNoLog(err error) bool {
	switch statusOf(err) {
	case http.StatusNotFound:
		return true
	case http.StatusBadRequest:
		return slices.ContainsFunc([]string{"waiting to start", "not found", "is not available", "is terminated", "does not have a host"},
			func(reason string) bool { return strings.Contains(err.Error(), reason) })
	default:
		return false
	}
}

func (a *kubeAPI) log(ctx context.Context, of RawLog, lines int) ([]byte, error) {
	path, err := podKind.in(of.Namespace).named(of.Pod).path()
	if err != nil {
		return nil, err
	}
	if err := acquire(ctx, a.logSlots); err != nil {
		return nil, err
	}
	defer func() { <-a.logSlots }()
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	return a.fetch(ctx, path+"/log", "application/json, */*", url.Values{
		"container": {of.Container}, "previous": {strconv.FormatBool(of.Previous)}, "timestamps": {"true"},
		"tailLines": {strconv.Itoa(lines)}, "limitBytes": {strconv.Itoa(maxLogFetchBytes)},
	}, maxLogFetchBytes)
}
