#include "kubectl-mpijob/cluster/auth/kubeconfig.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/escape.h"
#include "core/base/file.h"
#include "core/base/map.h"
#include "core/base/text.h"
#include "core/document/manifest.h"

#define SERVICE_ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount/"

enum section { CLUSTERS, USERS, CONTEXTS, SECTION_COUNT };

static const char *const entry_names[SECTION_COUNT] = {"cluster", "user", "context"};

struct merged {
	struct arena *arena;
	struct failure *failure;
	struct map entries[SECTION_COUNT];
	string_list names[SECTION_COUNT];
	const char *current_context;
};

const char *kubeconfig_text(const struct node *entry, const char *field)
{
	return text_or(node_text(entry, field), NULL);
}

const char *kubeconfig_read_file(struct arena *arena, const char *path, struct failure *failure)
{
	struct buffer contents = {0};
	bool read = file_read(path, KUBECONFIG_MAX_BYTES, &contents, failure);
	const char *text = buffer_finish(&contents, arena);
	return read ? text : NULL;
}

const char *kubeconfig_decode(struct arena *arena, const char *base64)
{
	struct buffer bytes = {0};
	bool decoded = buffer_add_base64_decoded(&bytes, base64);
	const char *text = buffer_finish(&bytes, arena);
	return decoded ? text : "";
}

bool kubeconfig_pem(struct arena *arena, const struct node *entry, const char *field,
                    const char **pem, struct failure *failure)
{
	const char *path = kubeconfig_text(entry, field);
	const char *data = kubeconfig_text(entry, arena_printf(arena, "%s-data", field));
	*pem = NULL;
	if (!path && !data)
		return true;
	if (path && data) {
		fail(failure, "the kubeconfig sets both %s and %s-data", field, field);
		return fail_hint(failure, "remove one of them");
	}
	if (text_contains(path, "-----BEGIN") || (path && text_starts(path, "LS0t"))) {
		fail(failure, "%s holds the data itself, not a path", field);
		return fail_hint(failure, "put it, base64-encoded, in %s-data", field);
	}
	if (text_among(data, "DATA+OMITTED REDACTED")) {
		fail(failure, "the kubeconfig's %s-data was left out by \"kubectl config view\"", field);
		return fail_hint(failure, "copy it again with \"kubectl config view --raw\"");
	}
	*pem = path ? kubeconfig_read_file(arena, path, failure) : kubeconfig_decode(arena, data);
	if (text_contains(*pem, "-----BEGIN"))
		return true;
	if (path && !*pem)
		return false;
	if (path)
		fail(failure, "the %s \"%s\" is not a PEM file", field, path);
	else
		fail(failure, "the kubeconfig's %s-data is not a base64-encoded PEM file", field);
	return fail_hint(failure, "get a new kubeconfig from the cluster's administrator");
}

static void set_text(struct arena *arena, struct node *entry, const char *field, const char *text)
{
	node_set(entry, field, text ? node_new_string(arena, text) : NULL);
}

static void anchor_paths(struct arena *arena, struct node *entry, const char *file)
{
	static const char *const fields[] = {"certificate-authority", "client-certificate",
	                                     "client-key", "tokenFile", "exec.command"};
	const char *slash = strrchr(file, '/');
	for (size_t i = 0; slash && i < ARRAY_SIZE(fields); i++) {
		struct node *path = (struct node *)node_find(entry, fields[i]);
		const char *text = text_or(node_string(path), "/");
		bool is_on_path = text_starts(fields[i], "exec") && !strchr(text, '/');
		/* LS0t starts an encoded PEM file, which kubeconfig_pem must recognise and not show. */
		if (*text != '/' && !is_on_path && !text_starts(text, "LS0t"))
			path->text = arena_printf(arena, "%.*s/%s", (int)(slash - file), file, text);
	}
}

static bool fail_in_file(struct merged *merged, const char *path, const struct node *node,
                         const char *problem)
{
	fail(merged->failure, "%s:%d: %s", path, node->at.line, problem);
	return fail_hint(merged->failure, "mend that kubeconfig, or name another with --kubeconfig");
}

/* A field of another type would read as absent: "namespace: 123" as the default namespace. */
static bool check_types(struct merged *merged, const char *path, const struct node *map)
{
	static const struct {
		enum node_type type;
		const char *fields;
	} types[] = {
		{NODE_STRING, "server tls-server-name proxy-url certificate-authority client-certificate "
	                  "client-key certificate-authority-data client-certificate-data "
	                  "client-key-data token tokenFile username password as as-uid namespace "
	                  "cluster user"},
		{NODE_BOOL, "insecure-skip-tls-verify disable-compression"},
		{NODE_LIST, "as-groups"},
		{NODE_MAP, "exec auth-provider as-user-extra"},
	};
	EACH_CHILD(field, map)
		for (size_t i = 0; field->type != NODE_NULL && i < ARRAY_SIZE(types); i++)
			if (field->type != types[i].type && text_among(field->key, types[i].fields))
				return fail_in_file(merged, path, field,
				                    arena_printf(merged->arena, "%s must be %s, not %s", field->key,
				                                 node_type_name(types[i].type),
				                                 node_type_name(field->type)));
	return true;
}

static bool merge_section(struct merged *merged, const char *path, const struct node *root,
                          enum section section)
{
	struct arena *arena = merged->arena;
	const char *entry_name = entry_names[section];
	const struct node *list = node_get(root, arena_printf(arena, "%ss", entry_name));
	if (list && list->type != NODE_LIST)
		return fail_in_file(merged, path, list,
		                    arena_printf(arena, "%ss is not a list", entry_name));
	struct map in_this_file = {0};
	EACH_CHILD(item, list) {
		const char *name = text_or(node_scalar(arena, node_get(item, "name")), "");
		if (map_get(&in_this_file, name))
			return fail_in_file(
				merged, path, item,
				arena_printf(arena, "%s \"%s\" is defined twice", entry_name, name));
		map_put(arena, &in_this_file, name, item);
		if (map_get(&merged->entries[section], name))
			continue;
		struct node *entry = (struct node *)node_get(item, entry_name);
		if (entry && entry->type != NODE_MAP)
			return fail_in_file(merged, path, entry,
			                    arena_printf(arena, "%s must be a map, not %s", entry_name,
			                                 node_type_name(entry->type)));
		entry = entry ? entry : node_new(arena, NODE_MAP);
		if (!check_types(merged, path, entry))
			return false;
		anchor_paths(arena, entry, path);
		map_put(arena, &merged->entries[section], name, entry);
		PUSH(arena, merged->names[section], name);
	}
	return true;
}

static bool parse_file(struct merged *merged, const char *path, struct manifest *manifest)
{
	struct buffer contents = {0};
	bool read = file_read(path, KUBECONFIG_MAX_BYTES, &contents, merged->failure);
	size_t length = contents.length;
	*manifest = manifest_parse(merged->arena, buffer_finish(&contents, merged->arena), length);
	/* What follows the * may be a password. */
	if (text_starts(manifest->notes.fault.message, "no anchor is named"))
		manifest->notes.fault.message = "this alias names no anchor";
	return read && manifest_is_sound(manifest, path, merged->failure);
}

static bool merge_file(struct merged *merged, const char *path)
{
	struct manifest manifest;
	if (!parse_file(merged, path, &manifest))
		return false;
	if (!manifest.documents.count)
		return true;
	const struct node *root = manifest.documents.items[0];
	if (root->type != NODE_MAP || !text_equal(text_or(node_text(root, "kind"), "Config"), "Config"))
		return fail_in_file(merged, path, root, "this is not a kubeconfig");
	merged->current_context = text_or(
		merged->current_context, node_scalar(merged->arena, node_get(root, "current-context")));
	for (enum section section = 0; section < SECTION_COUNT; section++)
		if (!merge_section(merged, path, root, section))
			return false;
	return true;
}

static string_list candidate_files(struct arena *arena, const char *named)
{
	string_list paths = {0};
	if (named)
		PUSH(arena, paths, named);
	else if (!text_empty(getenv("KUBECONFIG")))
		paths = text_split(arena, getenv("KUBECONFIG"), ":");
	else
		PUSH(arena, paths, arena_printf(arena, "%s/.kube/config", text_or(getenv("HOME"), "")));
	return paths;
}

/* An entry that a context names may be missing, and is then empty; one that a flag names may not.
 */
static struct node *choose(struct merged *merged, const struct arguments *arguments,
                           enum section section, const char *otherwise)
{
	const char *flag = text_or(option_value(arguments, entry_names[section]), NULL);
	const char *name = text_or(flag, text_or(otherwise, ""));
	struct node *entry = map_get(&merged->entries[section], name);
	if (entry)
		return entry;
	if (!flag && (section != CONTEXTS || !*name))
		return node_new(merged->arena, NODE_MAP);
	struct suggestion suggestion = {.typed = name};
	EACH(candidate, merged->names[section])
		suggestion_offer(&suggestion, candidate);
	fail(merged->failure, "%s \"%s\" is not in the kubeconfig", entry_names[section], name);
	if (suggestion.best)
		fail_hint(merged->failure, "did you mean \"%s\"?", suggestion.best);
	else
		fail_hint(merged->failure, "list them with \"kubectl config get-%ss\"",
		          entry_names[section]);
	return NULL;
}

/* Each flag replaces the field of its name, and that field's -data twin. */
static void override(struct arena *arena, const struct arguments *arguments, struct node *entry,
                     const char *flags)
{
	string_list names = text_split(arena, flags, " ");
	EACH(name, names) {
		if (text_empty(option_value(arguments, name)))
			continue;
		set_text(arena, entry, name, option_value(arguments, name));
		node_set(entry, arena_printf(arena, "%s-data", name), NULL);
	}
}

static void override_cluster(struct arena *arena, const struct arguments *arguments,
                             struct node *cluster)
{
	bool insecure = option_is_on(arguments, "insecure-skip-tls-verify");
	if (insecure || !text_empty(option_value(arguments, "certificate-authority"))) {
		node_set(cluster, "certificate-authority", NULL);
		node_set(cluster, "certificate-authority-data", NULL);
		node_set(cluster, "insecure-skip-tls-verify", node_new_boolean(arena, insecure));
	}
	if (!text_empty(option_value(arguments, "server")))
		node_set(cluster, "tls-server-name", NULL);
	if (option_is_on(arguments, "disable-compression"))
		node_set(cluster, "disable-compression", node_new_boolean(arena, true));
	override(arena, arguments, cluster, "server tls-server-name certificate-authority");
}

static bool override_user(struct arena *arena, const struct arguments *arguments, struct node *user,
                          struct failure *failure)
{
	override(arena, arguments, user,
	         "client-certificate client-key token username password as as-uid");
	if (!text_empty(option_value(arguments, "token")))
		node_set(user, "tokenFile", NULL);
	struct node *groups = node_new(arena, NODE_LIST), *extra = node_new(arena, NODE_MAP);
	string_list values = option_values(arena, arguments, "as-group");
	EACH(group, values)
		node_add(groups, NULL, node_new_string(arena, group));
	values = option_values(arena, arguments, "as-user-extra");
	EACH(pair, values) {
		const char *equals = strchr(pair, '=');
		if (!equals) {
			fail(failure, "--as-user-extra \"%s\" has no value", pair);
			return fail_hint(failure, "write it as KEY=VALUE");
		}
		const char *key = arena_strndup(arena, pair, (size_t)(equals - pair));
		node_add(node_add(extra, key, node_new(arena, NODE_LIST)), NULL,
		         node_new_string(arena, equals + 1));
	}
	if (groups->count)
		node_set(user, "as-groups", groups);
	if (extra->count)
		node_set(user, "as-user-extra", extra);
	return true;
}

static bool is_in_pod(void)
{
	return !text_empty(getenv("KUBERNETES_SERVICE_HOST")) &&
	       !text_empty(getenv("KUBERNETES_SERVICE_PORT")) &&
	       access(SERVICE_ACCOUNT "token", F_OK) == 0;
}

static void use_service_account(struct arena *arena, struct kubeconfig *config)
{
	const char *host = text_or(getenv("KUBERNETES_SERVICE_HOST"), "");
	set_text(arena, config->cluster, "server",
	         arena_printf(arena, strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host,
	                      getenv("KUBERNETES_SERVICE_PORT")));
	if (!node_get(config->cluster, "insecure-skip-tls-verify"))
		set_text(arena, config->cluster, "certificate-authority", SERVICE_ACCOUNT "ca.crt");
	if (!kubeconfig_text(config->user, "token"))
		set_text(arena, config->user, "tokenFile", SERVICE_ACCOUNT "token");
}

static const char *pod_namespace(struct arena *arena)
{
	if (!is_in_pod())
		return NULL;
	struct failure ignored;
	const char *saved = kubeconfig_read_file(arena, SERVICE_ACCOUNT "namespace", &ignored);
	string_list words = text_split(arena, text_or(saved, ""), "\n");
	return text_or(getenv("POD_NAMESPACE"), words.count ? words.items[0] : NULL);
}

static bool fail_without_server(struct merged *merged, const struct node *context,
                                string_list paths, bool found_a_file)
{
	const char *cluster = kubeconfig_text(context, "cluster");
	const char *where = text_join(merged->arena, paths, " or ", 3);
	if (!found_a_file) {
		fail(merged->failure, "there is no kubeconfig at %s", where);
		return fail_hint(merged->failure,
		                 "set KUBECONFIG or --kubeconfig, or read files with --from");
	}
	if (cluster) {
		fail(merged->failure, "the kubeconfig has no server for cluster \"%s\"", cluster);
		return fail_hint(merged->failure, "check it with \"kubectl config view\"");
	}
	fail(merged->failure, "no cluster is chosen in %s", where);
	return fail_hint(merged->failure, "give --context, or run \"kubectl config use-context NAME\"");
}

bool kubeconfig_load(struct arena *arena, const struct arguments *arguments,
                     struct kubeconfig *config, struct failure *failure)
{
	struct merged merged = {.arena = arena, .failure = failure};
	const char *named = text_or(option_value(arguments, "kubeconfig"), NULL);
	string_list paths = candidate_files(arena, named);
	EACH(path, paths) {
		if (!named && access(path, F_OK) != 0 && errno == ENOENT)
			continue;
		PUSH(arena, config->files, path);
		if (!merge_file(&merged, path))
			return false;
	}
	const struct node *context = choose(&merged, arguments, CONTEXTS, merged.current_context);
	if (!context)
		return false;
	config->cluster = choose(&merged, arguments, CLUSTERS, node_text(context, "cluster"));
	config->user = choose(&merged, arguments, USERS, node_text(context, "user"));
	if (!config->cluster || !config->user ||
	    !override_user(arena, arguments, config->user, failure))
		return false;
	override_cluster(arena, arguments, config->cluster);
	config->user_name = text_or(option_value(arguments, "user"), kubeconfig_text(context, "user"));
	config->user_is_defined = map_get(&merged.entries[USERS], config->user_name);
	if (!kubeconfig_text(config->cluster, "server")) {
		if (!is_in_pod())
			return fail_without_server(&merged, context, paths, config->files.count);
		use_service_account(arena, config);
	}
	const char *namespace =
		text_or(option_value(arguments, "namespace"), node_text(context, "namespace"));
	config->namespace = text_or(namespace, text_or(pod_namespace(arena), "default"));
	return true;
}
