// Package promql reads queries in Prometheus' language.
package promql

import (
	"fmt"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// MaxQueryBytes is the length past which a query is refused.
const MaxQueryBytes = 8 << 10

// Parse leaves the experimental functions off. One of them, info, reads series that no selector names.
func Parse(query string) (parser.Expr, error) {
	if len(query) > MaxQueryBytes {
		return nil, fmt.Errorf("the query is over %d bytes", MaxQueryBytes)
	}
	return parser.NewParser(parser.Options{}).ParseExpr(query)
}

// Check says why a query is not PromQL, if it is not.
func Check(query string) error {
	_, err := Parse(query)
	return err
}

// WithLabels has every selector of a query ask for some labels too.
func WithLabels(query string, wanted map[string]string) (string, error) {
	if len(wanted) == 0 {
		return query, nil
	}
	// Inquest's own queries may be longer than one that it is given.
	expression, err := parser.NewParser(parser.Options{}).ParseExpr(query)
	if err != nil {
		return "", err
	}
	var matchers []*labels.Matcher
	for name, value := range wanted {
		matchers = append(matchers, labels.MustNewMatcher(labels.MatchEqual, name, value))
	}
	return Narrow(expression, matchers...), nil
}

// Narrow adds matchers to every selector of an expression, and gives the query.
func Narrow(expression parser.Expr, matchers ...*labels.Matcher) string {
	parser.Inspect(expression, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			selector.LabelMatchers = append(selector.LabelMatchers, matchers...)
		}
		return nil
	})
	return expression.String()
}

// Lookback is the age of the oldest sample that a query reads through its ranges and offsets. It is zero for a query
// that is not PromQL.
func Lookback(query string) time.Duration {
	expression, err := Parse(query)
	if err != nil {
		return 0
	}
	var longest time.Duration
	parser.Inspect(expression, func(node parser.Node, path []parser.Node) error {
		back := reach(node)
		for _, outer := range path {
			back += reach(outer)
		}
		longest = max(longest, back)
		return nil
	})
	return longest
}

func reach(node parser.Node) time.Duration {
	switch n := node.(type) {
	case *parser.MatrixSelector:
		return n.Range
	case *parser.SubqueryExpr:
		return n.Range + n.OriginalOffset
	case *parser.VectorSelector:
		return n.OriginalOffset
	}
	return 0
}
