package integrator

import (
	"context"
	"net/http"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"inquest.dev/inquest/api/tasks"
	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/test/scripted"
	"inquest.dev/inquest/test/shop"
)

var _ = Describe("A model", func() {
	It("sums up the README of its namespace, or else the common one", func(ctx context.Context) {
		kiosk(ctx, "ferry", shop.None)
		for namespace, line := range map[string]string{operatorNamespace: "The kiosk sells tram tickets.", "ferry": "The ferry sails at dawn."} {
			play(namespace, calls(`read_file {"path": "README.md"}`), answer("In short: "+line, line))
			within := tasks.Context{}
			if namespace != operatorNamespace {
				within = tasks.Context{Namespace: namespace, WorkingDirectory: "/srv/ferry"}
			}
			task := ask(ctx, "What does README.md say, in short?", within)
			Expect(task.Status).To(Equal(tasks.StatusCompleted))
			Expect(
				task.Result,
			).To(And(HaveField("Success", true), HaveField("Summary", "In short: "+line), HaveField("FoundBy", "model")))
			Expect(requestsOf(namespace)).To(HaveExactElements(
				HaveField("Prompt", having("read_file>\nREADME.md")), HaveField("Results", ConsistOf(having(line)))))
		}
		Expect(scripted.JSON(requestsOf(operatorNamespace))).NotTo(Or(having("ferry"), having(password)))
	})

	It(
		"edits files and runs commands, within the rules, and in plan mode only says what it would do",
		func(ctx context.Context) {
			kiosk(ctx, "shell", shop.None)
			play("shell", calls(
				`list_files {}`,
				`edit_file {"path": "README.md", "old_str": "tram", "new_str": "bus"}`,
				`bash {"command": "mkdir out && cp README.md out/copy && cat out/copy | grep -c bus"}`,
				`bash {"command": "ls | cp README.md old.bak"}`,
				`bash {"command": "echo $(rm -rf out)"}`,
				`bash {"command": "kubectl get pods"}`,
				`read_file {"path": "../elsewhere"}`,
				`fetch {"url": "`+services.URL+`/private"}`,
				`batch_tool {"parallel": true, "calls": [{"name": "get_events"}, {"name": "read_file", "arguments": {"path": "out/copy"}}]}`,
			), calls(
				`enter_plan_mode {"reason": "It is risky"}`,
				`edit_file {"path": "README.md", "old_str": "bus", "new_str": "boat"}`,
				`bash {"command": "rm out/copy"}`,
				`bash {"command": "cat README.md .agent/plans/commands.sh"}`,
			), calls(`escalate_investigation {"reason": "Someone must choose.", "next_steps": ["Ask the tram team."]}`))
			ask(ctx, "Shall it sell other tickets?", tasks.Context{Namespace: "shell"})
			Expect(requestsOf("shell")[1].Results).To(HaveExactElements(
				having("README.md", "evidence/"),
				having("Wrote"),
				having("\n1\n"),
				having("excludes"),
				having("dangerous"),
				having(
					"Use the tools list_objects",
				),
				having("outside the scratch folder"),
				HavePrefix("Error"),
				having("Scheduled", "bus tickets"),
			))
			Expect(requestsOf("shell")[2].Results).To(HaveExactElements(
				having(
					"Plan mode is on",
				),
				having("unchanged", "+The kiosk sells boat"),
				having("added to the plan"),
				having("bus tickets", "rm out/copy"),
			))
			Expect(fetched.Load()).To(BeFalse())

			investigation := ended(ctx, "shell")
			Expect(investigation.Status.Phase).To(Equal(v1alpha1.PhaseEscalated))
			Expect(artifact(ctx, investigation, "diagnosis.json").JSON()).To(HaveKeyWithValue("model", And(
				HaveKeyWithValue(
					"diff",
					having("+The kiosk sells boat"),
				),
				HaveKeyWithValue("escalation", having("must choose", "tram team")),
				HaveKeyWithValue(
					"refusedCommands",
					ConsistOf("ls | cp README.md old.bak", "echo $(rm -rf out)", "rm out/copy"),
				),
			)))
		},
	)

	It("uses a skill that came with a SIGHUP, whose scripts are checked like commands", func(ctx context.Context) {
		kiosk(ctx, "skilled", shop.None)
		skill := func(body string) string {
			return "---\nname: fares\ndescription: Fares are wrong.\nallowed-tools: bash read_file\n---\n" + body
		}
		save(home, ".claude/skills/fares/SKILL.md", skill("Guess."))
		save(project, "skills/fares/SKILL.md", skill("Count the requests."))
		save(
			project,
			"skills/fares/scripts/count.sh",
			"#!/bin/sh\necho \"found $(grep -rl \"$1\" ../evidence/log | wc -l)\"\n",
		)
		save(project, "skills/fares/scripts/keep.sh", "cp ../README.md old.bak\n")
		serve.Signal(syscall.SIGHUP)
		Eventually(serve.Err).Should(gbytes.Say(`Loaded skills.*"fares"`))
		Expect(get(ctx, "", "/ready")).To(HaveField("Status", http.StatusOK))

		play(
			"skilled",
			calls(`activate_skill {"name": "fares"}`),
			calls(`bash {"command": "../skills/fares/scripts/count.sh served"}`,
				`bash {"command": "../skills/fares/scripts/keep.sh"}`, `get_events {}`),
			done,
		)
		ask(ctx, "Are the fares right?", tasks.Context{Namespace: "skilled", WorkingDirectory: "work"})
		Expect(requestsOf("skilled")).To(HaveExactElements(
			HaveField("System", having("fares: Fares are wrong.")),
			And(HaveField("Results", ConsistOf(having("Count the requests.", " ../skills/fares/scripts/count.sh"))),
				HaveField("Tools", ConsistOf("bash", "read_file", "complete_investigation", "escalate_investigation"))),
			HaveField("Results", HaveExactElements(having("found 1"), having("excludes"), having("not allowed")))))
	})

	It("hands tasks to subagents, which know nothing else and start no other", func(ctx context.Context) {
		kiosk(ctx, "delegating", shop.None)
		save(
			home,
			".claude/agents/clerk/AGENT.md",
			"---\nname: clerk\ndescription: Counts.\nallowed_tools: [get_logs, task]\n"+
				"model: haiku\nmax_actions: 1\nthinking_enabled: true\nthinking_budget: 1500\n---\nYou count tickets.",
		)
		play("clerk", calls(`task {"agent": "clerk", "prompt": "Again."}`), scripted.Reply{Text: "Fifty were sold."})
		play("poet", scripted.Reply{Text: "The tram is late."})
		play("delegating", calls(`task {"agent": "clerk", "prompt": "Scope: clerk."}`,
			`delegate {"name": "poet", "system_prompt": "You rhyme.", "prompt": "Scope: poet."}`), done)
		ask(ctx, "How is business?", tasks.Context{Namespace: "delegating"})
		Expect(requestsOf("clerk")).To(HaveExactElements(
			And(
				HaveField("Model", "small"),
				HaveField("System", HavePrefix("You count tickets.")),
				HaveField("Tools", ConsistOf("get_logs")),
				HaveField("Body", And(having(`"budget_tokens":1500`), Not(having("business")))),
			),
			HaveField("Results", ConsistOf(having("not allowed", "no actions left"))),
		))
		Expect(
			requestsOf("poet"),
		).To(ConsistOf(And(HaveField("Model", "large"), HaveField("System", HavePrefix("You rhyme.")),
			HaveField("Tools", Not(ContainElement(BeElementOf("task", "delegate")))))))
		Expect(
			requestsOf("delegating")[1].Results,
		).To(HaveExactElements(having("Fifty were sold."), having("The tram is late.")))
	})

	It("goes on from a summary once the conversation is long", func(ctx context.Context) {
		kiosk(ctx, "wordy", shop.None)
		long := calls(`get_events {}`)
		long.InputTokens = 50_001
		play("wordy", long, scripted.Reply{Text: "The Events are calm."}, done)
		Expect(ask(ctx, "How many run?", tasks.Context{Namespace: "wordy"}).Result.Summary).To(Equal("One replica runs."))
		requests := requestsOf("wordy")
		Expect(requests).To(HaveExactElements(HaveField("Turn", 0), HaveField("Prompt", having("Scheduled")),
			And(
				HaveField("Turn", 0),
				HaveField("System", requests[0].System),
				HaveField(
					"Prompt",
					And(HavePrefix("[CONVERSATION SUMMARY - Auto-compacted]"), having("The Events are calm.")),
				),
			)))
	})

	DescribeTable(
		"searches and reads the issues of its repository",
		func(ctx context.Context, namespace, repository string) {
			kiosk(ctx, namespace, shop.None)
			play(namespace, calls(
				`get_issues {"repository": "`+repository+`", "words": "tickets"}`,
				`get_issues {"repository": "`+repository+`", "number": 1}`,
				`get_issues {"repository": "bank/vault", "number": 1}`,
			),
				answer("It is known.", "Replace the ribbon."))
			Expect(ask(ctx, "Is this known?", tasks.Context{Namespace: namespace}).Result.Summary).To(Equal("It is known."))
			Expect(requestsOf(namespace)[1].Results).To(HaveExactElements(
				having(
					"#1 Tickets print twice (open",
				),
				having("Since Monday.", "Replace the ribbon."),
				having("does not belong"),
			))
		},
		Entry(nil, "on-gitea", "team/deploy"),
		Entry(nil, "on-github", "team/deploy"),
		Entry(nil, "on-gitlab", "team/shop/deploy"),
	)
})
