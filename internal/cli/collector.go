package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Go lets the heap double between collections. That is cheap while it is small, but would double what a role needs
// at its start, when the caches and the journal are filled, and with a great many incidents.
const (
	usualGrowth, growthAtStart, leastGrowth = 100, 25, 5

	startUp = 20 * time.Second
	// mostGarbage is how far the heap may grow, in bytes, where that is more than the least growth.
	mostGarbage = 32 << 20
)

// paceCollector keeps a role's peak of memory near what it has in use, unless GOGC says otherwise.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	began, live := time.Now(), []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	defer debug.SetGCPercent(usualGrowth)
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(live)
		debug.SetGCPercent(heapGrowth(time.Since(began), live[0].Value.Uint64()))
	}, time.Second)
}

// heapGrowth is in percent of the bytes that are live.
func heapGrowth(running time.Duration, live uint64) int {
	growth := max(leastGrowth, int(usualGrowth*mostGarbage/max(live, mostGarbage)))
	if running < startUp {
		return min(growth, growthAtStart)
	}
	return growth
}
