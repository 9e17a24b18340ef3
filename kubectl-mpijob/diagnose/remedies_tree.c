#include <math.h>

#include "core/text.h"
#include "kubectl-mpijob/diagnose/limits.h"
#include "kubectl-mpijob/diagnose/remedies.h"
#include "rules/volcano/hierarchy.h"

enum queue_field { CAPABILITY, DESERVED, GUARANTEE };
static const char *const FIELD_PATHS[] = {"capability", "deserved", "guarantee/resource"};

struct lowering {
	struct inquiry *inquiry;
	const struct ledger *ledger;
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
			edit_queue(lowering->inquiry, &lowering->remedy, account->queue, FIELD_PATHS[field],
			           lowering->resource, units);
	}
}

static void lower_and_say(struct lowering *lowering, const struct account *account, double units)
{
	struct inquiry *inquiry = lowering->inquiry;
	/* A device's entry of 0 trips older releases, so it goes altogether. */
	lower_to(lowering, account, units > 0 ? units : -1);
	PUSH(inquiry->arena, lowering->said,
	     say(inquiry, "\"%s\" to %s", account->queue->meta.name,
	         units > 0 ? quantity_value(inquiry, lowering->resource, units)->text : "none"));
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
		EACH(account, lowering->ledger->accounts)
			if (account->parent == parent && account != spared && !map_get_at(&done, account) &&
			    amount_of(lowering, account) > (largest ? amount_of(lowering, largest) : 0))
				largest = account;
		if (!largest)
			return;
		map_put_at(lowering->inquiry->arena, &done, largest, largest);
		double has = amount_of(lowering, largest),
			   left = floor(fmax(has - excess, 0) / step + 1e-6) * step;
		lower_and_say(lowering, largest, left);
		excess -= has - left;
	}
}

static struct lowering begin_lowering(struct inquiry *inquiry, const struct ledger *ledger,
                                      enum queue_field field, int dimension)
{
	return (struct lowering){.inquiry = inquiry,
	                         .ledger = ledger,
	                         .remedy = {.actor = BY_ADMINISTRATOR},
	                         .field = field,
	                         .resource =
	                             say(inquiry, "%s", ledger->rules->dimensions->names[dimension])};
}

static void finish_lowering(struct lowering *lowering, struct cause *cause)
{
	static const char *const names[] = {"capability", "deserved", "guarantee"};
	struct inquiry *inquiry = lowering->inquiry;
	lowering->remedy.summary =
		say(inquiry, "lower the %s %s of %s", lowering->resource, names[lowering->field],
	        text_join(inquiry->arena, lowering->said, " and ", 3));
	if (lowering->remedy.edits.count)
		PUSH(inquiry->arena, cause->remedies, lowering->remedy);
}

void propose_lower_guarantees(struct inquiry *inquiry, struct cause *cause,
                              const struct ledger *ledger, const struct account *parent,
                              const struct account *spared, int dimension, double units)
{
	struct lowering lowering = begin_lowering(inquiry, ledger, GUARANTEE, dimension);
	take_from_children(&lowering, parent, spared, units);
	finish_lowering(&lowering, cause);
}

static void propose_for_sums(struct inquiry *inquiry, struct cause *cause,
                             const struct ledger *ledger, const struct halt *halt)
{
	enum queue_field field = halt->reason == HALT_CHILD_CAPABILITY        ? CAPABILITY
	                         : halt->reason == HALT_CHILDREN_DESERVE_MORE ? DESERVED
	                                                                      : GUARANTEE;
	const struct account *parent = ledger_account(ledger, halt->queue->meta.name);
	struct lowering lowering = begin_lowering(inquiry, ledger, field, halt->dimension);
	double wanted = dimension_units(halt->dimension, halt->wanted),
		   limit = dimension_units(halt->dimension, halt->limit), children = 0;
	EACH(child, parent->children)
		children += amount_of(&lowering, child);
	bool can_raise = parent->parent && wanted > 0 && halt->defect != DESERVED_CLAMPED_TO_REQUEST;
	if (can_raise) {
		double units = field == CAPABILITY ? wanted : fmax(wanted, children);
		edit_queue(inquiry,
		           add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		                      "give \"%s\" the %s that its children have", halt->queue->meta.name,
		                      say_amount(inquiry, lowering.resource, units)),
		           halt->queue, FIELD_PATHS[field], lowering.resource, units);
	}
	if (halt->defect == DESERVED_CLAMPED_TO_REQUEST && wanted <= 0)
		edit_queue(inquiry,
		           add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		                      "guarantee \"%s\" 1 %s, so that its entry is kept",
		                      halt->queue->meta.name, lowering.resource),
		           halt->queue, FIELD_PATHS[GUARANTEE], lowering.resource, 1);
	if (field == CAPABILITY) {
		lower_and_say(&lowering, ledger_account(ledger, halt->child->meta.name), limit);
	} else if (limit > 0) {
		take_from_children(&lowering, parent, NULL, fmax(wanted, children) - limit);
	} else {
		EACH(child, parent->children)
			if (written(child->queue, field, lowering.resource))
				lower_and_say(&lowering, child, 0);
	}
	finish_lowering(&lowering, cause);
}

static void propose_moving(struct inquiry *inquiry, struct cause *cause,
                           const struct ledger *ledger, const struct halt *halt)
{
	const struct account *leaf = ledger_account(ledger, halt->queue->meta.name);
	struct inquiry other = *inquiry;
	other.work = halt->gang->work;
	while (leaf->children.count)
		leaf = leaf->children.items[0];
	size_t first = cause->remedies.count;
	if ((other.work == inquiry->work || !count_running_pods(other.work)) &&
	    (!other.work->job || other.work->job->state < JOB_RUNNING))
		propose_other_queue(&other, cause, leaf->queue->meta.name);
	const char *title = object_title(inquiry->arena, other.work->subject);
	if (other.work != inquiry->work && cause->remedies.count > first) {
		cause->remedies.items[first].actor = BY_ADMINISTRATOR;
		cause->remedies.items[first].summary =
			say(inquiry, "move %s to queue \"%s\"", title, leaf->queue->meta.name);
	}
	if (other.work == inquiry->work)
		return;
	bool is_over = other.work->job && other.work->job->state >= JOB_SUCCEEDED;
	struct edit aside =
		is_over && !count_running_pods(other.work)
			? (struct edit){.action = EDIT_DELETE, .target = &halt->gang->group->meta}
			: setting_aside(inquiry, other.work);
	if (!aside.target) {
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "wait for %s to end, and keep jobs out of \"%s\"", title,
		           halt->queue->meta.name);
		return;
	}
	struct remedy *remedy =
		aside.action == EDIT_DELETE
			? add_remedy(inquiry, cause, BY_ADMINISTRATOR, "delete the leftover %s",
	                     object_title(inquiry->arena, aside.target))
			: add_remedy(inquiry, cause, BY_ADMINISTRATOR, "suspend %s, which can never start",
	                     title);
	PUSH(inquiry->arena, remedy->edits, aside);
}

void propose_for_halt(struct inquiry *inquiry, struct cause *cause, const struct halt *halt)
{
	const struct session *session = examined_scheduler(inquiry)->session;
	const struct ledger *ledger = session->main;
	EACH(other, session->ledgers)
		if (other->halt.reason == halt->reason)
			ledger = other;
	switch (halt->reason) {
	case HALT_PARENT_MISSING:
	case HALT_PARENT_CYCLE:
		add_edit(inquiry,
		         add_remedy(inquiry, cause, BY_ADMINISTRATOR, "put \"%s\" under root",
		                    halt->queue->meta.name),
		         EDIT_PATCH, &halt->queue->meta, "/spec/parent",
		         node_new_string(inquiry->arena, "root"));
		break;
	case HALT_GROUP_IN_PARENT:
		propose_moving(inquiry, cause, ledger, halt);
		break;
	case HALT_CRASH:
		if (halt->queue)
			propose_lower_guarantees(inquiry, cause, ledger,
			                         halt->defect == TREE_GUARANTEES_CAN_CRASH
			                             ? ledger_account(ledger, halt->queue->meta.name)
			                             : NULL,
			                         NULL, halt->dimension,
			                         dimension_units(halt->dimension, halt->wanted - halt->limit));
		break;
	default:
		propose_for_sums(inquiry, cause, ledger, halt);
	}
}
