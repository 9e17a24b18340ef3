apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata: {name: train}
spec:
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers:
          - name: launcher
            image: train:1
            imagePullPolicy: always
            command: [mpirun, -np, "8", ./train]
            resources:
              limits: {cpus: 1, memory: 1Gi}
    Worker:
      replicas: 2
      template:
        spec:
          nodeSelector:
            kubernetes.io/hostname: node-a, node-b
          containers:
          - name: worker
            image: train:1
            readinessProbe:
              tcpSocket: {port: "22"}
            resources:
              limits: {memory: 512m, nvidia.com/gpu: 4}
            volumeMounts:
            - {name: dshm, mountPath: /dev/shm}
          volumes:
          - {name: shm, emptyDir: {medium: Memory}}
