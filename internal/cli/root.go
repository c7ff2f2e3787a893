// Package cli is the command line.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"inquest.dev/inquest/internal/redact"
	"inquest.dev/inquest/internal/report"
	"inquest.dev/inquest/internal/version"
)

// Main runs the command that the process was given, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	root := NewRoot()
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl inquest"}
	}
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "inquest:", report.Printable(redact.Text(err.Error())))
		return 1
	}
	return 0
}

// NewRoot builds the inquest command.
func NewRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "inquest",
		Short:         "Find the root cause of an incident on Kubernetes, with proof",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("inquest {{.Version}}\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.AddCommand(newDiagnose(), newEval(), newSnapshot(), newArtifacts(), newMCP(), newVersion())
	root.AddCommand(append(newRoles(), newSandbox())...)
	return root
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), "inquest", version.String())
			return err
		},
	}
}
