package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/scope"
)

// heldToPaths is true when the caller has named what may be opened. The run then gets no issues, none of the team's
// files and no MCP server, since none of those can be held to a path.
func (r *run) heldToPaths() bool { return len(r.Spec.EvidencePaths) > 0 }

func (r *run) repositories() []string {
	if r.Live == nil {
		return nil
	}
	return r.Live.Repositories(r.store.scope)
}

// inRepository splits a path of the scratch folder. Only the settings tell where a repository's name ends, since on
// GitLab it has any number of groups.
func (r *run) inRepository(name string) (repository, path string, granted bool) {
	for _, candidate := range r.repositories() {
		folder := repositoriesFolder + "/" + candidate + "/"
		if len(candidate) > len(repository) && len(name) > len(folder) && strings.EqualFold(name[:len(folder)], folder) {
			repository, path = candidate, name[len(folder):]
		}
	}
	return repository, path, repository != "" && r.checkGrant(repository, path) == nil
}

func (r *run) getGit(ctx context.Context, a *tools.GitArguments) (string, error) {
	if a.Path == "" {
		commits := r.store.where(func(item *evidence.Item) bool {
			return item.IsChange(evidence.ChangeCommit) && strings.Contains(item.Text, a.Repository)
		})
		return page(rowsOf(commits, nil), a.View, false), nil
	}
	if err := r.checkGrant(a.Repository, a.Path); err != nil {
		return "", err
	}
	title := a.Repository + "/" + strings.TrimPrefix(a.Path, "/")
	stored := r.store.where(func(item *evidence.Item) bool {
		return item.Type == string(evidence.CheckFile) && item.Title == title
	})
	if len(stored) > 0 {
		return page(rowsOf(stored[:1], nil), a.View, false), nil
	}
	if r.Live == nil {
		return "", errSnapshot
	}
	text, err := r.Live.ReadPath(ctx, r.store.scope, a.Repository, a.Path)
	if err != nil {
		return "", err
	}
	return r.keep(string(evidence.CheckFile), title, text, a.View), nil
}

// checkGrant holds a read to the caller's paths, if there are any. The settings' own grant holds besides.
func (r *run) checkGrant(repository, name string) error {
	var granted []string
	for _, given := range r.Spec.EvidencePaths {
		folder := scope.Repository{Paths: []string{given.Path}}
		if given.Repository != "" && strings.EqualFold(given.Repository, repository) &&
			folder.Grants(strings.Trim(strings.TrimPrefix(name, "./"), "/")) {
			return nil
		}
		granted = append(granted, cmp.Or(given.ConfigMap, given.Repository+"/"+given.Path))
	}
	if len(granted) == 0 {
		return nil
	}
	return fmt.Errorf("the caller granted only these paths: %s", strings.Join(granted, ", "))
}
