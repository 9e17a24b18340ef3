#include "rules/launch/log/matcher.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <assert.h>
#include <pcre2.h>

#include "core/base/text.h"

enum { HASHED_BYTES = sizeof(uint32_t), HASH_BITS = 16, MOST_GROUPS = 32, MOST_STEPS = 200000 };

static const char NOT_ORDINARY[] =
	"(?i)^\\W*$|^\\s|^(?:[*=@+]|\\[(?:mpiexec|proxy|bstrap)[:@]|frame "
	"#|wandb:|debug\\d:|\\[?[WE]\\d* )"
	"|\\[0x|err|warn|fail|fatal|denied|refused|closed|reset|unable|cannot|can't|not |no such|retry"
	"|wait|sleep|exit|exception|abort|kill|signal|time.?out|timed out|resolv|help message|known "
	"hosts"
	"|private key|permissions|disconnect|server listening";

struct clue {
	const char *text;
	uint16_t length, signature;
	uint16_t next; /* with the same hash; 0 for none */
};

struct compiled {
	pcre2_code *code;
	int groups[CAPTURE_COUNT];
};

struct row {
	const struct signature *signature;
	struct compiled pattern, unless, more;
};

struct matcher {
	struct arena *arena;
	uint16_t first_clue[1 << HASH_BITS]; /* by the hash of a clue's first four bytes */
	LIST(struct clue) clues;
	struct row rows[MOST_SIGNATURES], *taken;
	struct candidates after_traceback;
	struct compiled not_ordinary;
	pcre2_match_data *data;
	pcre2_match_context *limits;
};

static size_t hash_at(const char *text)
{
	uint32_t bytes;
	memcpy(&bytes, text, sizeof(bytes));
	return bytes * 2654435761U >> (32 - HASH_BITS);
}

static void add_candidate(struct candidates *candidates, size_t index)
{
	candidates->words[index / 64] |= (uint64_t)1 << index % 64;
}

static void add_clues(struct matcher *matcher, const char *clues, size_t index)
{
	for (size_t length; *clues; clues += length + (clues[length] == '|')) {
		length = strcspn(clues, "|");
		assert(length >= HASHED_BYTES);
		uint16_t *first = &matcher->first_clue[hash_at(clues)];
		PUSH(matcher->arena, matcher->clues,
		     (struct clue){clues, (uint16_t)length, (uint16_t)index, *first});
		*first = (uint16_t)(matcher->clues.count - 1);
	}
}

struct matcher *matcher_open(struct arena *arena)
{
	struct matcher *matcher = NEW(arena, struct matcher);
	matcher->arena = arena;
	matcher->data = pcre2_match_data_create(MOST_GROUPS, NULL);
	matcher->limits = pcre2_match_context_create(NULL);
	pcre2_set_match_limit(matcher->limits, MOST_STEPS);
	PUSH(arena, matcher->clues, (struct clue){0});
	const struct signature *signature;
	for (size_t i = 0; (signature = signature_at(i)); i++) {
		assert(i < MOST_SIGNATURES);
		matcher->rows[i].signature = signature;
		if (signature->traits & ENDS_TRACEBACK)
			add_candidate(&matcher->after_traceback, i);
		else
			add_clues(matcher, signature->clues, i);
	}
	return matcher;
}

void matcher_close(struct matcher *matcher)
{
	for (size_t i = 0; i < MOST_SIGNATURES; i++) {
		pcre2_code_free(matcher->rows[i].pattern.code);
		pcre2_code_free(matcher->rows[i].unless.code);
		pcre2_code_free(matcher->rows[i].more.code);
	}
	pcre2_code_free(matcher->not_ordinary.code);
	pcre2_match_data_free(matcher->data);
	pcre2_match_context_free(matcher->limits);
}

static void add_clues_at(const struct matcher *matcher, struct slice line, size_t at,
                         struct candidates *found)
{
	for (size_t next = matcher->first_clue[hash_at(line.start + at)]; next;) {
		const struct clue *clue = &matcher->clues.items[next];
		size_t last = clue->length - 1;
		if (at + last < line.length && line.start[at + last] == clue->text[last] &&
		    (clue->length == HASHED_BYTES ? !memcmp(line.start + at, clue->text, HASHED_BYTES)
		                                  : !memcmp(line.start + at, clue->text, last)))
			add_candidate(found, clue->signature);
		next = clue->next;
	}
}

struct candidates matcher_candidates(const struct matcher *matcher, struct slice line,
                                     bool ends_traceback)
{
	struct candidates found = ends_traceback ? matcher->after_traceback : (struct candidates){0};
	size_t places = line.length < HASHED_BYTES ? 0 : line.length - HASHED_BYTES + 1;
	const uint16_t *first = matcher->first_clue;
	for (size_t at = 0; at < places; at++) {
		/* A clue starts in few places, and one branch for four of them halves the time. */
		for (const char *text = line.start + at; at + 4 < places; at += 4, text += 4)
			if (first[hash_at(text)] | first[hash_at(text + 1)] | first[hash_at(text + 2)] |
			    first[hash_at(text + 3)])
				break;
		while (at + 1 < places && !first[hash_at(line.start + at)])
			at++;
		add_clues_at(matcher, line, at, &found);
	}
	return found;
}

const struct signature *matcher_next(struct matcher *matcher, struct candidates *candidates)
{
	for (size_t i = 0; i < ARRAY_SIZE(candidates->words); i++) {
		uint64_t *word = &candidates->words[i];
		if (*word) {
			matcher->taken = &matcher->rows[i * 64 + (size_t)__builtin_ctzll(*word)];
			*word &= *word - 1;
			return matcher->taken->signature;
		}
	}
	return NULL;
}

static void compile(struct compiled *compiled, const char *source)
{
	compiled->code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, 0, &(int){0},
	                               &(PCRE2_SIZE){0}, NULL);
	assert(compiled->code);
	pcre2_jit_compile(compiled->code, PCRE2_JIT_COMPLETE);
	for (size_t i = 0; i < CAPTURE_COUNT; i++)
		compiled->groups[i] =
			pcre2_substring_number_from_name(compiled->code, (PCRE2_SPTR)capture_names[i]);
}

static bool run(struct matcher *matcher, struct compiled *compiled, const char *source,
                struct slice line, struct match *match)
{
	if (!compiled->code)
		compile(compiled, source);
	int count = pcre2_match(compiled->code, (PCRE2_SPTR)line.start, line.length, 0, 0,
	                        matcher->data, matcher->limits);
	if (count <= 0)
		return false;
	const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(matcher->data);
	match->offset = ends[0];
	for (size_t i = 0; i < CAPTURE_COUNT; i++) {
		int group = compiled->groups[i];
		const PCRE2_SIZE *pair = group > 0 && group < count ? ends + 2 * (size_t)group : NULL;
		bool is_set = pair && pair[0] != PCRE2_UNSET;
		match->captures[i] =
			is_set ? (struct slice){line.start + pair[0], pair[1] - pair[0]} : (struct slice){0};
	}
	return true;
}

/* The clues as alternatives, each taken literally. */
static const char *literal_pattern(struct arena *arena, const char *clues)
{
	string_list each = text_split(arena, clues, "|");
	const char *pattern = "";
	EACH(clue, each)
		pattern = arena_printf(arena, "%s%s\\Q%s\\E", pattern, *pattern ? "|" : "", clue);
	return pattern;
}

bool matcher_try(struct matcher *matcher, struct slice line, struct match *match)
{
	struct row *row = matcher->taken;
	const char *source = row->signature->pattern;
	if (!source && !row->pattern.code)
		source = literal_pattern(matcher->arena, row->signature->clues);
	match->signature = row->signature;
	const char *unless = row->signature->unless;
	return run(matcher, &row->pattern, source, line, match) &&
	       !(unless && run(matcher, &row->unless, unless, line, &(struct match){0}));
}

bool matcher_try_more(struct matcher *matcher, const struct signature *signature, struct slice line,
                      struct match *match)
{
	struct row *row = matcher->rows;
	while (row->signature != signature)
		row++;
	return run(matcher, &row->more, signature->more, line, match);
}

bool matcher_finds_ordinary(struct matcher *matcher, struct slice line)
{
	return !run(matcher, &matcher->not_ordinary, NOT_ORDINARY, line, &(struct match){0});
}
