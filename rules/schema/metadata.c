/* What the API server asks of every object's own metadata, beyond the types of its fields. */

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "rules/review/names.h"
#include "rules/schema/walk.h"

enum { MOST_ANNOTATION_BYTES = 256 * 1024 };

static void report_name(struct walk *walk, const struct node *name, const char *fault)
{
	if (!fault)
		return;
	report(walk->review, &rule_invalid_name, name, "%s \"%.80s\" %s", name->key, name->text, fault);
	hint(walk->review, "use lower-case letters, digits and '-', such as \"%s\"",
	     text_or(dns_label_like(walk->arena, name->text), "train-1"));
}

/* The server lets a prefix end in a dash, by judging it with a letter for its last two bytes. */
static const char *prefix_fault(struct arena *arena, const char *prefix, bool generates)
{
	int length = (int)strlen(prefix);
	bool masked = length > 1 && prefix[length - 1] == '-';
	const char *fault =
		dns_subdomain_fault(masked ? arena_printf(arena, "%.*sa", length - 2, prefix) : prefix);
	return fault || !generates ? fault : dns_subdomain_fault(arena_printf(arena, "%.58sx", prefix));
}

static void check_names(struct walk *walk, const struct node *metadata)
{
	const struct node *name = node_get(metadata, "name");
	const struct node *prefix = node_get(metadata, "generateName");
	const struct node *namespace = node_get(metadata, "namespace");
	bool named = !text_empty(node_string(name)), prefixed = !text_empty(node_string(prefix));
	if (named)
		report_name(walk, name, dns_subdomain_fault(name->text));
	if (prefixed)
		report_name(walk, prefix, prefix_fault(walk->arena, prefix->text, !named));
	/* kubectl drops the namespace of a cluster-scoped object. */
	if (walk->table->namespaced && !text_empty(node_string(namespace)))
		report_name(walk, namespace, dns_label_fault(namespace->text));
	const struct node *root = walk->review->root;
	if (named || prefixed || !node_is_sound(name) || !node_is_sound(prefix) ||
	    node_is(name, NODE_UNKNOWN) || node_is(prefix, NODE_UNKNOWN) ||
	    (metadata ? metadata : root)->flags & NODE_OPEN)
		return;
	PUSH(walk->arena, walk->missing,
	     metadata ? (struct absence){metadata, "name"} : (struct absence){root, "metadata"});
}

static void report_key_syntax(struct walk *walk, const struct node *at, const char *what,
                              const char *text, const char *fault)
{
	if (!fault || !node_is_sound(at))
		return;
	report_key(walk->review, &rule_invalid_metadata, at, "%s \"%.80s\" %s", what, text, fault);
	hint(walk->review, "write a name with an optional DNS prefix, such as \"example.com/team\"");
}

static void check_labels(struct walk *walk, const struct node *labels)
{
	EACH_CHILD(label, node_is(labels, NODE_MAP) ? labels : NULL) {
		report_key_syntax(walk, label, "label key", label->key, qualified_name_fault(label->key));
		if (node_is_sound(label))
			check_label_entry(walk->review, &rule_invalid_metadata, label, "metadata");
	}
}

static void check_annotations(struct walk *walk, const struct node *annotations)
{
	size_t bytes = 0;
	EACH_CHILD(annotation, node_is(annotations, NODE_MAP) ? annotations : NULL) {
		char *lower = arena_strdup(walk->arena, annotation->key);
		for (char *letter = lower; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
		report_key_syntax(walk, annotation, "annotation key", annotation->key,
		                  qualified_name_fault(lower));
		bytes += strlen(lower) + strlen(text_or(node_string(annotation), ""));
	}
	if (bytes <= MOST_ANNOTATION_BYTES)
		return;
	report_key(walk->review, &rule_invalid_metadata, annotations,
	           "the annotations hold %zu bytes, and the limit is %d", bytes, MOST_ANNOTATION_BYTES);
	hint(walk->review, "keep large values in a ConfigMap");
}

static void check_finalizers(struct walk *walk, const struct node *finalizers)
{
	bool orphans = false, waits = false;
	EACH_CHILD(item, node_is(finalizers, NODE_LIST) ? finalizers : NULL) {
		const char *name = text_or(node_string(item), "");
		report_key_syntax(walk, item, "finalizer", name, qualified_name_fault(name));
		orphans |= text_equal(name, "orphan");
		waits |= text_equal(name, "foregroundDeletion");
	}
	if (!orphans || !waits)
		return;
	report_key(walk->review, &rule_invalid_metadata, finalizers,
	           "the finalizers \"orphan\" and \"foregroundDeletion\" exclude each other");
	hint(walk->review, "remove one of them");
}

static void check_owners(struct walk *walk, const struct node *owners)
{
	const struct node *first = NULL;
	EACH_CHILD(owner, owners) {
		const struct node *controller = node_get(owner, "controller");
		if (!node_boolean(controller, false))
			continue;
		first = first ? first : owner;
		/* The server drops an exact repeat. */
		if (node_equal(first, owner))
			continue;
		report(walk->review, &rule_invalid_metadata, controller, "two owners are the controller");
		hint(walk->review, "set controller: true on one owner reference only");
	}
}

void check_metadata(struct walk *walk)
{
	const struct node *metadata = node_get(walk->review->root, "metadata");
	if ((metadata && metadata->type != NODE_MAP) || walk->faults >= MOST_FAULTS)
		return;
	check_names(walk, metadata);
	check_labels(walk, node_get(metadata, "labels"));
	check_annotations(walk, node_get(metadata, "annotations"));
	check_finalizers(walk, node_get(metadata, "finalizers"));
	check_owners(walk, node_get(metadata, "ownerReferences"));
}
