/* Reflection probes: panoramas of the lit scene, each with the box of the room that it shows, which
 * an engine mirrors in metals and gloss. */
#pragma once

#include "kiln/light_probes.h"
#include "kiln/render.h"

enum { KILN_MAX_REFLECTION_PROBES = 256, KILN_MAX_PANORAMA_WIDTH = 4096 };

/* All zeros are the defaults. */
typedef struct {
    const kiln_positions *positions; /* NULL: one in each room, and one out of doors */
    int width;         /* even, from 16 up; 0: 256, 512 or 1024, by the solution's quality */
    bool light_groups; /* each group's panorama too, if the bake kept them apart */
    kiln_export_space space;
} kiln_reflection_probe_options;

typedef struct {
    char *name; /* of its room; may be empty */
    double position[3];
    bool has_box; /* out of doors there is none */
    struct {
        double centre[3], size[3];
        double rotation[4]; /* of the box about its centre, as a quaternion x, y, z, w */
    } box;
    /* Radiance, by longitude and latitude. +Y is at the top, +X in the middle, and +Z to the right
     * of that. The first has all the light, and each light group's follows. */
    kiln_image **panoramas;
} kiln_reflection_probe;

typedef struct {
    size_t count;
    kiln_reflection_probe *items;
    size_t group_count;
    const char *const *group_names; /* the solution's own */
    kiln_image *sky;  /* a panorama of it alone, for a background; NULL if it is black */
    size_t sky_group; /* if there are groups */
} kiln_reflection_probes;

/* Checks the options, and that the scene has not too many rooms, ahead of a long solve at that
 * quality. */
kiln_status kiln_reflection_probes_check(kiln_context *ctx, const kiln_scene *scene,
                                         kiln_quality quality,
                                         const kiln_reflection_probe_options *options);

/* The solution must outlive the probes. It may be a mix, but they show every pass. The caller frees
 * *out with kiln_reflection_probes_free; on failure it is NULL. */
kiln_status kiln_reflection_probes_make(kiln_context *ctx, const kiln_solution *solution,
                                        const kiln_reflection_probe_options *options,
                                        kiln_reflection_probes **out);
void kiln_reflection_probes_free(kiln_reflection_probes *probes);

/* Writes NAME.json, and beside it the panoramas NAME-1.exr and so on. They join `outputs`, for the
 * caller to commit; if that is NULL they are committed here, all or none. */
kiln_status kiln_reflection_probes_write(kiln_context *ctx, const kiln_reflection_probes *probes,
                                         const char *path, kiln_outputs *outputs);
