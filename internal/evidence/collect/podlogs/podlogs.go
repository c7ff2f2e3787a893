// Package podlogs chooses the container logs that are worth reading, and reads them through the API server.
package podlogs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/collect"
	"inquest.dev/inquest/internal/evidence/collect/kube"
	"inquest.dev/inquest/internal/evidence/logs"
)

const (
	// maxLogsInNamespace and maxLogsInCluster are how many logs are read, at one request each.
	maxLogsInNamespace = 200
	maxLogsInCluster   = 600
	// Less is read and kept of a well pod's log than of a troubled one's.
	wellLogLines    = 300
	maxWellLogBytes = 64 << 10
	maxLogBytes     = 256 << 10
	// fewLogLines is asked for when the lines are so long that the usual number does not fit.
	fewLogLines = 20
	// parallelReads leaves half of the client's requests for logs to other readings.
	parallelReads = kube.MaxLogRequests / 2
)

// Collector reads the logs of the pods that a reading's Pods passes on.
type Collector struct{ Client *kube.Client }

// Collect never fails: what it cannot read is a Gap.
func (c Collector) Collect(ctx context.Context, reading *collect.Reading) error {
	var namespaces sync.WaitGroup
	for list := range reading.Pods.All() {
		namespaces.Go(func() { c.readAll(ctx, reading, list) })
	}
	namespaces.Wait()
	return nil
}

// targetsOf names the pods and workloads that a request asks about.
func targetsOf(request evidence.Request) []string {
	var names []string
	if target := request.Spec.Target; target != nil && target.Name != "" {
		names = append(names, target.Name)
	}
	if request.Only != nil {
		for _, ref := range request.Only.Logs {
			names = append(names, ref.Name)
		}
	}
	return names
}

func (c Collector) readAll(ctx context.Context, reading *collect.Reading, list collect.PodList) {
	limit := maxLogsInNamespace
	if list.Namespace == metav1.NamespaceAll {
		limit = maxLogsInCluster
	}
	chosen := choose(list.Pods, targetsOf(reading.Request))
	if len(chosen) > limit {
		if slices.ContainsFunc(chosen[limit:], func(log candidate) bool { return !log.spare }) {
			reading.Truncated(evidence.SourceLogs, list.Namespace,
				"only %d of %d logs were read, those of unwell pods first", limit, len(chosen))
		}
		chosen = chosen[:limit]
	}
	errs := make([]error, len(chosen))
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i, log := range chosen {
		group.Go(func() error {
			errs[i] = c.read(ctx, reading, log)
			return nil
		})
	}
	_ = group.Wait() // Each error is in errs.
	reportFailures(reading, evidence.SourceLogs, chosen, errs)
}

// reportFailures gives each namespace one Gap for its failed logs.
func reportFailures(reading *collect.Reading, source evidence.Source, chosen []candidate, errs []error) {
	failed := map[string][]int{}
	for i, err := range errs {
		if err != nil {
			failed[chosen[i].Namespace] = append(failed[chosen[i].Namespace], i)
		}
	}
	for namespace, indexes := range failed {
		first, err := chosen[indexes[0]], errs[indexes[0]]
		others := ""
		if len(indexes) > 1 {
			others = fmt.Sprintf(" (and %d more)", len(indexes)-1)
		}
		reading.Failed(source, namespace,
			"the log of %s/%s%s could not be read: %v", first.Pod, first.Container, others, err)
	}
}

func (c Collector) read(ctx context.Context, reading *collect.Reading, chosen candidate) error {
	log := chosen.RawLog
	lines, size := wellLogLines, maxWellLogBytes
	if chosen.troubled {
		lines, size = logs.MaxLines, maxLogBytes
	}
	data, err := c.Client.Log(ctx, log, lines)
	// The kubelet's byte limit cuts off the newest lines, which are the ones that matter.
	if err == nil && len(data) >= kube.MaxLogBytes {
		lines = fewLogLines
		data, err = c.Client.Log(ctx, log, lines)
	}
	if isNoLog(err) {
		return nil
	}
	// So the kubelet answers, with status 200, while its runtime is down.
	if chosen.expected && logs.IsKubeletError(string(data)) {
		return errors.New("the kubelet cannot get it, though the container is ready")
	}
	if len(data) > 0 || err == nil {
		log.Text, log.Truncated = logs.Tail(data, size)
		log.Truncated = log.Truncated || bytes.Count(data, []byte("\n")) >= lines
		reading.Update(func(capture *collect.Capture) { capture.Logs = append(capture.Logs, log) })
	}
	if err == nil && len(data) >= kube.MaxLogBytes {
		return fmt.Errorf("its last %d lines are over 2 MiB, and their end was cut off", lines)
	}
	return err
}

// noLogReasons are the kubelet's words for a container that has no such run.
var noLogReasons = []string{
	"waiting to start", "not found", "is not available", "is terminated", "does not have a host",
}

// isNoLog is true when the pod has gone, or the container has no such run.
func isNoLog(err error) bool {
	switch kube.StatusOf(err) {
	case http.StatusNotFound:
		return true
	case http.StatusBadRequest:
		return slices.ContainsFunc(noLogReasons, func(reason string) bool { return strings.Contains(err.Error(), reason) })
	default:
		return false
	}
}
