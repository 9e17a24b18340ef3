#ifndef DIAGNOSE_REMEDIES_COMMANDS_H
#define DIAGNOSE_REMEDIES_COMMANDS_H

/* Edits as kubectl commands, ready to paste into a shell. */

#include "core/base/terminal.h"
#include "kubectl-mpijob/diagnose/findings/edit.h"
#include "kubectl-mpijob/diagnose/findings/question.h"

/* None if some edit cannot be put as a command. */
string_list commands_for(const struct question *question, edit_list edits);
/* Prints a command within the page's width, broken only where a shell reads it the same. */
void print_command(struct page *page, size_t indent, const char *command);

#endif
