#include "measure/point_error.h"

kiln_baked_point kiln_baked_point_at(const kiln_world *world, const kiln_solution *solution,
                                     kiln_hit hit)
{
    const kiln_model *model = &solution->scene->model;
    const kiln_shading_point at = kiln_hit_point(world, hit);
    kiln_baked_point point = {.hit = {.side = hit.side, .at = hit.at},
                              .albedo = kiln_solved_albedo(solution, at.face, at.at, 0)};
    if (hit.side % 2 == 0)
        point.emitted = kiln_material_emission(kiln_face_material(solution->scene, at.face),
                                               kiln_face_uv(model, at.face, at.at), 0);
    point.radiance = kiln_radiance_under(
        &point, kiln_side_irradiance(solution, hit.side, hit.at, KILN_ALL_LAYERS));
    return point;
}
