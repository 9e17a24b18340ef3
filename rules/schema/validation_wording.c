#include "rules/schema/validation_wording.h"

#include "core/base/text.h"

static const struct validation_wording wordings[] = {
	{"coveredResources", "this flavor does not list as many resources as its group covers",
     "give every flavor a quota for each of coveredResources, even if it is 0"},
	{"r.borrowingLimit", "borrowingLimit is set on a ClusterQueue that is in no cohort",
     "set spec.cohortName (spec.cohort in v1beta1), or remove every borrowingLimit"},
	{"self.borrowWithinCohort", "borrowWithinCohort preempts, but reclaimWithinCohort is Never",
     "set reclaimWithinCohort to LowerPriority or Any, or this policy to Never"},
	{"self.preference", "a preference needs both policies to try the next flavor",
     "set whenCanBorrow and whenCanPreempt to TryNextFlavor, or remove preference"},
	{"self.nodeLabels", "a flavor with a topologyName needs nodeLabels",
     "add at least one label that selects the flavor's nodes"},
	{"x.effect in", "this is not a taint effect", "use NoSchedule, PreferNoSchedule or NoExecute"},
	{"has(x.key)", "a toleration with no key needs operator Exists",
     "add the taint's key, or set operator: Exists to tolerate every taint"},
	{"x.tolerationSeconds", "tolerationSeconds needs effect NoExecute",
     "set effect: NoExecute, or remove tolerationSeconds"},
	{"x.operator in", "this is not a toleration operator", "use Equal or Exists"},
	{"has(x.value)", "operator Exists takes no value", "remove the value, or use operator Equal"},
	{"j == i", "two levels have the same nodeLabel", "remove one of them"},
	{"kubernetes.io/hostname", "kubernetes.io/hostname can only be the lowest level",
     "move it to the end of levels"},
	{"has(self.priority)", "a Workload with a priority class needs spec.priority",
     "set priority to the class's value"},
	{"PriorityClass'", "this kind is not in the reference's group",
     "use PriorityClass in scheduling.k8s.io, or WorkloadPriorityClass in kueue.x-k8s.io"},
	{"self.minCount", "minCount is above count", "lower minCount, or raise count"},
};

const struct validation_wording *wording_of_validation(const char *rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (text_contains(rule, wordings[i].fragment))
			return &wordings[i];
	return NULL;
}
