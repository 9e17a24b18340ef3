#include "kubectl-mpijob/diagnose/stages/protection.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/stages/grounds.h"
#include "kubectl-mpijob/diagnose/stages/holders.h"
#include "rules/simulation/evictors.h"

enum { SHOWN_PROTECTIONS = 4, SHOWN_NAMES = 4 };

void explain_futile_eviction(struct findings *findings, struct cause *cause,
                             const struct futile_eviction *futile)
{
	size_t pods = futile->evictable_pods, count = futile->protections.count;
	if (futile->barred.ground)
		add_detail(findings, cause, "%s evicts nothing for it: %s", futile->by,
		           grounds_text(findings, &futile->barred));
	else if (pods)
		add_detail(findings, cause,
		           "eviction cannot help: the %zu pod%s that %s may evict would not free enough",
		           pods, plural(pods), futile->by);
	else
		add_detail(findings, cause, "eviction cannot help: no pod is one that %s may evict for it",
		           futile->by);
	for (size_t i = 0; i < LESSER(count, SHOWN_PROTECTIONS); i++) {
		const struct protection *protection = &futile->protections.items[i];
		add_detail(findings, cause, "%s is protected: %s",
		           holder_of(findings, protection->holder, 0).title,
		           grounds_text(findings, &protection->grounds));
	}
	if (count > SHOWN_PROTECTIONS)
		add_detail(findings, cause, "and so %s %zu more",
		           count == SHOWN_PROTECTIONS + 1 ? "is" : "are", count - SHOWN_PROTECTIONS);
}

static const char *quoted_names(struct findings *findings, string_list names)
{
	string_list quoted = {0};
	EACH(name, names)
		PUSH(findings->arena, quoted, say(findings, "\"%s\"", name));
	return text_join(findings->arena, quoted, " or ", SHOWN_NAMES);
}

static const char *rival_text(struct findings *findings, const struct rival *rival)
{
	const char *who = "a job";
	if (rival->queues.count)
		who = say(findings, "%s in %s %s", who, kind_info(rival->queue_kind)->name,
		          quoted_names(findings, rival->queues));
	if (rival->least_priority != ANY_PRIORITY)
		who =
			say(findings, "%s with a priority of %" PRId64 " or more", who, rival->least_priority);
	if (rival->classes.count)
		who = say(findings, "%s, as in class %s,", who, quoted_names(findings, rival->classes));
	return say(findings, "%s can evict %s (%s)", who,
	           rival->pods ? say(findings, "up to %zu of its pods", rival->pods) : "it",
	           rival->rule);
}

static struct eviction_risk risk_of(struct findings *findings, const struct exposure *exposure)
{
	struct arena *arena = findings->arena;
	struct eviction_risk risk = {exposure->by, ANSWER_UNKNOWN, ANSWER_UNKNOWN, {0}};
	enum ground borrowing = exposure->borrowing.ground;
	if (exposure->unread) {
		PUSH(arena, risk.details, say(findings, "unknown without %s", exposure->unread));
		return risk;
	}
	bool borrows = borrowing == GROUND_BORROWING || borrowing == GROUND_BEYOND_DESERVED;
	risk.is_borrowing = borrows ? ANSWER_YES : ANSWER_NO;
	risk.is_evictable = exposure->rivals.count ? ANSWER_YES : ANSWER_NO;
	if (borrowing)
		PUSH(arena, risk.details,
		     say(findings, "it is %sborrowing: %s", borrows ? "" : "not ",
		         grounds_text(findings, &exposure->borrowing)));
	EACH_AT(rival, exposure->rivals)
		PUSH(arena, risk.details, rival_text(findings, rival));
	if (!exposure->rivals.count)
		PUSH(arena, risk.details, "no job can evict it");
	EACH_AT(grounds, exposure->protections)
		PUSH(arena, risk.details,
		     say(findings, "in its favour, %s", grounds_text(findings, grounds)));
	return risk;
}

void describe_exposure(struct findings *findings)
{
	exposure_list exposures = find_exposures(findings->world, findings->job_state);
	EACH_AT(exposure, exposures)
		PUSH(findings->arena, findings->diagnosis->risks, risk_of(findings, exposure));
}
