#include "rules/review/rule.h"

#include <string.h>

#include "core/base/text.h"

void mark_flawed(const struct node *node)
{
	/* The flags are the review's own notes on the tree, not part of its value. */
	struct node *flawed = (struct node *)node;
	if (flawed->parent)
		flawed->parent->flags |= NODE_BAD_MEMBER;
	for (; flawed; flawed = flawed->parent)
		flawed->flags |= NODE_FLAWED;
}

static struct finding *add_finding(struct review *review, const struct rule *rule,
                                   const struct node *node, bool at_key, const char *message)
{
	node = node ? node : review->root;
	struct finding *finding = NEW(review->arena, struct finding);
	*finding = (struct finding){.rule = rule,
	                            .severity = rule->severity,
	                            .stage = rule->stage,
	                            .outlasts_submission = rule->outlasts_submission,
	                            .node = node,
	                            .at = at_key && node->key_at.line ? node->key_at : node->at,
	                            .message = message};
	review->latest = finding;
	if (node->flags & (at_key && node->key ? NODE_ASSUMED_KEY : NODE_ASSUMED))
		return finding;
	if (rule->stage == AT_APPLY && rule->severity == SEVERITY_ERROR)
		mark_flawed(node);
	PUSH(review->arena, review->findings, finding);
	return finding;
}

struct finding *report(struct review *review, const struct rule *rule, const struct node *node,
                       const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *message = arena_vprintf(review->arena, format, arguments);
	va_end(arguments);
	return add_finding(review, rule, node, false, message);
}

struct finding *report_key(struct review *review, const struct rule *rule, const struct node *node,
                           const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *message = arena_vprintf(review->arena, format, arguments);
	va_end(arguments);
	return add_finding(review, rule, node, true, message);
}

void hint(struct review *review, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	review->latest->hint = arena_vprintf(review->arena, format, arguments);
	va_end(arguments);
}

bool node_is_sound(const struct node *node)
{
	return !node || !(node->flags & NODE_FLAWED);
}

const struct node *node_nearest(const struct node *node, const char *path)
{
	while (*path) {
		size_t length = strcspn(path, ".");
		const struct node *member = node_is(node, NODE_MAP) ? node->first : NULL;
		while (member && (strncmp(member->key, path, length) != 0 || member->key[length]))
			member = member->next;
		if (!member)
			break;
		node = member;
		path += length + (path[length] == '.');
	}
	return node;
}

struct version review_release(const struct review *review, enum project project)
{
	return release_nearest(project, release_or_newest(&review->setting->releases, project));
}

void review_take_job(struct review *review, const struct job *job)
{
	review->job = job;
	review->policy = job_field(review->root, job->policy.pointer);
	review->role_nodes = NEW_ARRAY(review->arena, const struct node *, job->roles.count);
	if (!job->extra_roles)
		return;
	/* These are in the order of the text. A job may have too many to search for each. */
	size_t next = job_known_roles(job).count;
	EACH_CHILD(member, node_get(node_get(review->root, "spec"), job_layout(job)->field))
		if (next < job->roles.count && text_equal(member->key, job->roles.items[next].name))
			review->role_nodes[next++] = member;
}

const struct node *review_role_node(const struct review *review, const struct role *role)
{
	const struct node **known = &review->role_nodes[role - review->job->roles.items];
	if (!*known)
		*known = node_at_pointer(review->root, role->pointer);
	return *known;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {"note", "warning", "error"};
	return names[severity];
}

const char *lint_stage_name(enum lint_stage stage)
{
	static const char *const names[] = {"apply", "webhook",    "operator",
	                                    "pod",   "scheduling", "launch"};
	return names[stage];
}
