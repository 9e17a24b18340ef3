! cat <<EOF | \
 kubectl apply -f -
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: $(date)-`id`-$1
spec:
  slotPerWorker: $N
  mpiReplicaSpecs:
    Launcher:
      template:
        spec:
          containers:
          - {name: a, image: "${IMAGE}", command: [mpirun, -np, "4", a], args: $L}
EOF
