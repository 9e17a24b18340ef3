#include "kubectl-mpijob/cluster/logs.h"

#include "core/base/text.h"
#include "kubectl-mpijob/cluster/files/log_records.h"
#include "kubectl-mpijob/cluster/listing.h"
#include "rules/launch/failure/failure.h"
#include "rules/launch/failure/job_parts.h"
#include "rules/launch/failure/wanted_logs.h"
#include "rules/launch/log/reader.h"
#include "rules/simulation/simulation.h"

enum {
	TAIL_LINES = 2000,
	SHORTER_TAIL_LINES = 200,
	MOST_BYTES = 4 * 1024 * 1024,
	MOST_SECONDS = 10,
};

struct tail {
	struct fetch *fetch;
	struct log_reader *reader;
	struct wanted_log wanted;
	int lines;
	pod_log_list result;
};

static void request_tail(struct tail *tail);

static void give_up(struct tail *tail, const char *reason)
{
	struct pod_log log = tail->wanted.about;
	log.why_unread = arena_strdup(&tail->fetch->arena, reason);
	PUSH(&tail->fetch->arena, tail->result, log);
}

/* The limit on bytes cuts off a tail's end, without which an old fault would pass for the last. */
static bool read_tail(void *context, const char *body, size_t length)
{
	struct tail *tail = context;
	if (length >= MOST_BYTES && tail->lines == TAIL_LINES) {
		tail->lines = SHORTER_TAIL_LINES;
		request_tail(tail);
	} else if (length >= MOST_BYTES) {
		give_up(tail, "its lines are too long");
	} else if (text_starts(body, "unable to retrieve container logs") ||
	           text_starts(body, "failed to try resolving symlinks")) {
		give_up(tail, "its node no longer has it");
	} else {
		log_reader_add(tail->reader, body, length);
		log_reader_finish(tail->reader, &tail->fetch->arena, &tail->wanted.about,
		                  tail->wanted.has_failed, &tail->result);
	}
	return true;
}

static void note_refusal(void *context, const struct http_refusal *refusal)
{
	give_up(context, refusal->status >= HTTP_SERVER_ERROR ? "its node does not answer"
	                 : refusal->status == HTTP_NOT_FOUND  ? "the pod is gone"
	                                                      : refusal->reason);
}

static void request_tail(struct tail *tail)
{
	static const struct reply_handler handler = {read_tail, note_refusal};
	struct fetch *fetch = tail->fetch;
	const struct pod_log *about = &tail->wanted.about;
	const char *path = arena_printf(
		&fetch->arena, "%s/%s/log?container=%s&timestamps=true&tailLines=%d&limitBytes=%d%s",
		fetch_path(fetch, KIND_POD, "v1", about->namespace), url_escape(&fetch->arena, about->pod),
		url_escape(&fetch->arena, about->container), tail->lines, MOST_BYTES,
		tail->wanted.asks_for_previous ? "&previous=true" : "");
	client_get_once(fetch->client, path, (struct request_limits){MOST_SECONDS, MOST_BYTES},
	                &handler, tail);
}

/* The answers go into the snapshot in the order of asking, which the choice of a root may follow.
 */
static bool read_tails(struct fetch *fetch, wanted_log_list wanted)
{
	if (!wanted.count)
		return true;
	struct log_reader *reader = log_reader_open();
	struct tail *tails = NEW_ARRAY(&fetch->arena, struct tail, wanted.count);
	for (size_t i = 0; i < wanted.count; i++) {
		tails[i] = (struct tail){fetch, reader, wanted.items[i], TAIL_LINES, {0}};
		if (url_is_segment(wanted.items[i].about.pod))
			request_tail(&tails[i]);
	}
	bool is_read = fetch_wait(fetch);
	for (size_t i = 0; i < wanted.count; i++)
		EACH_AT(log, tails[i].result)
			log_record_add(fetch->snapshot, log);
	log_reader_close(reader);
	return is_read;
}

/* A pod on a node that was lost stops being Ready. */
static void request_suspect_nodes(struct fetch *fetch, const struct job_state *job_state)
{
	string_list names = {0};
	EACH(task, job_state->tasks) {
		const struct pod *pod = task->pod;
		if (pod && pod->node_name && pod->phase == POD_RUNNING && pod_is_unready(pod) &&
		    names.count < MOST_PODS_READ && !snapshot_covers(fetch->snapshot, KIND_NODE, NULL))
			string_list_add_once(&fetch->arena, &names, pod->node_name);
	}
	EACH(name, names)
		fetch_object(fetch, KIND_NODE, NULL, name);
}

static void request_objects(struct fetch *fetch, const struct job_state *job_state)
{
	struct run_summary run =
		summarise_run(logs_of(&fetch->arena, fetch->snapshot, job_state->subject));
	enum cause_id cause = run.signature ? run.signature->cause : CAUSE_COUNT;
	if (cause_is_of_network(cause))
		listing_start(fetch, KIND_NETWORK_POLICY, EXTENT_NAMESPACE, NULL);
	else if (cause == CAUSE_WORKER_LOST || cause == CAUSE_RANK_KILLED ||
	         cause == CAUSE_COLLECTIVE_TIMEOUT)
		request_suspect_nodes(fetch, job_state);
}

bool logs_read(struct fetch *fetch, const struct object *subject)
{
	struct arena scratch = {0};
	struct premises premises = {.memo = &(struct pool){.arena = &scratch}};
	struct world *world = world_open(&scratch, fetch->snapshot, &premises);
	const struct job_state *job_state = world_job_of(world, subject);
	bool is_read = !job_state || fetch->snapshot->logs.count ||
	               (read_tails(fetch, first_logs_wanted(world, job_state)) &&
	                read_tails(fetch, further_logs_wanted(world, job_state)));
	if (is_read && job_state)
		request_objects(fetch, job_state);
	world_close(world);
	arena_release(&scratch);
	return is_read && fetch_wait(fetch);
}
