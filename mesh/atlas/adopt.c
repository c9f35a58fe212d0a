/* An atlas from the model's own texture coordinates. */
#include "mesh/atlas/unwrap.h"

#include "base/sets.h"
#include "mesh/atlas/flat.h"

#define SLACK 1e-4 /* in texture coordinates, which files round */
#define HIDDEN_NEED 0.01
#define ADVICE "--lightmap-uv keep needs a place of its own for each face, from 0 to 1"

static const char *object_name(const kiln_atlas_request *request, size_t side)
{
    const kiln_model *model = request->model;
    return model->names[model->faces[request->mesh->elements[side / 2].face].object];
}

static bool read_side(kiln_context *ctx, const kiln_atlas_request *request, size_t side,
                      kiln_atlas *atlas)
{
    const kiln_element *element = &request->mesh->elements[side / 2];
    const kiln_uv *own = request->own_uvs ? &request->own_uvs[3 * (size_t)element->face] : NULL;
    if (own ? isnan(own[0].u + own[1].u + own[2].u)
            : request->model->faces[element->face].uv[0] == KILN_NONE)
        return kiln_fail(ctx, KILN_ERR_INPUT, "\"%.200s\" has faces with no UVs; " ADVICE,
                         object_name(request, side));
    for (int i = 0; i < 3; i++) {
        const kiln_uv uv = own ? kiln_interpolate_uv(own, element->at[i])
                               : kiln_face_uv(request->model, element->face, element->at[i]);
        if (!(fabs(uv.u - 0.5) <= 0.5 + SLACK && fabs(uv.v - 0.5) <= 0.5 + SLACK))
            return kiln_fail(ctx, KILN_ERR_INPUT, "\"%.200s\" has the UV %g, %g; " ADVICE,
                             object_name(request, side), uv.u, uv.v);
        atlas->corners[3 * side + i] =
            (kiln_uv){kiln_clamp(uv.u, 0, 1) * atlas->size,
                      kiln_clamp(own ? uv.v : 1 - uv.v, 0, 1) * atlas->size};
    }
    return true;
}

/* Sets the density too. Unwrapped models have a few slivers with no room, which do no harm. */
static bool check_room(kiln_context *ctx, const kiln_atlas_request *request, const uint32_t *sides,
                       size_t count, kiln_atlas *atlas)
{
    double area = 0, texels = 0, collapsed = 0, largest = 0;
    size_t worst = 0;
    for (size_t i = 0; i < count; i++) {
        const double own = kiln_element_area(request->mesh, sides[i] / 2);
        const double room = fabs(kiln_flat_area(&atlas->corners[3 * sides[i]]));
        area += own;
        texels += room;
        collapsed += room < 1e-6 ? own : 0;
        if (room < 1e-6 && own > largest) {
            largest = own;
            worst = sides[i];
        }
    }
    atlas->density = sqrt(texels / area);
    return collapsed <= 0.01 * area ||
           kiln_fail(ctx, KILN_ERR_INPUT, "\"%.200s\" has faces whose UVs cover no area; " ADVICE,
                     object_name(request, worst));
}

static bool check_overlaps(kiln_context *ctx, const kiln_atlas_request *request,
                           const uint32_t *sides, size_t count, const kiln_atlas *atlas)
{
    uint32_t *rivals;
    bool ok =
        KILN_NEW(ctx, rivals, count) &&
        kiln_flat_find_overlaps(ctx, atlas->corners, sides, count, SLACK * atlas->size, rivals);
    for (size_t i = 0; ok && i < count; i++) {
        if (rivals[i] == KILN_NONE)
            continue;
        const char *name = object_name(request, sides[i]);
        const char *other = object_name(request, sides[rivals[i]]);
        ok = name == other
                 ? kiln_fail(ctx, KILN_ERR_INPUT, "the UVs of \"%.200s\" overlap; " ADVICE, name)
                 : kiln_fail(ctx, KILN_ERR_INPUT,
                             "the UVs of \"%.200s\" overlap those of \"%.200s\"; " ADVICE, name,
                             other);
    }
    kiln_free(rivals);
    return ok;
}

static bool ends_meet(const kiln_mesh *mesh, const kiln_atlas *atlas, uint32_t side_half,
                      uint32_t other, uint32_t end)
{
    const kiln_uv a = atlas->corners[kiln_half_after(side_half, end)];
    const kiln_uv b = atlas->corners[kiln_corner_across(mesh, side_half, other, end)];
    return hypotf(a.u - b.u, a.v - b.v) < 0.01f;
}

static bool find_islands(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas)
{
    const size_t side_count = 2 * request->mesh->element_count;
    uint32_t *sets = atlas->chart_of = kiln_sets_new(ctx, side_count);
    if (!sets)
        return false;
    for (uint32_t side_half = 0; side_half < 3 * side_count; side_half++) {
        const uint32_t other = request->adjacency[side_half], kind = request->kinds[side_half / 3];
        if (other < side_half && kind != KILN_NONE && kind == request->kinds[other / 3] &&
            ends_meet(request->mesh, atlas, side_half, other, 0) &&
            ends_meet(request->mesh, atlas, side_half, other, 1))
            kiln_sets_join(sets, side_half / 3, other / 3);
    }
    for (uint32_t side = 0; side < side_count; side++)
        sets[side] = request->kinds[side] == KILN_NONE ? KILN_NONE
                     : sets[side] == side              ? (uint32_t)atlas->chart_count++
                                                       : sets[sets[side]];
    return KILN_NEW(ctx, atlas->page_of, atlas->chart_count) &&
           kiln_buckets_fill(ctx, sets, side_count, atlas->chart_count, &atlas->sides);
}

/* Gives the side's chart the free texels whose centres are within `reach` of the side. */
static void claim(kiln_atlas *atlas, uint32_t side, double reach)
{
    const kiln_uv *corners = &atlas->corners[3 * side];
    const kiln_box box = kiln_flat_box(corners);
    uint32_t *page =
        atlas->owners + atlas->page_of[atlas->chart_of[side]] * kiln_atlas_page_texels(atlas);
    for (int y = (int)kiln_max(box.low.y - reach, 0); y < atlas->size && y < box.high.y + reach;
         y++) {
        uint32_t *row = page + (size_t)y * atlas->size;
        double span[2];
        if (kiln_flat_span(corners, y + 0.5 - reach, y + 0.5 + reach, span))
            for (int x = (int)kiln_max(span[0] - reach + 0.5, 0);
                 x < atlas->size && x + 0.5 <= span[1] + reach; x++)
                row[x] = row[x] == KILN_NONE ? atlas->chart_of[side] : row[x];
    }
}

/* Charts may touch. What is seen goes before what is buried, so that it gets no dark rim. */
bool kiln_atlas_share_texels(kiln_context *ctx, const kiln_atlas_request *request,
                             kiln_atlas *atlas)
{
    const uint32_t *sides = atlas->sides.items, count = atlas->sides.first[atlas->chart_count];
    atlas->owners = kiln_indices_new(ctx, atlas->page_count * kiln_atlas_page_texels(atlas));
    if (!atlas->owners)
        return false;
    for (int hidden = 0; hidden < 2; hidden++)
        for (int halves = 0; halves <= 2; halves++)
            for (size_t i = 0; i < count; i++)
                if ((request->needs[sides[i]] < HIDDEN_NEED) == hidden)
                    claim(atlas, sides[i], halves / 2.0);
    return true;
}

bool kiln_atlas_read_uvs(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas)
{
    const size_t side_count = 2 * request->mesh->element_count;
    *atlas = (kiln_atlas){.size = request->size, .page_count = 1};
    uint32_t *sides = NULL;
    size_t count = 0;
    bool ok = KILN_NEW(ctx, atlas->corners, 3 * side_count) && KILN_NEW(ctx, sides, side_count);
    for (uint32_t side = 0; ok && side < side_count; side++)
        if (request->kinds[side] != KILN_NONE) {
            sides[count++] = side;
            ok = read_side(ctx, request, side, atlas);
        }
    ok = ok && check_room(ctx, request, sides, count, atlas) &&
         check_overlaps(ctx, request, sides, count, atlas) && find_islands(ctx, request, atlas);
    kiln_free(sides);
    return ok;
}

bool kiln_atlas_adopt(kiln_context *ctx, const kiln_atlas_request *request, kiln_atlas *atlas)
{
    return kiln_atlas_read_uvs(ctx, request, atlas) && kiln_atlas_share_texels(ctx, request, atlas);
}
