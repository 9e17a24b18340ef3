# Valid pod templates, which the recorded cases each change in one place.
containers:
  metadata:
    labels: {app: train, example.com/team: vision}
    annotations:
      example.com/Ticket: ml-41
      controller.kubernetes.io/pod-deletion-cost: "5"
      container.apparmor.security.beta.kubernetes.io/main: runtime/default
  spec:
    restartPolicy: OnFailure
    terminationGracePeriodSeconds: 10
    activeDeadlineSeconds: 600
    initContainers:
    - {name: fetch, image: "fetch:2", ports: [{containerPort: 80, hostPort: 8080}]}
    - name: proxy
      image: proxy:1
      restartPolicy: Always
      startupProbe: {grpc: {port: 9000}, successThreshold: 1, terminationGracePeriodSeconds: 5}
      lifecycle: {preStop: {sleep: {seconds: 5}}}
    containers:
    - name: main
      image: train:1
      imagePullPolicy: IfNotPresent
      terminationMessagePolicy: File
      workingDir: /work
      command: [run]
      resizePolicy:
      - {resourceName: cpu, restartPolicy: NotRequired}
      - {resourceName: memory, restartPolicy: RestartContainer}
      ports:
      - {name: ssh, containerPort: 22, protocol: TCP}
      - {name: web, containerPort: 80, hostPort: 8080, hostIP: 10.0.0.1}
      readinessProbe:
        tcpSocket: {port: ssh}
        initialDelaySeconds: 2
        timeoutSeconds: 1
        periodSeconds: 3
        successThreshold: 2
        failureThreshold: 5
      livenessProbe:
        httpGet: {port: 80, path: /, scheme: HTTP, httpHeaders: [{name: X-Probe, value: a}]}
      lifecycle:
        postStart: {exec: {command: [hello]}}
        preStop: {httpGet: {port: web}}
    - name: log
      image: log:1
      ports: [{containerPort: 81, hostPort: 8081}]
      livenessProbe: {exec: {command: [check]}}
env:
  spec:
    containers:
    - name: main
      image: train:1
      env:
      - {name: NCCL_DEBUG, value: INFO}
      - {name: IP, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}
      - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
      - {name: NOTE, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['a.b/Note']"}}}
      - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
      - {name: BYTES, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}
      - {name: TOKEN, valueFrom: {secretKeyRef: {name: hub, key: token, optional: true}}}
      - {name: RATE, valueFrom: {configMapKeyRef: {name: tuning, key: rate}}}
      envFrom:
      - {prefix: S3_, secretRef: {name: bucket}}
      - {configMapRef: {name: tuning}}
resources:
  spec:
    resourceClaims:
    - {name: gpu, resourceClaimTemplateName: one-gpu}
    - {name: nic, resourceClaimName: nic}
    initContainers:
    - {name: fetch, image: "fetch:2", resources: {requests: {cpu: 500m}, limits: {cpu: "1"}}}
    containers:
    - name: main
      image: train:1
      resources:
        claims: [{name: gpu, request: first}, {name: nic}]
        requests:
          {cpu: "4", memory: 16Gi, nvidia.com/gpu: 2, ephemeral-storage: 1Gi, hugepages-1Gi: 2Gi}
        limits:
          {cpu: 8, memory: 16Gi, nvidia.com/gpu: 2, ephemeral-storage: 5Gi, hugepages-1Gi: 2Gi,
           rdma/hca: 1}
    - {name: pages, image: "train:1", resources: {limits: {memory: 1Gi, hugepages-2Mi: 512Mi}}}
pod-resources:
  spec:
    resources:
      requests: {cpu: "5", memory: 4Gi}
      limits: {cpu: "8", memory: 16Gi, hugepages-2Mi: 1Gi}
    initContainers:
    - {name: proxy, image: "proxy:1", restartPolicy: Always, resources: {requests: {cpu: 1}}}
    containers:
    - name: main
      image: train:1
      resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 5, hugepages-2Mi: 512Mi}}
    - {name: log, image: "log:1", resources: {limits: {cpu: 1, memory: 2Gi}}}
volumes:
  spec:
    serviceAccountName: trainer
    containers:
    - name: main
      image: train:1
      securityContext: {privileged: true}
      volumeMounts:
      - {name: shm, mountPath: /dev/shm}
      - {name: host, mountPath: /host, mountPropagation: Bidirectional}
      - {name: conf, mountPath: /etc/a.conf, subPath: a.conf}
      - {name: keys, mountPath: /keys, subPathExpr: $(POD), readOnly: true,
         recursiveReadOnly: Enabled}
      volumeDevices: [{name: data, devicePath: /dev/xvda}]
    volumes:
    - {name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}
    - {name: host, hostPath: {path: /mnt, type: Directory}}
    - {name: data, persistentVolumeClaim: {claimName: imagenet, readOnly: true}}
    - name: conf
      configMap: {name: conf, defaultMode: 420, items: [{key: a, path: a.conf, mode: 256}]}
    - {name: keys, secret: {secretName: keys, defaultMode: 256, items: [{key: a, path: b}]}}
    - {name: share, nfs: {server: nfs.example.com, path: /export}}
    - {name: csi, csi: {driver: s3.csi.aws.com, nodePublishSecretRef: {name: s3}}}
    - name: info
      downwardAPI:
        defaultMode: 420
        items:
        - {path: labels, mode: 256, fieldRef: {fieldPath: metadata.labels}}
        - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}
    - name: all
      projected:
        defaultMode: 420
        sources:
        - secret: {name: keys, items: [{key: a, path: a}]}
        - configMap: {name: conf, items: [{key: b, path: b}]}
        - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
        - serviceAccountToken: {path: token, expirationSeconds: 3600, audience: vault}
    - name: scratch
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {kind: scratch}}
          spec:
            accessModes: [ReadWriteOnce]
            storageClassName: fast
            volumeMode: Filesystem
            resources: {requests: {storage: 100Gi}}
    - {name: ceph, cephfs: {monitors: ["10.0.0.1:6789"]}}
    - {name: files, azureFile: {secretName: azure, shareName: data}}
    - {name: disk, gcePersistentDisk: {pdName: data, partition: 1}}
    - {name: git, gitRepo: {repository: repo, directory: src}}
placement:
  metadata:
    labels: {app: train, run: first}
  spec:
    containers: [{name: main, image: "train:1"}]
    schedulerName: volcano
    schedulingGates: [{name: example.com/quota}, {name: hold}]
    readinessGates: [{conditionType: example.com/ready}]
    nodeSelector: {pool: a100, kubernetes.io/arch: amd64}
    tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: dedicated, operator: Equal, value: hpc, effect: NoExecute, tolerationSeconds: 60}
    - {operator: Exists}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: [hpc-1, hpc-2]}
            - {key: gpus, operator: Gt, values: ["3"]}
            - {key: spot, operator: DoesNotExist}
          - matchFields: [{key: metadata.name, operator: In, values: [hpc-3]}]
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 10, preference: {matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}}
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: topology.kubernetes.io/zone
          namespaces: [ml]
          namespaceSelector: {matchLabels: {team: vision}}
          matchLabelKeys: [run]
          mismatchLabelKeys: [tenant]
          labelSelector: {matchExpressions: [{key: app, operator: In, values: [train]}]}
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 50
          podAffinityTerm:
            {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: train}}}
    topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
    - maxSkew: 2
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      minDomains: 2
      nodeAffinityPolicy: Honor
      nodeTaintsPolicy: Ignore
      matchLabelKeys: [run]
      labelSelector: {matchLabels: {app: train}}
security:
  spec:
    os: {name: linux}
    hostUsers: false
    hostPID: false
    hostIPC: false
    hostNetwork: false
    shareProcessNamespace: true
    serviceAccount: trainer
    imagePullSecrets: [{name: pull}]
    securityContext:
      runAsUser: 1000
      runAsGroup: 1000
      runAsNonRoot: true
      fsGroup: 1000
      fsGroupChangePolicy: OnRootMismatch
      supplementalGroups: [44]
      supplementalGroupsPolicy: Merge
      seLinuxChangePolicy: Recursive
      seLinuxOptions: {level: "s0:c1"}
      seccompProfile: {type: RuntimeDefault}
      appArmorProfile: {type: Localhost, localhostProfile: mpi}
      sysctls: [{name: kernel.shm_rmid_forced, value: "1"}, {name: net.core.somaxconn, value: "9"}]
    containers:
    - name: main
      image: train:1
      securityContext:
        runAsUser: 1000
        privileged: false
        allowPrivilegeEscalation: false
        procMount: Unmasked
        capabilities: {add: [IPC_LOCK], drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: profiles/mpi.json}
network:
  spec:
    nodeName: hpc-1
    hostNetwork: true
    hostIPC: true
    hostPID: true
    hostname: worker
    subdomain: train
    dnsPolicy: None
    dnsConfig:
      nameservers: [10.0.0.10, "fd00::a", 10.0.0.11]
      searches: [svc.cluster.local, _srv.example.com.]
      options: [{name: ndots, value: "2"}]
    hostAliases: [{ip: 10.0.0.5, hostnames: [store.example.com]}]
    containers:
    - name: main
      image: train:1
      ports: [{containerPort: 2222}, {containerPort: 53, hostPort: 53, protocol: UDP}]
# Within the Pod Security level "restricted", and the LimitRange of its recording.
guarded:
  spec:
    hostNetwork: false
    hostPID: false
    hostIPC: false
    securityContext:
      runAsNonRoot: true
      runAsUser: 1000
      seccompProfile: {type: RuntimeDefault}
      appArmorProfile: {type: RuntimeDefault}
      seLinuxOptions: {type: container_t, user: "", role: ""}
      sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]
    volumes: [{name: shm, emptyDir: {}}]
    initContainers:
    - name: fetch
      image: fetch:2
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    containers:
    - name: main
      image: train:1
      ports: [{containerPort: 22, hostPort: 0}]
      readinessProbe: {tcpSocket: {port: 22, host: ""}}
      resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 4Gi}}
      securityContext:
        privileged: false
        allowPrivilegeEscalation: false
        runAsNonRoot: true
        capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
    - name: log
      image: log:1
      resources: {requests: {cpu: 500m}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
