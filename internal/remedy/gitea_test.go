//go:build services

package remedy

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/test/services"
)

func TestPullRequestsOnARealGitea(t *testing.T) {
	gitea := services.StartGitea(t, false)
	good := strings.Replace(deployment, "web:2", "web:1", 1)
	// delivered is a shop whose folder in the repository has had the good manifest, and then the bad one.
	delivered := func(t *testing.T) (s *shop, path, bad string) {
		s = rolledOut(t, deployment)
		s.useForge(evidence.Settings{Gitea: evidence.ForgeSettings{URL: gitea.URL, Token: gitea.Token}})
		path = s.name + "/web.yaml"
		gitea.Commit("", path, good)
		return s, path, gitea.Commit("", path, deployment)
	}

	for _, style := range []string{"merge", "squash"} {
		t.Run("the commit is reverted, and that can be undone after a "+style, func(t *testing.T) {
			s, path, bad := delivered(t)
			s.create(argo(selfHeal, bad))
			step := s.propose(kindDeployment, diagnose.BadRollout, kindDeployment).Steps[0]
			s.Expect(step.OpenPullRequest.RevertCommit).To(Equal(bad))

			_, effect := s.apply(step)
			s.Expect(gitea.Read(path)).To(Equal(deployment), "nothing is merged")
			s.Expect(gitea.Do(http.MethodGet, fmt.Sprint("/repos/team/deploy/pulls/", effect.PullRequest.Number), "")).
				To(And(ContainSubstring("    BadRollout in Deployment/web"), ContainSubstring(`\n    - : @everyone`)))
			gitea.Merge(effect.PullRequest.Number, style)
			s.Expect(gitea.Read(path)).To(Equal(good))

			pull, inverse, err := s.Follow(s.ctx, s.name, step, effect.PullRequest.Number)
			s.Expect(err).NotTo(HaveOccurred())
			s.Expect(pull.State).To(Equal(v1alpha1.PullRequestMerged))
			_, effect = s.apply(s.stored(*inverse))
			gitea.Merge(effect.PullRequest.Number, style)
			s.Expect(gitea.Read(path)).To(Equal(deployment))
		})
	}

	t.Run("the manifest is edited when the file has changed again", func(t *testing.T) {
		s, path, bad := delivered(t)
		s.create(argo(selfHeal, bad))
		gitea.Commit("", path, "# A later note.\n"+deployment)
		step := s.propose(kindDeployment, diagnose.BadRollout, "").Steps[0]
		s.Expect(step.OpenPullRequest).To(And(HaveField("Path", path), HaveField("Edit.Operation", v1alpha1.OperationRollback)))
		_, effect := s.apply(step)
		gitea.Merge(effect.PullRequest.Number, "merge")
		s.Expect(gitea.Read(path)).To(Equal("# A later note.\n" + good))
	})

	t.Run("what no pull request may do", func(t *testing.T) {
		s, path, bad := delivered(t)
		reverting := func(repository, sha string) v1alpha1.Step {
			return s.step("Deployment/web", fmt.Sprintf("operation: OpenPullRequest, openPullRequest: {repository: %s, title: Revert, revertCommit: %q}", repository, sha))
		}
		s.Write = false
		s.Expect(s.refusal(reverting("team/deploy", bad))).To(ContainSubstring("--write"))
		s.Write = true
		s.Expect(s.refusal(reverting("team/other", bad))).To(ContainSubstring("is not in the setting"))
		s.Expect(s.refusal(reverting("team/deploy", gitea.Commit(s.name, path, good)))).To(ContainSubstring("not among the last"))
		s.Expect(s.refusal(reverting("team/deploy", gitea.Commit("", s.name+"/new.yaml", "a: b")))).To(ContainSubstring("only edits are reverted"))
		s.Expect(s.refusal(reverting("team/deploy", gitea.Commit("", "README.md", "Not ours.")))).To(ContainSubstring("does not belong to this namespace"))
		secret := "---\n{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {key: %d}}\n"
		s.Expect(s.refusal(reverting("team/deploy", gitea.Commit("", path, deployment+fmt.Sprintf(secret, 1))))).To(ContainSubstring("would remove Secret/web"))
		s.Expect(s.refusal(reverting("team/deploy", gitea.Commit("", path, deployment+fmt.Sprintf(secret, 2))))).To(ContainSubstring("would touch Secret/web"))
	})
}
