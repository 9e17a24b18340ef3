#include "rules/operator/flaws.h"

#include "core/text.h"
#include "rules/catalog.h"
#include "rules/kueue/installation.h"
#include "rules/schema/rules.h"
#include "rules/survey.h"
#include "rules/volcano/installation.h"

/* The models charge a quota pod by pod, and know what others use of it. */
static bool is_modelled(const struct rule *rule)
{
	return text_equal(rule->id, "job-exceeds-resource-quota");
}

static struct flaw first_error(struct arena *arena, const struct review *review, unsigned stages)
{
	EACH(finding, review->findings)
		if (finding->severity == SEVERITY_ERROR && stages & 1U << finding->stage &&
		    !is_modelled(finding->rule))
			return (struct flaw){finding->rule->id, arena_strdup(arena, finding->message),
			                     arena_strdup(arena, finding->hint), finding->stage,
			                     node_pointer(arena, finding->node)};
	return (struct flaw){0};
}

static struct setting setting_of(const struct snapshot *known, const struct releases *releases)
{
	struct setting setting = {.releases = *releases, .known = known};
	setting.releases.chosen[PROJECT_VOLCANO] = volcano_release(known, releases);
	setting.releases.chosen[PROJECT_KUEUE] = kueue_installed_release(known, releases);
	return setting;
}

static void review_job(struct world *world, const struct job *job, struct arena *scratch,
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
	if (controller->project != PROJECT_COUNT)
		setting.releases.chosen[controller->project] = controller->release;
	struct review review = review_begin(scratch, &setting, root);
	unsigned refusing = 1U << AT_OPERATOR;
	if (job->meta.proposed) {
		check_schema(&review, builtin_tables());
		refusing |= 1U << AT_APPLY | 1U << AT_WEBHOOK;
	}
	review_later_stages(&review);
	flaws->refusal = first_error(world->premises->memo->arena, &review, refusing);
	flaws->pod_refusal = first_error(world->premises->memo->arena, &review, 1U << AT_POD);
}

const struct job_flaws *job_flaws(struct world *world, const struct job *job)
{
	/* A proposed job lives no longer than its world, and its address may then be used again. */
	struct pool *memo = world->premises->memo;
	struct map *known = job->meta.proposed ? &world->reviewed : &memo->shared;
	struct job_flaws *flaws = map_get_at(known, job);
	if (!flaws) {
		struct arena scratch = {0};
		flaws = NEW(memo->arena, struct job_flaws);
		review_job(world, job, &scratch, flaws);
		map_put_at(memo->arena, known, job, flaws);
		arena_release(&scratch);
	}
	return flaws;
}

struct flaw admission_flaw(struct arena *arena, const struct snapshot *known,
                           const struct releases *releases, const struct node *root)
{
	struct setting setting = setting_of(known, releases);
	struct review review = review_begin(arena, &setting, root);
	review_later_stages(&review);
	return first_error(arena, &review, 1U << AT_APPLY | 1U << AT_WEBHOOK);
}
