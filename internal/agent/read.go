package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/evidence/trend"
	"inquest.dev/inquest/internal/gitops"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/egress"
	"inquest.dev/inquest/internal/platform/lists"
	"inquest.dev/inquest/internal/platform/redact"
)

const (
	toolTimeout = 20 * time.Second
	// readTimeout has room for a read of the cluster, and the deep read after it.
	readTimeout = 2 * toolTimeout
	// trendPoints of a signal show its course.
	trendPoints = 16
)

var (
	errSnapshot = errors.New("this is a snapshot, so only what was saved can be read")
	// wordedQuery matches PromQL that can put words of its own into a result.
	wordedQuery = regexp.MustCompile(`(?i)label_replace|label_join|count_values|absent|vector|^[^a-z_]*$|^\W*["'` + "`]")
)

// read runs one of the tools that only read.
func (r *run) read(ctx context.Context, arguments any) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	switch a := arguments.(type) {
	case *tools.ListArguments:
		return r.listObjects(a)
	case *tools.ObjectArguments:
		return r.getObject(ctx, a)
	case *tools.EventArguments:
		return r.getEvents(a)
	case *tools.LogArguments:
		return r.getLogs(ctx, a)
	case *tools.ChangeArguments:
		return r.getChanges(a)
	case *tools.MetricArguments:
		return r.getMetrics(ctx, a)
	case *tools.ArgoCDArguments:
		return r.getArgoCD(a), nil
	case *tools.GitArguments:
		return r.getGit(ctx, a)
	case *tools.ResourceArguments:
		return page(r.summedUp(titleResources), a.View, false), nil
	case *tools.NeighbourArguments:
		return page(rowsOf(r.store.where(isVerdict), nil), a.View, false), nil
	case *tools.TraceArguments:
		return r.getTraces(ctx, a)
	case *tools.RuleArguments:
		return r.searchRules(a.Words)
	case *tools.PostmortemArguments:
		return r.searchPostmortems(ctx, a.Words)
	case *tools.IssueArguments:
		return r.getIssues(ctx, a)
	case *tools.EvidenceArguments:
		return r.readEvidence(a)
	case *tools.FetchArguments:
		return r.fetch(ctx, a.URL)
	}
	return "", fmt.Errorf("no tool takes a %T", arguments)
}

// pieces are those of a type that are about an object, or about what is named after it, as pods are.
func (r *run) pieces(itemType, kind, namespace, name string) ([]*evidence.Item, error) {
	if spells(kind, "Secret") && kind != "" {
		return nil, errors.New("no Secret is ever read")
	}
	items := r.store.where(func(item *evidence.Item) bool {
		about := item.Subject
		if item.Type != itemType || about == nil {
			return false
		}
		inOtherNamespace := about.Namespace != "" && !passes(namespace, about.Namespace)
		isIt := spells(kind, about.Kind) && passes(name, about.Name)
		namedAfterIt := name != "" && strings.HasPrefix(about.Name, name+"-")
		if inOtherNamespace {
			return false
		}
		return isIt || namedAfterIt
	})
	if !slices.ContainsFunc(items, func(item *evidence.Item) bool { return item.Subject.Namespace == namespace }) {
		return items, r.store.checkScope(namespace)
	}
	return items, nil
}

// passes applies a filter that a model may leave out.
func passes(filter, value string) bool { return filter == "" || filter == value }

func (r *run) listObjects(a *tools.ListArguments) (string, error) {
	items, err := r.pieces(evidence.ItemObject, a.Kind, a.Namespace, "")
	if err != nil || len(items) == 0 {
		return page(nil, a.View, false), err
	}
	var lines []string
	for _, item := range items {
		line := item.Title
		if len(r.store.scope.Namespaces()) > 1 || !r.store.scope.Has(item.Subject.Namespace) {
			line += " " + item.Subject.Namespace
		}
		line = strings.TrimSpace(line + " " + strings.Join(statusWords(item), ", "))
		if node := fieldOf(item, "spec.nodeName"); node != "" && item.Subject.Kind == "Pod" {
			line += " on " + node
		}
		lines = append(lines, line)
	}
	list := r.store.add(typeState, "list", strings.Join(lines, "\n"))
	return page(rowsOf([]*evidence.Item{list}, nil), a.View, false), nil
}

func (r *run) getObject(ctx context.Context, a *tools.ObjectArguments) (string, error) {
	items, err := r.pieces(evidence.ItemObject, a.Kind, a.Namespace, a.Name)
	if err != nil {
		return "", err
	}
	items = slices.DeleteFunc(items, func(item *evidence.Item) bool { return item.Subject.Name != a.Name })
	if len(items) == 0 && r.Reread != nil {
		if items, err = r.rereadObject(ctx, a); err != nil {
			return "", err
		}
	}
	if len(items) == 0 {
		return "", fmt.Errorf("%s/%s is not in the evidence; list_objects shows what is", a.Kind, a.Name)
	}
	return page(rowsOf(items, worthShowing), a.View, false), nil
}

func (r *run) getEvents(a *tools.EventArguments) (string, error) {
	items, err := r.pieces(evidence.ItemEvent, a.Kind, a.Namespace, a.Name)
	items = slices.DeleteFunc(items, func(item *evidence.Item) bool {
		return !strings.Contains(strings.ToLower(item.Text), strings.ToLower(a.Search))
	})
	warnings := slices.DeleteFunc(slices.Clone(items), func(item *evidence.Item) bool { return !item.IsWarning() })
	others := slices.DeleteFunc(items, (*evidence.Item).IsWarning)
	return page(rowsOf(append(warnings, others...), summarizesEvent), tools.View{Page: a.Page}, false), err
}

func isVerdict(item *evidence.Item) bool { return item.Type == evidence.ItemNeighbour }

func isTrace(item *evidence.Item) bool { return item.Type == evidence.ItemTrace }

func (r *run) getTraces(ctx context.Context, a *tools.TraceArguments) (string, error) {
	items, err := r.pieces(evidence.ItemTrace, "", "", a.Name)
	if len(items) == 0 && a.Name != "" && r.Reread != nil {
		items, err = r.rereadTraces(ctx, a.Name)
	}
	var rows []row
	for _, item := range items {
		lines := rowsOf([]*evidence.Item{item}, nil)
		if a.Name == "" && a.Search == "" && isTracedRequest(item) {
			lines = lists.Head(lines, 1)
		}
		rows = append(rows, lines...)
	}
	return page(rows, a.View, false), err
}

func (r *run) getMetrics(ctx context.Context, a *tools.MetricArguments) (string, error) {
	if a.Query != "" {
		if r.Live == nil {
			return "", errSnapshot
		}
		result, err := r.Live.Query(ctx, r.store.scope, a.Query)
		if err != nil {
			return "", err
		}
		kind := string(evidence.CheckQuery)
		if wordedQuery.MatchString(a.Query) {
			kind = typeOutput
		}
		return r.keep(kind, a.Query, result, a.View), nil
	}
	if rose := r.risen(false); a.Name == "" && a.Search == "" && len(rose) > 0 {
		return page(rose, a.View, false), nil
	}
	stored := r.store.where(func(item *evidence.Item) bool { return item.Type == evidence.ItemSeries })
	named := lists.Filter(stored, func(item *evidence.Item) bool { return passes(a.Name, item.Measures()) })
	all := lists.Filter(named, func(item *evidence.Item) bool {
		names := strings.ToLower(item.Title + " " + trend.Of(item.Signal()).Words)
		return lists.All(strings.Fields(strings.ToLower(a.Search)),
			func(word string) bool { return strings.Contains(names, word) })
	})
	switch {
	case len(stored) == 0:
		return "This evidence has no metrics at all.", nil
	case len(named) == 0:
		return "Nothing of that name was measured. Others have: " + signalsOf(stored) + ".", nil
	case len(all) == 0:
		return "No signal has those words. There are: " + signalsOf(named) + ".", nil
	}
	var rows []row
	for _, item := range all {
		lines := rowsOf([]*evidence.Item{item}, nil)
		told := len(lines) - len(item.Points())
		rows = append(rows, lines[:told]...)
		// A few signals get their course too. read_evidence has every point.
		for i := told; len(all) <= 3 && i < len(lines); i += (len(lines)-told)/trendPoints + 1 {
			rows = append(rows, lines[i])
		}
	}
	return page(rows, tools.View{Page: a.Page}, false), nil
}

func signalsOf(series []*evidence.Item) string {
	var signals []string
	for _, item := range series {
		signals = addOnce(signals, item.Signal())
	}
	return clip.Text(strings.Join(signals, ", "), lineBytes)
}

func (r *run) getArgoCD(a *tools.ArgoCDArguments) string {
	kinds := []string{gitops.Application.Kind, gitops.Kustomization.Kind, gitops.HelmRelease.Kind}
	items := r.store.where(func(item *evidence.Item) bool {
		return item.Subject != nil &&
			slices.Contains(kinds, item.Subject.Kind) &&
			passes(a.Name, item.Subject.Name)
	})
	return page(rowsOf(items, worthShowing), a.View, false)
}

func (r *run) readEvidence(a *tools.EvidenceArguments) (string, error) {
	items := lists.Filter(r.store.quotable(), func(item *evidence.Item) bool { return passes(a.ID, item.ID) })
	switch {
	case a.ID == "" && a.Search == "":
		return "", errors.New("give an id, or a text to search for")
	case len(items) == 0:
		return "", fmt.Errorf("there is no piece %q", a.ID)
	case a.ID == "":
		found := withoutRepeats(search(rowsOf(items, nil), a.Search))
		return page(shortened(found, a.Search), tools.View{Page: a.Page}, false), nil
	}
	return page(rowsOf(items, nil), a.View, false), nil
}

func (r *run) fetch(ctx context.Context, address string) (string, error) {
	if redact.Marked(address) {
		return "", errors.New("the URL holds a secret")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", egress.WithoutURL(err)
	}
	response, err := r.out.Named(r.store.scope.Namespaces(), egress.Limits{Bytes: maxPieceBytes, Time: toolTimeout}).
		Do(request)
	if err != nil {
		return "", egress.WithoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	text := fmt.Sprintf("HTTP %s\n%s", response.Status, body)
	if err != nil {
		text += "\n(the rest was not read)"
	}
	if plain, err := url.QueryUnescape(address); err == nil {
		address = plain
	}
	return r.keep("fetch", address, text, tools.View{}), nil
}
