package integrator

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"inquest.dev/inquest/test/scripted"
	"inquest.dev/inquest/test/shop"
)

var _ = Describe("When a service is away", func() {
	It("the model gets three attempts, and then the caller is told", func(ctx context.Context) {
		kiosk(ctx, "unanswered", shop.None)
		play(
			"unanswered",
			scripted.Reply{Status: http.StatusInternalServerError, Body: `{"error": {"message": "the pump is broken"}}`},
		)
		task := tell(ctx, message(`{"question": "Is it busy?", "namespace": "unanswered"}`))
		Expect(task.Status).To(And(HaveField("State", a2a.TaskStateFailed),
			HaveField("Message.Parts", ConsistOf(HaveField("Text()", having("did not answer"))))))
		Expect(dataOf(task)).To(HaveKeyWithValue("model", HaveKeyWithValue("failure", having("the pump is broken"))))
		Expect(requestsOf("unanswered")).To(HaveLen(3))
	})

	It(
		"a run goes on without an MCP server or the collector of spans, and every log line is JSON",
		func(ctx context.Context) {
			kiosk(ctx, "degraded", shop.None)
			play("degraded", calls(`wiki_search {}`), done)
			task := tell(ctx, message(`{"question": "Has this happened before?", "namespace": "degraded"}`))
			Expect(task.Status.State).To(Equal(a2a.TaskStateCompleted))
			Expect(requestsOf("degraded")[1].Results).To(ConsistOf(having("in May too")))
			Expect(
				dataOf(task),
			).To(HaveKeyWithValue("model", HaveKeyWithValue("notes", ContainElement(having("tracker is unavailable")))))
			Eventually(spans.Contents).Should(having("invoke_agent", "generate_content", "execute_tool wiki_search"))

			logged := string(serve.Err.Contents())
			for line := range strings.Lines(logged[:strings.LastIndex(logged, "\n")]) {
				Expect(json.Valid([]byte(line))).To(BeTrue(), line)
			}
			Expect(
				logged + string(spans.Contents()),
			).NotTo(Or(having(password), having(apiKey), having(webhookToken), having(scripted.Key)))
		},
	)
})
