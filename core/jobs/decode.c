#include "core/jobs/decode.h"

#include "core/base/text.h"
#include "core/base/timestamp.h"
#include "core/jobs/list.h"

/* clang-format off */
const struct saved_fields saved_role = {
	BLANK_OTHERS,
	"name restartPolicy policies dependsOn topologyPolicy partitionPolicy topologyRequest",
	SAVED_PARTS({"template", &saved_pod_template})};

const struct saved_fields saved_job_status = {
	DROP_OTHERS,
	"startTime completionTime active ready succeeded failed admission requeueState resourceRequests",
	SAVED_PARTS({"conditions", &saved_condition},
	      {"state", ONLY("phase reason message lastTransitionTime")},
	      {"admissionChecks", ONLY("name state message lastTransitionTime")})};
/* clang-format on */

/* Counts are 32 bits in every API; clamping keeps their sums and products from overflowing. */
int64_t decode_count(const struct node *node, int64_t otherwise)
{
	if (!node_is(node, NODE_INT))
		return otherwise;
	return GREATER(-INT32_MAX, LESSER(node->integer, INT32_MAX));
}

struct role decode_role(struct decoder *decoder, const struct node *node, const char *name,
                        const char *pointer, int64_t replicas)
{
	const struct node *template = node_get(node, "template");
	return (struct role){
		.name = pool_text(decoder->pool, name),
		.pointer = pool_text(decoder->pool, pointer),
		.spec = decode_pod_spec(decoder, node_get(template, "spec")),
		.labels = decode_labels(decoder, node_find(template, "metadata.labels")),
		.annotations = decode_annotations(decoder, node_find(template, "metadata.annotations")),
		.depends_on = decode_strings(decoder, node_find(node, "dependsOn.name")),
		.partitions = decode_partitions(decoder, node),
		.replicas = GREATER(replicas, 0),
		.min_available = decode_count(node_get(node, "minAvailable"), UNSET),
		.needs_any_dependency = text_equal(node_text(node, "dependsOn.iteration"), "any"),
	};
}

role_span decode_listed_roles(struct decoder *decoder, const struct node *root, const char *field,
                              const char *count_field, int64_t default_count)
{
	role_list found = {0};
	const struct node *list = node_get(node_get(root, "spec"), field);
	EACH_CHILD(item, node_is(list, NODE_LIST) ? list : NULL) {
		const char *unnamed = arena_printf(decoder->scratch, "default%zu", found.count);
		const char *pointer = arena_printf(decoder->scratch, "/spec/%s/%zu", field, found.count);
		PUSH(decoder->scratch, found,
		     decode_role(decoder, item, text_or(node_text(item, "name"), unnamed), pointer,
		                 decode_count(node_get(item, count_field), default_count)));
	}
	role_span roles;
	POOL_LIST(decoder->pool, roles, found);
	return roles;
}

static struct scheduling_policy decode_policy(struct decoder *decoder, const struct node *node,
                                              const char *pointer, const char *priority_field)
{
	struct scheduling_policy policy = {
		.pointer = pointer,
		.min_available = decode_count(node_get(node, "minAvailable"), UNSET),
		.queue = text_or(decode_text(decoder, node, "queue"), NULL),
		.priority_class = text_or(decode_text(decoder, node, priority_field), NULL),
		.min_resources = decode_resources(decoder, node_get(node, "minResources")),
	};
	policy.is_set = policy.min_available != UNSET || policy.queue || policy.priority_class ||
	                policy.min_resources.items;
	return policy;
}

void decode_job_state(struct job *job, const char *succeeded)
{
	const struct condition *failed = object_is(&job->meta, "Failed");
	if (object_is(&job->meta, succeeded)) {
		job->state = JOB_SUCCEEDED;
	} else if (failed) {
		job->state = JOB_FAILED;
		job->state_reason = failed->reason;
		job->state_message = failed->message;
	} else if (object_is(&job->meta, "Running")) {
		job->state = JOB_RUNNING;
	} else if (job->meta.conditions.count) {
		job->state = JOB_SEEN;
	}
}

/* A version that is not known goes with the API of its major number, or else the older one. */
static const struct job_type *type_of(const struct object *object)
{
	const struct job_type *type = job_types[object->kind];
	const char *version = api_version_suffix(object->api_version);
	return type->sibling && strncmp(version, type->version, strlen("v1")) != 0 ? type->sibling
	                                                                           : type;
}

void decode_job_policy(struct decoder *decoder, const struct node *root, struct job *job)
{
	const struct job_paths *paths = &job->type->paths;
	job->policy =
		decode_policy(decoder, job_field(root, paths->policy), text_or(paths->policy, "/spec"),
	                  text_or(paths->priority_field, ""));
}

void decode_job(struct decoder *decoder, const struct node *root, struct object *object)
{
	struct job *job = (struct job *)object;
	job->type = type_of(object);
	const struct job_paths *paths = &job->type->paths;
	decode_job_policy(decoder, root, job);
	job->scheduler_name =
		pool_text(decoder->pool, node_string(job_field(root, paths->scheduler_name)));
	job->managed_by = pool_text(decoder->pool, node_string(job_field(root, paths->managed_by)));
	job->suspended = node_boolean(job_field(root, paths->suspend), false);
	job->deadline = node_integer(job_field(root, paths->deadline), 0);
	job->started = timestamp_parse(node_text(root, "status.startTime"));
	job->count_varies = job_field(root, paths->autoscaler);
	job->has_service = job->type->pods.have_service;
	job->type->decode(decoder, root, job);
}

bool job_may_be_edited(const struct object *job)
{
	return AS(job, job)->state != JOB_SUCCEEDED;
}
