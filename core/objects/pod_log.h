#ifndef CORE_OBJECTS_POD_LOG_H
#define CORE_OBJECTS_POD_LOG_H

/* What one container's log came to. A snapshot keeps this, and never the text. */

#include "core/parts/labels.h"

enum log_outcome {
	LOG_SILENT,   /* it shows neither a fault nor a step */
	LOG_TRAINING, /* it shows steps, and no fault since */
	LOG_FAULTY,   /* it ends in a fault, and nothing says that the run is over */
	LOG_HANGING,  /* likewise, and after that fault the launcher may wait for ever */
	LOG_ENDED,    /* the run is over, and it failed */
};

struct pod_log {
	const char *namespace, *job; /* the latter as "Kind/name" */
	const char *pod, *container; /* NULL if a file does not say */
	const char *file;            /* that it was read from, which is not saved; or NULL */
	const char *why_unread;      /* such as "forbidden", or NULL */
	bool is_previous;            /* of the container's run before */
	bool is_given;               /* with --log, so its run is the one that is asked about */
	enum log_outcome outcome;
	const char *signature; /* the id of its first fault; NULL if none is recognised */
	label_set names;       /* that the signature captured */
	/* When that fault first and last showed, and the time of the last line; 0 if untold. */
	int64_t first_seen, last_seen, last_line;
	string_list lines; /* that show the fault, or else the first error. They are not saved. */
};

typedef LIST(struct pod_log) pod_log_list;

#endif
