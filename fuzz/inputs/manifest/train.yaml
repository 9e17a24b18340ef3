apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: train
  namespace: ml
spec:
  slotsPerWorker: 2
  runPolicy:
    schedulingPolicy:
      queue: research
      minAvailable: 4
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
            - name: launcher
              image: example.com/train:1.0
              command: [mpirun, --allow-run-as-root, -np, "8", python, train.py]
    Worker:
      replicas: 2
      template:
        spec:
          containers:
            - name: worker
              image: example.com/train:1.0
              resources:
                limits:
                  nvidia.com/gpu: 2
