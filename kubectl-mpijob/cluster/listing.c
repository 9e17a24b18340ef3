#include "kubectl-mpijob/cluster/listing.h"

#include <string.h>

#include "core/base/text.h"
#include "core/document/json.h"

enum { PAGE_ITEMS = 500, MOST_PAGES = 10000, MOST_RESTARTS = 2, HEAD_BYTES = 4096 };

struct listing {
	struct fetch *fetch;
	enum kind kind;
	struct shelf *shelf;
	enum extent extent;   /* the one being read */
	string_list versions; /* those left to try, the current one first */
	const char *token;    /* that asked for the current page; NULL on the first */
	const char *path;     /* of the first page */
	const char *labels;   /* a label selector, or NULL */
	int pages, restarts;
	bool all_absent; /* each version tried so far is not served */
};

static bool read_page(void *context, const char *body, size_t length);
static void page_refused(void *context, const struct http_refusal *refusal);

static struct request *request_page(struct listing *listing, const char *token)
{
	static const struct reply_handler handler = {read_page, page_refused};
	struct arena *arena = &listing->fetch->arena;
	const char *path = listing->path;
	if (token)
		path = arena_printf(arena, "%s&continue=%s", path, url_escape(arena, token));
	return client_get(listing->fetch->client, path, &handler, listing);
}

static bool is_uncovered(const struct object *object, const void *snapshot)
{
	return !snapshot_covers(snapshot, object->kind, object->namespace);
}

static void discard_pages(struct listing *listing)
{
	struct snapshot *snapshot = listing->fetch->snapshot;
	snapshot_remove_if(snapshot, listing->kind, is_uncovered, snapshot);
	listing->token = NULL;
	listing->pages = 0;
}

static void begin(struct listing *listing)
{
	struct fetch *fetch = listing->fetch;
	const char *namespace = fetch->snapshot->namespace;
	const char *path = fetch_path(fetch, listing->kind, listing->versions.items[0],
	                              listing->extent == EXTENT_NAMESPACE ? namespace : NULL);
	listing->path = arena_printf(&fetch->arena, "%s?limit=%d", path, PAGE_ITEMS);
	if (listing->labels)
		listing->path = arena_printf(&fetch->arena, "%s&labelSelector=%s", listing->path,
		                             url_escape(&fetch->arena, listing->labels));
	/* A namespace that holds objects has a valid name, which needs no quoting in a selector. */
	if (listing->shelf->extent == EXTENT_NAMESPACE && listing->shelf->objects.count)
		listing->path = arena_printf(&fetch->arena, "%s&fieldSelector=metadata.namespace%%21%%3D%s",
		                             listing->path, url_escape(&fetch->arena, namespace));
	request_page(listing, NULL);
}

static void give_up(struct listing *listing, const char *reason)
{
	discard_pages(listing);
	fetch_note_unread(listing->fetch, listing->kind, reason);
	if (listing->extent == EXTENT_ALL && listing->shelf->extent == EXTENT_UNREAD &&
	    kind_info(listing->kind)->namespaced) {
		listing->extent = EXTENT_NAMESPACE;
		listing->versions = fetch_versions(listing->fetch, listing->kind);
		begin(listing);
	}
}

static void add_item(void *context, struct node *item, struct arena *scratch)
{
	struct listing *listing = context;
	const struct kind_info *info = kind_info(listing->kind);
	if (!node_get(item, "kind")) {
		const char *api_version = arena_printf(scratch, "%s%s%s", info->group,
		                                       *info->group ? "/" : "", listing->versions.items[0]);
		node_set(item, "apiVersion", node_new_string(scratch, api_version));
		node_set(item, "kind", node_new_string(scratch, info->name));
	}
	if (kind_of(item) == listing->kind && intake_add(listing->fetch->intake, item, scratch))
		listing->fetch->progress.objects++;
}

static const char *next_token(struct listing *listing, const struct node *list)
{
	return arena_strdup(&listing->fetch->arena,
	                    text_or(node_text(list, "metadata.continue"), NULL));
}

/* The built-in kinds give the next page's token before their items. */
static const char *early_token(struct listing *listing, struct arena *scratch, const char *body,
                               size_t length)
{
	static const char items[] = "\"items\"";
	const char *end = memmem(body, LESSER(length, HEAD_BYTES), items, strlen(items));
	if (!end)
		return NULL;
	const char *head = arena_printf(scratch, "%.*s%s:[]}", (int)(end - body), body, items);
	return next_token(listing, json_parse(scratch, head, strlen(head)));
}

static bool leads_on(const struct listing *listing, const char *token)
{
	return token && !text_equal(token, listing->token) && listing->pages < MOST_PAGES;
}

static bool read_page(void *context, const char *body, size_t length)
{
	struct listing *listing = context;
	struct arena scratch = {0};
	/* The server then makes the next page while this one is decoded. */
	const char *token = early_token(listing, &scratch, body, length);
	struct request *next = leads_on(listing, token) ? request_page(listing, token) : NULL;
	size_t used = 0;
	const struct node *list = json_parse_list(&scratch, body, length, &used, add_item, listing);
	bool sound =
		used == length && text_ends(node_text(list, "kind"), "List") && node_member(list, "items");
	token = next ? token : next_token(listing, list);
	arena_release(&scratch);
	if (!sound) {
		if (next)
			client_cancel(listing->fetch->client, next);
		/* A first page that is asked for again shows a later moment. */
		if (!listing->token)
			discard_pages(listing);
	} else if (leads_on(listing, token)) {
		listing->token = token;
		listing->pages++;
		if (!next)
			request_page(listing, token);
	} else if (token) {
		give_up(listing, "the list does not end");
	} else {
		listing->shelf->extent = listing->extent;
	}
	return sound;
}

static void page_refused(void *context, const struct http_refusal *refusal)
{
	struct listing *listing = context;
	listing->all_absent &= fetch_is_absent(refusal) && !listing->token;
	discard_pages(listing);
	/* Another version may need no conversion by a webhook that is down. */
	bool is_of_version = refusal->status == HTTP_NOT_FOUND || refusal->status >= HTTP_SERVER_ERROR;
	if (refusal->status == HTTP_GONE && listing->restarts++ < MOST_RESTARTS) {
		begin(listing);
	} else if (is_of_version && listing->versions.count > 1) {
		listing->versions.items++;
		listing->versions.count--;
		begin(listing);
	} else if (listing->all_absent) {
		POOL_LIST(&listing->fetch->snapshot->pool, listing->shelf->served, (string_list){0});
		listing->shelf->extent = EXTENT_ALL;
	} else {
		give_up(listing, refusal->reason);
	}
}

void listing_start(struct fetch *fetch, enum kind kind, enum extent extent, const char *labels)
{
	struct shelf *shelf = &fetch->snapshot->shelves[kind];
	if (shelf->served.items && !shelf->served.count)
		shelf->extent = EXTENT_ALL;
	if (shelf->extent >= extent || shelf->why_unread)
		return;
	bool may_be_absent = kind_info(kind)->custom || kind_info(kind)->may_be_off;
	struct listing listing = {.fetch = fetch,
	                          .kind = kind,
	                          .shelf = shelf,
	                          .extent = extent,
	                          .labels = labels,
	                          .versions = fetch_versions(fetch, kind),
	                          .all_absent = may_be_absent && !shelf->served.items &&
	                                        shelf->extent == EXTENT_UNREAD};
	if (listing.versions.count)
		begin(arena_copy(&fetch->arena, &listing, sizeof(listing)));
	else if (shelf->served.items)
		fetch_note_unread(fetch, kind,
		                  arena_printf(&fetch->arena, "served only as %s", shelf->served.items[0]));
}
