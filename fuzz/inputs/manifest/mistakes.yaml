# Each of these has one right answer.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: train, labels: {version: 1.10}}
spec:
  slotsPerWorkr: "2" # comment
  cleanPodPolicy: running
  runPolicy:
    schedulingPolicy:
      minResources:
        reuests:
          nvidia.com/gpu: 3
  mpiReplicaSpecs:
    Launcher:
      template: &pod
        spec:
          nodeSelector: [pool=a100]
          containers:
          - name: a
            image: a
            env: [{name: N, value: 8}]
            limits: {cpu: 0.5}
    worker:
      nodeSelector:
        pool: a100
      template: *pod
