/* A signature's patch: as lines for any manifest, and as edits of a job that is known. */

#include <inttypes.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/launch.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/launch/failure/job_parts.h"
#include "rules/launch/launch.h"

#define RANKS "# in the container that runs the ranks\n"
#define LAUNCHER "# in the launcher's container\n"
#define SPEC "# in the job's spec\n"

struct patcher {
	struct findings *findings;
	struct arena *arena;
	struct remedy *remedy;
	struct patch patch;
	const struct launch_failure *failure;
	const struct job *job;
	const struct node *root;
};

void edit_container(struct findings *findings, struct remedy *remedy, const struct role *role,
                    const char *pointer, const struct node *value)
{
	edit_template(findings, remedy, role,
	              say(findings, "/spec/containers/%zu%s",
	                  main_container(findings->job_state->job, role->spec), pointer),
	              value);
}

static void edit_spec(const struct patcher *patcher, const char *pointer, const struct node *value)
{
	add_edit(patcher->findings, patcher->remedy, EDIT_RESUBMIT, &patcher->job->meta, pointer,
	         value);
}

static void patch_shared_memory(const struct patcher *patcher)
{
	EACH_AT(known, patcher->failure->circumstances) {
		if (known->kind == HAS_DEFAULT_SHM) {
			edit_container(
				patcher->findings, patcher->remedy, known->role, "/volumeMounts/-",
				json_value(patcher->arena, "{\"name\":\"dev-shm\",\"mountPath\":\"/dev/shm\"}"));
			edit_template(
				patcher->findings, patcher->remedy, known->role, "/spec/volumes/-",
				json_value(patcher->arena,
			               "{\"name\":\"dev-shm\",\"emptyDir\":{\"medium\":\"Memory\"}}"));
		} else if (known->kind == HAS_SHM_VOLUME && known->amount) {
			edit_template(patcher->findings, patcher->remedy, known->role,
			              say(patcher->findings, "/spec/volumes/%" PRId64 "/emptyDir/sizeLimit",
			                  known->number),
			              node_new_string(patcher->arena, quantity_text(patcher->arena, "memory",
			                                                            known->amount * 2)));
		}
	}
	if (!find_circumstance(patcher->failure, HAS_DEFAULT_SHM) &&
	    find_circumstance(patcher->failure, HAS_SHM_VOLUME)) {
		patcher->remedy->summary =
			"make that volume larger; in memory, it counts towards the memory limit";
		patcher->remedy->manifest = NULL;
	}
}

/* How much it needs is not known, so twice the limit is a first try. */
static void patch_memory(const struct patcher *patcher)
{
	const struct circumstance *known = find_circumstance(patcher->failure, RAN_OUT_OF_MEMORY);
	known = known ? known : find_circumstance(patcher->failure, HAS_MEMORY_LIMIT);
	if (!known || !known->role || !known->amount)
		return;
	const char *more = quantity_text(patcher->arena, "memory", known->amount * 2);
	container_span containers = known->role->spec->containers;
	patcher->remedy->manifest =
		say(patcher->findings, RANKS "resources: {limits: {memory: %s}}", more);
	for (size_t i = 0; i < containers.count; i++)
		if (text_equal(containers.items[i].name, known->name))
			edit_template(patcher->findings, patcher->remedy, known->role,
			              say(patcher->findings, "/spec/containers/%zu/resources/limits/memory", i),
			              node_new_string(patcher->arena, more));
}

static void patch_slots(const struct patcher *patcher)
{
	const struct circumstance *hosts = find_circumstance(patcher->failure, HAS_SLOTS);
	int64_t ranks = 0;
	if (!hosts || hosts->number < 1 ||
	    !text_to_integer(label_value(patcher->failure->run.root->names, "number"), &ranks) ||
	    ranks > INT32_MAX)
		return;
	int64_t slots = (ranks + hosts->number - 1) / hosts->number;
	if (slots > patcher->job->slots_per_worker)
		edit_spec(patcher, "/spec/slotsPerWorker", node_new_integer(patcher->arena, slots));
}

static void patch_gpu(const struct patcher *patcher)
{
	const struct circumstance *gpus = find_circumstance(patcher->failure, HAS_GPUS);
	if (gpus && gpus->number) {
		patcher->remedy->summary = "check that the ranks run in that container, and that the "
								   "node's device plugin and container runtime work";
		patcher->remedy->manifest = NULL;
	} else if (gpus) {
		edit_container(
			patcher->findings, patcher->remedy, gpus->role,
			pointer_below(patcher->arena, "/resources/limits", "nvidia.com/gpu"),
			node_new_integer(patcher->arena, GREATER(patcher->job->slots_per_worker, 1)));
	}
}

/* A script is left alone, since a patch would have to print all of it. */
static void patch_exports(const struct patcher *patcher, string_list names)
{
	const struct role *role = leading_role(patcher->job);
	const struct node *container =
		role_container(patcher->arena, patcher->job, patcher->root, role);
	struct mpirun mpirun;
	if (!job_has_launcher(patcher->job) ||
	    text_among(node_text(patcher->root, "spec.mpiImplementation"), "Intel MPICH")) {
		patcher->remedy->manifest = NULL;
		return;
	}
	if (!mpirun_parse(container_command(patcher->arena, container).words, &mpirun) ||
	    !text_equal(node_string(mpirun.command->node), mpirun.command->text))
		return;
	const struct node *word = mpirun.command->node;
	size_t index = 1;
	for (const struct node *before = word->parent->first; before != word; before = before->next)
		index++;
	EACH(name, names) {
		bool is_passed = false;
		for (const struct word *at = mpirun.command + 1; at + 1 < mpirun.program.items; at++)
			is_passed |= text_equal(at->text, "-x") && text_starts(at[1].text, name) &&
			             variable_name_length(at[1].text) == strlen(name);
		for (int i = 0; i < 2 && !is_passed; i++)
			edit_container(
				patcher->findings, patcher->remedy, role,
				say(patcher->findings, "/%s/" INSERT_BEFORE "%zu", word->parent->key, index++),
				node_new_string(patcher->arena, i ? name : "-x"));
	}
	patcher->remedy->manifest = patcher->remedy->edits.count ? patcher->remedy->manifest : NULL;
}

static void patch_variables(const struct patcher *patcher, string_list names)
{
	const struct role *role = leading_role(patcher->job);
	const struct node *container =
		role_container(patcher->arena, patcher->job, patcher->root, role);
	EACH(name, names)
		if (container && !container_variable(container, name))
			edit_container(patcher->findings, patcher->remedy, role, "/env/-",
			               json_value(patcher->arena, "{\"name\":\"%s\",\"value\":\"%s\"}", name,
			                          patcher->patch.value));
	if (!patcher->remedy->edits.count) {
		patcher->remedy->manifest = NULL;
		patch_slots(patcher);
	}
}

static void patch_capabilities(const struct patcher *patcher, string_list names)
{
	EACH_AT(role, patcher->job->roles)
		EACH(name, names)
			if (role_runs_ranks(patcher->job, role))
				edit_container(patcher->findings, patcher->remedy, role,
				               "/securityContext/capabilities/add/-",
				               node_new_string(patcher->arena, name));
}

static void patch_keys(const struct patcher *patcher)
{
	const struct circumstance *keys = find_circumstance(patcher->failure, KEYS_ARE_MOUNTED);
	const struct role *role = leading_role(patcher->job);
	if (!keys || (keys->number != UNSET && keys->number))
		return;
	if (!text_equal(keys->name, "/root/.ssh"))
		edit_spec(patcher, keys->reason, node_new_string(patcher->arena, "/root/.ssh"));
	if (node_find(role_pod(patcher->arena, patcher->root, role), "securityContext.fsGroup"))
		edit_template(patcher->findings, patcher->remedy, role, "/spec/securityContext/fsGroup",
		              NULL);
}

/* For the fields that only a job whose launcher uses ssh has. */
static void patch_launch_field(const struct patcher *patcher, const char *field, const char *value)
{
	const char *pointer = pointer_below(patcher->arena, "/spec", field);
	/* A gang that counts the launcher would wait for it, while it waits for the gang. */
	bool deadlocks = patcher->patch.kind == PATCH_WAIT &&
	                 (patcher->findings->job_state->gangs.count || patcher->job->policy.is_set);
	if (deadlocks)
		patcher->remedy->summary =
			"have the launcher's command wait until every name in /etc/mpi/hostfile resolves";
	if (deadlocks || !patcher->job->type->launch.uses_ssh ||
	    text_equal(node_string(node_at_pointer(patcher->root, pointer)), value))
		patcher->remedy->manifest = NULL;
	else
		edit_spec(patcher, pointer, node_new_string(patcher->arena, value));
}

static const char *each_name(struct arena *arena, string_list names, const char *before,
                             const char *after)
{
	struct buffer text = {0};
	EACH(name, names)
		buffer_printf(&text, "%s%s%s", before, name, after);
	return buffer_finish(&text, arena);
}

static const char *patch_lines(struct arena *arena, struct patch patch, string_list names)
{
	switch (patch.kind) {
	case PATCH_SHARED_MEMORY:
		return RANKS "volumeMounts: [{name: dev-shm, mountPath: /dev/shm}]\n"
					 "# in its pod's spec\nvolumes: [{name: dev-shm, emptyDir: {medium: Memory}}]";
	case PATCH_MEMORY:
		return RANKS "resources: {limits: {memory: MORE}}";
	case PATCH_SLOTS:
		return SPEC "slotsPerWorker: RANKS_ON_EACH_WORKER";
	case PATCH_GPU:
		return RANKS "resources: {limits: {nvidia.com/gpu: 1}}";
	case PATCH_EXPORT:
		return arena_printf(arena,
		                    "# in the launcher's container, for Open MPI\ncommand: [mpirun, %s...]",
		                    each_name(arena, names, "-x, ", ", "));
	case PATCH_VARIABLE:
		return arena_printf(arena, LAUNCHER "env:%s",
		                    each_name(arena, names, "\n  - {name: ",
		                              arena_printf(arena, ", value: \"%s\"}", patch.value)));
	case PATCH_CAPABILITY:
		return arena_printf(
			arena, "# in the workers' container\nsecurityContext: {capabilities: {add: [%s]}}",
			text_join(arena, names, ", ", names.count));
	case PATCH_KEY_FOLDER:
		return SPEC "sshAuthMountPath: /root/.ssh";
	case PATCH_IMPLEMENTATION:
		return arena_printf(arena, SPEC "mpiImplementation: %s", patch.value);
	case PATCH_WAIT:
		return "# in the job's spec; with gang scheduling, minAvailable must then not count the "
			   "launcher\n"
			   "launcherCreationPolicy: WaitForWorkersReady";
	default:
		return NULL;
	}
}

void add_patch(struct findings *findings, struct remedy *remedy, struct patch patch,
               const struct launch_failure *failure)
{
	struct arena *arena = findings->arena;
	const struct job *job = findings->job_state ? findings->job_state->job : NULL;
	struct patcher patcher = {
		findings, arena, remedy, patch, failure, job, job ? object_tree(arena, &job->meta) : NULL};
	string_list names = text_split(arena, text_or(patch.name, ""), " ");
	remedy->manifest = patch_lines(arena, patch, names);
	if (!patcher.root)
		return;
	switch (patch.kind) {
	case PATCH_SHARED_MEMORY:
		patch_shared_memory(&patcher);
		break;
	case PATCH_MEMORY:
		patch_memory(&patcher);
		break;
	case PATCH_SLOTS:
		patch_slots(&patcher);
		break;
	case PATCH_GPU:
		patch_gpu(&patcher);
		break;
	case PATCH_EXPORT:
		patch_exports(&patcher, names);
		break;
	case PATCH_VARIABLE:
		patch_variables(&patcher, names);
		break;
	case PATCH_CAPABILITY:
		patch_capabilities(&patcher, names);
		break;
	case PATCH_KEY_FOLDER:
		patch_keys(&patcher);
		break;
	case PATCH_IMPLEMENTATION:
		patch_launch_field(&patcher, "mpiImplementation", patch.value);
		break;
	case PATCH_WAIT:
		patch_launch_field(&patcher, "launcherCreationPolicy", "WaitForWorkersReady");
		break;
	default:
		break;
	}
}
