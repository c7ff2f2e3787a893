package main

import (
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"sync"
)

// unusedKinds are those of which no run has an object. Listing them is most of what a diagnosis asks of the API server.
var unusedKinds = []string{
	"controllerrevisions",
	"cronjobs",
	"daemonsets",
	"endpointslices",
	"horizontalpodautoscalers",
	"httproutes",
	"ingresses",
	"jobs",
	"limitranges",
	"mutatingwebhookconfigurations",
	"networkpolicies",
	"persistentvolumeclaims",
	"persistentvolumes",
	"poddisruptionbudgets",
	"resourcequotas",
	"statefulsets",
	"storageclasses",
	"validatingwebhookconfigurations",
}

var shopNamespace = regexp.MustCompile(`/namespaces/shop-\d+/`)

// sparing repeats the API server's first answer to a list of an unused kind, so that two cores get through more runs.
func sparing(server http.Handler) http.Handler {
	var answers sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		isList := request.Method == http.MethodGet && !request.URL.Query().Has("watch")
		if !isList || !slices.Contains(unusedKinds, path.Base(request.URL.Path)) {
			server.ServeHTTP(w, request)
			return
		}
		key := shopNamespace.ReplaceAllString(request.URL.RequestURI(), "/") + request.Header.Get("Accept")
		if known, ok := answers.Load(key); ok {
			answer(w, known.(*httptest.ResponseRecorder))
			return
		}
		reply := replyOf(server, request)
		if reply != nil && reply.Code == http.StatusOK {
			answers.Store(key, reply)
		}
		answer(w, reply)
	})
}
