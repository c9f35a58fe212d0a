/* Light that is baked for one pose is wrong in every other, and so is a shadow. */
#include "base/name_list.h"
#include "io/gltf/read/reader.h"

enum { MOST_NAMED = 6 };

static bool is_animated(const kiln_gltf_node *node, const cJSON *json)
{
    return node->moves || node->morphs || kiln_gltf_member(json, "skin");
}

void kiln_gltf_leave_out_animated(kiln_gltf_reader *reader)
{
    const kiln_asset *asset = reader->asset;
    const uint32_t node_count = asset->counts[KILN_ASSET_NODES];
    if (!reader->options->leave_out_animated)
        return;
    char names[KILN_MESSAGE_SIZE] = "";
    size_t count = 0, still_count = 0;
    for (uint32_t i = 0; i < node_count; i++) {
        const cJSON *json = kiln_asset_item(asset, KILN_ASSET_NODES, i);
        kiln_gltf_node *node = &reader->nodes[i];
        if (!node->is_shown || !kiln_gltf_member(json, "mesh"))
            continue;
        node->is_left_out = is_animated(node, json);
        still_count += !node->is_left_out;
        char numbered[32];
        snprintf(numbered, sizeof numbered, "node %u", i);
        if (node->is_left_out && count++ < MOST_NAMED)
            kiln_list_name(names, sizeof names,
                           kiln_gltf_name(json) ? kiln_gltf_name(json) : numbered);
    }
    for (uint32_t i = 0; still_count == 0 && i < node_count; i++)
        reader->nodes[i].is_left_out = false;
    if (count > 0)
        kiln_report(reader->ctx, KILN_NOTE_INFO, "animated-nodes",
                    "%s: %s %zu skinned or animated node%s: %s%s; %s", asset->path,
                    still_count ? "left out" : "took at rest", count, count == 1 ? "" : "s", names,
                    count > MOST_NAMED ? " and more" : "",
                    still_count ? "--animated bake lights them at rest" : "nothing else is there");
}
