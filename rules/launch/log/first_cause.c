#include "rules/launch/log/first_cause.h"

#include "core/base/text.h"

enum {
	MOST_LINES = 8,
	STEPS_AFTER_A_CRASH = 2, /* that other ranks may still print */
	SECONDS_OF_ANOTHER_RUN = 120,
};

static enum line_role role_of(const struct fault *fault)
{
	return fault ? fault->signature->role : LINE_NAMES;
}

/* Whether it alone says that something is wrong. */
static bool is_trouble(const struct signature *signature)
{
	return signature->role == LINE_SUSPECT ? signature->traits & MAY_HANG
	                                       : signature->role > LINE_ERROR;
}

static const struct fault *highest_standing(const struct course *course)
{
	const struct fault *best = NULL;
	for (size_t i = 0; i < course->fault_count; i++) {
		const struct fault *fault = course->faults[i];
		if (is_trouble(fault->signature) && fault_stands(course, fault) &&
		    role_of(fault) > role_of(best))
			best = fault;
	}
	return best;
}

/* A rank that only lost its peer exits with status 1, and is not the one that the launcher blames.
 */
static bool is_bystander(const struct course *course, const struct fault *echo,
                         const struct fault *effect)
{
	if (role_of(echo) != LINE_ECHO || echo->signature->cause != CAUSE_WORKER_LOST ||
	    !text_equal(effect->signature->id, "rank-exited"))
		return false;
	for (size_t i = 0; i < course->fault_count; i++) {
		const char *rank = course->faults[i]->captures[CAPTURE_RANK];
		if (course->faults[i]->signature->traits & NAMES_FIRST && *rank && echo->ranks &&
		    !(echo->ranks & rank_bit((struct slice){rank, strlen(rank)})))
			return true;
	}
	return !text_equal(effect->captures[CAPTURE_NUMBER], "1");
}

static const struct fault *reason_for(const struct course *course, const struct fault *effect)
{
	const struct fault *best = NULL;
	for (size_t i = 0; effect && i < course->fault_count; i++) {
		const struct fault *fault = course->faults[i];
		uint64_t most = fault->signature->traits & BEFORE_STEPS ? 0 : STEPS_AFTER_A_CRASH;
		if (signature_explains(fault->signature, effect->signature) &&
		    !is_bystander(course, fault, effect) &&
		    fault->last.steps + most >= effect->last.steps && role_of(fault) > role_of(best))
			best = fault;
	}
	return best;
}

static const struct fault *first_with(const struct course *course, unsigned trait)
{
	for (size_t i = 0; i < course->fault_count; i++)
		if (course->faults[i]->signature->traits & trait && fault_stands(course, course->faults[i]))
			return course->faults[i];
	return NULL;
}

/* Other output came after it, but the run then failed in a way that it accounts for. */
static bool accounts_for(const struct course *course, const struct fault *fault,
                         const struct fault *best)
{
	uint64_t steps = steps_since(course, fault);
	if (role_of(fault) < (role_of(best) <= LINE_END ? LINE_ECHO : LINE_CRASH))
		return false;
	if (fault->signature->traits & BEFORE_STEPS)
		return !steps && (!best || best->signature->traits & BEFORE_STEPS);
	const struct fault *report = first_with(course, NAMES_FIRST);
	bool names_a_rank =
		report && !(report->signature->traits & BEFORE_STEPS) && role_of(best) != LINE_ECHO;
	return fault->is_uncaught || names_a_rank || steps <= STEPS_AFTER_A_CRASH;
}

static const struct fault *earlier_root(const struct course *course, const struct fault *best)
{
	const struct fault *root = NULL;
	for (size_t i = course->fault_count; i--;)
		if (accounts_for(course, course->faults[i], best) &&
		    role_of(course->faults[i]) > role_of(root))
			root = course->faults[i];
	return root;
}

/* The first line that looks like an error and is not recognised, from the run's last moments. */
static const struct fault *first_error(const struct course *course, bool has_failed)
{
	for (size_t i = 0; i < course->fault_count; i++) {
		const struct fault *fault = course->faults[i];
		if (role_of(fault) == LINE_ERROR &&
		    (has_failed ? steps_since(course, fault) <= STEPS_AFTER_A_CRASH
		                : fault_stands(course, fault)))
			return fault;
	}
	return NULL;
}

static void add_lines(struct arena *arena, const struct fault *fault, struct pod_log *log)
{
	string_list lines = text_split(arena, fault ? buffer_text(&fault->lines) : "", "\n");
	EACH(line, lines)
		if (log->lines.count < MOST_LINES)
			string_list_add_once(arena, &log->lines, line);
}

/* The launcher's report of who failed first fills in what the rank's own lines leave out. */
static label_set names_of(struct arena *arena, const struct course *course,
                          const struct fault *root, const struct fault *shown)
{
	const char *values[CAPTURE_COUNT];
	bool is_same_cause =
		role_of(shown) > LINE_END && shown->signature->cause == root->signature->cause;
	for (size_t i = 0; i < CAPTURE_COUNT; i++)
		values[i] = text_or(root->captures[i],
		                    is_same_cause && i != CAPTURE_NAME ? shown->captures[i] : "");
	bool is_of_a_rank = role_of(root) >= LINE_ECHO && !(root->signature->traits & MAY_HANG);
	for (size_t i = 0; is_of_a_rank && i < course->fault_count; i++) {
		const struct fault *report = course->faults[i];
		const char *rank = report->captures[CAPTURE_RANK], *host = report->captures[CAPTURE_HOST];
		if (!(report->signature->traits & NAMES_FIRST) || !fault_stands(course, report) ||
		    (*values[CAPTURE_RANK] && !text_equal(rank, values[CAPTURE_RANK])) ||
		    (*values[CAPTURE_HOST] && !same_host(host, values[CAPTURE_HOST])))
			continue;
		values[CAPTURE_RANK] = text_or(values[CAPTURE_RANK], rank);
		values[CAPTURE_HOST] = text_or(values[CAPTURE_HOST], host);
	}
	label_set names = {0};
	for (size_t i = 0; i < CAPTURE_COUNT; i++)
		if (*values[i])
			SPAN_APPEND(arena, names,
			            (struct label){capture_names[i], arena_strdup(arena, values[i])});
	return names;
}

void conclude_course(struct arena *arena, const struct course *course, bool has_failed,
                     struct pod_log *log)
{
	const struct fault *shown = highest_standing(course), *end = first_with(course, ENDS_RUN);
	log->last_line = course_time(course);
	bool hangs = shown && shown->signature->traits & MAY_HANG && !shown->is_raised;
	log->outcome = has_failed || end   ? LOG_ENDED
	               : hangs             ? LOG_HANGING
	               : shown             ? LOG_FAULTY
	               : course->now.steps ? LOG_TRAINING
	                                   : LOG_SILENT;
	if (log->outcome < LOG_FAULTY) {
		add_lines(arena, first_error(course, false), log);
		return;
	}
	const struct fault *root = shown, *other = reason_for(course, root);
	for (int depth = 0; other && depth < MOST_FAULTS; depth++, other = reason_for(course, root))
		root = other;
	other = role_of(shown) < LINE_CRASH ? earlier_root(course, root) : NULL;
	root = other ? other : root;
	if (role_of(root) <= LINE_END ||
	    (role_of(root) == LINE_VAGUE && root->signature->cause == CAUSE_PROGRAM_ERROR))
		add_lines(arena, first_error(course, true), log);
	add_lines(arena, root, log);
	if (role_of(root) <= LINE_END)
		return;
	add_lines(arena, shown, log);
	log->signature = root->signature->id;
	log->names = names_of(arena, course, root, shown);
	log->first_seen = root->first_seen;
	log->last_seen = root->last_seen;
}

static enum line_role weight_of(const struct pod_log *log)
{
	const struct signature *signature = signature_named(log->signature);
	return signature                   ? signature->role
	       : log->outcome == LOG_ENDED ? LINE_END
	       : log->lines.count          ? LINE_ERROR
	                                   : LINE_NAMES;
}

/* Another log shows that the job got past it, in the same run or a later one. */
static bool is_outlived(const struct pod_log *log, log_list logs)
{
	const struct signature *signature = signature_named(log->signature);
	EACH(other, logs) {
		const struct signature *later = signature_named(other->signature);
		bool got_going = other->outcome == LOG_TRAINING ||
		                 (later && later->role >= LINE_CRASH && !(later->traits & BEFORE_STEPS));
		int64_t lead = log->last_line && other->last_line ? other->last_line - log->last_line : 0;
		bool is_rerun = log->is_previous && !other->is_previous && other->outcome >= LOG_FAULTY &&
		                text_equal(log->container, other->container);
		if (other == log || !(got_going || is_rerun) || other->is_previous > log->is_previous)
			continue;
		if (signature && signature->traits & BEFORE_STEPS && lead >= 0)
			return true;
		if (other->outcome == LOG_TRAINING &&
		    (lead > SECONDS_OF_ANOTHER_RUN || log->is_previous > other->is_previous))
			return true;
	}
	return false;
}

static bool comes_first(const struct pod_log *log, const struct pod_log *best)
{
	if (!best || weight_of(log) != weight_of(best))
		return weight_of(log) > (best ? weight_of(best) : LINE_NAMES);
	if (log->is_previous != best->is_previous)
		return best->is_previous;
	return log->first_seen && log->first_seen < best->first_seen;
}

struct run_summary summarise_run(log_list logs)
{
	struct run_summary summary = {0};
	EACH(log, logs) {
		if (log->outcome >= LOG_FAULTY && is_outlived(log, logs))
			continue;
		summary.outcome = GREATER(summary.outcome, log->outcome);
		summary.root = comes_first(log, summary.root) ? log : summary.root;
	}
	summary.signature = summary.root ? signature_named(summary.root->signature) : NULL;
	const struct pod_log *effect = summary.signature ? summary.root : NULL;
	EACH(log, logs) {
		const struct signature *other = signature_named(log->signature);
		if (!effect || !other || summary.witness)
			continue;
		if (signature_explains(other, summary.signature))
			summary = (struct run_summary){summary.outcome, log, effect, other};
		else if (signature_explains(summary.signature, other))
			summary.witness = log;
	}
	return summary;
}
