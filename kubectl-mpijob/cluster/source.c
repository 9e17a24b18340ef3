#include "kubectl-mpijob/cluster/source.h"

#include "core/text.h"
#include "kubectl-mpijob/cluster/files.h"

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
	{"kuberc", 0, "FILE", "read the policy on credential plugins from this file", NULL},
	{0},
};

struct source {
	string_list paths;
	const char *namespace;
	struct intake intake;
};

struct source *source_open(struct arena *arena, const struct arguments *arguments,
                           struct failure *failure)
{
	struct source *source = NEW(arena, struct source);
	source->paths = option_values(arena, arguments, "from");
	source->namespace = text_or(option_value(arguments, "namespace"), NULL);
	if (!source->paths.count) {
		fail(failure, "no --from file was given");
		return NULL;
	}
	return source;
}

const char *source_namespace(const struct source *source)
{
	return source->namespace;
}

const char *source_kubectl(const struct source *source)
{
	(void)source;
	return "kubectl";
}

bool source_is_live(const struct source *source)
{
	return !source->paths.count;
}

bool source_read(struct source *source, const char *namespace, enum depth depth,
                 struct snapshot *snapshot, struct failure *failure)
{
	(void)namespace;
	(void)depth;
	if (source->intake.snapshot == snapshot && snapshot->pool.shared.count)
		return true;
	source->intake = (struct intake){.snapshot = snapshot};
	return files_read(source->paths, text_or(source->namespace, "default"), &source->intake,
	                  failure);
}

bool source_save(struct source *source, struct failure *failure)
{
	(void)source;
	(void)failure;
	return true;
}

void source_close(struct source *source)
{
	(void)source;
}
