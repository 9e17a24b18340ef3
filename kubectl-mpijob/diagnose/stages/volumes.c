#include "kubectl-mpijob/diagnose/stages/volumes.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"
#include "rules/nodes/attachment.h"

enum { MOST_MISSES = 5 };

static const char *claim_text(struct findings *findings, const struct binding *binding)
{
	return say(findings, "%s \"%s\"", binding->claim ? "claim" : "ephemeral volume", binding->name);
}

static const char *size_text(struct findings *findings, quantity size)
{
	return quantity_text(findings->arena, "memory", size);
}

static const char *modes_text(struct findings *findings, struct strings modes)
{
	string_list words = {0};
	EACH(mode, modes)
		PUSH(findings->arena, words, mode);
	return text_join(findings->arena, words, " and ", words.count);
}

static const char *miss_text(struct findings *findings, const struct volume *volume,
                             enum volume_miss miss)
{
	if (miss == MISS_SIZE)
		return say(findings, "has only %s", size_text(findings, volume->size));
	if (miss == MISS_ACCESS_MODE)
		return say(findings, "is only %s", modes_text(findings, volume->access_modes));
	if (miss == MISS_VOLUME_MODE)
		return "has another volumeMode or attributes class";
	if (miss == MISS_LABELS)
		return "lacks the labels that the claim selects";
	if (miss == MISS_CLASS)
		return text_empty(volume->class_name)
		           ? "has no class"
		           : say(findings, "is of class \"%s\"", volume->class_name);
	if (volume->meta.deleting)
		return "is being deleted";
	if (!volume->claim.name)
		return say(findings, "is %s", volume->phase);
	return say(findings, "%s claim %s/%s",
	           text_equal(volume->phase, "Released") ? "is Released, and still names the deleted"
	                                                 : "belongs to",
	           text_or(volume->claim.namespace, ""), volume->claim.name);
}

/* The volumes that come nearest, the nearest first. One of another class counts if it is unused. */
static string_list near_misses(struct findings *findings, const struct binding *binding)
{
	const char *named = binding->request->volume_name;
	string_list texts = {0};
	for (enum volume_miss miss = MISS_NONE; miss--;)
		EACH_OBJECT(volume, volume, findings->world->snapshot, KIND_VOLUME)
			if (texts.count < MOST_MISSES && volume_miss(binding, volume) == miss &&
			    (named ? text_equal(named, volume->meta.name)
			           : miss != MISS_CLASS || !volume->claim.name))
				PUSH(findings->arena, texts,
				     say(findings, "volume \"%s\" %s", volume->meta.name,
				         miss_text(findings, volume, miss)));
	return texts;
}

static void lack_volume(struct findings *findings, const struct refusal *refusal,
                        const struct binding *binding)
{
	const struct volume_request *request = binding->request;
	string_list misses = near_misses(findings, binding);
	const char *otherwise = request->volume_name ? say(findings, "its volume \"%s\" does not exist",
	                                                   request->volume_name)
	                                             : "there is no volume for it";
	struct cause *cause =
		add_cause(findings, refusal, "%s asks for %s, %s, and %s", claim_text(findings, binding),
	              size_text(findings, request->size), modes_text(findings, request->access_modes),
	              misses.count ? misses.items[0] : otherwise);
	for (size_t i = 1; i < misses.count; i++)
		add_detail(findings, cause, "%s", misses.items[i]);
	if (!request->volume_name)
		add_detail(
			findings, cause, "nothing will make one: %s",
			binding->storage_class
				? say(findings, "StorageClass \"%s\" has no provisioner", binding->class_name)
			: request->class_name ? "the claim asks for no class"
								  : "the claim names no class, and the cluster has no default");
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           "create a PersistentVolume of %s or more, %s, with storageClassName \"%s\"",
	           size_text(findings, request->size), modes_text(findings, request->access_modes),
	           binding->class_name);
	add_remedy(
		findings, cause, BY_OWNER,
		"submit it again with a new claim, for a volume that exists or a class that makes one");
}

static void lack_class(struct findings *findings, const struct refusal *refusal,
                       const struct binding *binding)
{
	string_list classes = {0};
	EACH(known, findings->world->snapshot->shelves[KIND_STORAGE_CLASS].objects)
		PUSH(findings->arena, classes, known->name);
	struct cause *cause =
		add_cause(findings, refusal, "%s asks for StorageClass \"%s\", which does not exist",
	              claim_text(findings, binding), binding->class_name);
	if (classes.count) {
		add_detail(findings, cause, "the cluster has %s",
		           text_join(findings->arena, classes, " and ", MOST_MISSES));
		add_remedy(
			findings, cause, BY_OWNER,
			"submit it again with a new claim of a class that exists; a claim's class cannot "
			"be edited");
	}
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           "create the class, or a PersistentVolume with that storageClassName");
}

static void lack_provisioning(struct findings *findings, const struct refusal *refusal,
                              const struct binding *binding)
{
	const struct object *claim = &binding->claim->meta;
	const char *provisioner = binding->storage_class->provisioner;
	struct cause *cause = add_cause(
		findings, refusal, "claim \"%s\" is %s old, and provisioner %s has made no volume for it",
		claim->name, age_text(findings->arena, findings->world->snapshot->time - claim->created),
		provisioner);
	if (binding->failure)
		add_detail(findings, cause, "it says: %s", text_or(binding->failure->message, "it failed"));
	add_remedy(findings, cause, BY_ADMINISTRATOR, "see that %s runs, and why it makes no volume",
	           provisioner)
		->command = command_on(findings->question, "describe", claim);
}

void add_unbound_cause(struct findings *findings, const struct refusal *refusal,
                       const struct task *task)
{
	const struct binding *binding = stopping_binding(findings->world, task);
	if (binding->state == BINDING_CLASS_MISSING) {
		lack_class(findings, refusal, binding);
	} else if (binding->state == BINDING_NO_VOLUME) {
		lack_volume(findings, refusal, binding);
	} else if (binding->state == BINDING_NOT_PROVISIONED) {
		lack_provisioning(findings, refusal, binding);
	} else {
		struct cause *cause =
			add_cause(findings, refusal, "%s %s", claim_text(findings, binding),
		              binding->state == BINDING_LOST ? "has lost its volume" : "is being deleted");
		add_remedy(findings, cause, BY_BOTH,
		           "restore it, or submit the job again with a new claim");
	}
}

static const char *terms_text(struct findings *findings, node_term_span terms)
{
	string_list texts = {0};
	EACH_AT(term, terms)
		PUSH(findings->arena, texts,
		     selector_text(findings->arena, term->labels.count ? term->labels : term->fields));
	return text_join(findings->arena, texts, " or ", 3);
}

static const char *reach_text(struct findings *findings, const struct volume *volume)
{
	string_list parts = {0};
	if (volume->nodes.count)
		PUSH(findings->arena, parts, terms_text(findings, volume->nodes));
	EACH_AT(label, volume->meta.labels)
		if (text_ends(label->key, "kubernetes.io/zone") ||
		    text_ends(label->key, "kubernetes.io/region"))
			PUSH(findings->arena, parts, say(findings, "%s=%s", label->key, label->value));
	return text_join(findings->arena, parts, " and ", parts.count);
}

/* As in: claim "data" can be used only on nodes with ... */
static const char *place_text(struct findings *findings, const struct binding *binding)
{
	if (binding->volume)
		return reach_text(findings, binding->volume);
	string_list places = {0};
	for (size_t i = 0; i < LESSER(binding->candidates.count, MOST_MISSES); i++)
		string_list_add_once(findings->arena, &places,
		                     reach_text(findings, binding->candidates.items[i]));
	if (binding->storage_class->provisioner && binding->storage_class->nodes.count)
		PUSH(findings->arena, places, terms_text(findings, binding->storage_class->nodes));
	return text_join(findings->arena, places, " or ", 3);
}

static const char *misfit_text(struct findings *findings, const struct node_refusal *refused)
{
	const struct binding *binding = refused->claims.binding;
	const struct misfit *misfit = &refused->misfit;
	const char *claim = claim_text(findings, binding), *noun = task_noun(findings, misfit->task);
	if (refused->claims.reason == BLAME_VOLUME_IN_USE)
		return say(findings, "%s is ReadWriteOncePod, and %s", claim,
		           misfit->reason == MISFIT_FULL ? "another pod has it"
		                                         : "more than one of its pods mounts it");
	if (refused->claims.reason == BLAME_VOLUME_SUPPLY && binding->is_per_pod)
		return say(findings,
		           "each %s needs a volume of class \"%s\", and there are such for %zu of %zu",
		           noun, binding->class_name, misfit->fitting, misfit->wanted);
	const char *outcome = misfit->reason == MISFIT_NO_MATCH
	                          ? say(findings, "none of those suits the %s", noun)
	                      : misfit->reason == MISFIT_FULL ? "those are too full for its pods"
	                                                      : "those cannot hold all its pods";
	if (refused->claims.reason == BLAME_VOLUME_SUPPLY)
		return say(findings, "%s will take one volume, which only some nodes reach, and %s", claim,
		           outcome);
	return say(findings, "%s %s only on nodes with %s, and %s", claim,
	           binding->volume ? "can be mounted" : "can get a volume",
	           place_text(findings, binding), outcome);
}

static void propose_shared_storage(struct findings *findings, struct cause *cause)
{
	add_remedy(findings, cause, BY_OWNER,
	           "submit it again with a ReadWriteMany claim, or with a volume for each pod");
}

struct cause *add_volume_misfit_cause(struct findings *findings, const struct node_refusal *refused)
{
	const struct binding *binding = refused->claims.binding;
	struct cause *cause =
		add_cause(findings, &refused->refusal, "%s", misfit_text(findings, refused));
	if (refused->claims.reason == BLAME_VOLUME_IN_USE) {
		propose_shared_storage(findings, cause);
		return cause;
	}
	if (binding->volume)
		add_detail(findings, cause, "its volume is \"%s\"", binding->volume->meta.name);
	add_remedy(findings, cause, BY_OWNER,
	           "submit it again with a claim on storage that its other nodes can reach");
	add_remedy(findings, cause, BY_ADMINISTRATOR,
	           binding->volume ? "add nodes that suit it where the volume is"
	                           : "add volumes on the nodes that suit it");
	return cause;
}

static const char *attachment_text(struct findings *findings, const struct attachment *found)
{
	if (binding_is_for_one_pod(found->binding))
		return "ReadWriteOncePod, and another pod has it";
	if (found->state == ATTACHMENT_MUST_SPLIT)
		return say(findings, "ReadWriteOnce, and the %zu pods that mount it do not fit on one node",
		           found->pods);
	return say(findings,
	           found->state == ATTACHMENT_IS_HELD
	               ? "ReadWriteOnce and in use on %s, and its pod is on %s"
	               : "ReadWriteOnce, and its pods mount it on both %s and %s",
	           found->nodes[0], found->nodes[1]);
}

bool examine_attachment(struct findings *findings)
{
	struct attachment found = find_attachment(findings->world, findings->job_state);
	if (found.state == ATTACHMENT_IS_CHANCY)
		push_gap(
			findings, &findings->diagnosis->unmodelled,
			(struct gap){.what = say(findings,
		                             "whether all the pods that mount the ReadWriteOnce claim "
		                             "\"%s\" land on one node is left to chance",
		                             found.binding->name),
		                 .kind = KIND_COUNT,
		                 .is_unmodelled = true,
		                 .hint = "a ReadWriteMany claim, or pod affinity, takes the chance out"});
	if (found.state <= ATTACHMENT_IS_CHANCY)
		return true;
	struct cause *cause = add_cause(findings, &found.refusal, "claim \"%s\" is %s",
	                                found.binding->name, attachment_text(findings, &found));
	add_detail(findings, cause,
	           "the scheduler does not check this; a pod that cannot have the volume stays in "
	           "ContainerCreating");
	propose_shared_storage(findings, cause);
	return false;
}
