#include "io/gltf/read/controls.h"

#include "io/gltf/read/fields.h"

#include <string.h>

#define PREFIX "kiln_"

/* Blender writes a custom property that is a switch as 0 or 1, before version 3.5. */
static bool switch_of(const kiln_asset *asset, const cJSON *item)
{
    const double number = cJSON_GetNumberValue(item);
    if (!cJSON_IsBool(item) && number != 0 && number != 1)
        kiln_asset_record_failure(asset, item, "it must be true, false, 1 or 0");
    return cJSON_IsTrue(item) || number == 1;
}

static double number_of(const kiln_asset *asset, const cJSON *item, double low, double high)
{
    const double number = cJSON_GetNumberValue(item);
    if (number >= low && number <= high)
        return number;
    kiln_asset_record_failure(asset, item, "it must be a number from %g to %g", low, high);
    return low;
}

static void read_control(const kiln_asset *asset, const cJSON *item, kiln_stated_controls *controls)
{
    const char *name = item->string + strlen(PREFIX);
    if (strcmp(name, "texel_scale") == 0)
        controls->object.texel_scale =
            (float)number_of(asset, item, KILN_LEAST_TEXEL_SCALE, KILN_MOST_TEXEL_SCALE);
    else if (strcmp(name, "casts_shadow") == 0)
        controls->object.casts_no_shadow = !switch_of(asset, item);
    else if (strcmp(name, "shadow_only") == 0)
        controls->object.is_shadow_only = switch_of(asset, item);
    else if (strcmp(name, "left_out") == 0)
        controls->is_left_out = switch_of(asset, item);
    else if (strcmp(name, "radius") == 0)
        controls->radius = number_of(asset, item, 0, KILN_MAX_COORDINATE);
    else if (strcmp(name, "bounce_only") == 0)
        controls->is_bounce_only = switch_of(asset, item);
    else
        kiln_asset_record_failure(asset, item,
                                  "there is no such control; after \"" PREFIX
                                  "\" comes texel_scale, "
                                  "casts_shadow, shadow_only, left_out, radius or bounce_only");
}

void kiln_gltf_read_controls(const kiln_asset *asset, const cJSON *node,
                             kiln_stated_controls *controls)
{
    const cJSON *extras = kiln_gltf_member(node, "extras");
    for (const cJSON *item = cJSON_IsObject(extras) ? extras->child : NULL; item; item = item->next)
        if (strncmp(item->string, PREFIX, strlen(PREFIX)) == 0 && !cJSON_IsNull(item))
            read_control(asset, item, controls);
}
