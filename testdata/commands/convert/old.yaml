# Trains on two nodes.
apiVersion: kubeflow.org/v1
kind: MPIJob
metadata:
  name: train
spec:
  slotsPerWorker: 1
  # Keep the launcher's log.
  cleanPodPolicy: Running
  mainContainer: trainer
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      restartPolicy: ExitCode
      template:
        spec:
          containers:
          - name: launcher
            image: registry.example.com/ml/train:1.4
            env:
            - {name: OMPI_MCA_plm_rsh_agent, value: /etc/mpi/kubexec.sh}
            command: [sh, -c]
            args:
            - |
              mpirun --allow-run-as-root -np 2 \
                -mca plm_rsh_agent /etc/mpi/kubexec.sh \
                python train.py
    Worker:
      replicas: 2  # one for each node
      template:
        spec:
          containers:
          - name: exporter
            image: registry.example.com/ml/exporter:2
          # The ranks run here.
          - name: trainer
            image: registry.example.com/ml/train:1.4
            command: [sleep]
            args:
            - 365d
