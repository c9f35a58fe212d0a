#include "tests/support/lightmaps.h"

#include "tests/support/check.h"

kiln_uv place_of(const kiln_lightmap *lightmap, size_t side, kiln_uv at)
{
    return kiln_interpolate_uv(&lightmap->atlas.corners[3 * side], at);
}

double read_side(const kiln_lightmap *lightmap, size_t side, kiln_uv at)
{
    const kiln_atlas *atlas = &lightmap->atlas;
    const kiln_uv place = place_of(lightmap, side, at);
    const int x = (int)floorf(place.u - 0.5f), y = (int)floorf(place.v - 0.5f);
    assert_true(x >= 0 && y >= 0 && x + 1 < atlas->size && y + 1 < atlas->size);
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        const int column = x + i % 2, row = y + i / 2;
        const size_t page = atlas->page_of[atlas->chart_of[side]];
        const size_t texel = (page * atlas->size + row) * atlas->size + column;
        const double weight = (1 - fabs(column + 0.5 - place.u)) * (1 - fabs(row + 0.5 - place.v));
        assert_true(weight < 1e-4 || atlas->owners[texel] == atlas->chart_of[side]);
        sum += weight * lightmap->light[texel].g;
    }
    return sum;
}

double read_floor(const kiln_lightmap *lightmap, double x, double z)
{
    const kiln_vec3 point = kiln_sub((kiln_vec3){x, 0, z}, lightmap->solution->scene->model.origin);
    for (size_t i = 0; i < lightmap->mesh.element_count; i++) {
        kiln_vec3 to[3];
        kiln_element_corners(&lightmap->mesh, i, to);
        for (int k = 0; k < 3; k++)
            to[k] = kiln_sub(to[k], point);
        const double whole = 2 * kiln_area_normal(to).y;
        if (whole <= 0 || fabs(to[0].y) + fabs(to[1].y) + fabs(to[2].y) > 1e-6)
            continue;
        const double u = kiln_cross(to[2], to[0]).y / whole, v = kiln_cross(to[0], to[1]).y / whole;
        if (u >= 0 && v >= 0 && u + v <= 1)
            return read_side(lightmap, 2 * i, (kiln_uv){u, v});
    }
    fail_msg("no floor at %g, %g", x, z);
    return 0;
}
