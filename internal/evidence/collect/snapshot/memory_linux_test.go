//go:build !race

package snapshot

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/collect"
)

// The test runs itself again, in a process that the kernel gives less memory than any one of the files is long.
func TestLargeFilesAreReadUnderACapOnMemory(t *testing.T) {
	const inChild, memory, large = "INQUEST_TEST_CAPPED", 256 << 20, 300 << 20
	g := NewWithT(t)
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1", "GOMAXPROCS=2")
		output, err := child.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%.2000s", output)
		return
	}
	debug.SetMemoryLimit(memory / 4)
	g.Expect(syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memory, Max: memory})).To(Succeed())
	long := strings.Repeat("x", maxObjectBytes+1<<20)
	aliases := "kind: ConfigMap\ndata:\n  a: &a " + long[:100<<10] + "\nb: [" + strings.Repeat("*a,", 3000) + "]\n---\n"
	for name, c := range map[string]struct{ start, want string }{
		"core":         {"", "skipped core"},
		"export.json":  {`[{"id":"` + long, "skipped export.json"},
		"object.json":  {`{"kind":"ConfigMap","data":{"a":"` + long + long, "over the limit of 8 MiB"},
		"object.yaml":  {"kind: ConfigMap\n", "over the limit of 8 MiB"},
		"aliases.yaml": {aliases, "its aliases"},
		metricsFile:    {"[", "over the limit of 256 MiB"},
		"dump.txt":     {dumpedLog[:70], "in the middle of the log"},
		webLog:         {earlier, "panic: boom"},
	} {
		dir := files{objectsFile: webPod, name: c.start}.save(t)
		g.Expect(os.Truncate(filepath.Join(dir, name), large)).To(Succeed())
		saved, err := Open(dir)
		g.Expect(err).NotTo(HaveOccurred())
		b, err := collect.Read(t.Context(), saved, evidence.Request{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(strings.Contains(allText(b), c.want)).To(BeTrue(), name)
	}
}

func TestTooManyObjectsAreRefused(t *testing.T) {
	const half = maxObjects/2 + 1
	many := strings.Repeat(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"shop"}}`+"\n", half)
	g := NewWithT(t)
	saved, err := Open(files{"one.json": many, "other.json": many}.save(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(collect.Read(t.Context(), saved, evidence.Request{})).Error().To(MatchError(errTooManyObjects))
}
