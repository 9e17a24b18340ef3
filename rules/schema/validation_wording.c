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
	{"self.startupPolicy", "dependsOn cannot be used with the startup order InOrder",
     "remove startupPolicy, and keep dependsOn"},
	{"has(self.mpi)", "a runtime can have only one policy of torch, mpi and the like",
     "keep one of them"},
	{"self.torch.elasticPolicy",
     "numNodes cannot be set beside an elasticPolicy, and is 1 by default", "remove elasticPolicy"},
	{"c == 'node'", "the container \"node\" gets these variables anyway, and cannot be listed",
     "remove it from the list"},
	{"://.+", "this is not a URI",
     "start it with its scheme, as in hf://org/name or s3://bucket/path"},
	{"'auto', 'cpu'", "this is no number of processes", "use a number above 0, auto, cpu or gpu"},
	{"self >= 1", "this must be at least 1", "raise it, or leave it out"},
	{"job-controller', 'kueue", "only Trainer or MultiKueue can manage this job",
     "remove managedBy, or use kueue.x-k8s.io/multikueue"},
	{"self.metadata.name.matches", "the name must be a DNS label that starts with a letter",
     "use only lowercase letters, digits and \"-\""},
	{"size(self.metadata.name)", "the name is longer than 63 characters",
     "shorten it; the pods' names add about 20 more"},
	{"t.metadata.namespace", "a claim template cannot name a namespace",
     "remove it; the claims go beside the pods"},
	{"self.minCount", "minCount is above count", "lower minCount, or raise count"},
};

const struct validation_wording *wording_of_validation(const char *rule)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (text_contains(rule, wordings[i].fragment))
			return &wordings[i];
	return NULL;
}
