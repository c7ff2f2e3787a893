package services

import "strings"

// StartKubeRouter has the lab enforce NetworkPolicies. Call it only inside the lab, whose firewall it writes.
func StartKubeRouter(t T, kubeconfig string) {
	t.Helper()
	const flags = "--run-firewall --run-router=false --run-service-proxy=false --enable-cni=false --health-port 0 " +
		"--service-cluster-ip-range 10.96.0.0/16 --hostname-override lab --kubeconfig"
	Start(t, Command(t.TempDir(), "kube-router", append(strings.Fields(flags), kubeconfig)...), "")
}
