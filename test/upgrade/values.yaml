# What a user of the release might have written. The upgrade changes none of it.
gateway:
  replicas: 1
investigator:
  existingSecret: keys
model:
  name: scripted
  url: http://stand-ins.outside.svc:8099/v1
  existingSecret: keys
podAnnotations: {example.com/team: platform}
networkPolicy:
  investigator:
    # The Services below lead to the Node, and not to pods.
    egress: [{to: [{ipBlock: {cidr: 10.244.0.1/32}}]}]
config:
  logLevel: info
  prometheus: {url: "http://prometheus.monitoring.svc:9090"}
  alerts:
    policies: {critical: rules, warning: rules, info: ignore}
    maxOpen: 50
  executor: {approvers: 1, maxChangesPerHour: 20}
  retention: {investigations: 72h, maxInvestigations: 100}
  agent: {maxSteps: 5, timeout: 20m, transcriptTTL: 1h}
  service:
    max_concurrent_tasks: 4
    rate_limiting: {requests_per_minute: 600, burst_size: 60}
  notifications:
    - {name: tickets, type: webhook, url: "http://stand-ins.outside.svc:8099/tickets", keyEnv: TICKETS_KEY}
