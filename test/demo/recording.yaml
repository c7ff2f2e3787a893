# Generated from a live run by make recording. DO NOT EDIT.
broken:
  capturedAt: "2026-12-25T21:37:47Z"
  deployment:
    metadata:
      annotations:
        deployment.kubernetes.io/revision: "2"
      name: checkout
      namespace: shop
      uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
    spec:
      progressDeadlineSeconds: 600
      replicas: 2
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: checkout
      strategy:
        type: Recreate
      template:
        metadata:
          labels:
            app: checkout
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "0"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      conditions:
      - lastTransitionTime: "2026-12-25T21:37:14Z"
        lastUpdateTime: "2026-12-25T21:37:14Z"
        message: Deployment does not have minimum availability.
        reason: MinimumReplicasUnavailable
        status: "False"
        type: Available
      - lastTransitionTime: "2026-12-25T21:37:14Z"
        lastUpdateTime: "2026-12-25T21:37:17Z"
        message: ReplicaSet "checkout-54d56459f5" is progressing.
        reason: ReplicaSetUpdated
        status: "True"
        type: Progressing
      observedGeneration: 2
      replicas: 2
      unavailableReplicas: 2
      updatedReplicas: 2
  events:
  - action: Binding
    eventTime: "2026-12-25T21:37:17.719392Z"
    firstTimestamp: null
    involvedObject:
      apiVersion: v1
      kind: Pod
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      resourceVersion: "438"
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    lastTimestamp: null
    message: Successfully assigned shop/checkout-54d56459f5-k7pxs to lab
    metadata:
      name: checkout-54d56459f5-k7pxs.18f49ce024118109
      namespace: shop
      uid: ba731208-0798-4ece-9fc5-b001cc9930df
    reason: Scheduled
    reportingComponent: default-scheduler
    reportingInstance: default-scheduler-vm
    source: {}
    type: Normal
  - count: 3
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:17Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      resourceVersion: "441"
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    lastTimestamp: "2026-12-25T21:37:32Z"
    message: Container image "lab.test/workload:1" already present on machine
    metadata:
      name: checkout-54d56459f5-k7pxs.18f49ce034a1aabf
      namespace: shop
      uid: c6fdcf12-a85d-4171-a729-03022e2cdb21
    reason: Pulled
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Normal
  - count: 3
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:18Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      resourceVersion: "441"
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    lastTimestamp: "2026-12-25T21:37:32Z"
    message: 'Created container: checkout'
    metadata:
      name: checkout-54d56459f5-k7pxs.18f49ce037090af0
      namespace: shop
      uid: 74afd44f-d229-427a-98cf-43a80f701d8d
    reason: Created
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Normal
  - count: 3
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:18Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      resourceVersion: "441"
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    lastTimestamp: "2026-12-25T21:37:32Z"
    message: Started container checkout
    metadata:
      name: checkout-54d56459f5-k7pxs.18f49ce03ec476ab
      namespace: shop
      uid: df24d2bd-ce48-4357-b54c-837bcc024314
    reason: Started
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Normal
  - count: 5
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:19Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      resourceVersion: "441"
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    lastTimestamp: "2026-12-25T21:37:34Z"
    message: Back-off restarting failed container checkout in pod checkout-54d56459f5-k7pxs_shop(48b2c531-941f-44f7-9fbe-6ccf79dde88b)
    metadata:
      name: checkout-54d56459f5-k7pxs.18f49ce099d5813d
      namespace: shop
      uid: a810eb47-4796-4d55-95af-680a49ec2164
    reason: BackOff
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Warning
  - count: 2
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:32Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      resourceVersion: "441"
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    lastTimestamp: "2026-12-25T21:37:33Z"
    message: 'Readiness probe failed: Get "http://10.244.0.8:8080/ready": dial tcp
      10.244.0.8:8080: connect: connection refused'
    metadata:
      name: checkout-54d56459f5-k7pxs.18f49ce3a2fb6074
      namespace: shop
      uid: bcf33085-2e89-45e8-917e-076f4b0eab60
    reason: Unhealthy
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Warning
  - action: Binding
    eventTime: "2026-12-25T21:37:17.749815Z"
    firstTimestamp: null
    involvedObject:
      apiVersion: v1
      kind: Pod
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      resourceVersion: "443"
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    lastTimestamp: null
    message: Successfully assigned shop/checkout-54d56459f5-qvvrh to lab
    metadata:
      name: checkout-54d56459f5-qvvrh.18f49ce025e23fad
      namespace: shop
      uid: 37c6a033-89a7-4f5f-b728-ee71ce45de2f
    reason: Scheduled
    reportingComponent: default-scheduler
    reportingInstance: default-scheduler-vm
    source: {}
    type: Normal
  - count: 3
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:18Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      resourceVersion: "445"
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    lastTimestamp: "2026-12-25T21:37:36Z"
    message: Container image "lab.test/workload:1" already present on machine
    metadata:
      name: checkout-54d56459f5-qvvrh.18f49ce03971ebcc
      namespace: shop
      uid: b01bb05f-395a-4d8f-a8bb-51f2df6b03e4
    reason: Pulled
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Normal
  - count: 3
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:18Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      resourceVersion: "445"
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    lastTimestamp: "2026-12-25T21:37:36Z"
    message: 'Created container: checkout'
    metadata:
      name: checkout-54d56459f5-qvvrh.18f49ce03b3020e2
      namespace: shop
      uid: d97f95c1-5a1c-4b2a-ba43-9b31fa76dbd6
    reason: Created
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Normal
  - count: 3
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:18Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      resourceVersion: "445"
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    lastTimestamp: "2026-12-25T21:37:36Z"
    message: Started container checkout
    metadata:
      name: checkout-54d56459f5-qvvrh.18f49ce04338ac9e
      namespace: shop
      uid: 226fdc17-b264-438e-90ee-1c47a6cb1b3e
    reason: Started
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Normal
  - count: 5
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:19Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      resourceVersion: "445"
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    lastTimestamp: "2026-12-25T21:37:38Z"
    message: Back-off restarting failed container checkout in pod checkout-54d56459f5-qvvrh_shop(e5f44975-f59b-4095-9304-75c5f950b87d)
    metadata:
      name: checkout-54d56459f5-qvvrh.18f49ce0999a183a
      namespace: shop
      uid: ce3974c1-63e7-4944-8080-0f4a0765123c
    reason: BackOff
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Warning
  - count: 2
    eventTime: null
    firstTimestamp: "2026-12-25T21:37:36Z"
    involvedObject:
      apiVersion: v1
      fieldPath: spec.containers{checkout}
      kind: Pod
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      resourceVersion: "445"
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    lastTimestamp: "2026-12-25T21:37:37Z"
    message: 'Readiness probe failed: Get "http://10.244.0.9:8080/ready": dial tcp
      10.244.0.9:8080: connect: connection refused'
    metadata:
      name: checkout-54d56459f5-qvvrh.18f49ce492c6d844
      namespace: shop
      uid: cc2b94c7-b49a-44bf-98bc-1b2e71ab48d5
    reason: Unhealthy
    reportingComponent: kubelet
    reportingInstance: lab
    source:
      component: kubelet
      host: lab
    type: Warning
  logs:
  - pod: checkout-54d56459f5-k7pxs
    text: |
      2026-12-25T21:37:32.682965763Z time=2026-12-25T21:37:32.682Z level=INFO msg=starting
      2026-12-25T21:37:32.683011566Z time=2026-12-25T21:37:32.682Z level=ERROR msg="cannot spread carts over 0 shards" error="runtime error: integer divide by zero" store=postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
  - pod: checkout-54d56459f5-k7pxs
    previous: true
    text: |
      2026-12-25T21:37:32.682965763Z time=2026-12-25T21:37:32.682Z level=INFO msg=starting
      2026-12-25T21:37:32.683011566Z time=2026-12-25T21:37:32.682Z level=ERROR msg="cannot spread carts over 0 shards" error="runtime error: integer divide by zero" store=postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
  - pod: checkout-54d56459f5-qvvrh
    text: |
      2026-12-25T21:37:36.708330094Z time=2026-12-25T21:37:36.708Z level=INFO msg=starting
      2026-12-25T21:37:36.708357300Z time=2026-12-25T21:37:36.708Z level=ERROR msg="cannot spread carts over 0 shards" error="runtime error: integer divide by zero" store=postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
  - pod: checkout-54d56459f5-qvvrh
    previous: true
    text: |
      2026-12-25T21:37:36.708330094Z time=2026-12-25T21:37:36.708Z level=INFO msg=starting
      2026-12-25T21:37:36.708357300Z time=2026-12-25T21:37:36.708Z level=ERROR msg="cannot spread carts over 0 shards" error="runtime error: integer divide by zero" store=postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
  notification:
    alerts:
    - annotations:
        description: Container checkout of shop/checkout-54d56459f5-k7pxs keeps restarting.
        summary: Pod is crash looping.
      endsAt: "0001-01-01T00:00:00Z"
      fingerprint: b75144904d26308c
      generatorURL: http://10.244.0.1:9090/graph?g0.expr=kube_pod_container_status_restarts_total+%3E%3D+2+and+on+%28namespace%2C+pod%2C+container%29+kube_pod_container_status_ready+%3D%3D+0&g0.tab=1
      labels:
        alertname: KubePodCrashLooping
        container: checkout
        instance: 127.0.0.1:9180
        job: kube-state-metrics
        namespace: shop
        pod: checkout-54d56459f5-k7pxs
        severity: critical
        uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
      startsAt: "2026-12-25T21:37:36.716Z"
      status: firing
    - annotations:
        description: Container checkout of shop/checkout-54d56459f5-qvvrh keeps restarting.
        summary: Pod is crash looping.
      endsAt: "0001-01-01T00:00:00Z"
      fingerprint: 8d8a0e24fb89b7ea
      generatorURL: http://10.244.0.1:9090/graph?g0.expr=kube_pod_container_status_restarts_total+%3E%3D+2+and+on+%28namespace%2C+pod%2C+container%29+kube_pod_container_status_ready+%3D%3D+0&g0.tab=1
      labels:
        alertname: KubePodCrashLooping
        container: checkout
        instance: 127.0.0.1:9180
        job: kube-state-metrics
        namespace: shop
        pod: checkout-54d56459f5-qvvrh
        severity: critical
        uid: e5f44975-f59b-4095-9304-75c5f950b87d
      startsAt: "2026-12-25T21:37:40.716Z"
      status: firing
    commonAnnotations:
      summary: Pod is crash looping.
    commonLabels:
      alertname: KubePodCrashLooping
      container: checkout
      instance: 127.0.0.1:9180
      job: kube-state-metrics
      namespace: shop
      severity: critical
    externalURL: http://10.244.0.1:9093
    groupKey: '{}:{alertname="KubePodCrashLooping", namespace="shop"}'
    groupLabels:
      alertname: KubePodCrashLooping
      namespace: shop
    receiver: inquest
    status: firing
    truncatedAlerts: 0
    version: "4"
  pods:
  - metadata:
      generateName: checkout-54d56459f5-
      labels:
        app: checkout
        pod-template-hash: 54d56459f5
      name: checkout-54d56459f5-k7pxs
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: checkout-54d56459f5
        uid: e9e12b9a-31f8-4c4a-ab16-a215727011ec
      uid: 48b2c531-941f-44f7-9fbe-6ccf79dde88b
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CART_SHARDS
          value: "0"
        - name: DATABASE_URL
          value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
        image: lab.test/workload:1
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /ready
            port: http
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      nodeName: lab
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 300
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 300
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:18Z"
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        message: 'containers with unready status: [checkout]'
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        message: 'containers with unready status: [checkout]'
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 64Mi
        containerID: containerd://44c21763ebdd12d7e42afd6de8b572c3b3ecfc82db0901bdd4251d8ed090a50f
        image: lab.test/workload:1
        imageID: sha256:4e810ad379802d57b7176c783dd7b94f6ed87dcce9bce1968218d5517843db6b
        lastState:
          terminated:
            containerID: containerd://44c21763ebdd12d7e42afd6de8b572c3b3ecfc82db0901bdd4251d8ed090a50f
            exitCode: 1
            finishedAt: "2026-12-25T21:37:32Z"
            reason: Error
            startedAt: "2026-12-25T21:37:32Z"
        name: checkout
        ready: false
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        restartCount: 2
        started: false
        state:
          waiting:
            message: back-off 20s restarting failed container=checkout pod=checkout-54d56459f5-k7pxs_shop(48b2c531-941f-44f7-9fbe-6ccf79dde88b)
            reason: CrashLoopBackOff
      hostIP: 10.244.0.1
      hostIPs:
      - ip: 10.244.0.1
      observedGeneration: 1
      phase: Running
      podIP: 10.244.0.8
      podIPs:
      - ip: 10.244.0.8
      qosClass: Burstable
      startTime: "2026-12-25T21:37:17Z"
  - metadata:
      generateName: checkout-54d56459f5-
      labels:
        app: checkout
        pod-template-hash: 54d56459f5
      name: checkout-54d56459f5-qvvrh
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: checkout-54d56459f5
        uid: e9e12b9a-31f8-4c4a-ab16-a215727011ec
      uid: e5f44975-f59b-4095-9304-75c5f950b87d
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CART_SHARDS
          value: "0"
        - name: DATABASE_URL
          value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
        image: lab.test/workload:1
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /ready
            port: http
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      nodeName: lab
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 300
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 300
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:18Z"
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        message: 'containers with unready status: [checkout]'
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        message: 'containers with unready status: [checkout]'
        observedGeneration: 1
        reason: ContainersNotReady
        status: "False"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:17Z"
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 64Mi
        containerID: containerd://2da24d67a9fb12e06b5a06fccf5ad9fa5f68287254f4e38e8e7e994f09a98e44
        image: lab.test/workload:1
        imageID: sha256:4e810ad379802d57b7176c783dd7b94f6ed87dcce9bce1968218d5517843db6b
        lastState:
          terminated:
            containerID: containerd://2da24d67a9fb12e06b5a06fccf5ad9fa5f68287254f4e38e8e7e994f09a98e44
            exitCode: 1
            finishedAt: "2026-12-25T21:37:36Z"
            reason: Error
            startedAt: "2026-12-25T21:37:36Z"
        name: checkout
        ready: false
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        restartCount: 2
        started: false
        state:
          waiting:
            message: back-off 20s restarting failed container=checkout pod=checkout-54d56459f5-qvvrh_shop(e5f44975-f59b-4095-9304-75c5f950b87d)
            reason: CrashLoopBackOff
      hostIP: 10.244.0.1
      hostIPs:
      - ip: 10.244.0.1
      observedGeneration: 1
      phase: Running
      podIP: 10.244.0.9
      podIPs:
      - ip: 10.244.0.9
      qosClass: Burstable
      startTime: "2026-12-25T21:37:17Z"
  replicaSets:
  - metadata:
      annotations:
        deployment.kubernetes.io/desired-replicas: "2"
        deployment.kubernetes.io/max-replicas: "2"
        deployment.kubernetes.io/revision: "2"
      labels:
        app: checkout
        pod-template-hash: 54d56459f5
      name: checkout-54d56459f5
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: Deployment
        name: checkout
        uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
      uid: e9e12b9a-31f8-4c4a-ab16-a215727011ec
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: checkout
          pod-template-hash: 54d56459f5
      template:
        metadata:
          labels:
            app: checkout
            pod-template-hash: 54d56459f5
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "0"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      fullyLabeledReplicas: 2
      observedGeneration: 1
      replicas: 2
  - metadata:
      annotations:
        deployment.kubernetes.io/desired-replicas: "2"
        deployment.kubernetes.io/max-replicas: "2"
        deployment.kubernetes.io/revision: "1"
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: Deployment
        name: checkout
        uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
      uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
    spec:
      replicas: 0
      selector:
        matchLabels:
          app: checkout
          pod-template-hash: 5b8898dbd7
      template:
        metadata:
          labels:
            app: checkout
            pod-template-hash: 5b8898dbd7
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "4"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      observedGeneration: 2
      replicas: 0
healthy:
  capturedAt: "2026-12-25T21:37:14Z"
  deployment:
    metadata:
      annotations:
        deployment.kubernetes.io/revision: "1"
      name: checkout
      namespace: shop
      uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
    spec:
      progressDeadlineSeconds: 600
      replicas: 2
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: checkout
      strategy:
        type: Recreate
      template:
        metadata:
          labels:
            app: checkout
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "4"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 2
      conditions:
      - lastTransitionTime: "2026-12-25T21:37:14Z"
        lastUpdateTime: "2026-12-25T21:37:14Z"
        message: Deployment has minimum availability.
        reason: MinimumReplicasAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-25T21:37:14Z"
        lastUpdateTime: "2026-12-25T21:37:14Z"
        message: ReplicaSet "checkout-5b8898dbd7" has successfully progressed.
        reason: NewReplicaSetAvailable
        status: "True"
        type: Progressing
      observedGeneration: 1
      readyReplicas: 2
      replicas: 2
      updatedReplicas: 2
  logs:
  - pod: checkout-5b8898dbd7-dr9sc
    text: |
      2026-12-25T21:37:14.416030651Z time=2026-12-25T21:37:14.415Z level=INFO msg=starting
      2026-12-25T21:37:14.416072637Z time=2026-12-25T21:37:14.415Z level=INFO msg=serving port=8080
  - pod: checkout-5b8898dbd7-zqclz
    text: |
      2026-12-25T21:37:14.418730060Z time=2026-12-25T21:37:14.418Z level=INFO msg=starting
      2026-12-25T21:37:14.418748820Z time=2026-12-25T21:37:14.418Z level=INFO msg=serving port=8080
  pods:
  - metadata:
      generateName: checkout-5b8898dbd7-
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7-dr9sc
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: checkout-5b8898dbd7
        uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
      uid: 62842b60-632c-48cf-a026-80a18e7fa4b0
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CART_SHARDS
          value: "4"
        - name: DATABASE_URL
          value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
        image: lab.test/workload:1
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /ready
            port: http
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      nodeName: lab
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 300
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 300
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 64Mi
        containerID: containerd://82debc0e322e244d6e994fcdedca267eac026e0af30fba874b528d6af06b557c
        image: lab.test/workload:1
        imageID: sha256:4e810ad379802d57b7176c783dd7b94f6ed87dcce9bce1968218d5517843db6b
        lastState: {}
        name: checkout
        ready: true
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        restartCount: 0
        started: true
        state:
          running:
            startedAt: "2026-12-25T21:37:14Z"
      hostIP: 10.244.0.1
      hostIPs:
      - ip: 10.244.0.1
      observedGeneration: 1
      phase: Running
      podIP: 10.244.0.7
      podIPs:
      - ip: 10.244.0.7
      qosClass: Burstable
      startTime: "2026-12-25T21:37:14Z"
  - metadata:
      generateName: checkout-5b8898dbd7-
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7-zqclz
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: checkout-5b8898dbd7
        uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
      uid: a869090b-f5cc-4668-8fa3-d916b8d00f86
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CART_SHARDS
          value: "4"
        - name: DATABASE_URL
          value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
        image: lab.test/workload:1
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /ready
            port: http
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      nodeName: lab
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 300
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 300
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:14Z"
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 64Mi
        containerID: containerd://e6553a1c368b34af4a07bb8d77e4ebba8927c03e7012d27431fa6af7ad89c6fe
        image: lab.test/workload:1
        imageID: sha256:4e810ad379802d57b7176c783dd7b94f6ed87dcce9bce1968218d5517843db6b
        lastState: {}
        name: checkout
        ready: true
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        restartCount: 0
        started: true
        state:
          running:
            startedAt: "2026-12-25T21:37:14Z"
      hostIP: 10.244.0.1
      hostIPs:
      - ip: 10.244.0.1
      observedGeneration: 1
      phase: Running
      podIP: 10.244.0.6
      podIPs:
      - ip: 10.244.0.6
      qosClass: Burstable
      startTime: "2026-12-25T21:37:14Z"
  replicaSets:
  - metadata:
      annotations:
        deployment.kubernetes.io/desired-replicas: "2"
        deployment.kubernetes.io/max-replicas: "2"
        deployment.kubernetes.io/revision: "1"
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: Deployment
        name: checkout
        uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
      uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: checkout
          pod-template-hash: 5b8898dbd7
      template:
        metadata:
          labels:
            app: checkout
            pod-template-hash: 5b8898dbd7
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "4"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 2
      fullyLabeledReplicas: 2
      observedGeneration: 1
      readyReplicas: 2
      replicas: 2
restored:
  capturedAt: "2026-12-25T21:37:50Z"
  deployment:
    metadata:
      annotations:
        deployment.kubernetes.io/revision: "3"
      name: checkout
      namespace: shop
      uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
    spec:
      progressDeadlineSeconds: 600
      replicas: 2
      revisionHistoryLimit: 10
      selector:
        matchLabels:
          app: checkout
      strategy:
        type: Recreate
      template:
        metadata:
          labels:
            app: checkout
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "4"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 2
      conditions:
      - lastTransitionTime: "2026-12-25T21:37:50Z"
        lastUpdateTime: "2026-12-25T21:37:50Z"
        message: Deployment has minimum availability.
        reason: MinimumReplicasAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-25T21:37:14Z"
        lastUpdateTime: "2026-12-25T21:37:50Z"
        message: ReplicaSet "checkout-5b8898dbd7" has successfully progressed.
        reason: NewReplicaSetAvailable
        status: "True"
        type: Progressing
      observedGeneration: 3
      readyReplicas: 2
      replicas: 2
      updatedReplicas: 2
  logs:
  - pod: checkout-5b8898dbd7-k2xtg
    text: |
      2026-12-25T21:37:50.207966516Z time=2026-12-25T21:37:50.206Z level=INFO msg=starting
      2026-12-25T21:37:50.208003581Z time=2026-12-25T21:37:50.207Z level=INFO msg=serving port=8080
  - pod: checkout-5b8898dbd7-mx9wb
    text: |
      2026-12-25T21:37:50.226898194Z time=2026-12-25T21:37:50.226Z level=INFO msg=starting
      2026-12-25T21:37:50.227521459Z time=2026-12-25T21:37:50.227Z level=INFO msg=serving port=8080
  pods:
  - metadata:
      generateName: checkout-5b8898dbd7-
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7-k2xtg
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: checkout-5b8898dbd7
        uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
      uid: 60fb7fe8-d381-4917-bc36-244905f95ec3
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CART_SHARDS
          value: "4"
        - name: DATABASE_URL
          value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
        image: lab.test/workload:1
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /ready
            port: http
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      nodeName: lab
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 300
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 300
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:50Z"
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:49Z"
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:50Z"
        observedGeneration: 1
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:50Z"
        observedGeneration: 1
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:49Z"
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 64Mi
        containerID: containerd://9e22e94398749a6e41dda32dcb2e517080950011fe113c8eafc97621f005c75d
        image: lab.test/workload:1
        imageID: sha256:4e810ad379802d57b7176c783dd7b94f6ed87dcce9bce1968218d5517843db6b
        lastState: {}
        name: checkout
        ready: true
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        restartCount: 0
        started: true
        state:
          running:
            startedAt: "2026-12-25T21:37:50Z"
      hostIP: 10.244.0.1
      hostIPs:
      - ip: 10.244.0.1
      observedGeneration: 1
      phase: Running
      podIP: 10.244.0.11
      podIPs:
      - ip: 10.244.0.11
      qosClass: Burstable
      startTime: "2026-12-25T21:37:49Z"
  - metadata:
      generateName: checkout-5b8898dbd7-
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7-mx9wb
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: ReplicaSet
        name: checkout-5b8898dbd7
        uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
      uid: a6a7f4ff-3b53-4bcb-9208-19a3fd3cd435
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CART_SHARDS
          value: "4"
        - name: DATABASE_URL
          value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
        image: lab.test/workload:1
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 3
          httpGet:
            path: /ready
            port: http
            scheme: HTTP
          periodSeconds: 1
          successThreshold: 1
          timeoutSeconds: 3
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: true
      nodeName: lab
      preemptionPolicy: PreemptLowerPriority
      priority: 0
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      serviceAccount: default
      serviceAccountName: default
      terminationGracePeriodSeconds: 30
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 300
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 300
    status:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:50Z"
        observedGeneration: 1
        status: "True"
        type: PodReadyToStartContainers
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:49Z"
        observedGeneration: 1
        status: "True"
        type: Initialized
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:50Z"
        observedGeneration: 1
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:50Z"
        observedGeneration: 1
        status: "True"
        type: ContainersReady
      - lastProbeTime: null
        lastTransitionTime: "2026-12-25T21:37:49Z"
        observedGeneration: 1
        status: "True"
        type: PodScheduled
      containerStatuses:
      - allocatedResources:
          memory: 64Mi
        containerID: containerd://af245e5435ba8c877b3e567813e23f54b17bbb0a6d240c0d9022ed7da6e1698c
        image: lab.test/workload:1
        imageID: sha256:4e810ad379802d57b7176c783dd7b94f6ed87dcce9bce1968218d5517843db6b
        lastState: {}
        name: checkout
        ready: true
        resources:
          limits:
            memory: 64Mi
          requests:
            memory: 64Mi
        restartCount: 0
        started: true
        state:
          running:
            startedAt: "2026-12-25T21:37:50Z"
      hostIP: 10.244.0.1
      hostIPs:
      - ip: 10.244.0.1
      observedGeneration: 1
      phase: Running
      podIP: 10.244.0.10
      podIPs:
      - ip: 10.244.0.10
      qosClass: Burstable
      startTime: "2026-12-25T21:37:49Z"
  replicaSets:
  - metadata:
      annotations:
        deployment.kubernetes.io/desired-replicas: "2"
        deployment.kubernetes.io/max-replicas: "2"
        deployment.kubernetes.io/revision: "2"
      labels:
        app: checkout
        pod-template-hash: 54d56459f5
      name: checkout-54d56459f5
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: Deployment
        name: checkout
        uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
      uid: e9e12b9a-31f8-4c4a-ab16-a215727011ec
    spec:
      replicas: 0
      selector:
        matchLabels:
          app: checkout
          pod-template-hash: 54d56459f5
      template:
        metadata:
          labels:
            app: checkout
            pod-template-hash: 54d56459f5
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "0"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      observedGeneration: 2
      replicas: 0
  - metadata:
      annotations:
        deployment.kubernetes.io/desired-replicas: "2"
        deployment.kubernetes.io/max-replicas: "2"
        deployment.kubernetes.io/revision: "3"
        deployment.kubernetes.io/revision-history: "1"
      labels:
        app: checkout
        pod-template-hash: 5b8898dbd7
      name: checkout-5b8898dbd7
      namespace: shop
      ownerReferences:
      - apiVersion: apps/v1
        blockOwnerDeletion: true
        controller: true
        kind: Deployment
        name: checkout
        uid: e0c8edc4-d97c-4f30-8eb2-0e79169807cd
      uid: 910fbda7-f50b-4b13-ad9c-c74d6ff43b24
    spec:
      replicas: 2
      selector:
        matchLabels:
          app: checkout
          pod-template-hash: 5b8898dbd7
      template:
        metadata:
          labels:
            app: checkout
            pod-template-hash: 5b8898dbd7
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: CART_SHARDS
              value: "4"
            - name: DATABASE_URL
              value: postgres://checkout:planted-Zq7vK2mW9x@orders.example.com/orders
            image: lab.test/workload:1
            imagePullPolicy: IfNotPresent
            name: checkout
            ports:
            - containerPort: 8080
              name: http
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                path: /ready
                port: http
                scheme: HTTP
              periodSeconds: 1
              successThreshold: 1
              timeoutSeconds: 3
            resources:
              limits:
                memory: 64Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
              runAsNonRoot: true
              seccompProfile:
                type: RuntimeDefault
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
    status:
      availableReplicas: 2
      fullyLabeledReplicas: 2
      observedGeneration: 3
      readyReplicas: 2
      replicas: 2
