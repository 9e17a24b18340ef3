#ifndef RULES_LAUNCH_LOG_SIGNATURE_H
#define RULES_LAUNCH_LOG_SIGNATURE_H

/* A message that a launcher or a rank prints, and what it means. */

#include "core/parts/labels.h"
#include "rules/model/cause_ids.h"

enum line_role {
	/* These only help to read other lines. */
	LINE_NAMES,     /* gives the rank and host of a fault that follows */
	LINE_TRACEBACK, /* the source lines that follow are no messages */
	LINE_AFTERMATH, /* the next exception is not the first fault */
	LINE_REACHED,   /* a host has answered */
	LINE_STEP,
	/* The rest are in rising order: the highest in a failed run is taken for its root. */
	LINE_ERROR,   /* looks like an error, and is not recognised */
	LINE_END,     /* the launcher gives up, and does not say why */
	LINE_SUSPECT, /* healthy runs print it too, so it counts only for what it explains */
	LINE_ECHO,    /* what the other ranks see when one fails */
	LINE_VAGUE,   /* it has a cause, which another line may tell better */
	LINE_CRASH,
	LINE_ROOT,
};

enum line_trait {
	ENDS_RUN = 1 << 0,
	BEFORE_STEPS = 1 << 1,   /* no step can follow it in the same run */
	MAY_HANG = 1 << 2,       /* the launcher may wait for ever, and then prints nothing more */
	REPEATS = 1 << 3,        /* it is printed again for as long as the fault lasts */
	NAMES_FIRST = 1 << 4,    /* its rank and host are those that failed first */
	FROM_SSHD = 1 << 5,      /* it is in a worker's log */
	FLEETING = 1 << 6,       /* any ordinary line after it shows that the run went on */
	AT_START = 1 << 7,       /* once there have been steps, it means something else */
	ENDS_TRACEBACK = 1 << 8, /* it is tried only on the line after one, and needs no clue */
};

/* A change to the manifest that may cure it. */
struct patch {
	enum {
		PATCH_NONE,
		PATCH_SHARED_MEMORY,
		PATCH_MEMORY,
		PATCH_SLOTS,
		PATCH_GPU,
		PATCH_EXPORT,     /* mpirun passes the variable `name` on */
		PATCH_VARIABLE,   /* the pod that launches gets `name` set to `value` */
		PATCH_CAPABILITY, /* the workers get `name` */
		PATCH_KEY_FOLDER,
		PATCH_IMPLEMENTATION, /* the job names the MPI in `value` */
		PATCH_WAIT,           /* the launcher waits for its workers */
	} kind;
	const char *name, *value;
};

/*
 * Patterns capture the groups in `capture_names`. The texts quote one as "{host}", with words for
 * when it is absent as "{host|a worker}"; "{who}" is the rank and its host.
 */
struct signature {
	const char *id;
	const char *programs; /* that print it */
	enum cause_id cause;  /* from LINE_SUSPECT up */
	enum line_role role;
	unsigned traits;
	bool is_recorded;    /* the example is from the real program, and is in testdata/launches */
	const char *clues;   /* '|'-separated texts of 4 bytes or more, of which a line must hold one */
	const char *pattern; /* NULL if a clue is enough */
	const char *unless;  /* a line that also matches this is not it */
	const char *more;    /* captures from the lines that follow */
	const char *explains; /* the ids of the rows that it is the reason for, space-separated */
	const char *example;
	const char *message, *why, *fix; /* each lower case, with no full stop */
	const char *dockerfile;
	struct patch patch;
};

enum capture {
	CAPTURE_RANK,
	CAPTURE_HOST,
	CAPTURE_PORT,
	CAPTURE_NAME,
	CAPTURE_NUMBER,
	CAPTURE_COUNT
};
extern const char *const capture_names[CAPTURE_COUNT];

enum { MOST_SIGNATURES = 256, LONGEST_CAPTURE = 255 };

/* Of two that match a line, the earlier one counts. NULL past the last. */
const struct signature *signature_at(size_t index);
const struct signature *signature_named(const char *id);
bool signature_has_cause(const struct signature *signature);
bool signature_explains(const struct signature *reason, const struct signature *other);
/* One of a signature's texts, with the captured names put in. */
const char *signature_text(struct arena *arena, const char *text, label_set names);
/* Whether the text could be a host, a path, an option or a number, and so may be captured. */
bool capture_is_plain(const char *text, size_t length);
/* By their first labels, since programs differ in how much of a name they print. */
bool same_host(const char *a, const char *b);

#endif
