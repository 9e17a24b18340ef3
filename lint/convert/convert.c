#include "lint/convert/convert.h"

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "lint/convert/steps.h"
#include "lint/fix/text_edit.h"

/* Each edit parses the whole file again. */
enum { MOST_JOBS = 100, MOST_BYTES = 1024 * 1024, MOST_EDITS_OF_A_JOB = 100 };

/* Makes the edit if the new text then says just what was meant. Spoils the manifest's trees. */
static bool make_step(struct arena *scratch, const struct manifest *before,
                      const struct finding *step, struct buffer *text)
{
	struct source source = source_of(scratch, before);
	struct text_edit edit;
	if (!plan_edit(&source, step, &edit))
		return false;
	struct buffer edited = {0};
	const char *copied = before->text;
	add_edited(&edited, &copied, &edit);
	buffer_add_text(&edited, copied);
	repair_tree(scratch, step);
	struct manifest after = manifest_parse(scratch, edited.data, edited.length);
	bool is_right = !after.notes.fault.message && same_documents(before, &after);
	buffer_release(is_right ? text : &edited);
	if (is_right)
		*text = edited;
	return is_right;
}

static struct converted_job convert_job(struct arena *arena, struct buffer *text, size_t index)
{
	struct converted_job job = {0};
	struct arena scratch = {0};
	for (size_t edits = 0, refused = 0;; edits++) {
		arena_reset(&scratch);
		struct manifest manifest = manifest_parse(&scratch, text->data, text->length);
		const struct node *root = manifest.objects.items[index];
		step_list steps = conversion_steps(&scratch, root);
		if (refused >= steps.count || edits == MOST_EDITS_OF_A_JOB) {
			job.name = arena_printf(arena, "%s",
			                        text_or(node_text(root, "metadata.name"),
			                                text_or(node_text(root, "metadata.generateName"), "")));
			job.leftovers = conversion_leftovers(arena, root);
			EACH_AT(step, steps)
				string_list_add_once(arena, &job.unmade, arena_printf(arena, "%s", step->message));
			break;
		}
		const char *message = arena_printf(arena, "%s", steps.items[refused].message);
		if (make_step(&scratch, &manifest, &steps.items[refused], text))
			string_list_add_once(arena, &job.made, message);
		else
			refused++;
	}
	arena_release(&scratch);
	return job;
}

static bool is_within_limits(const struct manifest *manifest, const char *path,
                             struct failure *failure)
{
	size_t jobs = 0;
	EACH(object, manifest->objects)
		jobs += is_convertible(object);
	if (manifest->notes.repeats.count) {
		const struct node *repeat = manifest->notes.repeats.items[0].kept;
		fail(failure, "%s:%d: \"%s\" is written twice", path, repeat->key_at.line, repeat->key);
		return fail_hint(failure, "remove one, or put --- between two objects");
	}
	if (!jobs) {
		fail(failure, "%s holds no MPIJob of kubeflow.org/v1 or v1alpha2", path);
		return fail_hint(failure, "to check a job that is v2beta1 already, use lint");
	}
	if (jobs <= MOST_JOBS && manifest->length <= MOST_BYTES)
		return true;
	fail(failure, "%s has more than %d jobs to convert, or more than 1 MiB", path, MOST_JOBS);
	return fail_hint(failure, "split the file");
}

bool convert_manifest(struct arena *arena, const struct manifest *manifest, const char *path,
                      struct conversion *conversion, struct failure *failure)
{
	if (!is_within_limits(manifest, path, failure))
		return false;
	struct buffer text = {0};
	buffer_add(&text, manifest->text, manifest->length);
	*conversion = (struct conversion){0};
	for (size_t i = 0; i < manifest->objects.count; i++)
		if (is_convertible(manifest->objects.items[i]))
			PUSH(arena, conversion->jobs, convert_job(arena, &text, i));
	conversion->text = buffer_finish(&text, arena);
	return true;
}
