#include "rules/review/plausible.h"

#include <string.h>

#include "core/base/text.h"

static const struct rule implausible_amount = {
	.id = "implausible-amount",
	.severity = SEVERITY_WARNING,
	.stage = AT_SCHEDULING,
	.summary = "an amount has a unit that does not suit its resource",
	.why =
		"In a quantity \"m\" means a thousandth, so \"memory: 512m\" is half a byte, and a bare "
		"\"memory: 16\" is 16 bytes. \"cpu: 500M\" is 500 million cores. Kubernetes stores all of "
		"these; the pod is then never placed, or is killed as it starts.",
	.frame = IN_WORKER_CONTAINER,
	.bad = "resources:\n  limits: {memory: 512m}\n",
	.good = "resources:\n  limits: {memory: 512Mi}\n",
};

rule_set plausible_rules = {&implausible_amount, NULL};

const char *resource_meant(const char *name)
{
	static const struct {
		const char *name, *other_words;
	} known[] = {
		{"cpu", "cores core vcpu vcpus cpu-cores"},
		{"memory", "mem ram Mem RAM"},
		{"nvidia.com/gpu", "gpu gpus GPU GPUs nvidia/gpu nvidia-gpu nvidia.io/gpu "
	                       "alpha.kubernetes.io/nvidia-gpu"},
		{"ephemeral-storage", "disk ephemeral"},
		{"amd.com/gpu", "amd/gpu"},
		{"google.com/tpu", "tpu tpus"},
		{"vpc.amazonaws.com/efa", "efa"},
		{"hugepages-2Mi", ""},
		{"hugepages-1Gi", ""},
	};
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (text_equal(name, known[i].name))
			return NULL;
	/* Real resources that are a letter or two from one of those. */
	if (text_among(name, "nvidia.com/vgpu nvidia.com/pgpu nvidia.com/egpu nvidia.com/igpu "
	                     "nvidia.com/dpu amd.com/vgpu amd.com/npu amd.com/apu amd.com/xgpu "
	                     "google.com/gpu vpc.amazonaws.com/eni"))
		return NULL;
	quantity page_size;
	if (text_starts(name, "hugepages-") && quantity_parse(strchr(name, '-') + 1, &page_size))
		return NULL;
	struct suggestion suggestion = {.typed = name};
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (text_among(name, known[i].other_words))
			return known[i].name;
		suggestion_offer(&suggestion, known[i].name);
	}
	/* Vendors' names differ little, so only one slip in a name with a domain is a typo. */
	bool distant = text_contains(name, "/") && suggestion.distance > 1;
	return suggestion.tied || distant ? NULL : suggestion.best;
}

bool resource_is_guess(const char *name, const char *meant)
{
	bool is_accelerator = text_ends(name, "pu") && !strcasestr(name, "cpu");
	return !strchr(name, '/') && (is_accelerator || strchr(meant, '/'));
}

void check_amount(struct review *review, const char *resource, const struct node *value)
{
	/* No container starts in 4 KiB, and no cluster has ten million cores. */
	const quantity fewest_bytes = 4096 * QUANTITY_ONE, most_cores = 10000000 * QUANTITY_ONE;
	quantity amount;
	if (!node_is_sound(value) || !quantity_of_node(value, &amount) || amount <= 0)
		return;
	const char *text = node_string(value);
	int unit = text ? text[strlen(text) - 1] : 0;
	bool in_millis = unit == 'm';
	/* Kubernetes itself prints a fractional size such as 1.2Gi in thousandths of a byte. */
	bool too_few = amount < (in_millis ? 256 * fewest_bytes : fewest_bytes);
	bool too_many = amount >= most_cores || unit == 'i' || unit == 'M';
	if (too_few && resource_is_bytes(resource)) {
		const char *written = node_scalar(review->arena, value);
		int digits = (int)strspn(written, "+0123456789.");
		report(review, &implausible_amount, value, "%s \"%s\" is %s bytes", resource, written,
		       amount_text(review->arena, "", quantity_millis(amount) / 1000));
		if (in_millis)
			hint(review, "\"m\" means thousandths; for mebibytes write %.*sMi", digits, written);
		else
			hint(review, "give a unit, such as %.*sMi or %.*sGi", digits, written, digits, written);
	} else if (too_many && text_among(resource, "cpu requests.cpu limits.cpu")) {
		report(review, &implausible_amount, value, "%s \"%s\" is %.0f cores", resource,
		       node_scalar(review->arena, value), quantity_units(amount));
		hint(review, "count cpu in cores, such as 4, or in thousandths, such as 500m");
	}
}
