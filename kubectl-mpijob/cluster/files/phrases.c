#include "kubectl-mpijob/cluster/files/phrases.h"

#include <ctype.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "kubectl-mpijob/cluster/files/scrub.h"

enum { LONGEST_NAME = 320, MOST_DIGITS = 15, UID_LENGTH = 36 };

/*
 * Whatever a model looks for in a message must be here. "|" separates phrases, in which
 *   %d is an amount,
 *   %n is a name in lower case,
 *   %k is a name that the file holds anyway, which is safer where no words follow,
 *   %q is a name under a domain, such as that of a gate or a policy,
 *   %u is a uid,
 *   %f is the path of a field, and
 *   %l is a list such as "cpu=2,memory=1Gi".
 */
static const char *const phrases[] = {
	/* kube-scheduler */
	"%d/%d nodes are available|%d/%d nodes are unavailable|%d Insufficient %k|Insufficient %k|"
	"Insufficient pods|Insufficient|%d Too many pods|%d node(s)|%d node(s) were unschedulable|"
	"%d node(s) didn't match Pod's node affinity/selector|node affinity/selector|"
	"%d node(s) had untolerated taint {%k: %k}|%d node(s) had untolerated taint {%k: }|"
	"%d node(s) had untolerated taint(s)|%d node(s) had untolerated taint|had taint|taint|taints|"
	"didn't match pod affinity rules|didn't match pod anti-affinity rules|"
	"didn't satisfy existing pods anti-affinity rules|"
	"didn't match pod topology spread constraints|missing required label|"
	"didn't have free ports for the requested pod ports|no nodes available to schedule pods|"
	"didn't match PersistentVolume's node affinity|had volume node affinity conflict|"
	"didn't find available persistent volumes to bind|had no available volume zone|"
	"exceed max volume count|pod has unbound immediate PersistentVolumeClaims|"
	"persistentvolumeclaim \"%n\"|volume|volumes|Volume|VolumeBinding|VolumeZone|claim|claims|"
	"PersistentVolume|PersistentVolumeClaim|PersistentVolumeClaims|ResourceClaim|resourceclaim|"
	"persistentvolume|persistentvolumeclaim|VolumeRestrictions|NodeVolumeLimits|"
	"bound to non-existent pv(s)|did not have enough free storage|had no available disk|"
	"%d cannot allocate all claims|request %n: device class %n does not exist|"
	"unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode|"
	"already in-use by another pod|no new claims to "
	"deallocate|"
	"still not schedulable|preemption:|%d Preemption is not helpful for scheduling|"
	"%d No preemption victims found for incoming pod|not eligible due to preemptionPolicy=Never|"
	"Preempted by|Preempted by pod %u|Preempted by pod %u on node %k|Preempted by a pod on node %k|"
	"Scheduling is blocked due to non-empty scheduling gates|Successfully assigned %k to %k",
	/* scheduler-plugins */
	"cannot find enough sibling pods|current pods number: %d|minMember of group: %d|"
	"is rejected in PreFilter because ElasticQuota|is more than Max|"
	"total ElasticQuota used is more than min|PodGroup not found",
	/* Volcano */
	"pod group is not ready|pod group is ready|%d/%d tasks in gang unschedulable|%d minAvailable|"
	"%d Pending|%d Running|%d Binding|%d Bound|%d Allocated|%d Pipelined|%d Releasing|"
	"%d Succeeded|%d Failed|Pending: %d Unschedulable|Pending: %d Schedulable|%d Unschedulable|"
	"Origin reason is %k|Pod %k can possibly be assigned to %k|can possibly be assigned|"
	"once minAvailable is satisfied|once resource is released|and minAvailable is satisfied|"
	"has already predicated failed|all nodes are unavailable|resource fit failed|"
	"%d plugin VolumeZone pre-predicates failed|pre-predicates failed|predicates failed|"
	"queue resource quota insufficient|resource quota insufficient|resource quota|queue |"
	"insufficient %k|resource in cluster is overused|overused %k|requested: %l|"
	"tasks in gang are ready to be scheduled",
	/* Kueue */
	"couldn't assign flavors to pod set %n:|insufficient unused quota|insufficient quota|"
	"insufficient unused quota for %n in flavor %n,|insufficient quota for %n in flavor %n,|"
	"insufficient unused quota in cohort for %n in flavor %n,|"
	"insufficient quota for %n in flavor %n in ClusterQueue|%d more needed|"
	"borrowing limit for %n in flavor %n exceeded|borrowing limit for|"
	"previously considered podsets requests (%d) + current podset request (%d)|"
	"> maximum capacity (%d)|request > maximum capacity (%d > %d)|"
	": resource %n unavailable in ClusterQueue|unavailable in ClusterQueue|untolerated taint|"
	"in flavor %n|flavor %k|flavor %n doesn't match node affinity|doesn't match node affinity|"
	"flavor %n not found|Flavor \"%n\"|does not support TopologyAwareScheduling|"
	"supports only TopologyAwareScheduling|TopologyAwareScheduling|"
	"does not contain the requested level|the requested level|topology \"%n\"|to fit|"
	"topology|Topology|"
	"doesn't allow to fit any of %d pod(s)|allows to fit only %d out of %d pod(s)|"
	"LocalQueue %n doesn't exist|ClusterQueue %n doesn't exist|doesn't exist|is inactive|"
	"LocalQueue %n is inactive|ClusterQueue %n is inactive|LocalQueue %k|ClusterQueue %k|"
	"is stopped|is terminating|namespace doesn't match|"
	"Workload namespace doesn't match ClusterQueue selector|PodsReady condition|"
	"waiting for all admitted workloads to be in PodsReady condition|"
	"Pending the preemption of %d workload(s)|Can admit new workloads|Can't admit new workloads|"
	"references missing ResourceFlavor(s): %k|references missing AdmissionCheck(s): %k|"
	"references inactive AdmissionCheck(s): %k|Quota reserved in ClusterQueue %k|"
	"The workload is admitted|The workload is deactivated|The workload has failed admission checks|"
	"Preempted to accommodate a workload (UID: %u, JobUID: %u)|"
	"Preempted to accommodate a workload (UID: %u|Retrying after failure|"
	"Retrying after booking expired|"
	"Preempted to accommodate a workload|due to prioritization in the ClusterQueue|"
	"due to reclamation within the cohort|while borrowing|due to Fair Sharing within the cohort|"
	"Exceeded the PodsReady timeout|exceeding the maximum number of re-queuing retries|"
	"exceeding the maximum execution time|At least one admission check is false|"
	"Not all pods are ready or succeeded|key=kueue.x-k8s.io/workload",
	/* The API server, as the operators quote it */
	"worker pod created failed|launcher pod created failed|Error creating|failed to create pod|"
	"pods \"%n\" is forbidden|pods is forbidden|is forbidden|Pod \"%n\" is invalid|is invalid|"
	"%f: Invalid value|%f: Required value|%f: Unsupported value|%f: Duplicate value|%f: Forbidden|"
	"%f: Not found|field is immutable|must be no more than %d characters|"
	"exceeded quota: %n, requested: %l|exceeded quota: |used: %l|limited: %l|failed quota: %n:|"
	" quota: |must specify %k|no PriorityClass with name %n was found|no PriorityClass|"
	"violates PodSecurity \"%n:%n\"|serviceaccount \"%n\"|error looking up service account|"
	"User \"system:serviceaccount:%n:%n\"|cannot create resource|cannot create resource \"%n\"|"
	"in API group \"\"|in API group \"%n\"|in the namespace \"%n\"|because it is being terminated|"
	"admission webhook \"%n\" denied the request|validatepod.volcano.sh|denied request|"
	"denied the request|"
	"ValidatingAdmissionPolicy '%n' with binding '%n'|Internal error occurred|"
	"failed calling webhook \"%n\"|failed calling webhook|failed to call webhook|"
	"no endpoints available for service \"%n\"|no endpoints available|service \"%n\" not found|"
	"connection refused|no route to host|i/o timeout|context deadline exceeded|"
	"certificate signed by unknown authority|certificate has expired|already exists|not found|"
	"\"%k\" already exists|\"%k\" of Kind \"%k\" already exists|and is not managed by %k|"
	"is not managed by|Found validation errors|Job has reached the specified backoff limit|"
	"Job was active longer than specified deadline|has failed because it has reached the specified "
	"backoff limit|has failed because it was active longer than specified deadline",
	/* The kubelet */
	"Back-off pulling image \"%k\"|Failed to pull image \"%k\"|pull access denied|manifest unknown|"
	"secret \"%n\" not found|configmap \"%n\" not found|couldn't find key %k in|Secret %k|"
	"ConfigMap %k|container has runAsNonRoot and image will run as root|"
	"executable file not found in $PATH|no such file or directory|permission denied|"
	"MountVolume.SetUp failed for volume \"%n\"|MountVolume.MountDevice failed for volume \"%n\"|"
	"AttachVolume.Attach failed for volume \"%n\"|Multi-Attach error for volume \"%n\"|"
	"Unable to attach or mount volumes|timed out waiting for the condition|"
	"Failed to create pod sandbox|Readiness probe failed|Liveness probe failed|"
	"Startup probe failed|HTTP probe failed with statuscode: %d|restarting failed container|"
	"The node was low on resource: %k",
	/* Volcano's evictions */
	"Pod is evicted, because of|gangpreempt|gangreclaim|preempt|reclaim",
	/* Autoscalers */
	("pod triggered scale-up|pod didn't trigger scale-up|%d max node group size reached|"
     "Pod should schedule on"),
	/* Anyone */
	"%q |\"%q\"",
};

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || (unsigned char)character >= 0x80 ||
	       (character && strchr("_-/", character));
}

/* A full stop after a word ends the sentence, unless the word goes on. */
static bool word_goes_on(const char *text)
{
	return is_word_character(text[*text == '.']);
}

static size_t word_length(const char *text, const char *also)
{
	size_t length = 0;
	while (length <= LONGEST_NAME &&
	       (word_goes_on(text + length) || (text[length] && strchr(also, text[length]))))
		length++;
	return length <= LONGEST_NAME ? length : 0;
}

static size_t length_if_only(const char *text, size_t length, const char *others)
{
	for (size_t i = 0; i < length; i++)
		if (!islower((unsigned char)text[i]) && !isdigit((unsigned char)text[i]) &&
		    !strchr(others, text[i]))
			return 0;
	return length;
}

static size_t amount_length(const char *text)
{
	size_t length = 0;
	while (length < MOST_DIGITS && isdigit((unsigned char)text[length]))
		length++;
	if (length && text[length] && strchr("mkKMGTP", text[length]))
		length += 1 + (text[length + 1] == 'i');
	return length;
}

/* Also "namespace/name", and an image with its tag. */
static size_t known_name_length(const struct map *names, const char *text)
{
	size_t length = word_length(text, ":@");
	if (map_get_bytes(names, text, length))
		return length;
	length = word_length(text, "");
	const char *slash = memchr(text, '/', length);
	size_t first = slash ? (size_t)(slash - text) : 0;
	bool is_pair = slash && map_get_bytes(names, text, first) &&
	               map_get_bytes(names, slash + 1, length - first - 1);
	return is_pair || map_get_bytes(names, text, length) ? length : 0;
}

static size_t qualified_name_length(const char *text)
{
	size_t length = length_if_only(text, word_length(text, ""), "./-");
	const char *slash = memchr(text, '/', length);
	size_t domain = slash ? (size_t)(slash - text) : 0;
	return slash && memchr(text, '.', domain) && !memchr(slash + 1, '/', length - domain - 1)
	           ? length
	           : 0;
}

static size_t amounts_length(const char *text)
{
	size_t length = 0;
	for (const char *item = text;; item = text + length + 1) {
		size_t name = length_if_only(item, word_length(item, ""), "./-");
		size_t amount = name && item[name] == '=' ? amount_length(item + name + 1) : 0;
		if (!amount)
			return length;
		length = (size_t)(item - text) + name + 1 + amount;
		if (text[length] != ',')
			return length;
	}
}

static size_t slot_length(const struct map *names, char slot, const char *text)
{
	switch (slot) {
	case 'd':
		return amount_length(text);
	case 'n':
		return length_if_only(text, word_length(text, ""), "./-");
	case 'k':
		return known_name_length(names, text);
	case 'u':
		return strspn(text, "0123456789abcdef-") == UID_LENGTH ? UID_LENGTH : 0;
	case 'q':
		return qualified_name_length(text);
	case 'f':
		return text_starts(text, "spec.") || text_starts(text, "metadata.")
		           ? word_length(text, "[]")
		           : 0;
	default:
		return amounts_length(text);
	}
}

/* How much of the text the phrase, which ends at "|", covers; 0 unless that is whole words. */
static size_t match_length(const struct map *names, const char *phrase, const char *text)
{
	const char *at = text;
	for (; *phrase && *phrase != '|'; phrase++) {
		size_t length = *phrase == '%' ? slot_length(names, *++phrase, at) : *phrase == *at;
		if (!length)
			return 0;
		at += length;
	}
	return at > text && is_word_character(at[-1]) && word_goes_on(at) ? 0 : (size_t)(at - text);
}

static size_t longest_phrase(const struct map *names, const char *text)
{
	size_t longest = 0;
	for (size_t i = 0; i < ARRAY_SIZE(phrases); i++) {
		for (const char *phrase = phrases[i]; phrase; phrase = strchr(phrase, '|')) {
			phrase += *phrase == '|';
			size_t length = match_length(names, phrase, text);
			longest = GREATER(longest, length);
		}
	}
	return longest;
}

/* The punctuation at both ends stays, so that the phrases around it read as they did. */
static void add_stretch(struct buffer *out, const char *start, const char *end)
{
	static const char punctuation[] = " ,.:;()\n";
	const char *last = end;
	while (start < end && strchr(punctuation, *start))
		buffer_add_char(out, *start++);
	while (last > start && strchr(punctuation, last[-1]))
		last--;
	bool touches_earlier = out->length && !strchr(punctuation, out->data[out->length - 1]);
	if (last > start)
		buffer_printf(out, "%s" REDACTED "%s", touches_earlier ? " " : "",
		              last == end && *end ? " " : "");
	buffer_add(out, last, (size_t)(end - last));
}

const char *known_phrases(struct arena *arena, const struct map *names, const char *message)
{
	struct buffer out = {0};
	const char *stretch = message, *at = message;
	/* Phrases may overlap, as "insufficient quota" and " quota: " do. */
	for (; *at; at++) {
		bool is_in_word =
			at > message && is_word_character(*at) && (is_word_character(at[-1]) || at[-1] == '.');
		const char *end = at + (is_in_word ? 0 : longest_phrase(names, at));
		if (end == at || end <= stretch)
			continue;
		if (at > stretch)
			add_stretch(&out, stretch, at);
		const char *start = GREATER(at, stretch);
		buffer_add(&out, start, (size_t)(end - start));
		stretch = end;
	}
	add_stretch(&out, stretch, at);
	return buffer_finish(&out, arena);
}
