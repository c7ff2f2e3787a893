package integrator

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega/gbytes"

	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/test/fakegitlab"
	"inquest.dev/inquest/test/scripted"
)

const forgeToken = "token-of-the-forges"

var (
	model   *scripted.Server
	scripts sync.Map
	// services has the three forges, two MCP servers, a collector of spans and a page that nobody may fetch.
	services *httptest.Server
	gitlab   *fakegitlab.GitLab
	spans    *gbytes.Buffer
	fetched  atomic.Bool
)

func startServices() {
	model = scripted.Start(func(request scripted.Request) scripted.Reply {
		if script, found := scripts.Load(scopeOf(request)); found {
			return script.(scripted.Script)(request)
		}
		return scripted.Reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"nothing is scripted"}}`}
	})
	DeferCleanup(model.Close)

	gitlab, spans = fakegitlab.New(), gbytes.NewBuffer()
	gitlab.Issues = []map[string]any{
		{"iid": 1, "title": "Tickets print twice", "description": "Since Monday.", "state": "opened"},
	}
	gitlab.Notes = []map[string]any{{"body": "Replace the ribbon."}}
	wiki := mcp.NewServer(&mcp.Implementation{Name: "wiki"}, nil)
	mcp.AddTool(wiki, &mcp.Tool{Name: "search"},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "It happened in May too."}}}, nil, nil
		})

	routes := http.NewServeMux()
	routes.Handle("/api/v4/", gitlab)
	addForge(routes, "/api/v1", "token")
	addForge(routes, "", "Bearer")
	routes.Handle("/wiki", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return wiki }, nil))
	routes.HandleFunc("/away", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	routes.HandleFunc("/private", func(http.ResponseWriter, *http.Request) { fetched.Store(true) })
	routes.HandleFunc("POST /v1/traces", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = spans.Write(body)
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	services = httptest.NewServer(routes)
	DeferCleanup(services.Close)
}

// addForge serves what Gitea and GitHub have in common, and each one's own search.
func addForge(routes *http.ServeMux, prefix, scheme string) {
	const issue = `{"number": 1, "title": "Tickets print twice", "body": "Since Monday.", "state": "open"}`
	replies := map[string]string{
		"/repos/team/deploy/commits": `[]`, "/repos/team/deploy/issues/1": issue,
		"/repos/team/deploy/issues/1/comments": `[{"body": "Replace the ribbon."}]`,
	}
	if prefix == "" {
		replies["/search/issues"] = `{"items": [` + issue + `]}`
	} else {
		replies["/repos/team/deploy/issues"] = "[" + issue + "]"
	}
	for path, reply := range replies {
		routes.HandleFunc("GET "+prefix+path, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != scheme+" "+forgeToken:
				w.WriteHeader(http.StatusUnauthorized)
			case strings.HasSuffix(path, "/issues") && !strings.Contains(r.FormValue("q"), "tickets"):
				w.WriteHeader(http.StatusUnprocessableEntity)
			default:
				_, _ = io.WriteString(w, reply)
			}
		})
	}
}

var scopeLine = regexp.MustCompile(`Scope: ([\w-]+)\.`)

// scopeOf tells the conversations apart: by the namespace, or by what a subagent's prompt says in the same form.
func scopeOf(request scripted.Request) string {
	if match := scopeLine.FindStringSubmatch(request.Prompt); match != nil {
		return match[1]
	}
	return ""
}

func play(scope string, replies ...scripted.Reply) {
	scripts.Store(scope, scripted.InOrder(replies...))
}

func requestsOf(scope string) []scripted.Request {
	return lists.Filter(model.Requests(), func(request scripted.Request) bool { return scopeOf(request) == scope })
}

// calls is a turn with a call for each "name arguments".
func calls(each ...string) (reply scripted.Reply) {
	for _, call := range each {
		name, arguments, _ := strings.Cut(call, " ")
		reply.Calls = append(reply.Calls, scripted.Call{Name: name, Arguments: arguments})
	}
	return reply
}

func answer(summary, quote string) scripted.Reply {
	return calls(
		`complete_investigation {"confidence": 0.9, "summary": "` + summary + `", "citations": [{"quote": "` + quote + `"}]}`,
	)
}

var done = answer("One replica runs.", "spec.replicas: 1")
