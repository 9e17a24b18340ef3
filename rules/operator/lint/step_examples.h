#ifndef RULES_OPERATOR_LINT_STEP_EXAMPLES_H
#define RULES_OPERATOR_LINT_STEP_EXAMPLES_H

/* Pieces of the examples that are JobSets, runtimes and TrainJobs. */

/* A JobSet whose spec starts with those lines, and whose one step more keys may follow. */
#define EXAMPLE_JOBSET(spec, job_spec) \
	"apiVersion: jobset.x-k8s.io/v1alpha2\nkind: JobSet\nmetadata: {name: train}\nspec:\n" spec \
	"  replicatedJobs:\n  - name: workers\n    template:\n      spec:\n" job_spec \
	"        template: {spec: {containers: [{name: main, image: solver}]}}\n"

#define EXAMPLE_RUNTIME(kind, policies) \
	"apiVersion: trainer.kubeflow.org/v1alpha1\nkind: " kind "\nmetadata: {name: base}\n" \
	"spec:\n" policies "  template:\n    spec:\n      replicatedJobs:\n"

#define EXAMPLE_TRAINER_LABEL \
	"          metadata:\n" \
	"            labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}\n"

/* `more` are lines of the step, `metadata` of its Job, and `pod` starts a flow map. */
#define EXAMPLE_STEP(name, more, metadata, pod, container) \
	"      - name: " name "\n" more "        template:\n" metadata \
	"          spec:\n            template:\n" \
	"              spec: {" pod "containers: [{name: " container ", image: solver}]}\n"

#define EXAMPLE_TORCH_RUNTIME(kind) \
	EXAMPLE_RUNTIME(kind, "  mlPolicy: {torch: {}}\n") \
	EXAMPLE_STEP("node", "", EXAMPLE_TRAINER_LABEL, "", "node")

#define EXAMPLE_MPI_POLICY(nodes, folder) \
	"  mlPolicy:\n    numNodes: " nodes "\n" \
	"    mpi: {runLauncherAsNode: true, sshAuthMountPath: " folder "/.ssh}\n"

#define EXAMPLE_MPI_RUNTIME(policies, launcher, pod) \
	EXAMPLE_RUNTIME("ClusterTrainingRuntime", policies) \
	EXAMPLE_STEP("node", "", "", pod, "node") \
	EXAMPLE_STEP("launcher", launcher, EXAMPLE_TRAINER_LABEL, pod, "node")

/* Follows a runtime. */
#define EXAMPLE_TRAINJOB(reference, spec) \
	"---\napiVersion: trainer.kubeflow.org/v1alpha1\nkind: TrainJob\nmetadata: {name: train}\n" \
	"spec:\n  runtimeRef: {name: base" reference "}\n" spec

#endif
