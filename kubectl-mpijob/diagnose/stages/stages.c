#include "kubectl-mpijob/diagnose/stages/stages.h"

bool examine(struct findings *findings)
{
	findings->waiver = 0;
	return examine_job(findings) && examine_admission(findings) && examine_operator(findings) &&
	       examine_enqueue(findings) && examine_allocate(findings) && examine_start(findings);
}
