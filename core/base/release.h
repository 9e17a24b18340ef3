#ifndef CORE_BASE_RELEASE_H
#define CORE_BASE_RELEASE_H

#include "core/base/failure.h"
#include "core/base/list.h"

enum project {
	PROJECT_MPI_OPERATOR,
	PROJECT_TRAINING_OPERATOR,
	PROJECT_VOLCANO,
	PROJECT_KUEUE,
	PROJECT_SCHEDULER_PLUGINS,
	PROJECT_TRAINER,
	PROJECT_JOBSET,
	PROJECT_COUNT
};

/* Zeroed means "not known". */
struct version {
	int major, minor, patch;
};

/* What --release chose, by project. */
struct releases {
	struct version chosen[PROJECT_COUNT];
};

const char *project_name(enum project project);
/* PROJECT_COUNT for an unknown name. */
enum project project_named(const char *name);

/* "v1.15.1", "0.8.0-rc.1" or "1.15"; a missing patch becomes that minor's last known one. */
bool version_parse(enum project project, const char *text, struct version *version);
bool version_known(struct version version);
int version_compare(struct version a, struct version b);
const char *version_text(struct arena *arena, struct version version);
/* For the tables of switches: ranges such as "1.4.0 1.9.1-1.10.2 1.12+ -1.5", ends included. */
bool version_within(struct version version, const char *ranges);

/* The releases that the models were written from, oldest first. */
typedef LIST(struct version) version_list;
version_list release_list(struct arena *arena, enum project project);
struct version release_newest(enum project project);
/* The release itself if it is listed, else the closest that is. */
struct version release_nearest(enum project project, struct version version);
/* The chosen release, else the newest. */
struct version release_or_newest(const struct releases *releases, enum project project);
bool release_choose(struct releases *releases, const char *name, const char *version,
                    struct failure *failure);

#endif
