package agent

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	strict "sigs.k8s.io/json"
)

func TestTheCheckpointsOfEveryReleaseAreReadWhole(t *testing.T) {
	g := NewWithT(t)
	files, err := filepath.Glob("../../test/stored/testdata/*/transcripts/*.json")
	g.Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		data, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		var state transcript
		g.Expect(strict.UnmarshalStrict(data, &state)).To(BeEmpty(), file)
		g.Expect(state.Messages).NotTo(BeEmpty(), file)
	}
}
