package cli

import (
	"fmt"
	"net"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"inquest.dev/inquest/internal/config"
	"inquest.dev/inquest/internal/operator"
	"inquest.dev/inquest/internal/platform/telemetry"
)

const roleFileUsage = "the settings file, in YAML or TOML (default: config/alert-sources.yaml, if it exists)"

func newRoles() []*cobra.Command {
	return []*cobra.Command{
		newRole("gateway", "Take alerts, and open Investigations", operator.Gateway),
		newRole("investigator", "Diagnose Investigations, propose plans and verify recovery", operator.Investigator),
		newRole("executor", "Preview plans, and make the changes that people approved", operator.Executor),
		newRole("serve", "Run all three roles in one process, for development", operator.Gateway, operator.Investigator,
			operator.Executor),
	}
}

func newRole(name, short string, roles ...operator.Role) *cobra.Command {
	var addr string
	var autoApprove bool
	process := &operator.Operator{Roles: roles, ElectLeader: slices.Equal(roles, []operator.Role{operator.Executor})}
	kubeconfig := clientcmd.NewDefaultClientConfigLoadingRules()
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var err error
			process.ConfigFile = config.RoleFile(process.ConfigFile)
			process.Config, err = config.Load(process.ConfigFile)
			if err != nil {
				return err
			}
			if !command.Flags().Changed("addr") {
				addr = process.Config.Addr
			}
			if autoApprove {
				process.Config.Agent.Safety.AutoApproveSafe = true
			}
			process.Log = telemetry.NewLogger(command.ErrOrStderr(), process.Config.LogLevel)
			ctrllog.SetLogger(process.Log)
			klog.SetLogger(process.Log)
			stopTracing, err := process.Config.Tracing.Start(command.Context(), process.Config.Egress, name, process.Log)
			if err != nil {
				return fmt.Errorf("bad setting %w", err)
			}
			defer stopTracing()

			cluster := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(kubeconfig, &clientcmd.ConfigOverrides{})
			process.Kubernetes, err = cluster.ClientConfig()
			if err != nil {
				return fmt.Errorf("finding the cluster; give --kubeconfig: %w", err)
			}
			process.Namespace, _, err = cluster.Namespace()
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", addr)
			if err != nil {
				return fmt.Errorf("bad setting addr: %w", err)
			}
			go paceCollector(command.Context())
			return process.Run(command.Context(), listener)
		},
	}
	flags := command.Flags()
	flags.StringVar(&process.ConfigFile, "config", "", roleFileUsage)
	flags.StringVar(&kubeconfig.ExplicitPath, "kubeconfig", "",
		"the kubeconfig file (default: as kubectl finds it, or the pod's own account)")
	flags.StringVar(&addr, "addr", config.DefaultAddr, "the address to serve HTTP on; it overrides the settings file")
	if slices.Contains(roles, operator.Gateway) {
		flags.BoolVar(&process.NoAuth, "insecure-no-auth", false, "take callers that have no credential")
	}
	if slices.Contains(roles, operator.Investigator) {
		flags.BoolVar(&autoApprove, "auto-approve-safe", false, autoApproveUsage)
	}
	if slices.Contains(roles, operator.Executor) {
		flags.BoolVar(&process.Write, "write", false, "let approved steps open pull requests")
	}
	return command
}
