#include "rules/launch/log/course.h"

#include <stdlib.h>

#include "core/base/escape.h"
#include "core/base/text.h"
#include "core/base/timestamp.h"

enum {
	LONGEST_QUOTE = 1024,
	LONGEST_LEAD_IN = 100, /* of a quoted line, before the part that matched */
	MOST_QUOTED_BYTES = 3 * LONGEST_QUOTE,
	MOST_HOSTS = 4, /* for which one signature is kept */
	LONGEST_NOTICE = 40,
	LINES_OF_DETAIL = 14,
	LINES_AFTER_NAMES = 3,
	SHORTEST_RULE = 40,
	/* Ranks print at once, so a few steps can arrive after the fault that ended them. */
	LATE_STEPS = 3,
	FORGOTTEN_AFTER_STEPS = 64,
	/* How many ordinary lines show that a run went on, if it prints no steps. */
	LINES_AFTER_ERROR = 5,
	LINES_AFTER_FAULT = 20,
	LINES_AFTER_END = 200,
};

uint64_t steps_since(const struct course *course, const struct fault *fault)
{
	return course->now.steps - fault->last.steps;
}

bool fault_stands(const struct course *course, const struct fault *fault)
{
	const struct signature *signature = fault->signature;
	uint64_t steps = steps_since(course, fault);
	uint64_t lines = course->now.ordinary_lines - fault->last.ordinary_lines;
	bool is_retried = course->now.hosts_reached > fault->last.hosts_reached;
	if (signature->traits & (MAY_HANG | FLEETING) || signature->role == LINE_SUSPECT)
		return !steps && !lines;
	if (signature->traits & BEFORE_STEPS)
		return !steps && lines < (is_retried ? 1 : LINES_AFTER_FAULT);
	if (signature->traits & ENDS_RUN || fault->is_uncaught)
		return steps <= (is_retried ? 0 : LATE_STEPS) && lines < LINES_AFTER_END;
	return !steps &&
	       lines < (signature->role == LINE_ERROR ? LINES_AFTER_ERROR : LINES_AFTER_FAULT);
}

static uint64_t value_of(struct slice digits)
{
	uint64_t number = 0;
	for (size_t i = 0; i < digits.length; i++)
		number = number * 10 + (uint64_t)(digits.start[i] - '0');
	return number;
}

uint64_t rank_bit(struct slice rank)
{
	return rank.length ? (uint64_t)1 << value_of(rank) % 64 : 0;
}

int64_t course_time(const struct course *course)
{
	return *course->time ? timestamp_parse(course->time) : 0;
}

static void free_fault(struct fault *fault)
{
	if (fault)
		buffer_release(&fault->lines);
	free(fault);
}

static void forget(struct course *course, size_t index)
{
	if (course->open_fault == course->faults[index])
		course->open_fault = NULL;
	free_fault(course->faults[index]);
	for (course->fault_count--; index < course->fault_count; index++)
		course->faults[index] = course->faults[index + 1];
}

static bool store(char *capture, struct slice text)
{
	if (*capture || !capture_is_plain(text.start, text.length))
		return false;
	memcpy(capture, text.start, text.length);
	return true;
}

/* Returns whether it learnt anything. */
static bool store_captures(struct fault *fault, const struct match *match)
{
	bool is_news = false;
	for (size_t i = 0; i < CAPTURE_COUNT; i++)
		is_news |= store(fault->captures[i], match->captures[i]);
	return is_news;
}

static void quote(struct fault *fault, struct slice line, size_t offset)
{
	size_t start = offset > LONGEST_LEAD_IN ? offset : 0;
	const char *space = start ? memchr(line.start, ' ', LONGEST_LEAD_IN) : NULL;
	while (start < line.length && (line.start[start] == ' ' || line.start[start] == '\t'))
		start++;
	if (fault->lines.length >= MOST_QUOTED_BYTES)
		return;
	if (space && space > line.start && space[-1] == ':')
		buffer_add_utf8(&fault->lines, line.start, (size_t)(space + 1 - line.start));
	buffer_add_text(&fault->lines, offset > LONGEST_LEAD_IN ? "... " : "");
	buffer_add_utf8(&fault->lines, line.start + start, LESSER(line.length - start, LONGEST_QUOTE));
	buffer_add_char(&fault->lines, '\n');
}

static bool slice_is(struct slice slice, const char *text)
{
	return strlen(text) == slice.length &&
	       (!slice.length || !memcmp(text, slice.start, slice.length));
}

/* One host may answer later while another never does, so a fault on the way to each is its own. */
static struct fault *earlier_like(struct course *course, const struct match *match)
{
	size_t hosts = 0;
	for (size_t i = 0; i < course->fault_count; i++) {
		struct fault *fault = course->faults[i];
		if (fault->signature != match->signature)
			continue;
		struct slice host = match->captures[CAPTURE_HOST];
		if (!fault_stands(course, fault))
			forget(course, i--);
		else if (!(fault->signature->traits & MAY_HANG) || ++hosts == MOST_HOSTS || !host.length ||
		         slice_is(host, fault->captures[CAPTURE_HOST]))
			return fault;
	}
	return NULL;
}

/* A root, then the launcher's end, and now another root: the launch was tried again. */
static void forget_failed_launch(struct course *course)
{
	size_t over = 0;
	bool has_root = false;
	for (size_t i = 0; i < course->fault_count; i++) {
		const struct signature *signature = course->faults[i]->signature;
		has_root |= signature->role == LINE_ROOT;
		if (has_root && signature->role == LINE_END && signature->traits & BEFORE_STEPS)
			over = i;
	}
	while (over--)
		if (course->faults[over]->signature->role == LINE_ROOT)
			forget(course, over);
}

/* The least telling makes way, unless that is the newcomer. */
static bool make_room(struct course *course, const struct signature *newcomer)
{
	size_t least = 0;
	for (size_t i = 0; i < course->fault_count; i++) {
		if (course->fault_count == MOST_FAULTS && !fault_stands(course, course->faults[i])) {
			forget(course, i);
			break;
		}
		least = course->faults[i]->signature->role <= course->faults[least]->signature->role
		            ? i
		            : least;
	}
	if (course->fault_count == MOST_FAULTS &&
	    (course->faults[least]->signature->role < newcomer->role || newcomer->traits & ENDS_RUN))
		forget(course, least);
	return course->fault_count < MOST_FAULTS;
}

static bool follows_names(const struct course *course)
{
	return course->named && course->now.lines - course->named->first_line <= LINES_AFTER_NAMES;
}

/* Returns whether it learnt anything. */
static bool adopt(struct fault *fault, const struct fault *other)
{
	struct match match = {0};
	for (size_t i = CAPTURE_RANK; i <= CAPTURE_HOST; i++)
		match.captures[i] = (struct slice){other->captures[i], strlen(other->captures[i])};
	return store_captures(fault, &match);
}

static struct fault *new_fault(struct course *course, const struct match *match,
                               const struct tagged_line *line)
{
	struct fault *fault = xcalloc(1, sizeof(*fault));
	const struct fault *named = course->named;
	store_captures(fault, match);
	if (match->signature->traits & NAMES_FIRST && follows_names(course)) {
		adopt(fault, named);
		if (named->first_line < course->now.lines)
			buffer_add_text(&fault->lines, buffer_text(&named->lines));
	}
	store(fault->captures[CAPTURE_RANK], line->rank);
	store(fault->captures[CAPTURE_HOST], line->host);
	quote(fault, line->text, match->signature->role == LINE_ERROR ? 0 : match->offset);
	fault->signature = match->signature;
	fault->first_line = course->now.lines;
	fault->first_seen = course_time(course);
	fault->is_uncaught = line->is_uncaught && match->signature->role >= LINE_ECHO;
	return fault;
}

/* A rank reports its own crash by its host, and the launcher then adds its number. */
static void complete(struct course *course, struct fault *fault, const struct match *match,
                     const struct tagged_line *line)
{
	if (!(fault->signature->traits & NAMES_FIRST) || !follows_names(course))
		return;
	struct fault *later = new_fault(course, match, line);
	const char *host = fault->captures[CAPTURE_HOST];
	if ((!*host || same_host(host, later->captures[CAPTURE_HOST])) && adopt(fault, later))
		buffer_add_text(&fault->lines, buffer_text(&later->lines));
	free_fault(later);
}

static void note_fault(struct course *course, const struct match *match,
                       const struct tagged_line *line)
{
	const struct signature *signature = match->signature;
	struct fault *fault = earlier_like(course, match);
	if (fault) {
		complete(course, fault, match, line);
	} else {
		if (signature->role == LINE_ROOT)
			forget_failed_launch(course);
		if (!make_room(course, signature))
			return;
		fault = course->faults[course->fault_count++] = new_fault(course, match, line);
		course->open_fault = signature->more ? fault : course->open_fault;
	}
	fault->is_raised |= course->in_traceback;
	fault->ranks |= rank_bit(line->rank);
	fault->last = course->last_trouble = course->now;
	fault->last_seen = signature->traits & REPEATS ? course_time(course) : fault->first_seen;
	if (course->follows_rule)
		course->notice_ends = course->now.lines + LONGEST_NOTICE;
}

static void note_names(struct course *course, const struct match *match, struct slice line)
{
	free_fault(course->named);
	course->named = xcalloc(1, sizeof(*course->named));
	course->named->first_line = course->now.lines;
	store_captures(course->named, match);
	quote(course->named, line, match->offset);
	if (course->follows_rule)
		course->notice_ends = course->now.lines + LONGEST_NOTICE;
}

static void note_reached(struct course *course, const struct match *match)
{
	char host[LONGEST_CAPTURE + 1] = {0};
	store(host, match->captures[CAPTURE_HOST]);
	course->now.hosts_reached++;
	for (size_t i = course->fault_count; i--;)
		if (signature_explains(match->signature, course->faults[i]->signature) &&
		    same_host(host, course->faults[i]->captures[CAPTURE_HOST]))
			forget(course, i);
}

/* Every rank may print the same step. */
static void note_step(struct course *course, const struct match *match)
{
	struct slice digits = match->captures[CAPTURE_NUMBER];
	uint64_t number = value_of(digits) + 1;
	course->now.steps += !digits.length || number != course->step_number;
	course->step_number = number;
	for (size_t i = course->fault_count; i--;)
		if (steps_since(course, course->faults[i]) > FORGOTTEN_AFTER_STEPS)
			forget(course, i);
}

static void note_details(struct course *course, struct matcher *matcher, struct slice line)
{
	struct fault *fault = course->open_fault;
	struct match match;
	if (course->now.lines - fault->first_line > LINES_OF_DETAIL)
		course->open_fault = NULL;
	else if (matcher_try_more(matcher, fault->signature, line, &match) &&
	         store_captures(fault, &match))
		quote(fault, line, match.offset);
}

/* A program that logs an error as a warning has dealt with it. */
static bool is_played_down(struct slice line, const struct match *match)
{
	static const char *const levels[] = {"WARN", "Warning", "warning", "INFO", "DEBUG"};
	for (size_t i = 0; match->signature->role >= LINE_CRASH && i < ARRAY_SIZE(levels); i++)
		if (memmem(line.start, match->offset, levels[i], strlen(levels[i])))
			return true;
	return false;
}

static bool is_worth_trying(const struct course *course, const struct signature *signature)
{
	if (signature->traits & AT_START && course->now.steps)
		return false;
	if (signature->role == LINE_STEP)
		return course->fault_count || !course->now.steps;
	if (signature->role == LINE_ERROR)
		return course->now.lines >= course->notice_ends;
	bool is_general = signature->role >= LINE_ECHO && signature->role <= LINE_CRASH;
	return !(course->in_aftermath && course->in_traceback && is_general);
}

/* Returns whether the line says no more than that. */
static bool note_match(struct course *course, const struct match *match,
                       const struct tagged_line *line)
{
	switch (match->signature->role) {
	case LINE_NAMES:
		note_names(course, match, line->text);
		return false;
	case LINE_TRACEBACK:
		break;
	case LINE_AFTERMATH:
		course->in_aftermath = true;
		break;
	case LINE_REACHED:
		note_reached(course, match);
		break;
	case LINE_STEP:
		note_step(course, match);
		break;
	default:
		note_fault(course, match, line);
	}
	return true;
}

/* The line's signature, or NULL. */
static const struct signature *match_line(struct course *course, struct matcher *matcher,
                                          const struct tagged_line *line)
{
	struct candidates candidates = matcher_candidates(matcher, line->text, course->in_traceback);
	struct match match;
	for (const struct signature *signature; (signature = matcher_next(matcher, &candidates));)
		if (is_worth_trying(course, signature) && matcher_try(matcher, line->text, &match) &&
		    !is_played_down(line->text, &match) && note_match(course, &match, line))
			return signature;
	return NULL;
}

static bool is_rule(struct slice line)
{
	size_t count = 0;
	while (count < line.length && line.start[count] == '-')
		count++;
	return count == line.length && count >= SHORTEST_RULE;
}

static bool is_ordinary(const struct course *course, struct matcher *matcher, struct slice line)
{
	bool matters =
		course->fault_count &&
		course->now.ordinary_lines - course->last_trouble.ordinary_lines < LINES_AFTER_END;
	return matters && course->now.lines >= course->notice_ends &&
	       matcher_finds_ordinary(matcher, line);
}

void course_add(struct course *course, struct matcher *matcher, const struct tagged_line *line)
{
	struct slice text = line->text;
	if (line->time.length && line->time.length < sizeof(course->time)) {
		memcpy(course->time, line->time.start, line->time.length);
		course->time[line->time.length] = '\0';
	}
	if (!text.length || (course->in_traceback && *text.start == ' '))
		return;
	course->now.lines++;
	if (is_rule(text)) {
		course->follows_rule = true;
		course->open_fault = NULL;
		course->notice_ends = 0;
		return;
	}
	if (course->open_fault)
		note_details(course, matcher, text);
	const struct signature *signature = match_line(course, matcher, line);
	bool opens_traceback = signature && signature->role == LINE_TRACEBACK;
	if (!signature && !course->in_traceback && is_ordinary(course, matcher, text))
		course->now.ordinary_lines++;
	if (course->in_traceback && !opens_traceback)
		course->in_aftermath = signature && signature->role == LINE_AFTERMATH;
	course->in_traceback = opens_traceback;
	course->follows_rule = false;
}

void course_release(struct course *course)
{
	while (course->fault_count)
		forget(course, course->fault_count - 1);
	free_fault(course->named);
}
