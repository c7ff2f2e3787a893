package diagnose

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/duration"
)

// distance is the number of one-letter edits between two names.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// alike reports whether two names differ by no more than a slip of the hand, or by an added word.
func alike(a, b string) bool {
	shorter := min(len(a), len(b))
	if a == b || shorter < 2 {
		return a == b
	}
	return strings.HasPrefix(a, b+"-") || strings.HasPrefix(b, a+"-") || stem(a) == stem(b) ||
		max(len(a), len(b))-shorter <= 2 && distance(a, b) <= min(2, shorter/3)
}

// fillers are the words of a name that say what sort of thing it is, and not which.
var fillers = []string{
	"service", "svc", "server", "pv", "pvc", "claim", "volume", "host", "hostname", "addr", "address", "url", "uri",
	"endpoint", "port", "base", "api", "http", "grpc", "route", "routes",
}

// stem is what is left of a name without case, punctuation, fillers and a plural: CART_SERVICE_ADDR and
// cartservice have the same.
func stem(name string) string {
	words := strings.FieldsFunc(lower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = filter(words, func(word string) bool { return !slices.Contains(fillers, word) })
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(strings.Join(words, ""), "service"), "s"), name)
}

// guessAmong gives the candidates for a guess by likeness, which no index can serve, or none once
// a diagnosis has compared enough names. That keeps its cost linear in a namespace of thousands.
func guessAmong[T any](s *scene, candidates []T) []T {
	const budget = 50_000
	if s.compared > budget {
		return nil
	}
	s.compared += len(candidates)
	return candidates
}

// kinship is the length of the start that two names share.
func kinship(a, b string) int {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}

// age gives a span as kubectl does.
func age(span time.Duration) string { return duration.HumanDuration(span) }
