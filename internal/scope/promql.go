package scope

import (
	"errors"
	"regexp"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"inquest.dev/inquest/internal/platform/promql"
)

// Pattern is a regular expression that matches the namespaces in scope.
func (s Scope) Pattern() string {
	if s.wholeCluster {
		return ".+"
	}
	quoted := make([]string, len(s.namespaces))
	for i, namespace := range s.namespaces {
		quoted[i] = regexp.QuoteMeta(namespace)
	}
	return strings.Join(quoted, "|")
}

// Confine rewrites a PromQL query so that each selector in it matches only series whose namespace label is in scope.
func (s Scope) Confine(query string) (string, error) {
	if s.wholeCluster {
		return query, nil
	}
	matcher, err := labels.NewMatcher(labels.MatchRegexp, "namespace", s.Pattern())
	if err != nil {
		return "", err
	}
	if matcher.Matches("") {
		return "", errors.New("no namespace is in scope")
	}
	expression, err := promql.Parse(query)
	if err != nil {
		return "", err
	}
	return promql.Narrow(expression, matcher), nil
}
