#ifndef CORE_DOCUMENT_APPENDED_H
#define CORE_DOCUMENT_APPENDED_H

/*
 * Objects that were appended with no --- between them, as by `kubectl get -o yaml >> FILE`. To YAML
 * they are one map with repeated keys, of which kubectl keeps the last.
 */

#include "core/document/yaml_tree.h"

typedef LIST(struct node *) document_list;

/*
 * Takes the root apart into those objects, and takes the keys that only this repeated out of the
 * notes, from `first_repeat` on. Any other root is the only document.
 */
document_list appended_documents(struct arena *arena, struct node *root, struct yaml_notes *notes,
                                 size_t first_repeat);

#endif
