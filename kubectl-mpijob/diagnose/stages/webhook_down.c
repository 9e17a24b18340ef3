#include "kubectl-mpijob/diagnose/stages/webhook_down.h"

#include "core/base/escape.h"
#include "core/base/text.h"
#include "kubectl-mpijob/diagnose/remedies/remedies.h"
#include "kubectl-mpijob/diagnose/stages/add_cause.h"

static const char *pod_selector(struct findings *findings, const struct service *service)
{
	const char *text = "";
	EACH_AT(label, service->pod_labels)
		text = say(findings, "%s%s%s=%s", text, *text ? "," : "", label->key, label->value);
	return *text ? say(findings, " -l %s", shell_word(findings->arena, text)) : "";
}

static void propose_for_webhook(struct findings *findings, struct cause *cause,
                                const struct dead_webhook *dead, bool service_is_gone)
{
	const char *namespace = dead->webhook->service_namespace;
	if (service_is_gone) {
		add_remedy(findings, cause, BY_ADMINISTRATOR,
		           "install its product again; or, if that was removed on purpose, delete the "
		           "configuration that it left behind")
			->command = command_on(findings->question, "delete", dead->configuration);
		return;
	}
	add_remedy(findings, cause, BY_ADMINISTRATOR, "find out why its pods are not ready")->command =
		say(findings, "%s get pods -n %s%s", findings->question->kubectl,
	        shell_word(findings->arena, namespace),
	        dead->service ? pod_selector(findings, dead->service) : "");
}

static const char *request_text(struct findings *findings, const struct api_request *request)
{
	if (request->kind == findings->job_state->subject->kind)
		return text_equal(request->operation, "CREATE") ? "the job"
		                                                : "Kueue's update that resumes the job";
	return request->kind == KIND_POD ? "its pods"
	                                 : say(findings, "its %s", kind_info(request->kind)->name);
}

bool refuse_for_webhook(struct findings *findings, const struct refusal *refusal,
                        const struct webhook_refusal *write)
{
	const struct dead_webhook *dead = write->by;
	const struct webhook *webhook = dead->webhook;
	const char *refused = request_text(findings, &write->request);
	if (!write->is_certain) {
		add_gap(findings, &findings->diagnosis->unread,
		        say(findings, "whether webhook \"%s\", which has no ready endpoint, refuses %s",
		            webhook->name, refused),
		        say(findings, "see `%s -o yaml`",
		            command_on(findings->question, "get", dead->configuration)));
		return close_gate(findings, refusal->waiver);
	}
	bool service_is_gone = snapshot_lacks(findings->world->snapshot, KIND_SERVICE,
	                                      webhook->service_namespace, webhook->service);
	struct cause *cause = add_cause(
		findings, refusal, "webhook \"%s\" cannot be reached, so the API server refuses %s",
		webhook->name, refused);
	add_detail(findings, cause, "its failurePolicy is Fail, and Service %s/%s %s",
	           webhook->service_namespace, webhook->service,
	           service_is_gone ? "does not exist" : "has no ready endpoint");
	if (refusal->stage == STAGE_OPERATOR)
		note_back_off(findings, cause);
	propose_for_webhook(findings, cause, dead, service_is_gone);
	return close_gate(findings, refusal->waiver);
}

void warn_of_unread_webhooks(struct findings *findings)
{
	const struct snapshot *snapshot = findings->world->snapshot;
	bool are_read = snapshot_covers(snapshot, KIND_MUTATING_WEBHOOKS, NULL) &&
	                snapshot_covers(snapshot, KIND_VALIDATING_WEBHOOKS, NULL) &&
	                (snapshot_covers(snapshot, KIND_ENDPOINT_SLICE, NULL) ||
	                 !guarding_service_names(findings->arena, snapshot).count);
	if (!are_read && findings->job_state->subject->proposed && !findings->diagnosis->unread.count)
		add_warning(findings, "webhooks-not-read",
		            "admission webhooks or their endpoints were not read; one that is down would "
		            "refuse the job");
}
