package live

import (
	"context"
	"time"

	"inquest.dev/inquest/internal/platform/redact"
	"inquest.dev/inquest/internal/scope"
)

// Query runs one more PromQL query, held to the scope. The result is redacted.
func (c *Collector) Query(ctx context.Context, within scope.Scope, query string) (string, error) {
	result, err := c.metrics.Query(ctx, within, query, time.Now())
	if err != nil {
		return "", err
	}
	return redact.Text(result.Check.Result), nil
}

// ReadPath reads a file, or lists a folder, if the settings give that path to the scope. The result is redacted.
func (c *Collector) ReadPath(ctx context.Context, within scope.Scope, repository, path string) (string, error) {
	return c.git.ReadPath(ctx, within, repository, path)
}

// SearchIssues lists issues of a repository that the settings give to the scope. The result is redacted.
func (c *Collector) SearchIssues(ctx context.Context, within scope.Scope, repository, words string) (string, error) {
	return c.git.SearchIssues(ctx, within, repository, words)
}

// ReadIssue reads one of those, with its comments. The result is redacted.
func (c *Collector) ReadIssue(
	ctx context.Context,
	within scope.Scope,
	repository string,
	number int64,
) (string, error) {
	return c.git.ReadIssue(ctx, within, repository, number)
}

// Repositories names those that the settings give to the scope.
func (c *Collector) Repositories(within scope.Scope) (names []string) {
	for _, repository := range c.git.Grants.RepositoriesIn(within) {
		names = append(names, repository.Name)
	}
	return names
}
