/* A solution is a refined mesh with irradiance at its nodes, on both sides. It holds no albedo, so
 * textures stay sharp, and it keeps its layers apart, so a renderer can redo the direct one. */
#pragma once

#include "kiln/bake.h"
#include "mesh/mesh.h"
#include "scene/groups.h"

typedef enum {
    KILN_LAYER_BSDF_DIRECT, /* found by the gather, straight from the sky and large lamps */
    KILN_LAYER_BOUNCE,      /* by way of other surfaces */
    KILN_LAYER_DIRECT,      /* found by light sampling, straight from the sun and lamps */
    KILN_LAYER_COUNT
} kiln_layer;

/* Which side of a face is meant to be seen. */
enum {
    KILN_SHOW_BACK = 1,    /* in place of the front */
    KILN_SHOW_BOTH = 2,    /* it is a free-standing sheet, lit on both sides */
    KILN_SHOW_TWINNED = 4, /* its elements that have a twin are shown even where they are dark */
};

struct kiln_solution {
    const kiln_scene *scene;
    kiln_scene *own_scene; /* the same, if it goes with the solution; else NULL */
    kiln_mesh mesh;
    kiln_mesh
        repaired;    /* before any subdivision, with every cut; empty unless kept for a lightmap */
    uint32_t *nodes; /* at 3 * side + corner; KILN_NONE on a back that a twin stands for */
    size_t node_count, group_count;
    kiln_rgb *irradiance; /* at (node * group_count + group) * KILN_LAYER_COUNT + layer */
    /* The part of the bounced light that photons brought, per node and light group; NULL if there
     * is none. A solution from a file of format 1 does not part it from the rest. */
    kiln_rgb *caustics;
    bool parts_caustics;
    uint8_t *shown;       /* per face */
    uint8_t *is_clutter;  /* per face: a gather traces on from it; NULL if there is none */
    uint32_t *patches;    /* per side, or KILN_NONE; NULL if the mesh is not the solver's own */
    float *importance;    /* per side and unit of area, with 1 for what is typical; may be NULL */
    float *caustic_light; /* per patch, as irradiance; NULL without `patches`, and not saved */
    float *albedo_caps;   /* per material: 1, or less where the light had no finite sum */
    double typical_radiance; /* a luminance, for exposure */
    double typical_irradiance;
    kiln_groups groups; /* one for each light group, or none */
    struct {
        const kiln_solution *source;
        kiln_rgb factors[KILN_MAX_LIGHT_GROUPS];
        kiln_pass pass;
        double ao_distance; /* as it was asked for */
    } mixed;                /* with a source, this is a mix of it, as solution/mix.h says */
    bool is_evenly_lit;     /* no side is worth sampling as a secondary lamp */
    float total_importance; /* that the solve spent its effort on; 0 if that is not known */
    kiln_quality quality;
    kiln_bake_stats stats;
};

void kiln_solution_destroy(kiln_solution *solution);

/* The scene as it was solved, before any mix. */
static inline const kiln_scene *kiln_solved_scene(const kiln_solution *solution)
{
    while (solution->mixed.source)
        solution = solution->mixed.source;
    return solution->scene;
}

#define KILN_ALL_LAYERS ((1u << KILN_LAYER_COUNT) - 1)
#define KILN_GATHERED_LAYER_BITS (1u << KILN_LAYER_BSDF_DIRECT | 1u << KILN_LAYER_BOUNCE)

/* Between the corners of a triangle, at barycentric `at`. */
static inline kiln_rgb kiln_rgb_interpolate(const kiln_rgb corners[3], kiln_uv at)
{
    return kiln_rgb_add_scaled(
        kiln_rgb_add_scaled(kiln_rgb_scale(corners[0], 1 - at.u - at.v), corners[1], at.u),
        corners[2], at.v);
}

/* A node's layers in one light group, which those of the next group follow. */
static inline kiln_rgb *kiln_node_layers(const kiln_solution *solution, size_t node, size_t group)
{
    return &solution->irradiance[(node * solution->group_count + group) * KILN_LAYER_COUNT];
}

/* The irradiance of all light groups at a node, in the layers whose bits are set. */
static inline kiln_rgb kiln_node_irradiance(const kiln_solution *solution, size_t node,
                                            unsigned layers)
{
    const size_t count = solution->group_count * KILN_LAYER_COUNT;
    kiln_rgb sum = {0};
    for (size_t i = 0; i < count; i++)
        if (layers >> i % KILN_LAYER_COUNT & 1)
            sum = kiln_rgb_add(sum, solution->irradiance[node * count + i]);
    return sum;
}

/* The same, at barycentric `at` on one side of an element. */
static inline kiln_rgb kiln_side_irradiance(const kiln_solution *solution, size_t side, kiln_uv at,
                                            unsigned layers)
{
    const float shares[3] = {1 - at.u - at.v, at.u, at.v};
    kiln_rgb sum = {0};
    for (int i = 0; i < 3 && solution->nodes[3 * side] != KILN_NONE; i++)
        sum = kiln_rgb_add_scaled(
            sum, kiln_node_irradiance(solution, solution->nodes[3 * side + i], layers), shares[i]);
    return sum;
}

/* As kiln_face_albedo, but capped as it was in the solve. */
static inline kiln_rgb kiln_solved_albedo(const kiln_solution *solution, size_t face, kiln_uv at,
                                          float width)
{
    const kiln_scene *scene = solution->scene;
    const uint32_t material = scene->model.faces[face].material;
    return kiln_rgb_min(kiln_face_albedo(scene, &scene->materials[material], face, at, width),
                        kiln_grey(solution->albedo_caps[material]));
}

/* The same with the share that is metal, for whatever cannot show reflections. */
static inline kiln_rgb kiln_solved_base_color(const kiln_solution *solution, size_t face,
                                              kiln_uv at, float width)
{
    const kiln_material *material = kiln_face_material(solution->scene, face);
    return material->metallic > 0 ? kiln_face_base_color(solution->scene, material, face, at, width)
                                  : kiln_solved_albedo(solution, face, at, width);
}
