#include "rules/review/choices.h"

#include "core/base/text.h"

enum { MOST_CHOICES_SHOWN = 12 };

const char *choice_meant(struct arena *arena, const char *typed, const char *choices)
{
	struct suggestion suggestion = {.typed = typed};
	string_list words = text_split(arena, choices, " ");
	EACH(word, words)
		suggestion_offer(&suggestion, word);
	return suggestion.tied ? NULL : suggestion.best;
}

const char *choices_text(struct arena *arena, const char *choices)
{
	return text_join(arena, text_split(arena, choices, " "), " or ", MOST_CHOICES_SHOWN);
}

bool is_bad_choice(const struct node *value, const char *choices)
{
	return !text_empty(node_string(value)) && node_is_sound(value) &&
	       !text_among(value->text, choices);
}

const char *hint_choices(struct review *review, const char *typed, const char *choices)
{
	const char *meant = choice_meant(review->arena, typed, choices);
	if (meant)
		hint(review, "did you mean \"%s\"?", meant);
	else
		hint(review, "use %s", choices_text(review->arena, choices));
	return meant;
}

void repair_value(struct review *review, struct finding *finding, const char *choices)
{
	const char *meant = hint_choices(review, finding->node->text, choices);
	if (meant)
		finding->repair = (struct repair){.action = REPAIR_REPLACE, .text = meant};
}

void repair_key(struct review *review, struct finding *finding, const char *choices)
{
	const char *meant = hint_choices(review, finding->node->key, choices);
	if (meant && !node_member(finding->node->parent, meant))
		finding->repair = (struct repair){.action = REPAIR_RENAME, .text = meant};
}

bool surely_lacks(const struct node *map, const char *key)
{
	if (!node_is(map, NODE_MAP) || node_get(map, key))
		return false;
	/* A member at the wrong level is refused in the map above or below. */
	return node_is_sound(map) && !(map->parent && map->parent->flags & NODE_BAD_MEMBER);
}
