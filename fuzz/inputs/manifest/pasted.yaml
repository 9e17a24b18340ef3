# Appended outputs.
apiVersion: v1
items:
- {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: a}}
kind: List
metadata: {}
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: b​
spec: {weight: &w "010", priority: *w}
---
apiVersion: v1
kind: ConfigMap
data:
  job: |
    kind: MPIJob
    spec: {}
---
me@host:~$ kubectl get queue
Kind: Queue
