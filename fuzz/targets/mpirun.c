/* A launcher's command, both as a shell script and as one word a line, through the rules. */

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"
#include "fuzz/harness.h"
#include "rules/catalog/catalog.h"

static void review_command(struct arena *arena, const char *command, size_t number)
{
	const char *job = arena_printf(
		arena,
		"{\"apiVersion\": \"kubeflow.org/v2beta1\", \"kind\": \"MPIJob\","
		" \"metadata\": {\"name\": \"a\"}, \"spec\": {\"slotsPerWorker\": 2,"
		" \"mpiImplementation\": \"%s\", \"mpiReplicaSpecs\": {"
		"\"Launcher\": {\"template\": {\"spec\": {\"containers\": [{\"name\": \"a\","
		" \"image\": \"a\", \"env\": [{\"name\": \"N\", \"value\": \"8\"}], \"command\": %s}]}}},"
		"\"Worker\": {\"replicas\": 2, \"template\": {\"spec\": {\"containers\": [{\"name\": \"a\","
		" \"image\": \"a\", \"resources\": {\"limits\": {\"nvidia.com/gpu\": 2}}}]}}}}}}",
		fuzz_pick(arena, "OpenMPI Intel MPICH", number), command);
	struct setting setting = {.known = snapshot_new(arena)};
	struct review review = review_begin(arena, &setting, json_parse(arena, job, strlen(job)));
	review_later_stages(&review);
	EACH(finding, review.findings)
		REQUIRE(!text_empty(finding->message));
}

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
	const char *script = json_text(arena, node_new_string(arena, text));
	review_command(arena, arena_printf(arena, "[\"sh\", \"-c\", %s]", script), length);
	struct node *command = node_new(arena, NODE_LIST);
	string_list words = text_split(arena, text, "\n");
	EACH(word, words)
		node_add(command, NULL, node_new_string(arena, word));
	review_command(arena, json_text(arena, command), length);
}
