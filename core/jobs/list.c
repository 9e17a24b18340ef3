#include "core/jobs/list.h"

#include "core/base/text.h"

#define ADDRESS_OF_JOB_TYPE(type) &(type),
const struct job_type *const job_types[JOB_KIND_COUNT] = {JOB_KINDS(ADDRESS_OF_JOB_TYPE)};

const struct job_type *job_type_named(const char *api_version, const char *name)
{
	for (size_t i = 0; i < JOB_KIND_COUNT; i++)
		if (kind_matches(&job_types[i]->kind, api_version, name))
			return job_types[i];
	return NULL;
}

static bool adds_container(const struct job_type *type, const char *name)
{
	return type && type->adds.container && text_equal(type->adds.container->container.name, name);
}

const struct added_container *added_container_named(const char *name)
{
	for (size_t i = 0; i < JOB_KIND_COUNT; i++) {
		if (adds_container(job_types[i], name))
			return job_types[i]->adds.container;
		if (adds_container(job_types[i]->sibling, name))
			return job_types[i]->sibling->adds.container;
	}
	return NULL;
}

bool release_has_job_type(struct version release, const struct job_type *type)
{
	return version_compare(release, type->first_release) >= 0;
}
