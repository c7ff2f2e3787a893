//go:build !race

package sandbox

import (
	"testing"

	. "github.com/onsi/gomega"
)

// The race detector's own memory would meet the cap first.
func TestMemoryIsCapped(t *testing.T) {
	b := start(t, blacklist)
	b.Expect(b.bash("x=12345678; for i in {1..25}; do x=$x$x; done").Output).To(ContainSubstring("MiB of memory"))
}
