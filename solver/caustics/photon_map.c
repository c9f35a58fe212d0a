#include "solver/caustics/photon_map.h"

#include "base/memory.h"
#include "mesh/spatial/point_tree.h"

#define X_BITS 0x55555555u /* of a Morton code */

enum { FEW = 24 };

static uint32_t code_of(double u, double v)
{
    return kiln_morton_code((uint32_t)kiln_clamp(u * 0x10000, 0, 0xffff),
                            (uint32_t)kiln_clamp(v * 0x10000, 0, 0xffff));
}

static kiln_photon on_face(const kiln_mesh *mesh, kiln_photon photon)
{
    const kiln_element *element = &mesh->elements[photon.side / 2];
    photon.at = kiln_interpolate_uv(element->at, photon.at);
    photon.side = 2 * element->face + photon.side % 2;
    return photon;
}

bool kiln_photon_map_build(kiln_context *ctx, const kiln_world *world, const kiln_photons *photons,
                           kiln_photon_map *map)
{
    const size_t count = photons->count;
    *map = (kiln_photon_map){0};
    if (count == 0)
        return true;
    if (!KILN_NEW(ctx, map->codes, count))
        return false;
    uint32_t *keys = map->codes; /* first the codes, then the sides, in the orders so far */
    for (size_t i = 0; i < count; i++) {
        const kiln_uv at = on_face(&world->mesh, photons->items[i]).at;
        keys[i] = code_of(at.u, at.v);
    }
    uint32_t *order = kiln_sort_by_key(ctx, keys, count);
    for (size_t i = 0; order && i < count; i++)
        keys[i] = on_face(&world->mesh, photons->items[order[i]]).side;
    kiln_buckets sides = {0};
    const bool ok =
        order && kiln_buckets_fill(ctx, keys, count, 2 * world->scene->model.face_count, &sides) &&
        KILN_NEW(ctx, map->photons, count);
    for (size_t i = 0; ok && i < count; i++) {
        map->photons[i] = on_face(&world->mesh, photons->items[order[sides.items[i]]]);
        map->codes[i] = code_of(map->photons[i].at.u, map->photons[i].at.v);
    }
    map->first = sides.first;
    kiln_free(sides.items);
    kiln_free(order);
    return ok;
}

void kiln_photon_map_free(kiln_photon_map *map)
{
    kiln_free(map->first);
    kiln_free(map->codes);
    kiln_free(map->photons);
    *map = (kiln_photon_map){0};
}

typedef struct {
    const kiln_photon_map *map;
    kiln_point a, b, c;
    uint32_t low, high; /* the codes of the corners of the box around them */
    kiln_photon_visitor *visit;
    void *user;
} search;

static void visit_run(const search *s, uint32_t begin, uint32_t end)
{
    const double scale = 1 / kiln_orient2d(s->a, s->b, s->c);
    for (const kiln_photon *p = s->map->photons + begin; p < s->map->photons + end; p++) {
        const kiln_point at = {p->at.u, p->at.v};
        const float u = (float)(kiln_orient2d(s->a, at, s->c) * scale);
        const float v = (float)(kiln_orient2d(s->a, s->b, at) * scale);
        if (u >= 0 && v >= 0 && u + v <= 1)
            s->visit(s->user, p, (float[3]){fmaxf(1 - u - v, 0), u, v});
    }
}

/* The codes of a run agree above some bit, so the run lies in a box, and that bit halves it. */
static void search_run(const search *s, uint32_t begin, uint32_t end)
{
    const uint32_t *codes = s->map->codes, differing = codes[begin] ^ codes[end - 1];
    const uint32_t free_bits = differing ? UINT32_MAX >> __builtin_clz(differing) : 0;
    const uint32_t low = codes[begin] & ~free_bits, high = low | free_bits;
    if ((high & X_BITS) < (s->low & X_BITS) || (low & X_BITS) > (s->high & X_BITS) ||
        (high & ~X_BITS) < (s->low & ~X_BITS) || (low & ~X_BITS) > (s->high & ~X_BITS))
        return;
    if (end - begin <= FEW || !differing) {
        visit_run(s, begin, end);
        return;
    }
    uint32_t below = begin, above = end - 1;
    while (above - below > 1) {
        const uint32_t middle = below + (above - below) / 2;
        *(codes[middle] <= (low | free_bits / 2) ? &below : &above) = middle;
    }
    search_run(s, begin, above);
    search_run(s, above, end);
}

void kiln_photon_map_visit(const kiln_photon_map *map, const kiln_mesh *mesh, size_t side,
                           kiln_photon_visitor *visit, void *user)
{
    const kiln_element *element = &mesh->elements[side / 2];
    const uint32_t *first = &map->first[2 * (size_t)element->face + side % 2];
    if (first[0] == first[1])
        return;
    const kiln_uv *at = element->at;
    const kiln_point a = {at[0].u, at[0].v}, b = {at[1].u, at[1].v}, c = {at[2].u, at[2].v};
    const uint32_t low =
        code_of(kiln_min(a.x, kiln_min(b.x, c.x)), kiln_min(a.y, kiln_min(b.y, c.y)));
    const uint32_t high =
        code_of(kiln_max(a.x, kiln_max(b.x, c.x)), kiln_max(a.y, kiln_max(b.y, c.y)));
    search_run(&(search){map, a, b, c, low, high, visit, user}, first[0], first[1]);
}
