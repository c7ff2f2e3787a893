package taskapi

import (
	"io"
	"net"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/internal/report"
)

func TestComplexityGoesByTheCallsThatLook(t *testing.T) {
	for _, c := range []struct {
		calls map[string]int32
		want  tasks.Complexity
	}{
		{map[string]int32{"report_investigation": 7, "complete_investigation": 2}, tasks.ComplexitySimple},
		{map[string]int32{"batch_tool": 1, "get_logs": 3, "get_events": 2}, tasks.ComplexityModerate},
		{map[string]int32{"get_logs": 4, "get_events": 2}, tasks.ComplexityComplex},
		{map[string]int32{"task": 1}, tasks.ComplexityComplex},
	} {
		NewWithT(t).Expect(complexityOf(c.calls)).To(Equal(c.want), "%v", c.calls)
	}
}

func TestATimeThatWasNotMeasuredIsLeftOut(t *testing.T) {
	g, at := NewWithT(t), new(metav1.Now())
	incident := report.Incident{Record: &records.Record{}, Investigation: &v1alpha1.Investigation{
		Status: v1alpha1.InvestigationStatus{
			Phase: v1alpha1.PhaseFailed, StartedAt: at, FinishedAt: at, Model: &v1alpha1.ModelRun{},
		},
	}}
	g.Expect(metricsOf(incident, &tasks.Response{Plan: &tasks.Plan{}})).
		To(And(HaveField("PlanningTimeMS", BeNil()), HaveField("ExecutionTimeMS", BeNil())))
	g.Expect(diskUsage(t.TempDir() + "/missing")).To(BeNil())
}

func TestTrafficCountsEachByteAndConnectionOnce(t *testing.T) {
	g, traffic := NewWithT(t), &Traffic{}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = listener.Close() }()
	near, err := net.Dial("tcp", listener.Addr().String())
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = near.Close() }()
	far, err := traffic.Count(listener).Accept()
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(io.WriteString(near, "asked")).To(Equal(5))
	g.Expect(io.ReadFull(far, make([]byte, 5))).To(Equal(5))
	g.Expect(io.WriteString(far, "yes")).To(Equal(3))
	g.Expect(traffic.read()).To(Equal(&tasks.NetworkIO{BytesReceived: 5, BytesSent: 3, ActiveConnections: 1}))
	g.Expect(far.Close()).To(Succeed())
	g.Expect(far.Close()).NotTo(Succeed())
	g.Expect(traffic.read().ActiveConnections).To(BeZero())
}
