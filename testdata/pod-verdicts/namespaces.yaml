# The namespaces in which the "guarded" template is tried. The others go to "default".
apiVersion: v1
kind: Namespace
metadata: {name: baseline, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: v1
kind: Namespace
metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: Namespace
metadata:
  name: pinned
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/enforce-version: v1.21
---
apiVersion: v1
kind: Namespace
metadata: {name: limited}
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes, namespace: limited}
spec:
  limits:
  - type: Container
    min: {cpu: 100m, memory: 64Mi}
    max: {cpu: 8, memory: 16Gi}
    default: {cpu: 1, memory: 2Gi}
    defaultRequest: {cpu: 500m}
    maxLimitRequestRatio: {cpu: 4}
  - type: Pod
    min: {cpu: 1}
    max: {memory: 17Gi}
