# Alerts about Inquest itself. They expect a job for each role, named as the chart's ServiceMonitors name it.
# Route them to a person: Inquest cannot be relied on to tell of its own faults.
groups:
  - name: inquest
    rules:
      - alert: InquestRoleDown
        expr: >-
          (absent(up{job="inquest-gateway"}) or absent(up{job="inquest-investigator"}) or absent(up{job="inquest-executor"}))
          or max by (job) (up{job=~"inquest-(gateway|investigator|executor)"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.job }} answers.
          description: Look at its pods and their logs. If they are well, Prometheus cannot scrape them.
      - alert: InquestAlertsNotStored
        expr: sum by (source) (rate(inquest_alerts_total{result="failed"}[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The gateway cannot store the alerts of {{ $labels.source }}.
          description: Its log has the API server's answer.
      - alert: InquestInvestigationsFailing
        expr: >-
          sum(increase(inquest_investigations_total{phase="failed"}[30m])) > 2
          and sum(increase(inquest_investigations_total{phase="failed"}[30m])) > sum(increase(inquest_investigations_total[30m])) / 2
        labels: {severity: warning}
        annotations:
          summary: Most Investigations fail.
          description: The summary of each gives the reason. It is often a right that the investigator lacks.
      - alert: InquestStepFailed
        expr: sum(increase(inquest_steps_total{result="Failed"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: An approved step failed.
          description: The executor's audit lines name the plan, and its receipt gives the reason.
      - alert: InquestApproverNotVerified
        expr: sum(increase(inquest_approvals_total{reason="ApproverNotVerified"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: An Approval was refused, because the admission policy had not checked it.
          description: Find out who removed or changed the ValidatingAdmissionPolicy inquest-approver, or its binding.
      - alert: InquestNotificationsLost
        # The second half catches a destination's first loss, with which its series begins.
        expr: >-
          sum by (destination) (increase(inquest_notification_attempts_total{state="Failed"}[15m]) > 0
          or inquest_notification_attempts_total{state="Failed"} unless inquest_notification_attempts_total offset 15m)
        labels: {severity: warning}
        annotations:
          summary: A message to {{ $labels.destination }} was given up.
          description: The Investigation's status has the destination's answer.
      - alert: InquestModelFailing
        expr: >-
          sum by (model) (rate(inquest_model_requests_total{result="error"}[30m])) / sum by (model) (rate(inquest_model_requests_total[30m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most requests to the model {{ $labels.model }} fail.
          description: The rules still diagnose. The condition ModelConsulted of an Investigation gives the error.
      - alert: InquestReconcileErrors
        expr: sum by (job, controller) (rate(controller_runtime_reconcile_errors_total{job=~"inquest-.+"}[20m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.controller }} work of {{ $labels.job }} keeps failing.
          description: The role's log names the object and the error.
