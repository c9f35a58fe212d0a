#include "measure/daylight/reveals.h"

#include "light/estimate/hemisphere.h"
#include "scene/glass.h"

#define NARROWEST 0.01 /* of a pane's radius: so double glazing makes one cut */

enum { RAYS = 32 };

static uint32_t face_of(const kiln_cuts *cuts, size_t sheet)
{
    return cuts->world->mesh.elements[kiln_cluster_first(&cuts->sheets, sheet) / 2].face;
}

/* Cut-outs are mostly leaves. */
static bool is_window(const kiln_scene *scene, size_t face)
{
    const kiln_material *material = kiln_face_material(scene, face);
    return kiln_face_is_pane(scene, face) ||
           (material->opacity < 1 && !material->opacity_map.texture);
}

/* Rays from its middle run along the pane, and meet what it stands on. */
static bool cut_around(kiln_context *ctx, kiln_cuts *cuts, size_t pane)
{
    const kiln_world *world = cuts->world;
    const kiln_cluster *shape = &cuts->sheets.shapes[pane];
    const kiln_receiver receiver = kiln_receiver_over(&world->mesh, &cuts->sheets, pane);
    kiln_sobol sobol = kiln_sobol_start(pane);
    kiln_ray rays[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        const kiln_vec3 along = {cos(2 * KILN_PI * u[3]), sin(2 * KILN_PI * u[3]), 0};
        rays[i] = (kiln_ray){kiln_receiver_point(world, &receiver, u).position,
                             kiln_from_frame(&receiver.frame, along), shape->radius, 0};
    }
    kiln_hit hits[RAYS];
    kiln_rays_cast(world->rays, rays, RAYS, hits);
    for (size_t i = 0; i < RAYS; i++) {
        if (hits[i].side == KILN_NONE)
            continue;
        const uint32_t met = kiln_sheet_met(cuts, hits[i]);
        if (!kiln_material_transmits(kiln_face_material(world->scene, face_of(cuts, met))) &&
            !kiln_cuts_add(ctx, cuts, met, kiln_plane_through(shape->centre, shape->normal),
                           NARROWEST * shape->radius))
            return false;
    }
    return true;
}

bool kiln_reveals_cut(kiln_context *ctx, kiln_cuts *cuts)
{
    for (size_t sheet = 0; sheet < cuts->sheets.count; sheet++)
        if (is_window(cuts->world->scene, face_of(cuts, sheet)) && !cut_around(ctx, cuts, sheet))
            return false;
    return true;
}
