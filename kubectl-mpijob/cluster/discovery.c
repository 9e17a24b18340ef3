#include "kubectl-mpijob/cluster/discovery.h"

#include "core/base/text.h"
#include "core/document/json.h"

struct discovery {
	struct fetch *fetch;
	const struct node *groups; /* NULL if they could not be read */
	bool failed;
};

struct group_version {
	struct fetch *fetch;
	const char *group, *version;
	const struct node *resources; /* the APIResourceList; NULL if it could not be read */
};

static const struct node *parse_as(struct fetch *fetch, const char *kind, const char *body,
                                   size_t length)
{
	const struct node *root = json_parse(&fetch->arena, body, length);
	return text_equal(node_text(root, "kind"), kind) ? root : NULL;
}

static bool read_groups(void *context, const char *body, size_t length)
{
	struct discovery *discovery = context;
	discovery->groups =
		node_get(parse_as(discovery->fetch, "APIGroupList", body, length), "groups");
	return discovery->groups;
}

static void groups_refused(void *context, const struct http_refusal *refusal)
{
	struct discovery *discovery = context;
	struct failure *failure = discovery->fetch->failure;
	*failure = refusal->failure;
	/* A cluster may keep discovery from a user who can still list. */
	discovery->failed = refusal->status != HTTP_FORBIDDEN;
	if (!discovery->failed && text_contains(refusal->body, "system:anonymous")) {
		discovery->failed = true;
		fail(failure, "the cluster does not know who you are (403 Forbidden for system:anonymous)");
		fail_hint(failure, "%s", client_login_advice(discovery->fetch->client));
	}
}

static bool read_resources(void *context, const char *body, size_t length)
{
	struct group_version *entry = context;
	entry->resources = parse_as(entry->fetch, "APIResourceList", body, length);
	return entry->resources;
}

static bool is_our_group(const char *group)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (kind_info(kind)->custom && text_equal(kind_info(kind)->group, group))
			return true;
	return false;
}

/* Listing its kinds will tell whether they are served, if it ever comes to that. */
static bool is_rarely_asked(const char *group)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (text_equal(kind_info(kind)->group, group))
			return kind_info(kind)->fetch == FETCH_IF_ASKED;
	return false;
}

typedef LIST(struct group_version) version_table;

static version_table our_versions(struct discovery *discovery)
{
	version_table table = {0};
	EACH_CHILD(group, discovery->groups) {
		const char *name = node_text(group, "name");
		EACH_CHILD(item, is_our_group(name) ? node_get(group, "versions") : NULL)
			if (url_is_segment(node_text(item, "version")))
				PUSH(&discovery->fetch->arena, table,
				     (struct group_version){discovery->fetch, name, node_text(item, "version"),
				                            NULL});
	}
	return table;
}

static void record_served(struct fetch *fetch, enum kind kind, version_table table)
{
	struct pool *pool = &fetch->snapshot->pool;
	string_list served = {0};
	EACH_AT(entry, table) {
		if (!text_equal(entry->group, kind_info(kind)->group))
			continue;
		if (!entry->resources)
			return;
		EACH_CHILD(resource, node_get(entry->resources, "resources"))
			if (text_equal(node_text(resource, "name"), kind_info(kind)->plural))
				PUSH(&fetch->arena, served, pool_text(pool, entry->version));
	}
	POOL_LIST(pool, fetch->snapshot->shelves[kind].served, served);
}

bool discover(struct fetch *fetch)
{
	static const struct reply_handler groups_handler = {read_groups, groups_refused};
	static const struct reply_handler resources_handler = {read_resources, NULL};
	struct discovery discovery = {.fetch = fetch};
	client_get(fetch->client, "/apis", &groups_handler, &discovery);
	if (!fetch_wait(fetch) || discovery.failed)
		return false;
	version_table table = our_versions(&discovery);
	EACH_AT(entry, table)
		if (!is_rarely_asked(entry->group))
			client_get(fetch->client,
			           arena_printf(&fetch->arena, "/apis/%s/%s", entry->group,
			                        url_escape(&fetch->arena, entry->version)),
			           &resources_handler, entry);
	if (!fetch_wait(fetch))
		return false;
	for (enum kind kind = 0; discovery.groups && kind < KIND_COUNT; kind++)
		if (kind_info(kind)->custom)
			record_served(fetch, kind, table);
	return true;
}
