#include "core/parts/network_topology.h"

#include "core/base/text.h"

static int64_t count_of(const struct node *owner, const char *key, int64_t least)
{
	int64_t written = node_integer(node_get(owner, key), least);
	return GREATER(least, LESSER(written, INT32_MAX));
}

const struct network_topology *decode_network_topology(struct decoder *decoder,
                                                       const struct node *owner)
{
	const struct node *node = node_get(owner, "networkTopology");
	if (!node_is(node, NODE_MAP))
		return NULL;
	struct network_topology topology = {
		.tier = count_of(node, "highestTierAllowed", NO_TIER),
		.tier_name = text_or(decode_text(decoder, node, "highestTierName"), NULL),
		.is_soft = text_equal(node_text(node, "mode"), "soft")};
	return pool_bytes(decoder->pool, &topology, sizeof(topology));
}

const struct partitions *decode_partitions(struct decoder *decoder, const struct node *owner)
{
	const struct node *node = node_get(owner, "partitionPolicy");
	if (!node_is(node, NODE_MAP))
		return NULL;
	struct partitions partitions = {.size = count_of(node, "partitionSize", 1),
	                                .minimum = count_of(node, "minPartitions", 0),
	                                .topology = decode_network_topology(decoder, node)};
	return pool_bytes(decoder->pool, &partitions, sizeof(partitions));
}
