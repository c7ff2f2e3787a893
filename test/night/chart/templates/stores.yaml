{{- if eq .Release.Name "night" }}
{{ include "night.service" (list "data" "postgres" 5432) }}
---
{{ include "night.claim" (list "data" "postgres" "192Mi" .Values) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: data, name: postgres}
data:
  start.sh: |
    if [ ! -d "$PGDATA" ]; then
      initdb --username postgres --no-locale --no-sync --auth-local trust --auth-host md5 >/dev/null
      echo 'host all all all md5' >>"$PGDATA/pg_hba.conf"
      postgres --single -c password_encryption=md5 postgres </etc/postgres/schema.sql >/dev/null
    fi
    # A checkpoint on a full disk crashes the server, and its recovery empties the table and so ends the fault.
    exec postgres -c checkpoint_timeout=1d -c listen_addresses=* -c unix_socket_directories=/tmp -c max_connections=30 \
      -c shared_buffers=16MB -c jit=off -c password_encryption=md5
  schema.sql: |
    {{- range list "shop" "billing" "data" }}
    CREATE USER {{ . }} PASSWORD 'night-{{ . }}';
    {{- end }}
    CREATE UNLOGGED TABLE entries (body bytea);
    GRANT INSERT ON entries TO PUBLIC;
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: data, name: postgres}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      {{- include "night.pod" . | nindent 6 }}
      containers:
        - name: postgres
          {{- include "night.container" . | nindent 10 }}
          image: lab.test/postgres:15
          command: [sh, -e, /etc/postgres/start.sh]
          env: [{name: PGDATA, value: /var/lib/postgresql/data}, {name: PGHOST, value: /tmp}]
          ports: [{name: postgres, containerPort: 5432}]
          readinessProbe: {tcpSocket: {port: postgres}, periodSeconds: 2, timeoutSeconds: 3}
          resources: {requests: {cpu: 200m}, limits: {memory: 512Mi}}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql}, {name: scripts, mountPath: /etc/postgres}]
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: postgres}}
        - {name: scripts, configMap: {name: postgres}}
---
{{ include "night.service" (list "data" "redis" 6379) }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: data, name: redis}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: redis}}
  template:
    metadata: {labels: {app: redis}}
    spec:
      {{- include "night.pod" . | nindent 6 }}
      containers:
        - name: redis
          {{- include "night.container" . | nindent 10 }}
          image: lab.test/redis:7
          command: [redis-server, --save, "", --protected-mode, "no"]
          args: [--maxmemory, 16mb]
          ports: [{name: redis, containerPort: 6379}]
          readinessProbe: {tcpSocket: {port: redis}, periodSeconds: 1, timeoutSeconds: 3}
          resources: {requests: {cpu: 50m}, limits: {memory: 64Mi}}
{{- end }}
