#ifndef DIAGNOSE_STAGES_IDLE_DEVICES_H
#define DIAGNOSE_STAGES_IDLE_DEVICES_H

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Whether the gate is a limit on paper, which more nodes would not lift. */
bool cause_is_quota(enum cause_id id);
/* Tells a job that waits on quota that GPUs of the kind it asks for are idle, if any are. */
void note_idle_devices(struct findings *findings);

#endif
