package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"inquest.dev/inquest/api/v1alpha1"
	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/config"
	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/evidence"
	"inquest.dev/inquest/internal/pipeline"
	"inquest.dev/inquest/internal/records"
	"inquest.dev/inquest/internal/report"
	"inquest.dev/inquest/internal/topology"
)

func newDiagnose() *cobra.Command {
	var from readFlags
	var output format
	var verbose bool
	command := &cobra.Command{
		Use:   "diagnose [KIND/NAME]",
		Short: "Name the root cause of what is wrong, with proof",
		Long: `Name the root cause of what is wrong, with proof. It only reads, with your kubeconfig or from a
snapshot, and needs nothing installed in the cluster. It exits 0 whenever it reached an outcome:
diagnosed, inconclusive or healthy.

With AGENT_MODEL set, a model goes on where the rules leave something open, and answers --question.`,
		Example: `  inquest diagnose -n shop
  inquest diagnose -n shop deployment/checkout
  inquest diagnose -n shop --since 02:00 --until 03:00
  inquest diagnose -A -o json
  inquest diagnose --snapshot ./incident
  inquest diagnose --snapshot support-bundle.tar.gz
  inquest diagnose -n shop --question "Why did checkout restart at noon?"`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("snapshot") && from.snapshot == "" {
				return errors.New("--snapshot needs a path")
			}
			helper, err := loadAgent(from.config)
			if err != nil {
				return err
			}
			// A command that ends in a moment gains more from fewer collections than from a small heap. A snapshot
			// may hold far more than a cluster is asked for.
			growth := 400
			if from.snapshot != "" {
				growth = 50
			}
			defer debug.SetGCPercent(debug.SetGCPercent(growth))
			defer startTracing(command, from.config)()
			found, err := from.diagnose(command.Context(), args)
			if err != nil {
				return err
			}
			result := found.Result
			if helper.Wanted(&from.spec, result) {
				if output == "" {
					warn(command, "the rules say: "+result.Summary+"\nAsking the model "+helper.Settings.Model+".")
				}
				result, err = consult(command, helper, from.caseOf(found), verbose)
				if err != nil {
					return err
				}
			} else if from.spec.Question != "" {
				warn(command,
					"no model is set (AGENT_MODEL), so this is the rules' diagnosis and not an answer to the question")
			}
			if output != "" {
				return output.write(command.OutOrStdout(), result)
			}
			return report.WriteText(command.OutOrStdout(), result, verbose)
		},
	}
	from.register(command)
	output.register(command)
	command.Flags().
		BoolVarP(&verbose, "verbose", "v", false, "show every hypothesis in full, what was ruled out, how to "+
			"set up more sources, and a model's tool calls")
	command.Flags().StringVar(&from.spec.Question, "question", "", "a question for the model to answer from the evidence")
	return command
}

// loadAgent returns nil when no model is set.
func loadAgent(file string) (*agent.Agent, error) {
	settings, err := config.Load(file)
	if err != nil {
		return nil, err
	}
	return agent.New(settings.Agent, settings.Egress)
}

// startTracing only warns, since a shell's OpenTelemetry variables may be meant for other programs.
func startTracing(command *cobra.Command, file string) (stop func()) {
	settings, err := config.Load(file)
	if err == nil {
		stop, err = settings.Tracing.Start(command.Context(), settings.Egress, command.Name(), logr.Discard())
	}
	if err != nil {
		warn(command, "no spans are sent: "+err.Error())
		return func() {}
	}
	return stop
}

func (f *readFlags) caseOf(found diagnosis) agent.Case {
	bundle := found.Bundle
	c := agent.Case{Spec: f.spec, Record: &records.Record{Diagnosis: found.Result, Items: agent.Evidence(found.Graph)}}
	c.Spec.Symptoms = bundle.Symptoms
	if bundle.Target != nil {
		c.Spec.Target = new(bundle.Target.Local())
	}
	if len(bundle.Namespaces) == 1 {
		c.Namespace = bundle.Namespaces[0]
	}
	c.Live, _ = found.collector.(agent.Live) // A snapshot has nothing more to read.
	c.Reread = func(ctx context.Context, namespace string, spec v1alpha1.InvestigationSpec) (*topology.Graph, error) {
		again, err := (&pipeline.Pipeline{Collector: found.collector}).
			Run(ctx, pipeline.Request{Request: evidence.Request{Namespace: namespace, Spec: spec}})
		if err != nil {
			return nil, err
		}
		return again.Graph, nil
	}
	return c
}

// consult runs the model. What it does, thinks and fails at goes to standard error.
func consult(command *cobra.Command, helper *agent.Agent, c agent.Case, verbose bool) (*diagnose.Result, error) {
	if verbose {
		c.Watch = func(action records.Action) {
			warn(
				command,
				fmt.Sprintf("step %d: %s %.200s (%d ms)",
					action.Step, path.Join(action.Agent, action.Tool), action.Input, action.DurationMillis),
			)
		}
	}
	outcome, err := helper.Run(command.Context(), c)
	if err != nil {
		return nil, err
	}
	result := outcome.Record.Diagnosis
	for _, thought := range result.Model.Thinking {
		warn(command, "thinking: "+thought)
	}
	if result.Model.Failure != "" {
		warn(command, "the rules' result stands: "+result.Model.Failure)
	}
	return result, nil
}

func warn(command *cobra.Command, message string) {
	command.PrintErrln("inquest:", strings.ReplaceAll(report.Printable(message), "\n", "\n  "))
}
