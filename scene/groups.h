/* Which group each source of light belongs to. A solution has one set of light for each group. */
#pragma once

#include "kiln/groups.h"
#include "scene/scene.h"

typedef struct {
    size_t count; /* 0 if the light is not kept apart */
    char **names;
    uint8_t sun, sky; /* a source that is off has group 0 */
    uint8_t *of_material, *of_point_lamp;
} kiln_groups;

/* Sources with one name share a group. Free the groups after failure too. */
bool kiln_groups_assign(kiln_context *ctx, const kiln_scene *scene, kiln_groups *groups);
bool kiln_groups_copy(kiln_context *ctx, const kiln_scene *scene, const kiln_groups *groups,
                      kiln_groups *copy);
void kiln_groups_free(kiln_groups *groups);

/* Checks the dimmers, and gives each group its factor. */
bool kiln_groups_factors(kiln_context *ctx, const kiln_groups *groups,
                         const kiln_mix_options *options, kiln_rgb factors[KILN_MAX_LIGHT_GROUPS]);
