#include <math.h>

#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "rules/volcano/hierarchy.h"

enum queue_field { CAPABILITY, DESERVED, GUARANTEE };
static const char *const FIELD_PATHS[] = {"capability", "deserved", "guarantee/resource"};

struct lowering {
	struct findings *findings;
	const struct queue_sums *queue_sums;
	struct remedy remedy;
	enum queue_field field;
	const char *resource;
	string_list said;
};

static const struct amount *written(const struct queue *queue, enum queue_field field,
                                    const char *resource)
{
	return resources_find(field == CAPABILITY ? queue->capability
	                      : field == DESERVED ? queue->deserved
	                                          : queue->guarantee,
	                      resource);
}

static double amount_of(const struct lowering *lowering, const struct account *account)
{
	const struct amount *amount = written(account->queue, lowering->field, lowering->resource);
	return amount ? quantity_real(amount->value) : 0;
}

static void take_from_children(struct lowering *lowering, const struct account *parent,
                               const struct account *spared, double excess);

/* Children first, and the smaller fields before the larger, as the webhook wants them. A negative
 * amount removes the entry. */
static void lower_to(struct lowering *lowering, const struct account *account, double units)
{
	double children = 0;
	EACH(child, account->children) {
		children += amount_of(lowering, child);
		if (units < 0 || (lowering->field == CAPABILITY && amount_of(lowering, child) > units))
			lower_to(lowering, child, units);
	}
	if (units >= 0 && lowering->field != CAPABILITY && children > units)
		take_from_children(lowering, account, NULL, children - units);
	for (enum queue_field field = lowering->field; field <= GUARANTEE; field++) {
		const struct amount *amount = written(account->queue, field, lowering->resource);
		if (amount && quantity_real(amount->value) > units &&
		    (field == lowering->field || lowering->field == DESERVED || units >= 0))
			edit_queue(lowering->findings, &lowering->remedy, account->queue, FIELD_PATHS[field],
			           lowering->resource, units);
	}
}

static void lower_and_say(struct lowering *lowering, const struct account *account, double units)
{
	struct findings *findings = lowering->findings;
	/* A device's entry of 0 trips older releases, so it goes altogether. */
	lower_to(lowering, account, units > 0 ? units : -1);
	PUSH(findings->arena, lowering->said,
	     say(findings, "\"%s\" to %s", account->queue->meta.name,
	         units > 0 ? quantity_value(findings, lowering->resource, units)->text : "none"));
}

static void take_from_children(struct lowering *lowering, const struct account *parent,
                               const struct account *spared, double excess)
{
	struct map done = {0};
	double step = text_equal(lowering->resource, "cpu")   ? 0.001
	              : resource_is_bytes(lowering->resource) ? 0x1p20
	                                                      : 1;
	while (excess > 0) {
		const struct account *largest = NULL;
		EACH(account, lowering->queue_sums->accounts)
			if (account->parent == parent && account != spared && !map_get_at(&done, account) &&
			    amount_of(lowering, account) > (largest ? amount_of(lowering, largest) : 0))
				largest = account;
		if (!largest)
			return;
		map_put_at(lowering->findings->arena, &done, largest, largest);
		double has = amount_of(lowering, largest),
			   left = floor(fmax(has - excess, 0) / step + 1e-6) * step;
		lower_and_say(lowering, largest, left);
		excess -= has - left;
	}
}

static struct lowering begin_lowering(struct findings *findings,
                                      const struct queue_sums *queue_sums, enum queue_field field,
                                      int dimension)
{
	return (struct lowering){
		.findings = findings,
		.queue_sums = queue_sums,
		.remedy = {.actor = BY_ADMINISTRATOR},
		.field = field,
		.resource = say(findings, "%s", queue_sums->rules->dimensions->names[dimension])};
}

static void finish_lowering(struct lowering *lowering, struct cause *cause)
{
	static const char *const names[] = {"capability", "deserved", "guarantee"};
	struct findings *findings = lowering->findings;
	lowering->remedy.summary =
		say(findings, "lower the %s %s of %s", lowering->resource, names[lowering->field],
	        text_join(findings->arena, lowering->said, " and ", 3));
	if (lowering->remedy.edits.count)
		PUSH(findings->arena, cause->remedies, lowering->remedy);
}

void propose_lower_guarantees(struct findings *findings, struct cause *cause,
                              const struct queue_sums *queue_sums, const struct account *parent,
                              const struct account *spared, int dimension, double units)
{
	struct lowering lowering = begin_lowering(findings, queue_sums, GUARANTEE, dimension);
	take_from_children(&lowering, parent, spared, units);
	finish_lowering(&lowering, cause);
}

static void propose_for_sums(struct findings *findings, struct cause *cause,
                             const struct queue_sums *queue_sums, const struct stop *stop)
{
	enum queue_field field = stop->reason == STOP_CHILD_CAPABILITY        ? CAPABILITY
	                         : stop->reason == STOP_CHILDREN_DESERVE_MORE ? DESERVED
	                                                                      : GUARANTEE;
	const struct account *parent = queue_account(queue_sums, stop->queue->meta.name);
	struct lowering lowering = begin_lowering(findings, queue_sums, field, stop->dimension);
	double wanted = dimension_units(stop->dimension, stop->wanted),
		   limit = dimension_units(stop->dimension, stop->limit), children = 0;
	EACH(child, parent->children)
		children += amount_of(&lowering, child);
	bool can_raise = parent->parent && wanted > 0 && stop->defect != DESERVED_CLAMPED_TO_REQUEST;
	if (can_raise) {
		double units = field == CAPABILITY ? wanted : fmax(wanted, children);
		edit_queue(findings,
		           add_remedy(findings, cause, BY_ADMINISTRATOR,
		                      "give \"%s\" the %s that its children have", stop->queue->meta.name,
		                      say_amount(findings, lowering.resource, units)),
		           stop->queue, FIELD_PATHS[field], lowering.resource, units);
	}
	if (stop->defect == DESERVED_CLAMPED_TO_REQUEST && wanted <= 0)
		edit_queue(findings,
		           add_remedy(findings, cause, BY_ADMINISTRATOR,
		                      "guarantee \"%s\" 1 %s, so that its entry is kept",
		                      stop->queue->meta.name, lowering.resource),
		           stop->queue, FIELD_PATHS[GUARANTEE], lowering.resource, 1);
	if (field == CAPABILITY) {
		lower_and_say(&lowering, queue_account(queue_sums, stop->child->meta.name), limit);
	} else if (limit > 0) {
		take_from_children(&lowering, parent, NULL, fmax(wanted, children) - limit);
	} else {
		EACH(child, parent->children)
			if (written(child->queue, field, lowering.resource))
				lower_and_say(&lowering, child, 0);
	}
	finish_lowering(&lowering, cause);
}

static void propose_moving(struct findings *findings, struct cause *cause,
                           const struct queue_sums *queue_sums, const struct stop *stop)
{
	const struct account *leaf = queue_account(queue_sums, stop->queue->meta.name);
	struct findings other = *findings;
	other.job_state = stop->gang->job_state;
	while (leaf->children.count)
		leaf = leaf->children.items[0];
	size_t first = cause->remedies.count;
	if ((other.job_state == findings->job_state || !count_running_pods(other.job_state)) &&
	    (!other.job_state->job || other.job_state->job->state < JOB_RUNNING))
		propose_other_queue(&other, cause, leaf->queue->meta.name);
	const char *title = object_title(findings->arena, other.job_state->subject);
	if (other.job_state != findings->job_state && cause->remedies.count > first) {
		cause->remedies.items[first].actor = BY_ADMINISTRATOR;
		cause->remedies.items[first].summary =
			say(findings, "move %s to queue \"%s\"", title, leaf->queue->meta.name);
	}
	if (other.job_state == findings->job_state)
		return;
	bool is_over = other.job_state->job && other.job_state->job->state >= JOB_SUCCEEDED;
	struct edit aside =
		is_over && !count_running_pods(other.job_state)
			? (struct edit){.action = EDIT_DELETE, .target = &stop->gang->group->meta}
			: setting_aside(findings, other.job_state);
	if (!aside.target) {
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "wait for %s to end, and keep jobs out of \"%s\"", title,
		           stop->queue->meta.name);
		return;
	}
	struct remedy *remedy =
		aside.action == EDIT_DELETE
			? add_remedy(findings, cause, BY_ADMINISTRATOR, "delete the leftover %s",
	                     object_title(findings->arena, aside.target))
			: add_remedy(findings, cause, BY_ADMINISTRATOR, "suspend %s, which can never start",
	                     title);
	PUSH(findings->arena, remedy->edits, aside);
}

void propose_for_stop(struct findings *findings, struct cause *cause, const struct stop *stop)
{
	const struct session *session = examined_scheduler(findings)->session;
	const struct queue_sums *queue_sums = session->main;
	EACH(other, session->all_sums)
		if (other->stop.reason == stop->reason)
			queue_sums = other;
	switch (stop->reason) {
	case STOP_PARENT_MISSING:
	case STOP_PARENT_CYCLE:
		add_edit(findings,
		         add_remedy(findings, cause, BY_ADMINISTRATOR, "put \"%s\" under root",
		                    stop->queue->meta.name),
		         EDIT_PATCH, &stop->queue->meta, "/spec/parent",
		         node_new_string(findings->arena, "root"));
		break;
	case STOP_GROUP_IN_PARENT:
		propose_moving(findings, cause, queue_sums, stop);
		break;
	case STOP_CRASH:
		if (stop->queue)
			propose_lower_guarantees(findings, cause, queue_sums,
			                         stop->defect == TREE_GUARANTEES_CAN_CRASH
			                             ? queue_account(queue_sums, stop->queue->meta.name)
			                             : NULL,
			                         NULL, stop->dimension,
			                         dimension_units(stop->dimension, stop->wanted - stop->limit));
		break;
	default:
		propose_for_sums(findings, cause, queue_sums, stop);
	}
}
