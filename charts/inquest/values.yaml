image:
  # No image is published. Build one with `make image`, push it, and name it here.
  repository: localhost/inquest
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets in the release's namespace.
  pullSecrets: []

# The configuration file of all three roles, such as {logLevel: info, recovery: {hold: 1m}}.
# It becomes a ConfigMap, so put no credential in it.
config: {}

remediation:
  # The namespaces in which approved changes may be made. Each must exist. Elsewhere Inquest only proposes.
  namespaces: []
  # The namespaces of the Argo CD Applications and Flux objects that approved steps may sync.
  gitOpsNamespaces: []
  # Lets approved steps open pull requests. The executor's Secret must hold a token that may write.
  pullRequests: false
  # Lets approved steps uncordon Nodes, for the namespaces whose config.executor operations list Uncordon.
  nodes: false

gateway:
  replicas: 2
  # A Secret whose keys become the gateway's environment: INQUEST_WEBHOOK_TOKEN, AI_AGENT_API_KEY,
  # and the variables that config.service.api_keys names.
  # Its keys are also files in /etc/inquest-credentials, for a source's token_file.
  # When empty, the Secret inquest-gateway is used if there is one. With no token every alert is refused.
  existingSecret: ""
  tls:
    # A Secret of the type kubernetes.io/tls. With one, the gateway speaks only HTTPS, on the same port.
    existingSecret: ""
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {cpu: 500m, memory: 128Mi}

investigator:
  # All of them work. The work of one that dies is taken over within 30 seconds.
  replicas: 1
  # A Secret whose keys become the investigator's environment: the tokens of integrations and notifications.
  # When empty, the Secret inquest-investigator is used if there is one.
  existingSecret: ""
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {cpu: "1", memory: 512Mi}

executor:
  # One leads, and any others stand by.
  replicas: 1
  # A Secret whose keys become the executor's environment: GITEA_TOKEN or GITHUB_TOKEN, for pull requests.
  # When empty, the Secret inquest-executor is used if there is one.
  existingSecret: ""
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {cpu: 500m, memory: 256Mi}

# The model that takes over where the rules are unsure. Its budgets and other settings are in config.agent.
model:
  # With no name, no model runs.
  name: ""
  # openai for any OpenAI-compatible server, or anthropic. When empty, it follows the address and the key.
  provider: ""
  # The server's base URL, such as http://litellm.llm.svc:4000/v1. When empty, it is that of the key's vendor.
  url: ""
  # A Secret with OPENAI_API_KEY or ANTHROPIC_API_KEY, and any tokens of MCP servers. Only the investigator gets it.
  existingSecret: ""
  # ConfigMaps in the release's namespace, by the name of the skill whose SKILL.md each holds.
  skills: {}
  # The same for subagents and AGENT.md.
  subagents: {}

# The role that runs the model's file and shell tools. config.agent.safety says which commands.
sandbox:
  enabled: false
  # An image that adds programs to Inquest's. With one, commands may run them, for one Investigation at a time.
  image: ""
  scratchSize: 1Gi
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {cpu: "1", memory: 640Mi}

# These apply to the pods of every role.
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
