apiVersion: v1
data:
  volcano-scheduler.conf: "actions: enqueue, allocate, backfill\ntiers:\n- plugins:\n\
    \  - name: priority\n  - name: gang\n  - name: conformance\n- plugins:\n  - name:\
    \ drf\n  - name: predicates\n  - name: capacity\n    enableHierarchy: true\n \
    \ - name: nodeorder\n"
kind: ConfigMap
metadata:
  name: volcano-scheduler-configmap
  namespace: volcano-system
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  name: other
  namespace: ml
spec:
  minMember: 4
  minResources:
    cpu: '13'
    memory: 49Gi
    nvidia.com/gpu: '6'
  queue: speech
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  name: train
  namespace: ml
spec:
  minMember: 3
  minResources:
    cpu: '9'
    memory: 33Gi
    nvidia.com/gpu: '4'
  queue: vision
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: default
spec:
  dequeueStrategy: traverse
  guarantee: {}
  parent: root
  reclaimable: true
  weight: 1
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: lab
spec:
  capability:
    cpu: '64'
    memory: 256Gi
    nvidia.com/gpu: '8'
  dequeueStrategy: traverse
  parent: root
  reclaimable: true
  weight: 1
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: root
spec:
  dequeueStrategy: traverse
  guarantee: {}
  reclaimable: false
  weight: 1
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: speech
spec:
  capability:
    cpu: '64'
    memory: 256Gi
    nvidia.com/gpu: '8'
  dequeueStrategy: traverse
  parent: lab
  reclaimable: true
  weight: 1
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: vision
spec:
  capability:
    cpu: '64'
    memory: 256Gi
    nvidia.com/gpu: '8'
  dequeueStrategy: traverse
  parent: lab
  reclaimable: true
  weight: 1
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: team
  namespace: ml
spec:
  clusterQueue: research
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: team
  namespace: nlp
spec:
  clusterQueue: language
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: language
spec:
  cohortName: lab
  flavorFungibility:
    whenCanBorrow: MayStopSearch
    whenCanPreempt: TryNextFlavor
  namespaceSelector: {}
  preemption:
    borrowWithinCohort:
      policy: Never
    reclaimWithinCohort: Never
    withinClusterQueue: Never
  queueingStrategy: BestEffortFIFO
  resourceGroups:
  - coveredResources:
    - cpu
    - memory
    - nvidia.com/gpu
    flavors:
    - name: a100
      resources:
      - name: cpu
        nominalQuota: '64'
      - name: memory
        nominalQuota: 512Gi
      - name: nvidia.com/gpu
        nominalQuota: '4'
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: research
spec:
  cohortName: lab
  flavorFungibility:
    whenCanBorrow: MayStopSearch
    whenCanPreempt: TryNextFlavor
  namespaceSelector: {}
  preemption:
    borrowWithinCohort:
      policy: Never
    reclaimWithinCohort: Never
    withinClusterQueue: Never
  queueingStrategy: BestEffortFIFO
  resourceGroups:
  - coveredResources:
    - cpu
    - memory
    - nvidia.com/gpu
    flavors:
    - name: a100
      resources:
      - name: cpu
        nominalQuota: '64'
      - name: memory
        nominalQuota: 512Gi
      - name: nvidia.com/gpu
        nominalQuota: '8'
  stopPolicy: None
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: a100
spec: {}
