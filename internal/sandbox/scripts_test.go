package sandbox

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestASkillsScriptIsCheckedAsIfItWereTyped(t *testing.T) {
	const script = "skills/logs/scripts/count.sh"
	for text, want := range map[string]OmegaMatcher{
		"#!/usr/bin/env bash\nset -euo pipefail\ngrep -c \"$1\" logs/web.log\n": HaveField("Output", "2\n"),
		"echo first; exit 3":           HaveField("Output", "first\n\n(exit status 3)"),
		"echo first\nrm -rf logs":      And(HaveField("Output", ""), HaveField("Error", ContainSubstring("dangerous"))),
		"touch x":                      And(HaveField("ForPerson", true), HaveField("Error", ContainSubstring("whitelist"))),
		"cat /etc/passwd":              HaveField("Output", ContainSubstring("outside the scratch folder")),
		"#!/usr/bin/python3\nprint(1)": HaveField("Error", ContainSubstring(`"python3 `)),
		script:                         HaveField("Error", ContainSubstring("deep")),
	} {
		b := start(t, whitelist)
		b.Expect(b.call(Call{Tool: "write_file", Path: script, New: text})).To(HaveField("Error", ""))
		for _, command := range []string{script, "./" + script, "bash " + script} {
			b.Expect(b.call(Call{Tool: "bash", Command: command + " ERROR"})).To(want, "%s: %s", command, text)
		}
		b.Expect(b.call(Call{Tool: "bash", Command: "bash app.yaml"})).To(HaveField("Error", ContainSubstring("dangerous")))
	}
}

func TestAWhitelistedProgramThatIsMissingNamesWhatToUse(t *testing.T) {
	b := start(t, whitelist)
	for command, tool := range map[string]string{
		"kubectl get pods": "list_objects", "git log": "get_git", "docker ps": "list_objects", "ps": "get_object",
		"df": "get_metrics", "fd x": "list_files",
	} {
		b.Expect(b.call(Call{Tool: "bash", Command: command})).To(HaveField("Output", ContainSubstring(tool)))
	}
}

func TestAScriptRunsFromItsSkillsFolder(t *testing.T) {
	b := start(t, whitelist)
	b.call(Call{Tool: "write_file", Path: "skills/logs/scripts/do.sh", New: `sed $1 s/1/2/ ../../app.yaml`})
	b.Expect(b.bash("cd skills/logs && ./scripts/do.sh").Output).To(HavePrefix("replicas: 2"))
	b.Expect(b.bash("cd skills/logs && bash scripts/do.sh -i").Error).To(ContainSubstring("excludes"))
}
