package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"inquest.dev/inquest/internal/diagnose"
	"inquest.dev/inquest/internal/report"
)

func newDiagnose() *cobra.Command {
	var from readFlags
	var output string
	var verbose bool
	command := &cobra.Command{
		Use:   "diagnose [KIND/NAME]",
		Short: "Name the root cause of what is wrong, with proof",
		Long: `Name the root cause of what is wrong, with proof. It only reads, with your kubeconfig or from a
snapshot, and needs nothing installed in the cluster. It exits 0 whenever it reached an outcome:
diagnosed, inconclusive or healthy.`,
		Example: `  inquest diagnose -n shop
  inquest diagnose -n shop deployment/checkout
  inquest diagnose -A -o json
  inquest diagnose --snapshot ./incident`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if output != "text" && output != "json" {
				return fmt.Errorf("--output is text or json, not %q", output)
			}
			if command.Flags().Changed("snapshot") && from.snapshot == "" {
				return errors.New("--snapshot needs a path")
			}
			bundle, err := from.collect(command.Context(), args)
			if err != nil {
				return err
			}
			result := diagnose.Diagnose(bundle)
			if output == "json" {
				return writeJSON(command.OutOrStdout(), result)
			}
			return report.WriteText(command.OutOrStdout(), result, verbose)
		},
	}
	from.register(command)
	command.Flags().StringVarP(&output, "output", "o", "text", "text or json")
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "show every hypothesis in full, what was ruled out, and how to set up more sources")
	return command
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
