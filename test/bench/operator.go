package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/services"
)

const (
	binary   = "bin/inquest"
	patience = 5 * time.Minute
	// settings keep the caps, which are no part of what is measured, out of the way at any size.
	settings = "alerts: {maxOpen: 100000}"
)

// operator is a running role.
type operator struct {
	process *exec.Cmd
	url     string
	// peak is its most memory, in MiB, once it has been stopped.
	peak int
}

// start runs a role, and waits until it is ready.
func (c *cluster) start(role string, env ...string) (*operator, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	addr, file := listener.Addr().String(), filepath.Join(c.dir, "config.yaml")
	if err := errors.Join(listener.Close(), os.WriteFile(file, []byte(settings+"\n"+c.settings), 0o600)); err != nil {
		return nil, err
	}
	o := &operator{process: c.command(binary, role, "--addr", addr, "--config", file), url: "http://" + addr}
	if role == "serve" {
		o.process.Args = append(o.process.Args, "--insecure-no-auth")
	}
	var said bytes.Buffer
	o.process.Env, o.process.Stderr = append(o.process.Env, env...), &said
	if err := o.process.Start(); err != nil {
		return nil, err
	}
	c.operators = append(c.operators, o)
	ready := func(context.Context) (bool, error) {
		// A process that has ended has no memory.
		if peakMiB(o.process) == 0 {
			return false, fmt.Errorf("inquest %s ended: %w: %s", role, o.process.Wait(), &said)
		}
		_, err := services.Call("GET", o.url+"/ready", "", "")
		return err == nil, nil
	}
	return o, wait.PollUntilContextTimeout(c.ctx, 20*time.Millisecond, patience, false, ready)
}

func (o *operator) stop() {
	if o.process.ProcessState == nil {
		o.peak = peakMiB(o.process)
		_, _ = o.process.Process.Signal(syscall.SIGTERM), o.process.Wait() // It may have ended already.
	}
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakMiB is the most resident memory that a running process has had, its program's pages included, or else zero.
func peakMiB(process *exec.Cmd) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Process.Pid))
	match := highWater.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kib, _ := strconv.Atoi(string(match[1]))
	return kib >> 10
}

// alert sends, in one body, so many alerts about each of some workloads of a namespace.
func (o *operator) alert(namespace string, workloads []string, alerts int) error {
	type alert struct {
		Status   string            `json:"status"`
		Labels   map[string]string `json:"labels"`
		StartsAt time.Time         `json:"startsAt"`
	}
	body := struct {
		Version string  `json:"version"`
		Status  string  `json:"status"`
		Alerts  []alert `json:"alerts"`
	}{Version: "4", Status: "firing"}
	for _, workload := range workloads {
		for i := range alerts {
			body.Alerts = append(body.Alerts, alert{"firing", map[string]string{
				"alertname": fmt.Sprint("Symptom", i), "severity": "critical", "namespace": namespace, "deployment": workload,
			}, time.Now()})
		}
	}
	text, err := json.Marshal(body)
	if err == nil {
		_, err = services.Call("POST", o.url+"/alerts/prometheus", "", string(text))
	}
	return err
}

var errOutOfPatience = errors.New("time ran out")

// finishing does something, and waits until so many more Investigations have ended. It returns those that have.
func (c *cluster) finishing(n int, do func() error) (map[string]*v1alpha1.Investigation, time.Duration, error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	var now v1alpha1.InvestigationList
	if err := c.Client.List(ctx, &now, client.InNamespace("default")); err != nil {
		return nil, 0, err
	}
	watch, err := c.Client.Watch(ctx, &now,
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: now.ResourceVersion}})
	if err != nil {
		return nil, 0, err
	}
	defer watch.Stop()
	began, failed := time.Now(), make(chan error, 1)
	go func() { failed <- do() }()
	open, ended := map[string]bool{}, map[string]*v1alpha1.Investigation{}
	for len(ended) < n {
		select {
		case err := <-failed:
			if err != nil {
				return nil, 0, err
			}
		case event := <-watch.ResultChan():
			investigation, ok := event.Object.(*v1alpha1.Investigation)
			if !ok && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				return ended, patience, errOutOfPatience
			} else if !ok {
				return nil, 0, fmt.Errorf("the watch ended with %d of %d finished: %v", len(ended), n, event.Object)
			}
			if key := string(investigation.UID); !investigation.Status.Phase.Final() {
				open[key] = true
			} else if open[key] {
				ended[key] = investigation
			}
		}
	}
	return ended, time.Since(began), nil
}

// total adds up the samples of a metric whose labels match.
func total(metrics, name, labels string) (sum float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+name+`(\{.*\})? (\S+)$`).FindAllStringSubmatch(metrics, -1) {
		if value, err := strconv.ParseFloat(match[2], 64); err == nil && regexp.MustCompile(labels).MatchString(match[1]) {
			sum += value
		}
	}
	return sum
}

// writes counts, by the API server's own metrics, those to incidents and to Events. The journal has its own pace.
func (c *cluster) writes() (int, error) {
	return c.requests(`group="(inquest\.dev|events\.k8s\.io)".*` +
		`resource="(investigations|evidence|remediationplans|postmortems|incidentrecords|events)"` +
		`.*verb="(POST|PUT|PATCH|APPLY|DELETE)"`)
}

// requests counts those that the API server has served, and whose labels match.
func (c *cluster) requests(labels string) (int, error) {
	api, err := kubernetes.NewForConfig(c.Config)
	if err != nil {
		return 0, err
	}
	metrics, err := api.RESTClient().Get().AbsPath("/metrics").DoRaw(c.ctx)
	return int(total(string(metrics), "apiserver_request_total", labels)), err
}

// until does something, and says how long it then takes until an object passes.
func (c *cluster) until(object client.Object, do func() error, passes func() bool) (time.Duration, error) {
	began := time.Now()
	if err := do(); err != nil {
		return 0, err
	}
	err := wait.PollUntilContextTimeout(
		c.ctx,
		10*time.Millisecond,
		patience,
		true,
		func(ctx context.Context) (bool, error) {
			err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
			return err == nil && passes(), client.IgnoreNotFound(err)
		},
	)
	return time.Since(began).Round(10 * time.Millisecond), err
}

func nothing() error { return nil }
