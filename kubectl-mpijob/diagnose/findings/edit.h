#ifndef DIAGNOSE_FINDINGS_EDIT_H
#define DIAGNOSE_FINDINGS_EDIT_H

/* A change to the cluster, in one form that both the model and kubectl can apply. */

#include "core/document/json.h"
#include "core/objects/object.h"

enum edit_action {
	EDIT_PATCH,
	EDIT_PATCH_STATUS,
	EDIT_RESUBMIT, /* the job is deleted, and created again with the change */
	EDIT_CREATE,
	EDIT_DELETE,
	EDIT_SUSPEND, /* of other work, which is offered only if that can never start */
	EDIT_UNCORDON,
	EDIT_RETRY,   /* wakes a controller that is backing off */
	EDIT_CONFIG,  /* of Volcano's scheduler; see remedies/scheduler_config.h */
	EDIT_SUPPOSE, /* an object that will then appear by itself, and so needs no command */
};

/* Starts the last step of a pointer, to put a value before that item of a list. */
#define INSERT_BEFORE "^"

struct edit {
	enum edit_action action;
	const struct object *target; /* NULL for EDIT_CREATE and EDIT_SUPPOSE */
	const char *pointer;         /* JSON pointer to the field; a last step of "-" appends */
	const struct node *value;    /* NULL removes the field; with no target, the object */
};
typedef LIST(struct edit) edit_list;

/* Edits of one object that go in one command. */
typedef LIST(edit_list) step_list;

step_list edit_steps(struct arena *arena, edit_list edits);
/* Applies a step's changes to the tree. Returns what it did as a JSON patch. */
struct node *apply_edits(struct arena *arena, struct node *root, edit_list step);

#endif
