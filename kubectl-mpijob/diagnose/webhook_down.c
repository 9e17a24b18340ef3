#include "kubectl-mpijob/diagnose/webhook_down.h"

#include "core/escape.h"
#include "core/text.h"
#include "kubectl-mpijob/diagnose/remedies.h"

static const char *pod_selector(struct inquiry *inquiry, const struct service *service)
{
	const char *text = "";
	EACH_AT(label, service->pod_labels)
		text = say(inquiry, "%s%s%s=%s", text, *text ? "," : "", label->key, label->value);
	return *text ? say(inquiry, " -l %s", shell_word(inquiry->arena, text)) : "";
}

static void propose_for_webhook(struct inquiry *inquiry, struct cause *cause,
                                const struct dead_webhook *dead, bool service_is_gone)
{
	const char *namespace = dead->webhook->service_namespace;
	if (service_is_gone) {
		add_remedy(inquiry, cause, BY_ADMINISTRATOR,
		           "install its product again; or, if that was removed on purpose, delete the "
		           "configuration that it left behind")
			->command = command_on(inquiry->question, "delete", dead->configuration);
		return;
	}
	add_remedy(inquiry, cause, BY_ADMINISTRATOR, "find out why its pods are not ready")->command =
		say(inquiry, "%s get pods -n %s%s", inquiry->question->kubectl,
	        shell_word(inquiry->arena, namespace),
	        dead->service ? pod_selector(inquiry, dead->service) : "");
}

static const char *request_text(struct inquiry *inquiry, const struct api_request *request)
{
	if (request->kind == inquiry->work->subject->kind)
		return text_equal(request->operation, "CREATE") ? "the job"
		                                                : "Kueue's update that resumes the job";
	return request->kind == KIND_POD ? "its pods"
	                                 : say(inquiry, "its %s", kind_info(request->kind)->name);
}

bool refuse_for_webhook(struct inquiry *inquiry, enum stage stage,
                        const struct webhook_refusal *refusal)
{
	const struct dead_webhook *dead = refusal->by;
	const struct webhook *webhook = dead->webhook;
	const char *refused = request_text(inquiry, &refusal->request);
	if (!refusal->is_certain) {
		add_gap(inquiry, &inquiry->diagnosis->unread,
		        say(inquiry, "whether webhook \"%s\", which has no ready endpoint, refuses %s",
		            webhook->name, refused),
		        say(inquiry, "see `%s -o yaml`",
		            command_on(inquiry->question, "get", dead->configuration)));
		return close_gate(inquiry, WAIVE_WEBHOOK);
	}
	bool service_is_gone = snapshot_lacks(inquiry->world->snapshot, KIND_SERVICE,
	                                      webhook->service_namespace, webhook->service);
	struct cause *cause = add_cause(
		inquiry, CAUSE_WEBHOOK_DOWN, stage, object_reference(inquiry->arena, dead->configuration),
		NULL, "webhook \"%s\" cannot be reached, so the API server refuses %s", webhook->name,
		refused);
	cause->is_permanent = true;
	add_detail(inquiry, cause, "its failurePolicy is Fail, and Service %s/%s %s",
	           webhook->service_namespace, webhook->service,
	           service_is_gone ? "does not exist" : "has no ready endpoint");
	if (stage == STAGE_OPERATOR)
		note_back_off(inquiry, cause);
	propose_for_webhook(inquiry, cause, dead, service_is_gone);
	return close_gate(inquiry, WAIVE_WEBHOOK);
}

void warn_of_unread_webhooks(struct inquiry *inquiry)
{
	const struct snapshot *snapshot = inquiry->world->snapshot;
	bool are_read = snapshot_covers(snapshot, KIND_MUTATING_WEBHOOKS, NULL) &&
	                snapshot_covers(snapshot, KIND_VALIDATING_WEBHOOKS, NULL) &&
	                (snapshot_covers(snapshot, KIND_ENDPOINT_SLICE, NULL) ||
	                 !guarding_service_names(inquiry->arena, snapshot).count);
	if (!are_read && inquiry->work->subject->proposed && !inquiry->diagnosis->unread.count)
		add_warning(inquiry, "webhooks-not-read",
		            "admission webhooks or their endpoints were not read; one that is down would "
		            "refuse the job");
}
