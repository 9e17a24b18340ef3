#include "lint/check/branches.h"

#include "core/base/text.h"
#include "lint/check/trials.h"

/* Each turn parses the piece again. */
enum { MOST_TURNED_BYTES = 16 * 1024 * 1024 };

/* Whether the finding is about one field, whatever is around it. */
static bool is_local(const struct finding *finding)
{
	return text_among(finding->rule->id, "unknown-field misplaced-field invalid-value "
	                                     "invalid-quantity deprecated-api-version");
}

/* Rules keep quiet about what is refused already, so their silence then shows nothing. */
static bool has_new_refusal(struct arena *scratch, const struct map *before, finding_list findings)
{
	EACH(finding, findings)
		if (finding->severity == SEVERITY_ERROR && finding->stage <= AT_POD &&
		    !same_finding(scratch, before, finding))
			return true;
	return false;
}

static void keep_standing(struct arena *scratch, const struct file_check *file,
                          const struct template *template, const struct variant *turned,
                          const struct map *before, finding_list *findings)
{
	if (turned->manifest.notes.fault.message || turned->unread_line)
		return;
	finding_list others =
		check_objects(scratch, file, &template->piece, &turned->manifest).findings;
	struct map index = index_findings(scratch, others);
	bool is_muted = has_new_refusal(scratch, before, others);
	size_t kept = 0;
	EACH(finding, *findings)
		if (is_local(finding) || same_finding(scratch, &index, finding) ||
		    variant_drops(template, turned, finding->at.line) ||
		    (is_muted && finding->stage != AT_APPLY))
			findings->items[kept++] = finding;
	findings->count = kept;
}

static size_t count_local(finding_list findings)
{
	size_t count = 0;
	EACH(finding, findings)
		count += is_local(finding);
	return count;
}

bool drop_conditional(struct arena *arena, struct file_check *file, const struct template *template,
                      const struct variant *variant, finding_list *findings)
{
	if (!template->actions.count || !findings->count)
		return true;
	struct arena scratch = {0};
	struct map before = index_findings(arena, *findings);
	size_t local = count_local(*findings), index = 0;
	for (; index < template->actions.count && findings->count > local; index++) {
		if (!variant_can_turn(template, variant, index))
			continue;
		if (file->turned_bytes > MOST_TURNED_BYTES)
			break;
		file->turned_bytes += template->piece.length;
		struct variant turned = variant_turned(&scratch, template, variant, index);
		keep_standing(&scratch, file, template, &turned, &before, findings);
		arena_reset(&scratch);
	}
	arena_release(&scratch);
	if (index == template->actions.count || findings->count == local)
		return true;
	size_t kept = 0;
	EACH(finding, *findings)
		if (is_local(finding))
			findings->items[kept++] = finding;
	findings->count = kept;
	return false;
}
