#include "lint/fix.h"

#include <string.h>

#include "core/buffer.h"
#include "core/text.h"
#include "lint/edit.h"

/* Each attempt parses the file twice, so this keeps the time linear in its size. */
enum { MOST_ATTEMPTS = 100 };

struct planned {
	const struct finding *finding;
	struct edit edit;
};

typedef LIST(struct planned) plan_list;

struct fixer {
	const struct checker *checker;
	const struct input *input;
	struct arena scratch;
	struct buffer text;
	size_t refused; /* the edits, from the top of the file, that failed alone */
	size_t batch;   /* how many to try at once */
	size_t made;
	bool may_break; /* the batch has a repair that was not tried against the schema */
};

static const char *edit_start(const struct edit *edit)
{
	return edit->splices[0].start;
}

static int by_start(const void *left, const void *right)
{
	const struct planned *a = left, *b = right;
	return edit_start(&a->edit) != edit_start(&b->edit)
	           ? COMPARE(edit_start(&a->edit), edit_start(&b->edit))
	           : text_compare(a->finding->rule->id, b->finding->rule->id);
}

static bool same_edit(const struct edit *a, const struct edit *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->splices); i++)
		if (a->splices[i].start != b->splices[i].start || a->splices[i].end != b->splices[i].end ||
		    !text_equal(a->splices[i].text, b->splices[i].text))
			return false;
	return true;
}

static plan_list plan_edits(struct arena *arena, const struct checked *checked)
{
	plan_list plans = {0};
	struct source source = source_of(arena, &checked->manifest);
	struct edit edit;
	EACH(finding, checked->findings)
		if (plan_edit(&source, finding, &edit))
			PUSH(arena, plans, (struct planned){finding, edit});
	SORT(plans, by_start);
	return plans;
}

/*
 * Writes the text with a batch of edits that do not touch, makes them in the tree too, and returns
 * how many. Under an alias, one edit repairs several nodes.
 */
static size_t apply_batch(struct fixer *fixer, plan_list plans, struct buffer *out)
{
	const char *copied = fixer->text.data;
	const struct planned *previous = NULL;
	size_t seen = 0, applied = 0;
	bool taken = false;
	fixer->may_break = false;
	EACH_AT(plan, plans) {
		bool repeated = previous && same_edit(&previous->edit, &plan->edit);
		if (repeated && taken && previous->finding->node != plan->finding->node)
			repair_tree(&fixer->scratch, plan->finding);
		previous = plan;
		if (repeated)
			continue;
		taken = seen++ >= fixer->refused && applied < fixer->batch &&
		        (!applied || edit_start(&plan->edit) > copied);
		if (!taken)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(plan->edit.splices); i++) {
			const struct splice *splice = &plan->edit.splices[i];
			buffer_add(out, copied, (size_t)(splice->start - copied));
			buffer_add_text(out, splice->text);
			copied = splice->end;
		}
		repair_tree(&fixer->scratch, plan->finding);
		fixer->may_break |= plan->finding->stage != AT_APPLY;
		applied++;
	}
	buffer_add(out, copied, fixer->text.length - (size_t)(copied - fixer->text.data));
	return applied;
}

static size_t comment_marks(const struct manifest *manifest)
{
	size_t count = 0;
	for (size_t i = 0; i < manifest->length; i++)
		count += manifest->text[i] == '#';
	return count;
}

/* `before` has had its trees repaired. */
static bool is_verified(const struct fixer *fixer, const struct checked *before,
                        const struct checked *after)
{
	const struct manifest *old = &before->manifest, *new = &after->manifest;
	if ((fixer->may_break && after->refusals > before->refusals) || new->is_json != old->is_json ||
	    new->notes.repeats.count > old->notes.repeats.count ||
	    new->documents.count != old->documents.count || comment_marks(new) < comment_marks(old))
		return false;
	for (size_t i = 0; i < old->documents.count; i++)
		if (!node_equal(old->documents.items[i], new->documents.items[i]))
			return false;
	return true;
}

static struct checked check_buffer(struct fixer *fixer, const struct buffer *buffer)
{
	return check_text(&fixer->scratch, fixer->checker, fixer->input,
	                  (struct text_range){buffer->data, buffer->length});
}

/* A batch that fails is halved, until the edit at fault stands alone. False when none is left. */
static bool attempt(struct fixer *fixer)
{
	struct checked before = check_buffer(fixer, &fixer->text);
	if (!before.findings.count || before.manifest.transcoded)
		return false;
	struct buffer edited = {0};
	size_t applied = apply_batch(fixer, plan_edits(&fixer->scratch, &before), &edited);
	struct checked after = applied ? check_buffer(fixer, &edited) : before;
	if (applied && is_verified(fixer, &before, &after)) {
		buffer_truncate(&fixer->text, 0);
		buffer_add(&fixer->text, edited.data, edited.length);
		fixer->made += applied;
		fixer->batch = SIZE_MAX;
	} else {
		fixer->refused += applied == 1;
		fixer->batch = applied > 1 ? applied / 2 : SIZE_MAX;
	}
	buffer_release(&edited);
	return applied;
}

size_t fix_text(struct arena *arena, const struct checker *checker, const struct input *input,
                struct text_range *text)
{
	struct fixer fixer = {.checker = checker, .input = input, .batch = SIZE_MAX};
	buffer_add(&fixer.text, text->bytes, text->length);
	for (int attempts = 0; attempts < MOST_ATTEMPTS && attempt(&fixer); attempts++)
		arena_reset(&fixer.scratch);
	if (fixer.made)
		*text = (struct text_range){arena_strndup(arena, fixer.text.data, fixer.text.length),
		                            fixer.text.length};
	buffer_release(&fixer.text);
	arena_release(&fixer.scratch);
	return fixer.made;
}
