#include "lint/fix/fix.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "lint/fix/meaning.h"
#include "lint/fix/text_edit.h"

/* Each attempt parses the file twice, so this keeps the time linear in its size. */
enum { MOST_ATTEMPTS = 100 };
/* A run that only reports spends less on a large file. */
enum { MOST_TRIED_BYTES = 8 * 1024 * 1024 };

struct planned {
	const struct finding *finding;
	size_t index; /* of the finding */
	struct text_edit edit;
	bool taken; /* by the latest batch */
};

typedef LIST(struct planned) plan_list;

struct fixer {
	const struct checker *checker;
	const struct input *input;
	struct arena scratch;
	struct text_range text;
	const struct checked *unspent; /* a check of the text whose trees may be changed, or NULL */
	size_t refused;                /* the edits, from the top of the file, that failed alone */
	size_t batch;                  /* how many to try at once */
	size_t made;
	bool may_break; /* the batch has a repair that was not tried against the schema */
};

static const char *edit_start(const struct text_edit *edit)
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

static bool same_edit(const struct text_edit *a, const struct text_edit *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->splices); i++)
		if (a->splices[i].start != b->splices[i].start || a->splices[i].end != b->splices[i].end ||
		    !text_equal(a->splices[i].text, b->splices[i].text))
			return false;
	return true;
}

static int line_of(const struct source *source, const char *at)
{
	size_t low = 0;
	for (size_t high = source->lines.count; low < high;) {
		size_t middle = (low + high) / 2;
		if (source->lines.items[middle].start <= at)
			low = middle + 1;
		else
			high = middle;
	}
	return (int)low;
}

/* By the file's lines: how many, up to each, have an action that does more than print a value. */
static const int *count_control_lines(const struct source *source, reading_list readings)
{
	int *counts = NEW_ARRAY(source->arena, int, source->lines.count + 1);
	EACH_AT(reading, readings) {
		const struct piece *piece = &reading->template.piece;
		EACH_AT(action, reading->template.actions)
			if (action->type != ACTION_VALUE && !piece->pin.line)
				counts[LESSER((size_t)(action->line + piece->lines_before), source->lines.count)] =
					1;
	}
	for (size_t line = 1; line <= source->lines.count; line++)
		counts[line] += counts[line - 1];
	return counts;
}

/* A key may be respelt beside a placeholder. Nothing is moved into or out of a branch. */
static bool spares_template(const struct source *source, const int *control_lines,
                            const struct planned *plan)
{
	if (plan->finding->repair.action == REPAIR_RENAME)
		return true;
	int first = line_of(source, plan->edit.splices[0].start);
	int last = line_of(source, plan->edit.splices[1].end);
	return !(plan->finding->node->flags & NODE_TEMPLATED) &&
	       control_lines[last] == control_lines[GREATER(first, 1) - 1];
}

/* What the later stages make of a refused node is a guess. */
static bool is_certain(struct arena *arena, const struct finding *finding)
{
	return (finding->stage == AT_APPLY || node_is_sound(finding->node)) &&
	       !repair_changes_meaning(arena, finding);
}

/* For each finding that is not marked in `settled`, if that is given. */
static plan_list plan_edits(struct arena *arena, const struct checked *checked, const bool *settled)
{
	plan_list plans = {0};
	struct source source = source_of(arena, &checked->manifest);
	const int *control_lines = count_control_lines(&source, checked->readings);
	for (size_t i = 0; i < checked->findings.count; i++) {
		struct planned plan = {.finding = checked->findings.items[i], .index = i};
		if (!(settled && settled[i]) && plan_edit(&source, plan.finding, &plan.edit) &&
		    is_certain(arena, plan.finding) && spares_template(&source, control_lines, &plan))
			PUSH(arena, plans, plan);
	}
	SORT(plans, by_start);
	return plans;
}

/*
 * Writes the text with a batch of edits that do not touch, makes them in the tree too, and returns
 * how many. Under an alias, one edit repairs several nodes.
 */
static size_t apply_batch(struct fixer *fixer, plan_list plans, struct buffer *out)
{
	const char *copied = fixer->text.bytes;
	const struct planned *previous = NULL;
	size_t seen = 0, applied = 0;
	bool taken = false;
	fixer->may_break = false;
	EACH_AT(plan, plans) {
		bool repeated = previous && same_edit(&previous->edit, &plan->edit);
		if (repeated && taken && previous->finding->node != plan->finding->node)
			repair_tree(&fixer->scratch, plan->finding);
		previous = plan;
		if (!repeated)
			taken = seen++ >= fixer->refused && applied < fixer->batch &&
			        (!applied || edit_start(&plan->edit) > copied);
		plan->taken = taken;
		if (repeated || !taken)
			continue;
		add_edited(out, &copied, &plan->edit);
		repair_tree(&fixer->scratch, plan->finding);
		fixer->may_break |= plan->finding->stage != AT_APPLY;
		applied++;
	}
	buffer_add(out, copied, fixer->text.length - (size_t)(copied - fixer->text.bytes));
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
	return !(fixer->may_break && after->refusals > before->refusals) &&
	       new->notes.repeats.count <= old->notes.repeats.count &&comment_marks(new) >=
	           comment_marks(old) &&
	       same_documents(old, new);
}

static struct text_range range_of(const struct buffer *buffer)
{
	return (struct text_range){buffer->data, buffer->length};
}

static struct checked check_range(struct fixer *fixer, struct text_range text)
{
	return check_text(&fixer->scratch, fixer->checker, fixer->input, text);
}

struct attempt {
	plan_list plans;
	struct buffer edited; /* the caller releases it */
	size_t applied;
	bool verified;
};

/* A batch that fails is halved for the next attempt, until the edit at fault stands alone. */
static struct attempt attempt_batch(struct fixer *fixer, const bool *settled)
{
	struct attempt attempt = {0};
	arena_reset(&fixer->scratch);
	struct checked before = fixer->unspent ? *fixer->unspent : check_range(fixer, fixer->text);
	fixer->unspent = NULL;
	if (!before.findings.count || before.manifest.transcoded)
		return attempt;
	attempt.plans = plan_edits(&fixer->scratch, &before, settled);
	attempt.applied = apply_batch(fixer, attempt.plans, &attempt.edited);
	if (attempt.applied) {
		struct checked after = check_range(fixer, range_of(&attempt.edited));
		attempt.verified = is_verified(fixer, &before, &after);
	}
	fixer->batch = attempt.verified || attempt.applied < 2 ? SIZE_MAX : attempt.applied / 2;
	return attempt;
}

/* False when no edit is left. */
static bool fix_batch(struct fixer *fixer, struct buffer *fixed)
{
	struct attempt attempt = attempt_batch(fixer, NULL);
	if (attempt.verified) {
		buffer_truncate(fixed, 0);
		buffer_add(fixed, attempt.edited.data, attempt.edited.length);
		fixer->text = range_of(fixed);
		fixer->made += attempt.applied;
	} else {
		fixer->refused += attempt.applied == 1;
	}
	buffer_release(&attempt.edited);
	return attempt.applied;
}

size_t fix_text(struct arena *arena, const struct checker *checker, const struct input *input,
                struct text_range *text)
{
	struct fixer fixer = {.checker = checker, .input = input, .text = *text, .batch = SIZE_MAX};
	struct buffer fixed = {0};
	for (int attempts = 0; attempts < MOST_ATTEMPTS; attempts++)
		if (!fix_batch(&fixer, &fixed))
			break;
	if (fixer.made)
		*text = (struct text_range){arena_strndup(arena, fixed.data, fixed.length), fixed.length};
	buffer_release(&fixed);
	arena_release(&fixer.scratch);
	return fixer.made;
}

bool has_repairs(const struct checked *checked)
{
	EACH(finding, checked->findings)
		if (finding->repair.action != REPAIR_NONE)
			return true;
	return false;
}

/* Leaves the text as it is, so that the findings keep their order. False when all are settled. */
static bool settle_batch(struct fixer *fixer, bool *settled, bool *fixable)
{
	struct attempt attempt = attempt_batch(fixer, settled);
	bool is_open = false;
	EACH_AT(plan, attempt.plans) {
		settled[plan->index] = plan->taken && (attempt.verified || attempt.applied == 1);
		fixable[plan->index] = plan->taken && attempt.verified;
		is_open |= !settled[plan->index];
	}
	buffer_release(&attempt.edited);
	return is_open;
}

void mark_fixable(struct arena *scratch, const struct checker *checker, struct input *input,
                  struct text_range text, const struct checked *checked)
{
	if (!has_repairs(checked) || checked->manifest.transcoded)
		return;
	bool *fixable = NEW_ARRAY(scratch, bool, checked->findings.count);
	bool *settled = NEW_ARRAY(scratch, bool, checked->findings.count);
	struct fixer fixer = {
		.checker = checker, .input = input, .text = text, .unspent = checked, .batch = SIZE_MAX};
	size_t attempts = LESSER(1 + MOST_TRIED_BYTES / text.length, (size_t)MOST_ATTEMPTS);
	while (attempts && settle_batch(&fixer, settled, fixable))
		attempts--;
	EACH_AT(diagnostic, input->diagnostics)
		diagnostic->fixable =
			fixable[diagnostic->finding] &&
			diagnostic->rule == checked->findings.items[diagnostic->finding]->rule;
	arena_release(&fixer.scratch);
}
