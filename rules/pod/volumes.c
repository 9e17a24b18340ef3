/* Volumes and their sources. */

#include "core/base/text.h"
#include "rules/pod/formats.h"
#include "rules/pod/parts.h"
#include "rules/review/names.h"

#define CONFIG_VOLUME(mode) \
	"volumes:\n- name: scripts\n  configMap: {name: scripts, defaultMode: " mode "}\n"

static const struct rule invalid_volume = {
	.id = "invalid-volume",
	.severity = SEVERITY_ERROR,
	.stage = AT_POD,
	.summary = "a volume has a name or a source that the API server refuses",
	.why = "A volume has a unique name that is a DNS label, and one source with its required "
		   "fields. A file mode without its leading zero is decimal, so 755 is out of range. The "
		   "job is stored, and its pods are refused.",
	.frame = IN_WORKER_POD,
	.bad = CONFIG_VOLUME("755"),
	.good = CONFIG_VOLUME("0755"),
};

rule_set volume_rules = {&invalid_volume, NULL};

/* A source that needs no more than its fields. */
#define SOURCE(...) (&(const struct shape){.fields = FIELDS(__VA_ARGS__)})

static const struct shape item_shape = {
	.noun = "volume item",
	.fields =
		FIELDS({"key", .flags = REQUIRED}, {"path", REQUIRED, .format = &format_projected_path},
               {"mode", .range = &range_file_mode}),
};

static void check_size_limit(struct pod_check *check, const struct node *size)
{
	quantity value;
	check_quantity(check, size, &value);
}

static const struct range range_token_seconds = {600, INT64_C(1) << 32, NULL};

static const struct shape projected_object_shape = {
	.fields = FIELDS({"name", .flags = REQUIRED}, {"items", .shape = &item_shape}),
};

static const struct shape projection_shape = {
	.noun = "projected source",
	.fields =
		FIELDS({"secret", CHOICE, .shape = &projected_object_shape},
               {"configMap", CHOICE, .shape = &projected_object_shape},
               {"downwardAPI", CHOICE, .shape = SOURCE({"items", .shape = &downward_file_shape})},
               {"serviceAccountToken", CHOICE,
                .shape = SOURCE({"path", REQUIRED, .format = &format_projected_path},
                                {"expirationSeconds", EVEN_EMPTY, .range = &range_token_seconds})}),
	.choice_is_optional = true,
};

static void relate_projected_paths(struct pod_check *check, const struct node *projected)
{
	struct map paths = {0};
	EACH_CHILD(source, node_get(projected, "sources")) {
		EACH_CHILD(kind, source) {
			EACH_CHILD(item, node_get(kind, "items")) {
				const struct node *path = node_get(item, "path");
				if (!seen_before(check, &paths, node_string(path), path))
					continue;
				refuse(check, path, "projected path \"%s\" is used twice", path->text);
				hint(check->review, "give each file a path of its own");
			}
		}
	}
}

static const struct shape projected_shape = {
	.fields =
		FIELDS({"defaultMode", .range = &range_file_mode}, {"sources", .shape = &projection_shape}),
	.relate = relate_projected_paths,
};

static void check_driver_name(struct pod_check *check, const struct node *driver)
{
	const char *name = node_string(driver);
	const char *fault = name ? label_value_fault(name) : NULL;
	if (name && !fault)
		fault = dns_subdomain_fault(lower_case(check->review->arena, name));
	if (!fault)
		return;
	refuse(check, driver, "csi driver \"%s\" %s", name, fault);
	hint(check->review, "use the name that \"kubectl get csidrivers\" shows");
}

static void relate_claim(struct pod_check *check, const struct node *claim)
{
	const struct node *modes = node_get(claim, "accessModes");
	const struct node *storage = node_find(claim, "resources.requests.storage");
	size_t exclusive = 0;
	EACH_CHILD(mode, modes)
		exclusive += text_equal(node_string(mode), "ReadWriteOncePod");
	quantity size = 0;
	if (exclusive && exclusive < node_count(modes)) {
		refuse(check, modes, "ReadWriteOncePod cannot go with other access modes");
		hint(check->review, "keep it alone, or remove it");
	} else if (!storage || (check_quantity(check, storage, &size) && size == 0)) {
		refuse(check, node_nearest(claim, "resources.requests.storage"),
		       "the claim template asks for no storage");
		hint(check->review, "set resources.requests.storage, such as 100Gi");
	}
}

static const struct shape claim_shape = {
	.noun = "claim template",
	.fields = FIELDS({"accessModes", REQUIRED,
                      .words = "ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod"},
                     {"storageClassName", .format = &format_object_name},
                     {"volumeMode", EVEN_EMPTY, .words = "Filesystem Block"}),
	.relate = relate_claim,
};

static const struct shape claim_template_shape = {
	.fields = FIELDS({"metadata", .shape = SOURCE({"labels", .check = check_labels})},
                     {"spec", REQUIRED, .shape = &claim_shape}),
};

static const struct range range_byte = {0, 255, NULL};

static const struct field volume_fields[] = {
	{"name", REQUIRED | UNIQUE, .format = &format_dns_label},
	{"emptyDir", CHOICE, .shape = SOURCE({"sizeLimit", EVEN_EMPTY, .check = check_size_limit})},
	{"persistentVolumeClaim", CHOICE, .shape = SOURCE({"claimName", .flags = REQUIRED})},
	{"hostPath", CHOICE,
     .shape = SOURCE({"path", REQUIRED, .format = &format_path_without_parent},
                     {"type", .words = "Directory DirectoryOrCreate File FileOrCreate Socket "
                                       "CharDevice BlockDevice"})},
	{"configMap", CHOICE,
     .shape = SOURCE({"name", .flags = REQUIRED}, {"defaultMode", .range = &range_file_mode},
                     {"items", .shape = &item_shape})},
	{"secret", CHOICE,
     .shape = SOURCE({"secretName", .flags = REQUIRED}, {"defaultMode", .range = &range_file_mode},
                     {"items", .shape = &item_shape})},
	{"downwardAPI", CHOICE,
     .shape = SOURCE({"defaultMode", .range = &range_file_mode},
                     {"items", .shape = &downward_file_shape})},
	{"projected", CHOICE, .shape = &projected_shape},
	{"nfs", CHOICE,
     .shape = SOURCE({"server", .flags = REQUIRED},
                     {"path", REQUIRED, .format = &format_absolute_path})},
	{"csi", CHOICE,
     .shape = SOURCE({"driver", REQUIRED, .check = check_driver_name},
                     {"nodePublishSecretRef",
                      .shape = SOURCE({"name", REQUIRED, .format = &format_object_name})})},
	{"ephemeral", CHOICE,
     .shape = SOURCE({"volumeClaimTemplate", REQUIRED, .shape = &claim_template_shape})},
	{"awsElasticBlockStore", CHOICE,
     .shape = SOURCE({"volumeID", .flags = REQUIRED}, {"partition", .range = &range_byte})},
	{"gcePersistentDisk", CHOICE,
     .shape = SOURCE({"pdName", .flags = REQUIRED}, {"partition", .range = &range_byte})},
	{"azureFile", CHOICE,
     .shape = SOURCE({"secretName", .flags = REQUIRED}, {"shareName", .flags = REQUIRED})},
	{"cephfs", CHOICE, .shape = SOURCE({"monitors", .flags = REQUIRED})},
	{"rbd", CHOICE, .shape = SOURCE({"monitors", .flags = REQUIRED}, {"image", .flags = REQUIRED})},
	{"glusterfs", CHOICE,
     .shape = SOURCE({"endpoints", .flags = REQUIRED}, {"path", .flags = REQUIRED})},
	{"flexVolume", CHOICE, .shape = SOURCE({"driver", .flags = REQUIRED})},
	{"gitRepo", CHOICE,
     .shape =
         SOURCE({"repository", .flags = REQUIRED}, {"directory", .format = &format_relative_path})},
	/* These are judged by the schema alone. */
	{"image", .flags = CHOICE},
	{"iscsi", .flags = CHOICE},
	{"fc", .flags = CHOICE},
	{"azureDisk", .flags = CHOICE},
	{"cinder", .flags = CHOICE},
	{"flocker", .flags = CHOICE},
	{"photonPersistentDisk", .flags = CHOICE},
	{"portworxVolume", .flags = CHOICE},
	{"quobyte", .flags = CHOICE},
	{"scaleIO", .flags = CHOICE},
	{"storageos", .flags = CHOICE},
	{"vsphereVolume", .flags = CHOICE},
	{0},
};

/* A volume with no source is an emptyDir. */
const struct shape volume_shape = {
	.rule = &invalid_volume,
	.noun = "volume",
	.fields = volume_fields,
	.choice_is_optional = true,
};
