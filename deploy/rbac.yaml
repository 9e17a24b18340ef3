# Everything that `kubectl mpijob diagnose` and `explain` request. It is read-only and has no Secrets.
#
#   kubectl apply -f deploy/rbac.yaml
#   kubectl create clusterrolebinding mpijob-diagnose --clusterrole mpijob-diagnose --group GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: mpijob-diagnose
rules:
  - apiGroups: [""]
    resources: [events, limitranges, nodes, persistentvolumeclaims, pods, resourcequotas, services]
    verbs: [list]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list]
  # The schedulers' configuration. Add the names that your installation uses, if they differ.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [volcano-scheduler-configmap, kueue-manager-config, scheduler-config]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  - apiGroups: [batch, batch.volcano.sh]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list]
  - apiGroups: [kubeflow.org]
    resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
    verbs: [list]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues]
    verbs: [get, list]
  - apiGroups: [scheduling.x-k8s.io]
    resources: [elasticquotas, podgroups]
    verbs: [list]
  - apiGroups: [kueue.x-k8s.io]
    resources:
      [admissionchecks, cohorts, localqueues, resourceflavors, workloadpriorityclasses, workloads]
    verbs: [list]
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues]
    verbs: [get, list]
