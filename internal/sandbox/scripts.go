package sandbox

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"
)

// SkillsFolder holds NAME/scripts for each skill.
const SkillsFolder = "skills"

// maxScriptDepth ends scripts that run one another.
const maxScriptDepth = 4

var (
	// A skill's own text names its scripts from its folder, as scripts/FILE.
	scriptPath = regexp.MustCompile(`^(\.\.?/)*(` + SkillsFolder + `/[a-z0-9-]+/)?scripts/[\w.-]+$`)
	shells     = []string{"sh", "bash"}
)

// scriptCall gives the path and the arguments if a command runs a skill's script, by itself or through a shell.
func scriptCall(words []string) []string {
	if len(words) > 1 && slices.Contains(shells, words[0]) {
		words = words[1:]
	}
	if !scriptPath.MatchString(words[0]) {
		return nil
	}
	return words
}

// runScript puts every command of a script through the checks of one that was typed, so a model gains nothing by
// editing it. One in another language is the command that its first line names.
func runScript(ctx context.Context, j job, f *folder, words []string) error {
	shell := interp.HandlerCtx(ctx)
	data, err := f.readFile(shell.Dir, words[0])
	if err != nil {
		_, _ = fmt.Fprintln(shell.Stderr, err)
		return interp.ExitStatus(notFound)
	}
	if j.depth++; j.depth > maxScriptDepth {
		return &refusal{Message: fmt.Sprintf("scripts may run one another only %d deep", maxScriptDepth)}
	}
	if program := interpreterOf(words[0], string(data)); !slices.Contains(shells, program) {
		words = slices.Concat([]string{program}, words)
		if err := j.check(words); err != nil {
			return err
		}
		return execute(ctx, j, f, words)
	}
	return runText(ctx, j, f, string(data), interp.Dir(shell.Dir), interp.StdIO(shell.Stdin, shell.Stdout, shell.Stderr),
		interp.Params(slices.Concat([]string{"--"}, words[1:])...))
}

func interpreterOf(name, text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if line, found := strings.CutPrefix(first, "#!"); found {
		for word := range strings.FieldsSeq(line) {
			if program := path.Base(word); program != "env" && !strings.HasPrefix(word, "-") {
				return program
			}
		}
	}
	if path.Ext(name) == ".py" {
		return "python3"
	}
	return "sh"
}

// instead names what does the work of each whitelisted program that is not built in.
var instead = map[string]string{
	"kubectl": "the tools list_objects, get_object, get_events and get_logs",
	"git":     "the tools get_git and get_changes",
	"docker":  "the tool list_objects, with the kind Pod",
	"ps":      "the tool get_object on the pod, or get_metrics",
	"df":      "du for this folder, or the tool get_metrics for a volume",
	"fd":      "find, or the tool list_files",
}

// missing says what to do about a program that is not there.
func missing(name string) string {
	if other := instead[name]; other != "" {
		return fmt.Sprintf("%s: not found in the sandbox. Use %s.", name, other)
	}
	return fmt.Sprintf("%s: not found. The commands are: %s", name, strings.Join(builtinNames(), " "))
}
