#ifndef DIAGNOSE_STAGES_EXTENDED_DEVICES_H
#define DIAGNOSE_STAGES_EXTENDED_DEVICES_H

/* The model counts a resource in the nodes' allocatable alone, though a DeviceClass may add more.
 */

#include "kubectl-mpijob/diagnose/findings/findings.h"

/* Puts a gap in the place of each shortage of such a resource, and of evictions for it. */
void doubt_extended_devices(struct findings *findings);

#endif
