#include "solver/photon_map.h"

#include "base/memory.h"
#include "mesh/point_tree.h"

#define PHOTONS_PER_CELL 4.0

static uint32_t cells_across(const kiln_photon_map *map, size_t side)
{
    return (uint32_t)sqrt(map->grids[side + 1] - map->grids[side]);
}

static uint32_t line_of(double coordinate, uint32_t across)
{
    return (uint32_t)kiln_clamp(coordinate * across, 0, across - 1);
}

static bool file_photons(kiln_context *ctx, const kiln_photons *photons, kiln_photon_map *map)
{
    uint32_t *cells;
    kiln_buckets filed = {0};
    if (!KILN_NEW(ctx, cells, photons->count))
        return false;
    for (size_t i = 0; i < photons->count; i++) {
        const kiln_photon *photon = &photons->items[i];
        const uint32_t across = cells_across(map, photon->side);
        cells[i] = map->grids[photon->side] + line_of(photon->at.v, across) * across +
                   line_of(photon->at.u, across);
    }
    const bool ok = kiln_buckets_fill(ctx, cells, photons->count,
                                      map->grids[2 * map->mesh->element_count], &filed) &&
                    KILN_NEW(ctx, map->photons, photons->count);
    for (size_t i = 0; ok && i < photons->count; i++)
        map->photons[i] = photons->items[filed.items[i]];
    map->first = filed.first;
    kiln_free(filed.items);
    kiln_free(cells);
    return ok;
}

bool kiln_photon_map_build(kiln_context *ctx, const kiln_mesh *mesh, const kiln_photons *photons,
                           kiln_photon_map *map)
{
    *map = (kiln_photon_map){.mesh = mesh};
    if (photons->count == 0)
        return true;
    if (!KILN_NEW(ctx, map->grids, 2 * mesh->element_count + 1))
        return false;
    for (size_t i = 0; i < photons->count; i++)
        map->grids[photons->items[i].side + 1]++;
    for (size_t side = 0; side < 2 * mesh->element_count; side++) {
        const uint32_t across = (uint32_t)ceil(sqrt(map->grids[side + 1] / PHOTONS_PER_CELL));
        map->grids[side + 1] = map->grids[side] + across * across;
    }
    return file_photons(ctx, photons, map);
}

void kiln_photon_map_free(kiln_photon_map *map)
{
    kiln_free(map->first);
    kiln_free(map->grids);
    kiln_free(map->photons);
    *map = (kiln_photon_map){0};
}

static kiln_point barycentric(const kiln_vec3 corners[3], kiln_vec3 position)
{
    const kiln_vec3 u = kiln_sub(corners[1], corners[0]), v = kiln_sub(corners[2], corners[0]);
    const kiln_vec3 normal = kiln_cross(u, v), offset = kiln_sub(position, corners[0]);
    const double squared = kiln_dot(normal, normal);
    return (kiln_point){kiln_dot(kiln_cross(offset, v), normal) / squared,
                        kiln_dot(kiln_cross(u, offset), normal) / squared};
}

void kiln_photon_map_visit(const kiln_photon_map *map, size_t side, const kiln_vec3 piece[3],
                           kiln_photon_visitor *visit, void *user)
{
    const uint32_t across = cells_across(map, side);
    if (across == 0)
        return;
    kiln_vec3 whole[3];
    kiln_element_corners(map->mesh, side / 2, whole);
    const kiln_point a = barycentric(whole, piece[0]), b = barycentric(whole, piece[1]),
                     c = barycentric(whole, piece[2]);
    const double scale = 1 / kiln_turn(a, b, c);
    const uint32_t left = line_of(kiln_min(a.x, kiln_min(b.x, c.x)), across);
    const uint32_t right = line_of(kiln_max(a.x, kiln_max(b.x, c.x)), across);
    const uint32_t top = line_of(kiln_max(a.y, kiln_max(b.y, c.y)), across);
    for (uint32_t row = line_of(kiln_min(a.y, kiln_min(b.y, c.y)), across); row <= top; row++) {
        const uint32_t *cells = &map->first[map->grids[side] + row * across];
        for (uint32_t i = cells[left]; i < cells[right + 1]; i++) {
            const kiln_point at = {map->photons[i].at.u, map->photons[i].at.v};
            const float u = (float)(kiln_turn(a, at, c) * scale);
            const float v = (float)(kiln_turn(a, b, at) * scale);
            if (u >= 0 && v >= 0 && u + v <= 1)
                visit(user, &map->photons[i], (float[3]){fmaxf(1 - u - v, 0), u, v});
        }
    }
}
