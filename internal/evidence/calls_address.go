package evidence

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// address is a host in lower case, and a port or zero.
type address struct {
	host string
	port int32
}

const hostPattern = `[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?`

var (
	wholeHost = regexp.MustCompile(`^` + hostPattern + `$`)
	// inURL takes the authority of a URL, and the host of gRPC's dns:///host form.
	inURL    = regexp.MustCompile(`([a-z][a-z0-9+]*)://(?:[^/@\s]*@)?(` + hostPattern + `)(?::(\d{1,5}))?([.-]?[^\s]?)|dns:///(` + hostPattern + `)`)
	hostPort = regexp.MustCompile(`(?:^|[\s,;="'(\[]|dns:///|tcp:)(` + hostPattern + `)[:,](\d{2,5})\b([.:-]\w)?`)
	// inKeyword is the host of a libpq or ADO.NET connection string.
	inKeyword = regexp.MustCompile(`(?:^|[\s;])(?:host|server|data source)=(` + hostPattern + `)(?:[\s;](?:.*[\s;])?port=(\d{1,5})|[\s;]|$)`)
	// failedAt is how runtimes and drivers name the host that they could not resolve or reach.
	failedAt = regexp.MustCompile(`(?:lookup |dial tcp |unknownhostexception: |enotfound |eai_again |econnrefused |etimedout |` +
		`resolve host:? |host name \\?"|bad address '|resolution failed for |host not found in upstream "|server host '|server on '|` +
		`(?:connect|connecting|connection) to (?:server at \\?"|remote host \(|redis at |host )?|connectionpool\(host=')(` + hostPattern + `)` +
		`(?:(?::|\W{0,3} port[ =])(\d{2,5}))?`)

	schemePorts = map[string]int32{"http": 80, "https": 443, "ws": 80, "wss": 443}
	// notHosts are schemes whose authority is a bucket or a path.
	notHosts = []string{"file", "unix", "s3", "gs", "classpath", "sqlite"}
)

func isHost(text string) bool {
	return len(text) <= 253 && wholeHost.MatchString(text) && text != "0.0.0.0" && !slices.Contains([]string{"true", "false", "none"}, text) &&
		(strings.Trim(text, "0123456789.-") != "" || isIP(text))
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func parsePort(text string) int32 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(port)
}

// addressesIn finds URLs, host:port pairs and connection strings in a text.
func addressesIn(text string) []address {
	text = strings.ToLower(text)
	var found []address
	add := func(host string, port int32) {
		if isHost(host) && !slices.ContainsFunc(found, func(a address) bool { return a.host == host && (a.port == port || port == 0) }) {
			found = append(found, address{host, port})
		}
	}
	for _, m := range hostPort.FindAllStringSubmatch(text, -1) {
		// What goes on after the port is a time or a version. A comma parts them only for SQL Server.
		if m[3] == "" && (strings.Contains(m[0], m[1]+":") || strings.Contains(text, "server=")) {
			add(m[1], parsePort(m[2]))
		}
	}
	for _, m := range inURL.FindAllStringSubmatch(text, -1) {
		// A variable or an underscore after the match means that only part of the address was taken.
		switch partial := strings.ContainsAny(m[4], "$_{%"); {
		case partial || slices.Contains(notHosts, m[1]):
		case m[3] != "" || m[4] == ":":
			add(m[2], parsePort(m[3]))
		default:
			add(m[2]+m[5], schemePorts[m[1]])
		}
	}
	for _, m := range inKeyword.FindAllStringSubmatch(text, -1) {
		add(m[1], parsePort(m[2]))
	}
	return found
}

// failedHosts finds the hosts that a log line says could not be resolved or reached.
func failedHosts(line string) []address {
	line = strings.ToLower(line)
	resolving := containsAny(line, "no such host", "unknownhost", "enotfound", "eai_again", "resolv", "resolution", "host name", "bad address", "host not found", "server host", "misbehaving", ":53")
	if !resolving && !containsAny(line, "refused", "timeout", "timed out", "etimedout", "no route", "unreachable", "can't connect", "failed to connect") {
		return nil
	}
	var found []address
	for _, m := range failedAt.FindAllStringSubmatch(line, -1) {
		// After "connect to" may come any word, so a host there needs a port or a dot.
		prose := strings.HasPrefix(m[0], "connect") && strings.HasSuffix(m[0], " "+m[1]) && !strings.Contains(m[1], ".")
		if isHost(m[1]) && !prose && (resolving || !strings.HasPrefix(m[0], "lookup")) {
			found = append(found, address{m[1], parsePort(m[2])})
		}
	}
	return found
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// resolver answers as the cluster's DNS and Service addresses would.
type resolver struct {
	objects *Objects
	byIP    map[string]Ref
}

func newResolver(objects *Objects) resolver {
	r := resolver{objects, map[string]Ref{}}
	for _, service := range objects.Services {
		r.byIP[service.Spec.ClusterIP] = RefOf(service)
	}
	return r
}

// resolve gives the Service that a host names for a pod of a namespace, or nil.
func (r resolver) resolve(namespace, host string) *Ref {
	if ref, ok := r.byIP[host]; ok {
		return &ref
	}
	name, domain, qualified := strings.Cut(host, ".svc")
	if qualified = qualified && (domain == "" || domain[0] == '.'); !qualified {
		name = host
	}
	// The forms are service, service.namespace, pod.service and pod.service.namespace.
	var candidates []Ref
	switch parts := strings.Split(name, "."); {
	case len(parts) == 1 && !qualified:
		candidates = []Ref{{Namespace: namespace, Name: parts[0]}}
	case len(parts) == 2:
		candidates = []Ref{{Namespace: parts[1], Name: parts[0]}, {Namespace: namespace, Name: parts[1]}}
	case len(parts) == 3:
		candidates = []Ref{{}, {Namespace: parts[2], Name: parts[1]}}
	}
	for i, ref := range candidates {
		ref.Kind = "Service"
		if service, ok := r.objects.Get(ref).(*corev1.Service); ok && (i == 0 || service.Spec.ClusterIP == corev1.ClusterIPNone) {
			return &ref
		}
	}
	return nil
}
