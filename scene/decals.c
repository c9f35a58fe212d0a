#include "scene/decals.h"

#include "base/memory.h"
#include "mesh/tolerance.h"

/* Bounds the work for a point under a pile of faces. */
enum { MOST_TRIES = 256 };

bool kiln_decals_index(kiln_context *ctx, kiln_scene *scene)
{
    const kiln_model *model = &scene->model;
    kiln_box_tree *tree = &scene->stacked;
    for (uint32_t face = 0; face < model->face_count; face++) {
        if (!kiln_face_is_stacked(model, face))
            continue;
        if (!KILN_RESERVE(ctx, tree->entries, tree->count + 1))
            return false;
        const kiln_box box =
            kiln_box_grown(kiln_faces_bounds(model, face, 1), model->stacking[face].clearance);
        tree->entries[tree->count++] = kiln_tree_entry_of(box, face, model->stacking[face].level);
    }
    return kiln_box_tree_build(ctx, tree);
}

typedef struct {
    const kiln_scene *scene;
    kiln_vec3 point, normal;
    double clearance;
    int tries;
    kiln_covers covers;
} cover_search;

static bool try_cover(void *user, uint32_t face)
{
    cover_search *s = user;
    const kiln_model *model = &s->scene->model;
    kiln_vec3 c[3];
    kiln_face_corners(model, face, c);
    for (int i = 0; i < 3; i++)
        c[i] = kiln_sub(c[i], s->point);
    const kiln_vec3 area_normal = kiln_area_normal(c);
    const double area = kiln_dot(area_normal, s->normal);
    if (!(fabs(area) > 0.99 * kiln_length(area_normal)))
        return ++s->tries < MOST_TRIES;
    const double u = kiln_dot(kiln_cross(c[2], c[0]), s->normal) / (2 * area);
    const double v = kiln_dot(kiln_cross(c[0], c[1]), s->normal) / (2 * area);
    const double height = kiln_dot(c[0], area_normal) / area;
    /* The slack keeps a point on an edge from falling between two faces. */
    if (kiln_min(kiln_min(u, v), 1 - u - v) > -1e-6 && height > 0 && height <= s->clearance) {
        const kiln_uv at = {(float)u, (float)v};
        const int level = model->stacking[face].level;
        s->covers.at_level[level].face = face;
        s->covers.at_level[level].at = at;
        s->covers.at_level[level].opacity = kiln_material_opacity(
            kiln_face_material(s->scene, face), kiln_face_uv(model, face, at));
    }
    return ++s->tries < MOST_TRIES;
}

kiln_covers kiln_covers_at(const kiln_scene *scene, size_t face, kiln_vec3 point, kiln_vec3 normal)
{
    const kiln_stacking *own = &scene->model.stacking[face];
    cover_search s = {scene, point, normal, .clearance = own->clearance};
    for (int level = 0; level <= KILN_MOST_DECALS; level++)
        s.covers.at_level[level].face = KILN_NONE;
    kiln_box_tree_search(&scene->stacked,
                         &(kiln_region){.box = {point, point}, .skipped_label = own->level},
                         try_cover, &s);
    return s.covers;
}

float kiln_exposed_share(const kiln_scene *scene, size_t face, kiln_vec3 point, kiln_vec3 normal)
{
    if (!kiln_face_is_stacked(&scene->model, face))
        return 1;
    const kiln_covers covers = kiln_covers_at(scene, face, point, normal);
    float share = 1;
    for (int level = 0; level <= KILN_MOST_DECALS; level++)
        share *= 1 - covers.at_level[level].opacity;
    return share;
}
