#include "mesh/atlas/tiling.h"

#include "base/memory.h"
#include "mesh/atlas/flat.h"
#include "mesh/atlas/pack.h"
#include "mesh/atlas/unwrap.h"

#define BEST_COVERAGE 0.7
#define LEAST_COVERAGE 0.02
#define PADDED_SPECK 16.0 /* texels: 4 of its own, and one all round */
#define CROWDED 0.4       /* the share of the page that padded specks may take */
#define OWN_UV_SLACK 1e-4

enum { SMALLEST_PADDED_PAGE = 16, HALVINGS = 6 };

typedef struct {
    kiln_context *ctx;
    kiln_tiling_job *job;
    kiln_tiling *tiling;
    /* Padded charts lie 3 texels apart, so their tile may be stretched by any factor over 1. Others
     * lie 1 apart, and need the 2 of bilinear filtering once they leave the texels' centres. */
    bool is_padded;
    kiln_rectangle *places; /* per tile */
} tiler;

void kiln_tiling_free(kiln_tiling *tiling)
{
    for (size_t i = 0; tiling->tiles && i < tiling->count; i++)
        kiln_free(tiling->tiles[i].uvs);
    kiln_free(tiling->tiles);
    *tiling = (kiln_tiling){0};
}

/* A mesh is unwrapped at one of a few fixed densities, and its tiles are stretched from there. So
 * a small change to the rest of the scene leaves its UVs as they are. */
static double steps_per_octave(const tiler *t)
{
    return t->is_padded ? 2 : 8;
}

/* The mesh's own UVs may touch the border of their square, so its tiles have a margin. */
static int margin_of(const tiler *t)
{
    return t->tiling->keeps_uvs && t->job->size > 2;
}

static bool unwrap_all(const tiler *t, double density)
{
    const double steps = steps_per_octave(t);
    for (size_t i = 0; !t->tiling->keeps_uvs && i < t->job->mesh_count; i++) {
        kiln_tiled_mesh *mesh = &t->job->meshes[i];
        const double wanted = density * sqrt(mesh->demand / mesh->area);
        mesh->request.density = exp2(floor(steps * log2(wanted)) / steps);
        kiln_atlas_free(&mesh->atlas);
        if (!kiln_atlas_make_tile(t->ctx, &mesh->request, t->is_padded, &mesh->atlas, mesh->extent))
            return false;
    }
    return true;
}

static double count_charts(const tiler *t)
{
    double count = 0;
    for (size_t i = 0; i < t->job->mesh_count; i++)
        count +=
            (double)t->job->meshes[i].atlas.chart_count * (double)t->job->meshes[i].instance_count;
    return count;
}

/* Returns their area. */
static double size_tiles(const tiler *t, double density)
{
    const int margins = 2 * margin_of(t), room = t->job->size - margins;
    double area = 0;
    for (size_t i = 0; i < t->tiling->count; i++) {
        const kiln_tiled_instance *instance = &t->job->instances[i];
        t->places[i] = (kiln_rectangle){0};
        if (instance->mesh == KILN_NONE)
            continue;
        const kiln_tiled_mesh *mesh = &t->job->meshes[instance->mesh];
        double stretch =
            kiln_min(density * sqrt(instance->demand / mesh->area) / mesh->atlas.density,
                     room / kiln_max(mesh->extent[0], mesh->extent[1]));
        if (!(stretch >= (t->is_padded || t->tiling->keeps_uvs ? 1 : 2)))
            stretch = 1;
        t->places[i].width = (int)kiln_min(stretch * mesh->extent[0] + 0.5, room) + margins;
        t->places[i].height = (int)kiln_min(stretch * mesh->extent[1] + 0.5, room) + margins;
        area += (double)t->places[i].width * t->places[i].height;
    }
    return area;
}

static bool try_page(const tiler *t, double density, bool *fits)
{
    *fits = size_tiles(t, density) <= (double)t->job->size * t->job->size;
    return !*fits ||
           kiln_pack_rectangles(t->ctx, t->job->size, 1, t->places, t->tiling->count, fits);
}

/* Lowers the density until the tiles fit, or have all but stopped shrinking. */
static bool descend(const tiler *t, double demand, bool *fits)
{
    kiln_tiling_job *job = t->job;
    const double texels = (double)job->size * job->size;
    job->density = sqrt(BEST_COVERAGE * texels / demand);
    *fits = false;
    for (double before = INFINITY;; job->density /= exp2(1 / steps_per_octave(t))) {
        if (!unwrap_all(t, job->density))
            return false;
        if (t->is_padded && PADDED_SPECK * count_charts(t) > CROWDED * texels)
            return true;
        if (!try_page(t, job->density, fits))
            return false;
        const double area = size_tiles(t, job->density);
        if (*fits || (area > 0.99 * before &&
                      job->density * job->density * demand < LEAST_COVERAGE * texels))
            return true;
        before = area;
    }
}

static bool fill_page(tiler *t)
{
    kiln_tiling_job *job = t->job;
    double demand = 0;
    for (size_t i = 0; i < t->tiling->count; i++)
        demand += job->instances[i].demand;
    bool fits = false;
    if (t->is_padded && !descend(t, demand, &fits))
        return false;
    t->is_padded = fits;
    if (!fits && !descend(t, demand, &fits))
        return false;
    if (!fits) {
        const double side = kiln_max(sqrt(2 * size_tiles(t, job->density)), 2 * job->size);
        return kiln_atlas_refuse_size(t->ctx, job->size, (size_t)count_charts(t),
                                      (int)exp2(ceil(log2(side))));
    }
    double high = 1.5 * job->density;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = sqrt(job->density * high);
        if (!try_page(t, middle, &fits))
            return false;
        *(fits ? &job->density : &high) = middle;
    }
    return try_page(t, job->density, &fits);
}

/* Packs the tiles of one group by themselves, and sets the size of the block that they make. */
static bool pack_block(const tiler *t, kiln_rectangle *places, size_t count, kiln_rectangle *block)
{
    double area = 0;
    int side = 1;
    for (size_t i = 0; i < count; i++) {
        area += (double)places[i].width * places[i].height;
        side = (int)kiln_max(side, kiln_max(places[i].width, places[i].height));
    }
    side = (int)kiln_min(kiln_max(side, sqrt(area)), t->job->size);
    for (bool fits = count == 1; !fits; side = (int)kiln_min(1.05 * side + 1, t->job->size)) {
        if (!kiln_pack_rectangles(t->ctx, side, 1, places, count, &fits))
            return false;
        if (!fits && side == t->job->size)
            return kiln_fail(
                t->ctx, KILN_ERR_ARGUMENT,
                "the %zu instances of one node must share a page, and a lightmap of %d "
                "does not hold them at --texels-per-unit %g",
                count, side, t->job->density);
    }
    for (size_t i = 0; i < count; i++) {
        block->width = (int)kiln_max(block->width, places[i].x + places[i].width);
        block->height = (int)kiln_max(block->height, places[i].y + places[i].height);
    }
    return true;
}

/* A group's block is listed at its first tile. */
static bool fill_pages(const tiler *t)
{
    const kiln_tiling_job *job = t->job;
    const size_t count = t->tiling->count;
    kiln_rectangle *blocks = NULL;
    bool fits, ok = unwrap_all(t, job->density) && KILN_NEW(t->ctx, blocks, count);
    if (ok)
        size_tiles(t, job->density);
    for (size_t begin = 0, end = 0; ok && begin < count; begin = end) {
        while (end < count && job->instances[end].group == job->instances[begin].group)
            end++;
        ok = pack_block(t, t->places + begin, end - begin, &blocks[begin]);
    }
    ok = ok &&
         kiln_pack_rectangles(t->ctx, job->size, kiln_atlas_most_pages(job->size), blocks, count,
                              &fits) &&
         (fits || kiln_atlas_refuse_density(t->ctx, job->size, job->density, job->density / 2));
    for (size_t i = 0, first = 0; ok && i < count; i++) {
        first = job->instances[i].group == job->instances[first].group ? first : i;
        t->places[i].x += blocks[first].x;
        t->places[i].y += blocks[first].y;
    }
    kiln_free(blocks);
    return ok;
}

/* Its density becomes that of a tile of one texel. */
static bool adopt(kiln_context *ctx, kiln_tiled_mesh *mesh)
{
    kiln_atlas *atlas = &mesh->atlas;
    if (!kiln_atlas_read_uvs(ctx, &mesh->request, atlas))
        return false;
    const float size = (float)atlas->size;
    for (size_t i = 0; i < 6 * mesh->request.mesh->element_count; i++)
        atlas->corners[i] = (kiln_uv){atlas->corners[i].u / size, atlas->corners[i].v / size};
    atlas->density /= size;
    mesh->extent[0] = mesh->extent[1] = 1;
    return true;
}

/* Whether the artist has laid all the meshes out in one square already. */
static bool find_whole_atlas(kiln_context *ctx, const kiln_tiling_job *job, bool *is_whole)
{
    size_t count = 0;
    *is_whole = true;
    for (size_t i = 0; i < job->mesh_count; i++) {
        *is_whole &= job->meshes[i].instance_count == 1;
        count += job->meshes[i].request.mesh->element_count;
    }
    if (!*is_whole)
        return true;
    kiln_uv *corners = NULL;
    uint32_t *list = NULL, *rivals = NULL, next = 0;
    bool ok = KILN_NEW(ctx, corners, 3 * count) && KILN_NEW(ctx, list, count) &&
              KILN_NEW(ctx, rivals, count);
    for (size_t i = 0; ok && i < job->mesh_count; i++)
        for (size_t e = 0; e < job->meshes[i].request.mesh->element_count; e++, next++) {
            list[next] = next;
            for (size_t k = 0; k < 3; k++)
                corners[3 * (size_t)next + k] = job->meshes[i].atlas.corners[6 * e + k];
        }
    ok = ok && kiln_flat_find_overlaps(ctx, corners, list, count, OWN_UV_SLACK, rivals);
    for (size_t i = 0; ok && i < count; i++)
        *is_whole &= rivals[i] == KILN_NONE;
    kiln_free(rivals);
    kiln_free(list);
    kiln_free(corners);
    return ok;
}

static void settle(const tiler *t, int margin)
{
    kiln_tiling_job *job = t->job;
    const double size = job->size;
    for (size_t i = 0; i < t->tiling->count; i++) {
        const kiln_rectangle place = t->places[i];
        kiln_tile *tile = &t->tiling->tiles[i];
        *tile = (kiln_tile){.page = KILN_NONE};
        if (job->instances[i].mesh == KILN_NONE)
            continue;
        *tile = (kiln_tile){
            .page = (uint32_t)(place.y / job->size),
            .scale = {(place.width - 2 * margin) / size, (place.height - 2 * margin) / size},
            .offset = {(place.x + margin) / size, (place.y % job->size + margin) / size}};
        job->page_count = tile->page < job->page_count ? job->page_count : tile->page + 1;
    }
}

bool kiln_tiling_arrange(kiln_context *ctx, kiln_tiling_job *job, kiln_tiling *tiling)
{
    tiler t = {ctx, job, tiling, job->size >= SMALLEST_PADDED_PAGE && !tiling->keeps_uvs, NULL};
    bool is_whole = false, ok = KILN_NEW(ctx, t.places, tiling->count);
    for (size_t i = 0; ok && tiling->keeps_uvs && i < job->mesh_count; i++)
        ok = adopt(ctx, &job->meshes[i]);
    ok = ok && (!tiling->keeps_uvs || find_whole_atlas(ctx, job, &is_whole));
    if (ok && is_whole) {
        job->density = job->meshes->atlas.density * job->size;
        for (size_t i = 0; i < tiling->count; i++)
            t.places[i] = (kiln_rectangle){.width = job->size, .height = job->size};
    }
    ok = ok && (is_whole || (job->density > 0 ? fill_pages(&t) : fill_page(&t)));
    if (ok)
        settle(&t, is_whole ? 0 : margin_of(&t));
    kiln_free(t.places);
    return ok;
}
