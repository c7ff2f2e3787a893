package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"inquest.dev/inquest/internal/agent/tools"
	"inquest.dev/inquest/internal/platform/lists"
)

// Every run reads and redacts its folders, so they are bounded.
const (
	maxTeamFiles = 512
	maxTeamBytes = 4 << 20
	// maxTeamDepth also ends a loop of links.
	maxTeamDepth = 8
)

// loadTeamFiles reads the folders that the settings give to the namespace. A caller that names paths gets only those.
func (r *run) loadTeamFiles() {
	if r.heldToPaths() {
		return
	}
	r.teamFiles = map[string]string{}
	for _, key := range []string{AllNamespaces, r.Namespace} {
		if dir := r.Settings.Files[key]; dir != "" {
			if err := r.loadFolder(dir); err != nil {
				r.note("Not all of the folder for %s (agent.files) was read: %v", key, err)
			}
		}
	}
	r.state.TeamFiles = ""
	if len(r.teamFiles) > 0 {
		// A map is printed in the order of its keys.
		r.state.TeamFiles = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", r.teamFiles)))
	}
}

func (r *run) loadFolder(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var size int64
	var skipped error
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		// Stat follows the links by which the kubelet mounts a ConfigMap. The root stops those that lead out.
		switch info, err := root.Stat(name); {
		case err != nil:
			skipped = err
		case info.IsDir() && strings.Count(name, "/") < maxTeamDepth:
			entries, err := fs.ReadDir(root.FS(), name)
			skipped = cmp.Or(err, skipped)
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), ".") {
					queue = append(queue, path.Join(name, entry.Name()))
				}
			}
		case !info.Mode().IsRegular():
		case info.Size() > maxPieceBytes:
			skipped = fmt.Errorf("%s is over %d KiB", name, maxPieceBytes>>10)
		case len(r.teamFiles) == maxTeamFiles || size > maxTeamBytes:
			return fmt.Errorf("it has over %d files or %d MiB", maxTeamFiles, maxTeamBytes>>20)
		default:
			data, err := root.ReadFile(name)
			size, skipped = size+info.Size(), cmp.Or(err, skipped)
			if text := plainText(data); err == nil && !strings.Contains(text, "\x00") {
				r.teamFiles[name] = r.scrub(text)
			}
		}
	}
	return skipped
}

// plainText undoes what an editor on Windows adds. A byte of an older encoding costs only its own letter.
func plainText(data []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // It replaces what is bad.
	return strings.ReplaceAll(string(decoded), "\r\n", "\n")
}

// filePath resolves a name as the sandbox does.
func (r *run) filePath(name string) string {
	if task := r.Spec.Task; task != nil && !path.IsAbs(name) {
		name = task.WorkingDirectory + "/" + name
	}
	return withinFolder(name)
}

func withinFolder(name string) string { return path.Join(".", path.Clean("/"+name)) }

func liesUnder(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// allowedTeamFiles lists, in order, those that the Investigation's constraints leave.
func (r *run) allowedTeamFiles() []string {
	allowed := r.Spec.Constraints.AllowedPaths
	return lists.Filter(slices.Sorted(maps.Keys(r.teamFiles)), func(name string) bool {
		return len(allowed) == 0 ||
			slices.ContainsFunc(allowed, func(dir string) bool { return liesUnder(name, withinFolder(dir)) })
	})
}

// inFolder runs a file or shell tool. A team's file can always be read by the name that the model was told, whatever
// the working directory, and while the sandbox is away.
func (r *run) inFolder(ctx context.Context, arguments any) (string, error) {
	if r.sandbox == nil {
		return r.inTeamFiles(arguments)
	}
	text, err := r.inSandbox(ctx, arguments)
	if read, isRead := arguments.(*tools.ReadFileArguments); err != nil && isRead && r.teamFile(read.Path) != "" {
		return r.inTeamFiles(read)
	}
	return text, err
}

// teamFile looks for a name in the working directory, and then at the top. It is empty if no such file may be read.
func (r *run) teamFile(name string) string {
	allowed := r.allowedTeamFiles()
	return lists.Find([]string{r.filePath(name), withinFolder(name)},
		func(candidate string) bool { return slices.Contains(allowed, candidate) })
}

// inTeamFiles serves the two tools that only read, with no sandbox.
func (r *run) inTeamFiles(arguments any) (string, error) {
	switch a := arguments.(type) {
	case *tools.ReadFileArguments:
		name := r.teamFile(a.Path)
		if name == "" {
			return "", fmt.Errorf("there is no file %q that may be read; list_files shows those that are", a.Path)
		}
		return r.keep(typeKnowledge, name, r.teamFiles[name], tools.View{}), nil
	case *tools.ListFilesArguments:
		names := lists.Filter(r.allowedTeamFiles(), func(name string) bool { return liesUnder(name, r.filePath(a.Path)) })
		return r.keep(typeOutput, tools.ListFiles, strings.Join(names, "\n"), tools.View{}), nil
	}
	return "", errors.New("that tool needs the sandbox")
}
