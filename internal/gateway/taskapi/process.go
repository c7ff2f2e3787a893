package taskapi

import (
	"math"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"k8s.io/utils/ptr"

	"inquest.dev/inquest/api/tasks"
)

const megabyte = 1 << 20

// process reads this process's use of CPU and memory from the operating system.
type process struct {
	registry *prometheus.Registry

	mutex      sync.Mutex
	at         time.Time
	cpuSeconds float64
	percent    *float64
}

func newProcess() *process {
	p := &process{registry: prometheus.NewRegistry()}
	p.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	p.read()
	return p
}

func (p *process) read() tasks.SystemMetrics {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var memory *float64
	families, _ := p.registry.Gather() // What cannot be read is left out.
	for _, family := range families {
		switch elapsed := time.Since(p.at); family.GetName() {
		case "process_resident_memory_bytes":
			memory = new(family.GetMetric()[0].GetGauge().GetValue() / megabyte)
		case "process_cpu_seconds_total":
			// The kernel counts in hundredths of a second, too coarsely for a shorter span unless there is no other figure.
			if elapsed < time.Second && p.percent != nil {
				continue
			}
			seconds := family.GetMetric()[0].GetCounter().GetValue()
			if !p.at.IsZero() {
				p.percent = new(100 * (seconds - p.cpuSeconds) / elapsed.Seconds())
			}
			p.at, p.cpuSeconds = time.Now(), seconds
		}
	}
	return tasks.SystemMetrics{CPUUsagePercent: p.percent, MemoryUsageMB: memory}
}

func (p *process) collectors() []prometheus.Collector {
	gauge := func(name, help string, read func() *float64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help},
			func() float64 { return ptr.Deref(read(), math.NaN()) })
	}
	return []prometheus.Collector{
		gauge("ai_agent_cpu_usage_percent", "This gateway's use of one core, since the previous reading.",
			func() *float64 { return p.read().CPUUsagePercent }),
		gauge("ai_agent_memory_usage_mb", "This gateway's resident memory, in units of 2^20 bytes.",
			func() *float64 { return p.read().MemoryUsageMB }),
	}
}
