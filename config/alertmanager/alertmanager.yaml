# Merge this into Alertmanager's configuration, and mount a Secret that holds the gateway's token.
route:
  receiver: default
  routes:
    # Before your own routes.
    - receiver: inquest
      group_by: [namespace]
      group_wait: 10s
      group_interval: 1m
      # An alert that found no room under the cap gets another chance at each repeat.
      repeat_interval: 1h
      continue: true
    # After your own routes. The default receiver gets only what no route has matched, so match it again.
    - receiver: default
receivers:
  - name: default
  - name: inquest
    webhook_configs:
      - url: http://inquest-gateway.inquest-system.svc:8080/alerts/prometheus
        send_resolved: true
        http_config:
          authorization:
            credentials_file: /etc/alertmanager/secrets/inquest-gateway/INQUEST_WEBHOOK_TOKEN
