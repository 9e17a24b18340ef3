#include "kubectl-mpijob/cluster/source.h"

#include "core/base/text.h"
#include "kubectl-mpijob/cluster/auth/credentials.h"
#include "kubectl-mpijob/cluster/discovery.h"
#include "kubectl-mpijob/cluster/files/files.h"
#include "kubectl-mpijob/cluster/files/save.h"
#include "kubectl-mpijob/cluster/live.h"
#include "kubectl-mpijob/cluster/logs.h"

const struct option source_options[] = {
	{"from", 0, "FILE", "read objects from this file, or -, and not from a cluster; repeatable",
     NULL},
	{"save", 0, "FILE", "write what was read to this file, without env values and commands", NULL},
	{0},
};

const struct option connection_options[] = {
	{"namespace", 'n', "NAME", "the namespace to look in", NULL},
	{"kubeconfig", 0, "FILE", "read this kubeconfig alone", NULL},
	{"context", 0, "NAME", "the kubeconfig context to use", NULL},
	{"cluster", 0, "NAME", "the kubeconfig cluster to use", NULL},
	{"user", 0, "NAME", "the kubeconfig user to use", NULL},
	{"server", 's', "URL", "the API server's address", NULL},
	{"tls-server-name", 0, "NAME", "the name that the server's certificate must bear", NULL},
	{"certificate-authority", 0, "FILE", "trust this authority alone", NULL},
	{"insecure-skip-tls-verify", 0, NULL, "do not check the server's certificate", NULL},
	{"client-certificate", 0, "FILE", "log in with this certificate", NULL},
	{"client-key", 0, "FILE", "the key of that certificate", NULL},
	{"token", 0, "TOKEN", "log in with this bearer token", NULL},
	{"username", 0, "NAME", "log in with basic authentication", NULL},
	{"password", 0, "PASSWORD", "the password for that", NULL},
	{"as", 0, "USER", "act as this user", NULL},
	{"as-uid", 0, "UID", "act as the user with this UID", NULL},
	{"as-group", 0, "GROUP", "act as a member of this group; repeatable", NULL},
	{"as-user-extra", 0, "KEY=VALUE", "act as a user with this extra field; repeatable", NULL},
	{"request-timeout", 0, "DURATION", "give up on a request after this long, such as 10s", NULL},
	{"disable-compression", 0, NULL, "do not ask for compressed replies", NULL},
	{"cache-dir", 0, "DIR", "accepted as kubectl does; nothing is cached", NULL},
	{"v", 'v', "LEVEL", "from 6 on, log each request on standard error", NULL},
	{"kuberc", 0, "FILE", "read the policy on credential plugins from this file", NULL},
	{0},
};

struct source {
	object_list expected;
	const char *subject;
	struct arena *arena;
	string_list paths;
	const char *save_path, *namespace, *kubectl;
	struct connection connection;
	struct client *client; /* NULL for files */
	struct intake intake;
	bool reads_rare_jobs;
};

struct source *source_open(struct arena *arena, const struct arguments *arguments,
                           struct failure *failure)
{
	struct source *source = NEW(arena, struct source);
	*source = (struct source){.arena = arena,
	                          .paths = option_values(arena, arguments, "from"),
	                          .save_path = option_value(arguments, "save"),
	                          .namespace = text_or(option_value(arguments, "namespace"), NULL),
	                          .kubectl = "kubectl"};
	if (source->save_path && !save_path_is_safe(arguments, failure))
		return NULL;
	/* A log needs a cluster only for a job that is named. */
	if (source->paths.count || (option_value(arguments, "log") && !arguments->operands.count))
		return source;
	if (!connection_configure(arena, arguments, &source->connection, failure))
		return NULL;
	source->namespace = source->connection.config.namespace;
	source->kubectl = connection_kubectl(arena, &source->connection);
	source->client = client_open(&source->connection);
	return source;
}

const char *source_namespace(const struct source *source)
{
	return source->namespace;
}

const char *source_kubectl(const struct source *source)
{
	return source->kubectl;
}

bool source_is_live(const struct source *source)
{
	return source->client;
}

/* Its address does not tell, since a new snapshot may be where a released one was. */
static bool is_new(const struct snapshot *snapshot)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (snapshot->shelves[kind].extent != EXTENT_UNREAD)
			return false;
	return !snapshot->time;
}

static bool choose_namespace(struct snapshot *snapshot, const char *namespace,
                             struct failure *failure)
{
	if (!url_is_segment(namespace)) {
		fail(failure, "\"%s\" is not the name of a namespace", namespace);
		return fail_hint(failure, "list them with \"kubectl get namespaces\"");
	}
	if (text_equal(namespace, snapshot->namespace))
		return true;
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (snapshot->shelves[kind].extent != EXTENT_ALL)
			snapshot_clear(snapshot, kind);
	snapshot->namespace = pool_text(&snapshot->pool, namespace);
	return true;
}

bool source_ask_for_rare_jobs(struct source *source)
{
	bool is_new = source_is_live(source) && !source->reads_rare_jobs;
	source->reads_rare_jobs = true;
	return is_new;
}

void source_expect(struct source *source, object_list objects, const char *subject)
{
	source->subject = subject;
	source->expected = objects;
}

static struct fetch start_fetch(struct source *source, struct failure *failure)
{
	return (struct fetch){.client = source->client,
	                      .intake = &source->intake,
	                      .snapshot = source->intake.snapshot,
	                      .expected = source->expected,
	                      .subject = source->subject,
	                      .reads_rare_jobs = source->reads_rare_jobs,
	                      .progress = progress_start(),
	                      .failure = failure};
}

static bool end_fetch(struct fetch *fetch, bool read)
{
	fetch->snapshot->time = read ? client_time(fetch->client) : 0;
	progress_erase(&fetch->progress);
	arena_release(&fetch->arena);
	return read;
}

static bool read_cluster(struct source *source, const char *namespace, enum depth depth,
                         struct failure *failure)
{
	struct snapshot *snapshot = source->intake.snapshot;
	/* A user who may not read all namespaces gets the context's. */
	const char *own = text_or(namespace, text_or(snapshot->namespace, source->namespace));
	if (!choose_namespace(snapshot, own, failure) ||
	    !credentials_refresh(source->arena, &source->connection, failure))
		return false;
	struct fetch fetch = start_fetch(source, failure);
	return end_fetch(&fetch,
	                 (snapshot->time || discover(&fetch)) && live_read(&fetch, depth, !namespace));
}

bool source_read(struct source *source, const char *namespace, enum depth depth,
                 struct snapshot *snapshot, struct failure *failure)
{
	bool starts = is_new(snapshot);
	if (starts)
		source->intake = (struct intake){.snapshot = snapshot, .keeps_copies = source->save_path};
	if (source_is_live(source))
		return read_cluster(source, namespace, depth, failure);
	return !starts || !source->paths.count ||
	       files_read(source->paths, text_or(source->namespace, "default"), &source->intake,
	                  failure);
}

bool source_read_logs(struct source *source, const struct object *subject, struct failure *failure)
{
	if (!source_is_live(source))
		return true;
	struct fetch fetch = start_fetch(source, failure);
	return end_fetch(&fetch, logs_read(&fetch, subject));
}

const struct object *source_add(struct source *source, struct node *node)
{
	return intake_add(&source->intake, node, source->arena);
}

bool source_save(struct source *source, struct failure *failure)
{
	return !source->save_path || save_snapshot(&source->intake, source->save_path, failure);
}

void source_close(struct source *source)
{
	if (source)
		client_close(source->client);
}
