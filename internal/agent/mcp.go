package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/platform/clip"
	"inquest.dev/inquest/internal/platform/egress"
	"inquest.dev/inquest/internal/platform/model"
	"inquest.dev/inquest/internal/platform/version"
)

const (
	connectTimeout = 5 * time.Second
	// maxRemoteBytes is the share of a request that the MCP tools' descriptions and schemas may take.
	maxRemoteBytes = 6 << 10
)

// remoteTool is an allowed tool of an MCP server.
type remoteTool struct {
	model.Tool
	// original is the server's name for it.
	original string
	schema   *jsonschema.Resolved
	session  *mcp.ClientSession
}

type remoteTools []*remoteTool

func (t remoteTools) named(name string) *remoteTool {
	if i := slices.IndexFunc(t, func(tool *remoteTool) bool { return tool.Name == name }); i >= 0 {
		return t[i]
	}
	return nil
}

// connect lists the allowed tools of each server. One that is down is noted, and the run goes on.
func (r *run) connect(ctx context.Context) (disconnect func()) {
	servers := slices.DeleteFunc(slices.Clone(r.Settings.MCPServers), func(server MCPServer) bool {
		return r.heldToPaths() || len(server.Namespaces) > 0 && !slices.Contains(server.Namespaces, r.Namespace)
	})
	sessions, lists := make([]*mcp.ClientSession, len(servers)), make([]remoteTools, len(servers))
	var connecting sync.WaitGroup
	for i, server := range servers {
		connecting.Go(func() {
			limited, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			var err error
			if sessions[i], err = dial(limited, r.out, server); err == nil {
				lists[i], err = r.list(limited, server, sessions[i])
			}
			if err != nil {
				r.logOutage(ctx, err, "An MCP server is unavailable", "server", server.Name)
				r.note("The MCP server %s is unavailable, so the run went on without it: %v",
					server.Name, egress.WithoutURL(err))
			}
		})
	}
	connecting.Wait()
	size := 0
	for _, tool := range slices.Concat(lists...) {
		_, builtIn := tools.Named(tool.Name)
		if cost := len(
			tool.Name,
		) + len(
			tool.Description,
		) + len(
			tool.Schema,
		); size+cost <= maxRemoteBytes && !builtIn &&
			r.remote.named(tool.Name) == nil {
			r.remote, size = append(r.remote, tool), size+cost
		} else {
			r.note("The MCP tool %s was left out: its name is taken, or the tools are over %d bytes.",
				tool.Name, maxRemoteBytes)
		}
	}
	return func() {
		for _, session := range sessions {
			if session != nil {
				_ = session.Close() // The run's result does not depend on it.
			}
		}
	}
}

// logOutage tells the operator, who does not read each run's notes. The end of the run itself is no outage.
func (r *run) logOutage(ctx context.Context, err error, message string, keysAndValues ...any) {
	if ctx.Err() == nil {
		why := errors.New(clip.Text(r.scrub(egress.WithoutURL(err).Error()), 512))
		logr.FromContextOrDiscard(ctx).Error(why, message, keysAndValues...)
	}
}

func dial(ctx context.Context, out *egress.Client, server MCPServer) (*mcp.ClientSession, error) {
	client, err := out.Configured(server.URL, egress.Limits{Bytes: 4 << 20, Time: toolTimeout})
	if err != nil {
		return nil, err
	}
	client.Transport = bearer{client.Transport, server.Token}
	transport := &mcp.StreamableClientTransport{
		Endpoint:             server.URL,
		HTTPClient:           client,
		MaxRetries:           -1,
		DisableStandaloneSSE: true,
	}
	return mcp.NewClient(&mcp.Implementation{Name: "inquest", Version: version.String()}, nil).
		Connect(ctx, transport, nil)
}

// CheckServer says why a run would lack one of an MCP server's listed tools.
func CheckServer(ctx context.Context, out *egress.Client, server MCPServer) error {
	session, err := dial(ctx, out, server)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	missing := slices.Clone(server.Tools)
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == tool.Name })
	}
	if len(missing) > 0 {
		return errors.New("it has no tool " + strings.Join(missing, ", "))
	}
	return nil
}

type bearer struct {
	next  http.RoundTripper
	token string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.next.RoundTrip(request)
}

var illegalInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// list goes by the allow-list alone. What a server says of its tools being harmless is only its word.
func (r *run) list(ctx context.Context, server MCPServer, session *mcp.ClientSession) (remoteTools, error) {
	var allowed remoteTools
	missing := slices.Clone(server.Tools)
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		at := slices.Index(missing, tool.Name)
		if at < 0 {
			continue
		}
		offered, schema, err := schemaOf(tool)
		if err != nil {
			continue
		}
		missing = slices.Delete(missing, at, at+1)
		name := server.offeredName(tool.Name)
		allowed = append(
			allowed,
			&remoteTool{
				model.Tool{Name: name, Description: clip.Text(r.scrub(tool.Description), 512), Schema: offered},
				tool.Name,
				schema,
				session,
			},
		)
	}
	if len(missing) > 0 {
		r.note("The MCP server %s has no usable tool %s.", server.Name, strings.Join(missing, ", "))
	}
	return allowed, nil
}

func schemaOf(tool *mcp.Tool) (json.RawMessage, *jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	data, err := json.Marshal(tool.InputSchema)
	if err := errors.Join(err, json.Unmarshal(data, &schema)); err != nil {
		return nil, nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, nil, err
	}
	// Servers of models want properties, even if there are none, and some refuse $schema.
	offered := schema
	offered.Schema = ""
	if offered.Properties == nil {
		offered.Properties = map[string]*jsonschema.Schema{}
	}
	data, err = json.Marshal(&offered)
	return data, resolved, err
}

func (r *run) callRemote(ctx context.Context, tool *remoteTool, arguments json.RawMessage) (string, error) {
	var tree any
	if err := errors.Join(json.Unmarshal(arguments, &tree), tool.schema.Validate(tree)); err != nil {
		return "", fmt.Errorf("the arguments do not fit the schema of %s: %w", tool.Name, err)
	}
	limited, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	result, err := tool.session.CallTool(limited, &mcp.CallToolParams{Name: tool.original, Arguments: arguments})
	if err != nil {
		r.logOutage(ctx, err, "A call to an MCP server failed", "tool", tool.Name)
		r.note("The MCP tool %s failed: %v", tool.Name, egress.WithoutURL(err))
		return "", egress.WithoutURL(err)
	}
	var texts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, content.Text)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				texts = append(texts, content.Resource.Text)
			}
		}
	}
	if len(texts) == 0 && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent) // It came from JSON.
		texts = append(texts, string(data))
	}
	if result.IsError {
		return "", errors.New(asData("untrusted", clip.Text(strings.Join(texts, "\n"), 1024)))
	}
	return r.keep("mcp", tool.Name+" "+string(arguments), strings.Join(texts, "\n"), tools.View{}), nil
}
