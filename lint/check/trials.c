#include "lint/check/trials.h"

#include <ctype.h>

#include "core/base/text.h"
#include "lint/check/stand_ins.h"
#include "lint/template/unknowns.h"
#include "rules/catalog/catalog.h"

enum { MOST_WORDS = 32 };

static const char *finding_key(struct arena *arena, const struct finding *finding)
{
	return arena_printf(arena, "%d %d %s", finding->at.line, finding->at.column, finding->rule->id);
}

struct map index_findings(struct arena *arena, finding_list findings)
{
	struct map index = {0};
	EACH(finding, findings)
		map_put(arena, &index, finding_key(arena, finding), finding);
	return index;
}

const struct finding *same_finding(struct arena *arena, const struct map *index,
                                   const struct finding *finding)
{
	return map_get(index, finding_key(arena, finding));
}

static bool looks_like_a_value(const char *word)
{
	for (; *word; word++)
		if (!islower((unsigned char)*word) && *word != '\'')
			return true;
	return false;
}

/* What a finding says is wanted, a placeholder may well supply. */
static void add_words_of(struct arena *arena, const char *text, string_list *words)
{
	string_list found = text_split(arena, text_or(text, ""), " ,;:?()\n{}[]");
	EACH(token, found) {
		int64_t number;
		const char *start = token + (*token == '"');
		const char *word = arena_strndup(arena, start, strcspn(start, "\""));
		/* With no replicas there would be no pods to find fault with. */
		bool is_none = text_to_integer(word, &number) && number < 1;
		if (*word && !is_none && !strpbrk(word, "${") && looks_like_a_value(token) &&
		    words->count < MOST_WORDS)
			string_list_add_once(arena, words, word);
	}
}

struct trials {
	struct review *review;
	size_t first; /* of the findings that the stages made */
	review_stages *stages;
	struct arena scratch;
};

static void run_trial(struct trials *trials, const struct setting *setting, const struct node *root)
{
	struct arena *scratch = &trials->scratch;
	struct review *review = trials->review, trial = review_begin(scratch, setting, root);
	trials->stages(&trial);
	struct map index =
		index_findings(scratch, (finding_list){trial.findings.items, trial.findings.count, 0});
	size_t kept = trials->first;
	for (size_t i = kept; i < review->findings.count; i++) {
		struct finding *finding = review->findings.items[i];
		const struct finding *same = same_finding(scratch, &index, finding);
		/* One that quotes an unknown part of its own subject may be met by some value. */
		if (!same || (!text_equal(finding->message, same->message) && finding->node->first &&
		              has_telling_unknown(finding->node)))
			continue;
		finding->severity = LESSER(finding->severity, same->severity);
		if (!text_equal(finding->repair.text, same->repair.text))
			finding->repair.action = REPAIR_NONE;
		review->findings.items[kept++] = finding;
	}
	review->findings.count = kept;
	arena_reset(scratch);
}

/* The words, and the labels and resources that the rules' own examples name. */
static string_list keys_to_add(const struct trials *trials, string_list words)
{
	const struct review *review = trials->review;
	string_list keys = text_split(review->arena, "cpu memory nvidia.com/gpu", " ");
	EACH(word, words)
		PUSH(review->arena, keys, word);
	for (size_t i = trials->first; i < LESSER(review->findings.count, trials->first + MOST_WORDS);
	     i++) {
		string_list example =
			text_split(review->arena, review->findings.items[i]->rule->good, " ,:\n{}[]");
		EACH(word, example)
			if (strchr(word, '/'))
				string_list_add_once(review->arena, &keys, word);
	}
	return keys;
}

static void try_guesses(struct trials *trials, const struct shape *shape)
{
	struct review *review = trials->review;
	string_list words = text_split(review->arena, "large 1 true false", " ");
	for (size_t i = trials->first; i < review->findings.count; i++) {
		add_words_of(review->arena, review->findings.items[i]->message, &words);
		add_words_of(review->arena, review->findings.items[i]->hint, &words);
	}
	string_list keys = keys_to_add(trials, words);
	for (size_t turn = 0; turn < words.count && review->findings.count > trials->first; turn++) {
		struct guess guess = {words.items[turn], turn % 3 ? 1 : LARGE_NUMBER, turn, keys};
		struct node *copy = node_copy(&trials->scratch, review->root);
		assume_guess(&trials->scratch, copy, shape, &guess);
		run_trial(trials, review->setting, copy);
	}
}

void review_despite_unknowns(struct review *review, const struct checker *checker,
                             review_stages *stages)
{
	const struct node *root = review->root;
	const struct shape *shape = NULL;
	if (root->flags & NODE_TEMPLATED)
		shape = shape_of_object(checker->tables, &review->setting->releases, root);
	if (shape) {
		assume_plain_values((struct node *)root, shape);
		struct review assumed = review_begin(review->arena, review->setting, root);
		assumed.findings = review->findings;
		*review = assumed;
	}
	if (!review->object)
		return;
	struct trials trials = {.review = review, .first = review->findings.count, .stages = stages};
	stages(review);
	if (review->findings.count == trials.first)
		return;
	if (checker->scant)
		run_trial(&trials, checker->scant, root);
	if (has_telling_unknown(root))
		try_guesses(&trials, shape);
	arena_release(&trials.scratch);
}
