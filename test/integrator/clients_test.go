package integrator

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/shop"
)

// kiosk makes a namespace with one Deployment of that name.
func kiosk(ctx context.Context, namespace string, fault shop.Fault) *corev1.Pod {
	GinkgoHelper()
	Expect(shop.Namespace(ctx, env, namespace)).To(Succeed())
	pod, err := shop.Workload(ctx, env, namespace, "kiosk", fault, corev1.EnvVar{Name: "DB_PASSWORD", Value: password})
	Expect(err).NotTo(HaveOccurred())
	return pod
}

func investigationsIn(ctx context.Context, namespace string) []v1alpha1.Investigation {
	var list v1alpha1.InvestigationList
	Expect(env.Client.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())
	return list.Items
}

// ended waits for a namespace's only Investigation.
func ended(ctx context.Context, namespace string) v1alpha1.Investigation {
	GinkgoHelper()
	Eventually(investigationsIn).WithArguments(ctx, namespace).
		Should(ConsistOf(HaveField("Status.Phase", Satisfy(v1alpha1.Phase.Final))))
	return investigationsIn(ctx, namespace)[0]
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r = r.Clone(r.Context()); b != "" {
		r.Header.Set("Authorization", "Bearer "+string(b))
	}
	return http.DefaultTransport.RoundTrip(r)
}

type reply struct {
	Status int
	Body   string
}

// JSON is the body, decoded.
func (r reply) JSON() (value any) {
	Expect(json.Unmarshal([]byte(r.Body), &value)).To(Succeed(), r.Body)
	return value
}

func get(ctx context.Context, credential, path string) reply {
	return send(ctx, credential, http.MethodGet, path, "")
}

func send(ctx context.Context, credential, method, path, body string) reply {
	request, err := http.NewRequestWithContext(ctx, method, gateway+path, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	response, err := bearer(credential).RoundTrip(request)
	Expect(err).NotTo(HaveOccurred())
	data, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	Expect(response.Body.Close()).To(Succeed())
	return reply{response.StatusCode, string(data)}
}

// artifact reads a file of any Investigation.
func artifact(ctx context.Context, of v1alpha1.Investigation, name string) reply {
	return get(ctx, apiKey, pageOf(of)+"/artifacts/"+name)
}

func pageOf(investigation v1alpha1.Investigation) string {
	return "/console/investigations/" + investigation.Namespace + "/" + investigation.Name
}

func ask(ctx context.Context, question string, within tasks.Context) *tasks.Response {
	GinkgoHelper()
	c, err := tasks.New(gateway, tasks.WithCredential(apiKey))
	Expect(err).NotTo(HaveOccurred())
	response, err := c.Execute(ctx, tasks.Request{Task: question, Context: within})
	Expect(err).NotTo(HaveOccurred())
	return response
}

func card(ctx context.Context) *a2a.AgentCard {
	found, err := agentcard.DefaultResolver.Resolve(ctx, gateway)
	Expect(err).NotTo(HaveOccurred())
	return found
}

func agent(ctx context.Context) *a2aclient.Client {
	c, err := a2aclient.NewFromCard(
		ctx,
		card(ctx),
		a2aclient.WithJSONRPCTransport(&http.Client{Transport: bearer(apiKey)}),
	)
	Expect(err).NotTo(HaveOccurred())
	return c
}

func message(format string, args ...any) *a2a.SendMessageRequest {
	var input any
	Expect(json.Unmarshal(fmt.Appendf(nil, format, args...), &input)).To(Succeed())
	return &a2a.SendMessageRequest{Message: a2a.NewMessage(a2a.MessageRoleUser, a2a.NewDataPart(input))}
}

func tell(ctx context.Context, request *a2a.SendMessageRequest) *a2a.Task {
	GinkgoHelper()
	result, err := agent(ctx).SendMessage(ctx, request)
	Expect(result, err).To(BeAssignableToTypeOf(&a2a.Task{}))
	return result.(*a2a.Task)
}

func dataOf(task *a2a.Task) any { return task.Artifacts[0].Parts[0].Data() }

func having(texts ...string) OmegaMatcher {
	var matchers []OmegaMatcher
	for _, text := range texts {
		matchers = append(matchers, ContainSubstring(text))
	}
	return And(matchers...)
}

func beATime() OmegaMatcher { return MatchRegexp(`^\d{4}-\d\d-\d\dT[\d:.]+Z$`) }
