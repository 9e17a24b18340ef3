#include "kubectl-mpijob/cluster/fetch.h"

#include "core/base/text.h"
#include "core/document/json.h"

struct single {
	struct fetch *fetch;
	enum kind kind;
};

string_list fetch_versions(struct fetch *fetch, enum kind kind)
{
	struct strings served = fetch->snapshot->shelves[kind].served;
	string_list known = text_split(&fetch->arena, kind_info(kind)->versions, " "), usable = {0};
	EACH(version, known)
		if (!served.items || strings_have(served, version))
			PUSH(&fetch->arena, usable, version);
	return usable;
}

const char *fetch_path(struct fetch *fetch, enum kind kind, const char *version,
                       const char *namespace)
{
	const struct kind_info *info = kind_info(kind);
	struct buffer path = {0};
	buffer_printf(&path, "%s%s/%s", *info->group ? "/apis/" : "/api", info->group, version);
	if (namespace && info->namespaced)
		buffer_printf(&path, "/namespaces/%s", url_escape(&fetch->arena, namespace));
	buffer_printf(&path, "/%s", info->plural);
	return buffer_finish(&path, &fetch->arena);
}

void fetch_note_unread(struct fetch *fetch, enum kind kind, const char *reason)
{
	fetch->snapshot->shelves[kind].why_unread = pool_text(&fetch->snapshot->pool, reason);
}

bool fetch_is_absent(const struct http_refusal *refusal)
{
	return refusal->status == HTTP_NOT_FOUND && (text_contains(refusal->body, "\"NotFound\"") ||
	                                             text_starts(refusal->body, "404 page not found"));
}

static bool read_object(void *context, const char *body, size_t length)
{
	const struct single *single = context;
	struct arena scratch = {0};
	struct node *node = json_parse(&scratch, body, length);
	bool sound = kind_of(node) == single->kind;
	if (sound)
		intake_add(single->fetch->intake, node, &scratch);
	arena_release(&scratch);
	return sound;
}

static void note_refusal(void *context, const struct http_refusal *refusal)
{
	const struct single *single = context;
	if (!fetch_is_absent(refusal) && !single->fetch->snapshot->shelves[single->kind].why_unread)
		fetch_note_unread(single->fetch, single->kind, refusal->reason);
}

static void ignore_refusal(void *context, const struct http_refusal *refusal)
{
	(void)context;
	(void)refusal;
}

static void request_object(struct fetch *fetch, enum kind kind, const char *namespace,
                           const char *name, const struct reply_handler *handler)
{
	string_list versions = fetch_versions(fetch, kind);
	if (!versions.count || !url_is_segment(name) || (namespace && !url_is_segment(namespace)))
		return;
	const char *path =
		arena_printf(&fetch->arena, "%s/%s", fetch_path(fetch, kind, versions.items[0], namespace),
	                 url_escape(&fetch->arena, name));
	client_get(fetch->client, path, handler,
	           arena_copy(&fetch->arena, &(struct single){fetch, kind}, sizeof(struct single)));
}

void fetch_object(struct fetch *fetch, enum kind kind, const char *namespace, const char *name)
{
	static const struct reply_handler handler = {read_object, note_refusal};
	request_object(fetch, kind, namespace, name, &handler);
}

void fetch_hint(struct fetch *fetch, enum kind kind, const char *namespace, const char *name)
{
	static const struct reply_handler handler = {read_object, ignore_refusal};
	request_object(fetch, kind, namespace, name, &handler);
}

bool fetch_wait(struct fetch *fetch)
{
	return client_run(fetch->client, &fetch->progress, fetch->failure);
}
