#include "rules/simulation/job_review.h"

#include "core/base/text.h"
#include "core/objects/runtimes.h"
#include "rules/catalog/catalog.h"
#include "rules/kueue/installation.h"
#include "rules/schema/rules.h"
#include "rules/volcano/installation.h"

static struct flaw flaw_of(struct arena *arena, const struct finding *finding)
{
	return (struct flaw){.rule = finding->rule->id,
	                     .message = arena_strdup(arena, finding->message),
	                     .hint = arena_strdup(arena, finding->hint),
	                     .stage = finding->stage,
	                     .pointer =
	                         node_pointer(arena, finding->built ? finding->built : finding->node)};
}

static struct flaw first_error(struct arena *arena, const struct review *review, unsigned stages)
{
	EACH(finding, review->findings)
		if (finding->severity == SEVERITY_ERROR && stages & 1U << finding->stage &&
		    !finding->rule->is_modelled)
			return flaw_of(arena, finding);
	return (struct flaw){0};
}

static bool is_worth_telling(const struct job *job, const struct finding *finding)
{
	return finding->severity == SEVERITY_ERROR ||
	       (finding->severity == SEVERITY_WARNING &&
	        (job->meta.proposed || finding->outlasts_submission));
}

static flaw_list launch_flaws(struct arena *arena, const struct review *review,
                              const struct job *job)
{
	flaw_list flaws = {0};
	const char *saved = label_value(job->meta.annotations, SAVED_FLAWS_ANNOTATION);
	string_list ids = text_split(review->arena, text_or(saved, ""), " ");
	EACH(finding, review->findings)
		if (finding->stage == AT_LAUNCH && is_worth_telling(job, finding))
			PUSH(arena, flaws, flaw_of(arena, finding));
	EACH(id, ids) {
		const struct rule *rule = catalog_find(id);
		if (rule && rule->stage == AT_LAUNCH)
			PUSH(arena, flaws,
			     (struct flaw){
					 rule->id, rule->summary,
					 "the snapshot has no commands; lint the job's manifest for the details",
					 AT_LAUNCH, ""});
	}
	return flaws;
}

static struct setting setting_of(const struct snapshot *known, const struct releases *releases)
{
	struct setting setting = {.releases = *releases, .known = known};
	setting.releases.chosen[PROJECT_VOLCANO] = volcano_release(known, releases);
	setting.releases.chosen[PROJECT_KUEUE] = kueue_installed_release(known, releases);
	return setting;
}

void review_job(struct world *world, const struct job *job, struct arena *scratch,
                struct job_flaws *flaws)
{
	const struct node *root = object_tree(scratch, &job->meta);
	if (!root)
		return;
	const struct controller *controller = controller_of(world, job);
	struct setting setting = setting_of(world->snapshot, &world->premises->releases);
	if (!world->survey)
		world->survey = survey_make(world->arena, &setting);
	setting.survey = world->survey;
	setting.gang_scheduler = controller->gang;
	/* The rules take the newest release by themselves, and then know that it is a guess. */
	if (controller->project != PROJECT_COUNT &&
	    (controller->release_is_known ||
	     version_compare(controller->release, release_newest(controller->project))))
		setting.releases.chosen[controller->project] = controller->release;
	struct review review = review_begin(scratch, &setting, root);
	unsigned refusing = 1U << AT_OPERATOR;
	if (job->meta.proposed) {
		check_schema(&review, builtin_tables());
		refusing |= 1U << AT_APPLY | 1U << AT_WEBHOOK;
	}
	review_later_stages(&review);
	struct arena *arena = world->premises->memo->arena;
	flaws->refusal = first_error(arena, &review, refusing);
	flaws->pod_refusal = first_error(arena, &review, 1U << AT_POD);
	flaws->at_launch = launch_flaws(arena, &review, job);
	/* The runtime may have changed since the child was built. */
	const struct job *child = snapshot_built_child(world->snapshot, job);
	if (child) {
		flaws->refusal = job_flaws(world, child)->refusal;
		flaws->pod_refusal = job_flaws(world, child)->pod_refusal;
	}
}

const char *saved_launch_rules(struct arena *arena, const struct snapshot *known,
                               const struct job *job)
{
	const struct node *root = object_tree(arena, &job->meta);
	if (!root)
		return "";
	struct setting setting = {.known = known};
	enum project project = job_project(job);
	const struct deployment *deployment =
		project == PROJECT_COUNT ? NULL
								 : component_deployment(known, controller_component(project));
	if (deployment)
		setting.releases.chosen[project] = release_of_tag(project, deployment->tag);
	struct review review = review_begin(arena, &setting, root);
	review_launch(&review);
	flaw_list flaws = launch_flaws(arena, &review, job);
	const char *ids = "";
	EACH_AT(flaw, flaws)
		if (!text_among(flaw->rule, ids))
			ids = arena_printf(arena, "%s%s%s", ids, *ids ? " " : "", flaw->rule);
	return ids;
}

struct flaw admission_flaw(struct arena *arena, const struct snapshot *known,
                           const struct releases *releases, const struct node *root)
{
	struct setting setting = setting_of(known, releases);
	struct review review = review_begin(arena, &setting, root);
	review_later_stages(&review);
	return first_error(arena, &review, 1U << AT_APPLY | 1U << AT_WEBHOOK);
}
