# For promtool test rules.
rule_files: [../../../config/monitoring/rules.yaml]
tests:
  - name: all is well
    interval: 1m
    input_series:
      - {series: 'up{job="inquest-gateway", pod="a"}', values: 1x60}
      - {series: 'up{job="inquest-gateway", pod="b"}', values: 0x60}
      - {series: 'up{job="inquest-investigator"}', values: 1x60}
      - {series: 'up{job="inquest-executor"}', values: 1x60}
      - {series: 'inquest_alerts_total{source="default", result="failed"}', values: 0x55 3x5}
      - {series: 'inquest_investigations_total{phase="failed"}', values: 0+1x60}
      - {series: 'inquest_investigations_total{phase="completed"}', values: 0+5x60}
      - {series: 'inquest_steps_total{result="Failed"}', values: 1x60}
      - {series: 'inquest_approvals_total{reason="Applied"}', values: 0+1x60}
      - {series: 'inquest_notification_attempts_total{destination="chat", state="Failed"}', values: 1x60}
      - {series: 'inquest_model_requests_total{model="m", result="error"}', values: 0+1x60}
      - {series: 'inquest_model_requests_total{model="m", result="ok"}', values: 0+9x60}
      - {series: 'controller_runtime_reconcile_errors_total{job="another", controller="c"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 60m, exp_samples: []}
  - name: every fault
    interval: 1m
    input_series:
      - {series: 'up{job="inquest-gateway"}', values: 1x60}
      - {series: 'up{job="inquest-investigator"}', values: 0x60}
      - {series: 'inquest_alerts_total{source="default", result="failed"}', values: 0+1x60}
      - {series: 'inquest_investigations_total{phase="failed"}', values: 0+1x60}
      - {series: 'inquest_steps_total{result="Failed"}', values: 0x55 1x5}
      - {series: 'inquest_approvals_total{reason="ApproverNotVerified"}', values: 0x55 1x5}
      - {series: 'inquest_notification_attempts_total{destination="first", state="Failed"}', values: _x55 1x5}
      - {series: 'inquest_notification_attempts_total{destination="again", state="Failed"}', values: 1x55 2x5}
      - {series: 'inquest_model_requests_total{model="m", result="error"}', values: 0+1x60}
      - {series: 'controller_runtime_reconcile_errors_total{job="inquest-executor", controller="executor"}', values: 0+1x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="InquestRoleDown"}', value: 2}
          - {labels: '{alertname="InquestAlertsNotStored"}', value: 1}
          - {labels: '{alertname="InquestInvestigationsFailing"}', value: 1}
          - {labels: '{alertname="InquestStepFailed"}', value: 1}
          - {labels: '{alertname="InquestApproverNotVerified"}', value: 1}
          - {labels: '{alertname="InquestNotificationsLost"}', value: 2}
          - {labels: '{alertname="InquestModelFailing"}', value: 1}
          - {labels: '{alertname="InquestReconcileErrors"}', value: 1}
