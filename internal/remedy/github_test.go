package remedy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/evidence"
)

// useForge gives the shop its own folder of team/deploy, and the right to write.
func (s *shop) useForge(settings evidence.Settings) {
	owned := s.Settings.Namespaces[s.name]
	owned.Repositories = []evidence.Repository{{Name: "team/deploy", Paths: []string{s.name}}}
	settings.Namespaces = map[string]evidence.NamespaceSettings{s.name: owned}
	var err error
	s.World, err = NewWorld(env.Client, settings, true)
	s.Expect(err).NotTo(HaveOccurred())
}

// github has one file, and refuses what GitHub does: an existing branch, a stale blob, a second pull request.
type github struct {
	// files has the content by branch. main is also known by its commit, c1.
	files   map[string]string
	pulls   []string
	commits int
	// outages is how many requests for a pull request fail.
	outages int
}

func (g *github) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Ref, SHA, Branch, Head, Base string
		Content                      []byte
	}
	_ = json.NewDecoder(r.Body).Decode(&body)
	path := strings.TrimPrefix(r.URL.Path, "/repos/team/deploy")
	pull := func(head string) string {
		return fmt.Sprintf(`{"number":1,"state":"open","html_url":"https://github.example/1","merge_commit_sha":"trial","head":{"ref":%q}}`, head)
	}
	code, reply := http.StatusOK, "{}"
	switch branch, isRef := strings.CutPrefix(body.Ref, "refs/heads/"); {
	case r.Header.Get("Authorization") != "Bearer token":
		code = http.StatusUnauthorized
	case path == "":
		reply = `{"default_branch":"main"}`
	case path == "/branches/main":
		reply = `{"commit":{"sha":"c1"}}`
	case r.Method == http.MethodGet && strings.HasPrefix(path, "/contents/"):
		content := g.files[strings.Replace(r.URL.Query().Get("ref"), "c1", "main", 1)]
		encoded, _ := json.Marshal([]byte(content))
		reply = fmt.Sprintf(`{"type":"file","path":%q,"sha":%q,"content":%s}`, strings.TrimPrefix(path, "/contents/"), approval.Hash(content), encoded)
	case path == "/git/refs" && isRef && body.SHA == "c1" && g.files[branch] == "":
		code, g.files[branch] = http.StatusCreated, g.files["main"]
	case r.Method == http.MethodPut && body.SHA == approval.Hash(g.files[body.Branch]):
		g.files[body.Branch], g.commits = string(body.Content), g.commits+1
	case r.Method == http.MethodGet && path == "/pulls":
		if reply = "[]"; len(g.pulls) > 0 && r.URL.Query().Get("head") == "team:"+g.pulls[0] {
			reply = "[" + pull(g.pulls[0]) + "]"
		}
	case path == "/pulls" && g.outages > 0:
		code, g.outages = http.StatusBadGateway, g.outages-1
	case path == "/pulls" && body.Base == "main" && len(g.pulls) == 0:
		code, reply, g.pulls = http.StatusCreated, pull(body.Head), []string{body.Head}
	default:
		code = http.StatusUnprocessableEntity
	}
	w.WriteHeader(code)
	_, _ = w.Write([]byte(reply))
}

func TestAPullRequestOnGitHubSurvivesAnOutageMidway(t *testing.T) {
	forge := &github{files: map[string]string{"main": deployment}, outages: 1}
	server := httptest.NewServer(forge)
	defer server.Close()
	s := newShop(t, deployment)
	s.useForge(evidence.Settings{GitHub: evidence.ForgeSettings{URL: server.URL, Token: "token"}})
	step := s.step("Deployment/web", `operation: OpenPullRequest, openPullRequest: {repository: team/deploy, title: More memory, path: $ns/web.yaml,
  edit: {operation: SetEnv, setEnv: {container: app, name: CART, value: "http://cart/v1"}}}`)

	_, err := s.prepare(step).Apply(s.ctx)
	s.Expect(err).To(MatchError(ContainSubstring("502")))
	s.Expect(AsRefusal(err)).To(BeNil())
	_, effect := s.apply(step)
	s.Expect(effect.PullRequest).To(And(HaveField("State", BeEquivalentTo("Open")), HaveField("MergeCommit", "")))
	s.Expect(forge.commits).To(Equal(1))
	s.Expect(forge.files).To(Equal(map[string]string{"main": deployment, forge.pulls[0]: strings.Replace(deployment, "cart:81", "cart", 1)}))
}

func TestTextInAPullRequestStaysText(t *testing.T) {
	g := NewWithT(t)
	g.Expect(plainTitle("Fixes #1\n@team password=hunter22")).To(Equal("Fixes no. 1 (at)team password=[REDACTED]"))
	_, text, _ := strings.Cut(plainBody("```\r@team\n\n<img src=x>\r\nend"), "\n\n")
	g.Expect(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })).To(And(HaveLen(5), HaveEach(HavePrefix("    "))))
}
