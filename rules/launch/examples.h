#ifndef RULES_LAUNCH_EXAMPLES_H
#define RULES_LAUNCH_EXAMPLES_H

/* Pieces of the launch rules' examples, as lines of an MPIJob's spec. */

#define ROLES "mpiReplicaSpecs:\n"
#define ROLE(name) "  " name ":\n    template:\n      spec:\n"
#define POD_LINE(line) "        " line "\n"
#define CONTAINER(name) POD_LINE("containers:") POD_LINE("- name: " name) LINE("image: train:1")
#define LINE(line) POD_LINE("  " line)
#define LAUNCHER(command) ROLE("Launcher") CONTAINER("launcher") LINE("command: [" command "]")
#define WORKER ROLE("Worker") CONTAINER("worker")
#define GPUS(count) LINE("resources: {limits: {nvidia.com/gpu: " count "}}")

/* A whole MPIJob v1, with more lines for its spec and for its worker container. */
#define V1_JOB(spec, worker) \
	"apiVersion: kubeflow.org/v1\nkind: MPIJob\nmetadata: {name: train}\nspec:\n" spec \
	"  mpiReplicaSpecs:\n    Launcher:\n      replicas: 1\n      template:\n        spec:\n" \
	"          containers:\n          - name: launcher\n            image: train:1\n" \
	"            command: [mpirun, python, train.py]\n" \
	"    Worker:\n      replicas: 2\n      template:\n        spec:\n" \
	"          containers:\n          - name: worker\n            image: train:1\n" worker

#endif
