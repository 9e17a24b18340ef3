#include "rules/volcano/exposure.h"

#include "core/base/text.h"
#include "rules/admission/priority.h"
#include "rules/model/reports.h"
#include "rules/volcano/enqueue.h"
#include "rules/volcano/evictions.h"
#include "rules/volcano/gang.h"
#include "rules/volcano/proportion.h"
#include "rules/volcano/victims.h"

static struct gang *placed_gang(struct world *world, const struct job_state *job_state)
{
	EACH(gang, job_state->gangs)
		if (gang_is_volcanos(world, gang) && count_tasks(gang->tasks, TASK_BOUND))
			return gang;
	return NULL;
}

static const char *unread_input(const struct volcano_scheduler *scheduler)
{
	const struct snapshot *snapshot = scheduler->world->snapshot;
	if (!scheduler->config_is_known)
		return "Volcano's scheduler configuration";
	if (!snapshot_covers(snapshot, KIND_QUEUE, NULL) ||
	    !snapshot_covers(snapshot, KIND_POD, NULL) ||
	    !snapshot_covers(snapshot, KIND_POD_GROUP, NULL) ||
	    !snapshot_covers(snapshot, KIND_NODE, NULL))
		return "the whole cluster's queues, groups, pods and nodes";
	evicting_action_list actions = evicting_actions(scheduler);
	EACH(action, actions)
		if (unmodelled_in(scheduler, action))
			return arena_printf(&scheduler->world->cycle, "a model of %s %s", action->name,
			                    unmodelled_in(scheduler, action));
	return actions.count && !scheduler->release_is_known ? "Volcano's release" : NULL;
}

static bool takes_jobs(const struct session *session, const struct account *account)
{
	return !account->children.count && !text_equal(account->queue->meta.name, "root") &&
	       !queue_blocks_as_closed(session->rules, account->queue);
}

/* proportion gives a queue what others do not ask for, so its share is safe only if they all do. */
static struct session *contested_session(struct volcano_scheduler *scheduler,
                                         const struct gang *gang)
{
	struct session *latest = scheduler->session, *session = session_open(scheduler);
	struct queue_sums *queue_sums = session_queue_sums(session, "proportion");
	scheduler->session = latest;
	if (!queue_sums)
		return session;
	EACH(account, queue_sums->accounts) {
		if (account == queue_account(queue_sums, gang_queue(session->world, gang)) ||
		    !takes_jobs(session, account))
			continue;
		account->is_in_use = true;
		account->request = session->total;
	}
	proportion_share_out(queue_sums, NULL);
	return session;
}

struct inquiry {
	struct session *session;
	struct gang *gang;
	task_list placed;
	struct exposure exposure;
};

static void note_protection(struct inquiry *inquiry, struct grounds grounds)
{
	EACH_AT(known, inquiry->exposure.protections)
		if (known->ground == grounds.ground && text_equal(known->setting, grounds.setting))
			return;
	if (grounds.ground && grounds.ground != GROUND_WITHIN_DESERVED &&
	    grounds.ground != GROUND_NO_LOWER_PRIORITY)
		PUSH(inquiry->session->arena, inquiry->exposure.protections, grounds);
}

/* The most pods that the action would take for a job of that queue and priority. */
static size_t pods_at_risk(struct inquiry *inquiry, struct bid *bid, const struct account *account,
                           int64_t priority)
{
	struct party rival = {.account = account, .priority = priority};
	bid->party = &rival;
	EACH(task, inquiry->placed) {
		struct opinion opinion = opinion_on(bid, task);
		if (opinion.allows)
			draft_evict(bid->draft, task, opinion.grounds);
		else if (opinion.grounds.ground != GROUND_LOSES_SHARE)
			note_protection(inquiry, opinion.grounds);
	}
	size_t pods = bid->draft->moves.count;
	draft_undo(bid->draft, 0);
	bid->party = NULL;
	return pods;
}

static struct rival rival_within(struct inquiry *inquiry, struct bid *bid)
{
	struct session *session = inquiry->session;
	const struct party *party = party_of(bid->draft, inquiry->gang);
	struct rival rival = {.least_priority = ANY_PRIORITY};
	PUSH(session->arena, rival.queues, party->account->queue->meta.name);
	rival.pods = pods_at_risk(inquiry, bid, party->account, party->priority);
	if (rival.pods)
		return rival;
	rival.least_priority = party->priority + 1;
	priority_class_list classes =
		classes_above(session->arena, session->world->snapshot, party->priority);
	EACH(higher, classes)
		PUSH(session->arena, rival.classes, higher->meta.name);
	bool is_outranked = classes.count ||
	                    priority_of_class(session->world->snapshot, NULL) > party->priority ||
	                    !snapshot_covers(session->world->snapshot, KIND_PRIORITY_CLASS, NULL);
	if (is_outranked && session->scheduler->reads_priority_classes)
		rival.pods = pods_at_risk(inquiry, bid, party->account, rival.least_priority);
	return rival;
}

/* Whether the queue may reclaim for the least that a pod can ask of something which the job holds.
 */
static bool may_reclaim(const struct inquiry *inquiry, struct bid *bid,
                        const struct account *account)
{
	struct party rival = {.account = account};
	struct vector wanted = tasks_demand(inquiry->placed);
	EACH_DIMENSION(d, vector_keys(&wanted))
		wanted.at[d] = wanted.at[d] > 0 && d != DIM_PODS;
	bid->party = &rival;
	bool is_barred = bar_to_reclaim_of(bid, &wanted).ground;
	bid->party = NULL;
	return !is_barred;
}

static struct rival rival_elsewhere(struct inquiry *inquiry, struct bid *bid)
{
	struct session *session = inquiry->session;
	struct rival rival = {.least_priority = ANY_PRIORITY};
	EACH(account, session->main->accounts) {
		if (account == gang_account(session, inquiry->gang) || !takes_jobs(session, account) ||
		    !may_reclaim(inquiry, bid, account))
			continue;
		size_t pods = pods_at_risk(inquiry, bid, account, 0);
		if (pods)
			PUSH(session->arena, rival.queues, account->queue->meta.name);
		rival.pods = GREATER(rival.pods, pods);
	}
	return rival;
}

static void add_rivals(struct inquiry *inquiry)
{
	struct session *session = inquiry->session;
	struct draft *draft = draft_open(session);
	evicting_action_list actions = evicting_actions(session->scheduler);
	EACH(action, actions) {
		struct bid bid = bid_open(draft, action, session->arena);
		struct rival rival =
			action->crosses_queues ? rival_elsewhere(inquiry, &bid) : rival_within(inquiry, &bid);
		rival.rule = action->name;
		rival.queue_kind = KIND_QUEUE;
		if (rival.pods)
			PUSH(session->arena, inquiry->exposure.rivals, rival);
	}
}

void volcano_add_exposure(struct world *world, const struct job_state *job_state,
                          exposure_list *exposures)
{
	struct gang *gang = placed_gang(world, job_state);
	if (!gang)
		return;
	struct volcano_scheduler *scheduler = volcano_for_gang(world, gang);
	struct inquiry inquiry = {.gang = gang,
	                          .exposure = {.by = "Volcano", .unread = unread_input(scheduler)}};
	struct session *session = inquiry.session = contested_session(scheduler, gang);
	const struct account *account = gang_account(session, gang);
	EACH(task, gang->tasks)
		if (task->state == TASK_BOUND && task->node_state)
			PUSH(&world->cycle, inquiry.placed, task);
	if (account && !inquiry.exposure.unread) {
		struct vector held = tasks_demand(inquiry.placed);
		if (session->main->plugin)
			inquiry.exposure.borrowing =
				standing_of(session, account, demand_of(&world->cycle, &held));
		if (text_equal(session->main->plugin, "proportion"))
			inquiry.exposure.borrowing.setting = "once every queue asks";
		add_rivals(&inquiry);
	}
	PUSH(&world->cycle, *exposures, inquiry.exposure);
}

static const struct evicting_action *action_in(const char *message)
{
	static const char *const names[] = {"gangpreempt", "gangreclaim", "preempt", "reclaim"};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (message_says(message, names[i]))
			return evicting_action_named(names[i]);
	return NULL;
}

/* Its pod was promised a node, or was waiting at the time and got one soon after. */
static bool gained_room(const struct gang *gang, int64_t when)
{
	EACH(task, gang->tasks) {
		const struct pod *pod = task->pod;
		if (pod && pod->meta.created <= when &&
		    (pod->node_name
		         ? pod_placed_at(pod) >= when && pod_placed_at(pod) <= when + PATIENCE_SECONDS
		         : pod->nominated_node != NULL))
			return true;
	}
	return false;
}

/* Volcano records no beneficiary. NULL unless just one job fits the rule and the time. */
static const struct job_state *likely_beneficiary(struct world *world, const struct gang *victim,
                                                  const struct evicting_action *action,
                                                  int64_t when)
{
	const struct job_state *found = NULL;
	EACH(gang, world->gangs) {
		if (gang == victim || !gang_is_in_session(gang) || !gained_room(gang, when) ||
		    text_equal(gang_queue(world, gang), gang_queue(world, victim)) ==
		        action->crosses_queues)
			continue;
		if (found)
			return NULL;
		found = gang->job_state;
	}
	return found;
}

bool volcano_find_past_eviction(struct world *world, const struct job_state *job_state,
                                struct past_eviction *past)
{
	const struct event *event = latest_event_on_any_pod(world, job_state, "Evict");
	const char *message = event ? event->message : NULL;
	*past = (struct past_eviction){.by = "Volcano", .when = event ? event->last_seen : 0};
	EACH(task, job_state->tasks) {
		const struct condition *ready =
			task->pod ? object_condition(&task->pod->meta, "Ready") : NULL;
		if (ready && text_equal(ready->reason, "Evict") && ready->since >= past->when) {
			message = text_or(ready->message, "");
			past->when = ready->since;
		}
	}
	const struct evicting_action *action = action_in(message);
	if (!action)
		return false;
	past->rule = action->name;
	past->is_inferred = true;
	if (job_state->gangs.count)
		past->beneficiary =
			likely_beneficiary(world, job_state->gangs.items[0], action, past->when);
	return true;
}
