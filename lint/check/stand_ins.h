#ifndef LINT_CHECK_STAND_INS_H
#define LINT_CHECK_STAND_INS_H

/* Gives the unknown parts of a tree values of the types that their fields take. */

#include "rules/schema/table.h"

/* One guess at every unknown. */
struct guess {
	const char *word; /* for each field that can take it */
	int64_t number;   /* for the other numbers and amounts */
	size_t turn;      /* picks among booleans and listed values */
	string_list keys; /* for maps that take any */
};

enum { LARGE_NUMBER = 1000000 };

/* Of the object's kind, or NULL if it has no table. The functions below take either. */
const struct shape *shape_of_object(const struct tables *tables, const struct releases *releases,
                                    const struct node *root);
/* The values that the rules see first: a placeholder's own text, 1, or false. Collections stay
 * unknown. */
void assume_plain_values(struct node *node, const struct shape *shape);
/* Gives every unknown number and amount this value. Returns whether there was one. */
bool assume_numbers(struct node *node, const struct shape *shape, int64_t number);
/* Replaces those with the guess, and adds to the collections that may hold more. */
void assume_guess(struct arena *arena, struct node *node, const struct shape *shape,
                  const struct guess *guess);

#endif
