# The names and labels are those of kube-prometheus. The waits are seconds, where a real cluster's are minutes.
groups:
  - name: workloads
    rules:
      # By restarts, since a crash-looping container often shows as terminated and not as waiting.
      - alert: KubePodCrashLooping
        expr: >-
          kube_pod_container_status_restarts_total >= 2
          and on (namespace, pod, container) kube_pod_container_status_ready == 0
        for: 2s
        labels: {severity: critical}
        annotations:
          summary: Pod is crash looping.
          description: "Container {{ $labels.container }} of {{ $labels.namespace }}/{{ $labels.pod }} keeps restarting."
      - alert: KubeContainerWaiting
        expr: >-
          max by (namespace, pod, container)
          (kube_pod_container_status_waiting_reason{reason!~"CrashLoopBackOff|ContainerCreating|PodInitializing"}) > 0
        for: 6s
        labels: {severity: warning}
        annotations:
          summary: Container cannot start.
          description: "Container {{ $labels.container }} of {{ $labels.namespace }}/{{ $labels.pod }} is waiting."
      - alert: KubeDeploymentReplicasMismatch
        expr: kube_deployment_spec_replicas > kube_deployment_status_replicas_available
        for: 40s
        labels: {severity: warning}
        annotations:
          summary: Deployment lacks available replicas.
          description: "{{ $labels.namespace }}/{{ $labels.deployment }} has fewer available replicas than it asks for."
