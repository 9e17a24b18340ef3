#include "core/objects/component.h"

#include <assert.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "core/jobs/steps.h"
#include "core/objects/kubernetes_objects.h"

/* A mirror keeps the image's last name or ends in it; Helm prefixes a Deployment's. */
static const struct {
	enum component component;
	const char *image, *name, *config_flag;
} signatures[] = {
	{COMPONENT_MPI_OPERATOR, "mpi-operator", "mpi-operator", NULL},
	{COMPONENT_TRAINING_OPERATOR, "training-operator", "training-operator", NULL},
	{COMPONENT_PYTORCH_OPERATOR, "pytorch-operator", "pytorch-operator", NULL},
	{COMPONENT_TF_OPERATOR, "tf-operator", "tf-job-operator", NULL},
	{COMPONENT_TF_OPERATOR, "tf_operator", "tf-operator", NULL},
	{COMPONENT_TRAINER, "trainer-controller-manager", "trainer-controller-manager", NULL},
	{COMPONENT_JOBSET, JOBSET_IMAGE, JOBSET_DEPLOYMENT, NULL},
	{COMPONENT_VOLCANO_SCHEDULER, "vc-scheduler", "volcano-scheduler", "scheduler-conf"},
	{COMPONENT_VOLCANO_CONTROLLER, "vc-controller-manager", "volcano-controllers", NULL},
	{COMPONENT_VOLCANO_WEBHOOKS, "vc-webhook-manager", "volcano-admission", NULL},
	{COMPONENT_KUEUE, "kueue", "kueue-controller-manager", "config"},
	{COMPONENT_KUBE_SCHEDULER, "kube-scheduler", "scheduler-plugins-scheduler", "config"},
	{COMPONENT_AUTOSCALER, "cluster-autoscaler", "cluster-autoscaler", NULL},
	{COMPONENT_AUTOSCALER, "karpenter", "karpenter", NULL},
};

/* Only these can be read, and --save keeps only these. */
static const char FLAGS_THAT_ARE_READ[] =
	"config scheduler-conf scheduler-name default-queue node-selector feature-gates priority-class "
	"namespace gang-scheduling gang-scheduler-name enable-gang-scheduling enable-scheme "
	"pytorch-init-container-template-file "
	"plugins-dir scheduler-sharding-mode disable-default-scheduler-config";
static const char VARIABLES_THAT_ARE_READ[] =
	"KUBEFLOW_NAMESPACE PANIC_ON_ERROR MULTI_SCHEDULER_ENABLE SCHEDULER_NUM";

/* Flags that take no separate value, so that the word after them is not theirs. */
static const char SWITCHES[] = "alsologtostderr logtostderr leader-elect enable-gang-scheduling "
							   "enable-metrics enable-healthz priority-class version "
							   "disable-default-scheduler-config zap-devel";

bool flag_is_read(const char *name)
{
	return text_among(name, FLAGS_THAT_ARE_READ);
}

bool flag_is_switch(const char *name)
{
	return text_among(name, SWITCHES);
}

bool variable_is_read(const char *name)
{
	return text_among(name, VARIABLES_THAT_ARE_READ);
}

/* Splits "registry:5000/a/name:tag@sha256:..." and returns the name. */
static const char *split_image(struct arena *arena, const char *image, const char **tag)
{
	char *name = arena_strndup(arena, image, strcspn(image, "@"));
	char *slash = strrchr(name, '/');
	name = slash ? slash + 1 : name;
	char *colon = strchr(name, ':');
	*tag = colon ? colon + 1 : NULL;
	if (colon)
		*colon = '\0';
	return name;
}

static label_set decode_environment(struct decoder *decoder, const struct node *container,
                                    const char *namespace)
{
	LIST(struct label) found = {0};
	EACH_CHILD(item, node_get(container, "env")) {
		const char *value = text_or(decode_text(decoder, item, "value"), "");
		if (node_get(item, "valueFrom"))
			value =
				text_equal(node_text(item, "valueFrom.fieldRef.fieldPath"), "metadata.namespace")
					? namespace
					: NULL;
		PUSH(decoder->scratch, found, (struct label){decode_text(decoder, item, "name"), value});
	}
	label_set environment;
	POOL_LIST(decoder->pool, environment, found);
	return environment;
}

static const char *expand(struct decoder *decoder, struct deployment *deployment, const char *word)
{
	struct buffer expanded = {0};
	const char *open, *close;
	while ((open = strstr(word, "$(")) && (close = strchr(open, ')'))) {
		const char *name = arena_strndup(decoder->scratch, open + 2, (size_t)(close - open - 2));
		const char *value = label_value(deployment->environment, name);
		deployment->words_are_opaque |= !value;
		buffer_add(&expanded, word, (size_t)((value ? open : close + 1) - word));
		buffer_add_text(&expanded, value ? value : "");
		word = close + 1;
	}
	/* What is left is a template's. */
	deployment->words_are_opaque |= text_contains(word, "$");
	buffer_add_text(&expanded, word);
	return buffer_finish(&expanded, decoder->pool->arena);
}

static void decode_words(struct decoder *decoder, const struct node *container,
                         struct deployment *deployment)
{
	string_list words = {0};
	const struct node *program = node_first(node_get(container, "command"));
	const char *shell = node_string(program) ? strrchr(program->text, '/') : NULL;
	deployment->words_are_opaque = text_among(shell ? shell + 1 : node_string(program), "sh bash");
	for (const struct node *word = program ? program->next : NULL; word; word = word->next)
		PUSH(decoder->scratch, words, expand(decoder, deployment, text_or(node_string(word), "")));
	EACH_CHILD(word, node_get(container, "args"))
		PUSH(decoder->scratch, words, expand(decoder, deployment, text_or(node_string(word), "")));
	POOL_LIST(decoder->pool, deployment->words, words);
}

static void drop_unread_variables(struct decoder *decoder, struct deployment *deployment)
{
	LIST(struct label) read = {0};
	EACH_AT(variable, deployment->environment)
		if (variable_is_read(variable->key))
			PUSH(decoder->scratch, read, *variable);
	POOL_LIST(decoder->pool, deployment->environment, read);
}

/* The file's path inside the mount's volume, or NULL if the mount does not hold it. */
static const char *path_in_volume(struct arena *arena, const struct node *mount, const char *file)
{
	const char *folder = text_or(node_text(mount, "mountPath"), "");
	const char *sub_path = text_or(node_text(mount, "subPath"), "");
	size_t length = strlen(folder) - text_ends(folder, "/");
	if (!length || strncmp(file, folder, length) != 0 || (file[length] && file[length] != '/'))
		return NULL;
	const char *path = arena_printf(arena, "%s%s", sub_path, file + length);
	return path + (*path == '/');
}

static void find_config(struct decoder *decoder, const struct node *pod,
                        const struct node *container, const char *file,
                        struct deployment *deployment)
{
	if (!text_starts(file, "/"))
		file = arena_printf(decoder->scratch, "/%s", file);
	EACH_CHILD(mount, node_get(container, "volumeMounts")) {
		const char *key = path_in_volume(decoder->scratch, mount, file);
		EACH_CHILD(volume, key ? node_get(pod, "volumes") : NULL) {
			if (!text_equal(node_text(volume, "name"), node_text(mount, "name")))
				continue;
			deployment->config_map = decode_text(decoder, volume, "configMap.name");
			deployment->config_key = pool_text(decoder->pool, key);
			EACH_CHILD(item, node_find(volume, "configMap.items"))
				if (text_equal(node_text(item, "path"), key))
					deployment->config_key = decode_text(decoder, item, "key");
		}
	}
}

static bool recognise(struct decoder *decoder, const struct node *pod, bool by_name,
                      struct deployment *deployment)
{
	size_t index = 0;
	EACH_CHILD(container, node_get(pod, "containers")) {
		const char *tag, *image = text_or(node_text(container, "image"), "");
		const char *image_name = split_image(decoder->scratch, image, &tag);
		for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
			if (by_name ? !text_ends(deployment->meta.name, signatures[i].name)
			            : !text_ends(image_name, signatures[i].image))
				continue;
			deployment->component = signatures[i].component;
			deployment->container_index = index;
			deployment->image = pool_text(decoder->pool, image);
			deployment->tag = pool_text(decoder->pool, tag);
			deployment->environment =
				decode_environment(decoder, container, deployment->meta.namespace);
			decode_words(decoder, container, deployment);
			drop_unread_variables(decoder, deployment);
			deployment->mount_paths =
				decode_plucked(decoder, node_get(container, "volumeMounts"), "mountPath");
			const char *file =
				deployment_flag(decoder->scratch, deployment, signatures[i].config_flag);
			if (file)
				find_config(decoder, pod, container, file, deployment);
			return true;
		}
		index++;
	}
	return false;
}

void decode_deployment(struct decoder *decoder, const struct node *node, struct object *object)
{
	struct deployment *deployment = (struct deployment *)object;
	const struct node *pod = node_find(node, "spec.template.spec");
	if (!recognise(decoder, pod, false, deployment) && !recognise(decoder, pod, true, deployment))
		return;
	deployment->service_account =
		text_or(decode_text(decoder, pod, "serviceAccountName"), "default");
	deployment->replicas = node_integer(node_find(node, "spec.replicas"), 1);
	deployment->ready_replicas = node_integer(node_find(node, "status.readyReplicas"), 0);
}

const struct deployment *component_deployment(const struct snapshot *snapshot,
                                              enum component component)
{
	const struct deployment *found = NULL;
	EACH_DEPLOYMENT(deployment, snapshot)
		if (deployment->component == component &&
		    (!found || (!found->ready_replicas && deployment->ready_replicas)))
			found = deployment;
	return found;
}

deployment_list component_deployments(struct arena *arena, const struct snapshot *snapshot,
                                      enum component component)
{
	deployment_list found = {0};
	EACH_DEPLOYMENT(deployment, snapshot)
		if (deployment->component == component)
			PUSH(arena, found, deployment);
	return found;
}

/* StatefulSets that were refused cast doubt; those that a snapshot never asked for do not. */
bool components_are_all_read(const struct snapshot *snapshot)
{
	return snapshot_covers(snapshot, KIND_DEPLOYMENT, NULL) && !snapshot->assembled &&
	       !snapshot->shelves[KIND_STATEFUL_SET].why_unread;
}

const char *deployment_config(const struct snapshot *snapshot, const struct deployment *deployment)
{
	const struct object *map =
		deployment ? snapshot_find(snapshot, KIND_CONFIG_MAP, deployment->meta.namespace,
	                               deployment->config_map)
				   : NULL;
	return map ? label_value(AS(config_map, map)->data, deployment->config_key) : NULL;
}

string_list deployment_flag_values(struct arena *arena, const struct deployment *deployment,
                                   const char *name)
{
	assert(!name || flag_is_read(name));
	/* The operators use Go's own parser, which stops at the first word that is no flag. */
	bool stops = deployment->component == COMPONENT_MPI_OPERATOR ||
	             deployment->component == COMPONENT_TRAINING_OPERATOR;
	string_list values = {0};
	struct strings words = deployment->words;
	for (size_t i = 0; i < words.count && !text_equal(words.items[i], "--"); i++) {
		const char *word = words.items[i];
		if (*word != '-' && stops && i > 0)
			break;
		if (*word != '-')
			continue;
		word += word[1] == '-' ? 2 : 1;
		size_t length = strcspn(word, "=");
		const char *flag = arena_strndup(arena, word, length), *value = "true";
		if (word[length])
			value = word + length + 1;
		else if (!flag_is_switch(flag) && i + 1 < words.count && *words.items[i + 1] != '-')
			value = words.items[++i];
		if (text_equal(flag, name))
			PUSH(arena, values, value);
	}
	return values;
}

const char *deployment_flag(struct arena *arena, const struct deployment *deployment,
                            const char *name)
{
	string_list values = deployment_flag_values(arena, deployment, name);
	return values.count ? values.items[values.count - 1] : NULL;
}
