apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: train
  namespace: ml
  labels:
    team: vision
spec:
  slotsPerWorker: 2
  runPolicy:
    cleanPodPolicy: Running
    backoffLimit: 3
    schedulingPolicy:
      minAvailable: 3
      queue: research
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      template:
        spec:
          containers:
          - name: launcher
            image: registry.example.com/train:1.4
            command: [mpirun, --allow-run-as-root, -np, "4", python, train.py]
            env:
            - name: NCCL_DEBUG
              value: INFO
            resources:
              requests:
                cpu: "1"
                memory: 2Gi
    Worker:
      replicas: 2
      template:
        spec:
          nodeSelector:
            pool: a100
          tolerations:
          - key: nvidia.com/gpu
            operator: Exists
            effect: NoSchedule
          containers:
          - name: worker
            image: registry.example.com/train:1.4
            resources:
              requests:
                cpu: "4"
                memory: 16Gi
              limits:
                memory: 16Gi
                nvidia.com/gpu: 2
            volumeMounts:
            - name: shm
              mountPath: /dev/shm
          volumes:
          - name: shm
            emptyDir:
              medium: Memory
