#include "io/obj/udim.h"

#include "base/memory.h"
#include "mesh/clip.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SLACK 1e-3 /* by which rounding may take a face over the border of its tile */

enum { COLUMNS = 10, ROWS = 100, MOST_CORNERS = 10 };

/* What stands for the tile in a file's name. The last counts u and v from 1, as in u1_v1. */
static const char *const tokens[] = {"<UDIM>", "%(UDIM)d", "<UVTILE>"};
enum { TOKEN_COUNT = sizeof tokens / sizeof *tokens, UV_TILE = TOKEN_COUNT - 1 };

static const char *find_token(const char *name, int *token)
{
    for (; name && *name; name++)
        for (*token = 0; *token < TOKEN_COUNT; ++*token)
            if (strncasecmp(name, tokens[*token], strlen(tokens[*token])) == 0)
                return name;
    return NULL;
}

const kiln_map *kiln_udim_tiling(const kiln_mtl_entry *entry)
{
    for (int slot = 0, token; slot < KILN_MTL_MAPS; slot++)
        if (find_token(entry->maps[slot].file, &token))
            return &entry->maps[slot].map;
    return NULL;
}

static bool copy_map(kiln_context *ctx, const kiln_mtl_map *map, uint32_t tile, kiln_mtl_map *copy)
{
    int token;
    const char *at = find_token(map->file, &token);
    if (!at)
        return !map->file || (copy->file = kiln_copy_text(ctx, map->file));
    if (tile == KILN_NO_TILE)
        return true;
    const unsigned u = (tile - KILN_FIRST_TILE) % COLUMNS, v = (tile - KILN_FIRST_TILE) / COLUMNS;
    copy->map.offset = (kiln_uv){map->map.offset.u - (float)u, map->map.offset.v - (float)v};
    copy->map.sampler = KILN_CLAMPED;
    char number[32];
    if (token == UV_TILE)
        snprintf(number, sizeof number, "u%u_v%u", u + 1, v + 1);
    else
        snprintf(number, sizeof number, "%u", tile);
    const size_t size = strlen(map->file) + sizeof number;
    if (KILN_NEW(ctx, copy->file, size))
        snprintf(copy->file, size, "%.*s%s%s", (int)(at - map->file), map->file, number,
                 at + strlen(tokens[token]));
    return copy->file != NULL;
}

bool kiln_udim_entry(kiln_context *ctx, const kiln_mtl_entry *entry, uint32_t tile,
                     kiln_mtl_entry *copy)
{
    *copy = *entry;
    bool ok = true;
    for (int slot = 0; slot < KILN_MTL_MAPS; slot++) {
        copy->maps[slot].file = NULL;
        ok = ok && copy_map(ctx, &entry->maps[slot], tile, &copy->maps[slot]);
    }
    return ok;
}

uint32_t kiln_udim_tile(const kiln_model *model, size_t face, const kiln_map *tiling)
{
    const kiln_uv at =
        kiln_map_uv(tiling, kiln_face_uv(model, face, (kiln_uv){1.0f / 3, 1.0f / 3}));
    if (!(at.u > -SLACK && at.u <= COLUMNS && at.v > -SLACK && at.v <= ROWS))
        return KILN_NO_TILE;
    const double u = kiln_max(ceil((double)at.u) - 1, 0), v = kiln_max(ceil((double)at.v) - 1, 0);
    return KILN_FIRST_TILE + (uint32_t)(u + COLUMNS * v);
}

typedef struct {
    double mapped[2], at[2]; /* among the tiles, and barycentric in the face */
} corner;

typedef struct {
    corner corners[MOST_CORNERS];
    int count;
} polygon;

/* It runs twice: to count what is to come, and then, with `faces`, to make it. */
typedef struct {
    kiln_model *model;
    kiln_face *faces;
    size_t face_count, piece_count;
    size_t next_normal[2]; /* among those that were given, and those that smoothing made */
    size_t first_made_normal;
} cutter;

static void add_corner(cutter *c, size_t face, kiln_uv at, size_t normal, int i)
{
    kiln_model *model = c->model;
    const kiln_face *whole = &model->faces[face];
    kiln_face *piece = &c->faces[c->face_count];
    kiln_vec3 corners[3];
    kiln_face_corners(model, face, corners);
    if (model->colors) {
        kiln_rgb *color = &model->colors[model->position_count];
        *color = kiln_face_color(model, face, at);
        for (int k = 0; k < 3; k++)
            color->r = isnan(model->colors[whole->position[k]].r) ? NAN : color->r;
    }
    piece->position[i] = (uint32_t)model->position_count;
    model->positions[model->position_count++] = kiln_interpolate(corners, at);
    piece->uv[i] = (uint32_t)model->uv_count;
    model->uvs[model->uv_count++] = kiln_face_uv(model, face, at);
    if (whole->normal[0] == KILN_NONE)
        return;
    for (int k = 0; k < 3; k++)
        corners[k] = model->normals[whole->normal[k]];
    const kiln_vec3 blend = kiln_interpolate(corners, at);
    piece->normal[i] = (uint32_t)normal;
    model->normals[normal] = kiln_length(blend) > 1e-6 ? kiln_unit(blend) : corners[0];
}

static void add_pieces(cutter *c, size_t face, const polygon *part)
{
    const kiln_face *whole = &c->model->faces[face];
    size_t *normal = &c->next_normal[whole->normal[0] >= c->first_made_normal];
    for (int last = 2; last < part->count; last++, c->face_count++, c->piece_count++) {
        if (c->faces)
            c->faces[c->face_count] = *whole;
        for (int i = 0; c->faces && i < 3; i++) {
            const double *at = part->corners[i ? last + i - 2 : 0].at;
            add_corner(c, face, (kiln_uv){(float)at[0], (float)at[1]}, *normal + (size_t)i, i);
        }
        *normal += whole->normal[0] == KILN_NONE ? 0 : 3;
    }
}

/* Moves the part of `rest` that lies before the first border along `axis` to `part`. Returns false,
 * with all of it moved, if no border crosses it. */
static bool cut_off(polygon *rest, int axis, polygon *part)
{
    double low = INFINITY, high = -INFINITY, heights[MOST_CORNERS];
    for (int i = 0; i < rest->count; i++) {
        low = kiln_min(low, rest->corners[i].mapped[axis]);
        high = kiln_max(high, rest->corners[i].mapped[axis]);
    }
    const double border = kiln_max(floor(low + SLACK) + 1, 0);
    const polygon whole = *part = *rest;
    if (!(border < high - SLACK && border <= (axis ? ROWS : COLUMNS)))
        return false;
    for (int i = 0; i < whole.count; i++)
        heights[i] = whole.corners[i].mapped[axis] - border;
    const kiln_clip_counts counts =
        kiln_clip_polygon((kiln_clipper){sizeof(corner), MOST_CORNERS, 1e-6}, whole.corners,
                          heights, whole.count, rest->corners, part->corners);
    rest->count = counts.above;
    part->count = counts.below;
    return true;
}

static void cut_face(cutter *c, size_t face, const kiln_map *tiling)
{
    polygon rest = {.count = 3}, column, cell;
    for (int i = 0; tiling && i < 3; i++) {
        const kiln_uv at = {i == 1, i == 2};
        const kiln_uv mapped = kiln_map_uv(tiling, kiln_face_uv(c->model, face, at));
        rest.corners[i] = (corner){{mapped.u, mapped.v}, {at.u, at.v}};
    }
    bool is_cut = false;
    for (bool more_columns = tiling != NULL; more_columns;) {
        is_cut |= more_columns = cut_off(&rest, 0, &column);
        for (bool more_rows = true; more_rows;) {
            is_cut |= more_rows = cut_off(&column, 1, &cell);
            if (is_cut)
                add_pieces(c, face, &cell);
        }
    }
    if (!is_cut && c->faces)
        c->faces[c->face_count] = c->model->faces[face];
    c->face_count += !is_cut;
}

static bool cut_faces(kiln_context *ctx, const kiln_map *const *tilings, cutter *c)
{
    const kiln_model *model = c->model;
    for (size_t face = 0; face < model->face_count; face++) {
        const kiln_map *tiling = tilings[model->faces[face].material];
        if (tiling || c->faces)
            cut_face(c, face, tiling);
        else
            c->face_count++;
        if (c->face_count > KILN_MAX_TRIANGLES)
            return kiln_fail(ctx, KILN_ERR_INPUT,
                             "cut along the borders of their UDIM tiles, the faces pass the limit "
                             "of %d triangles",
                             KILN_MAX_TRIANGLES);
    }
    return kiln_still_wanted(ctx);
}

/* Normals that smoothing made stay last, so they move up to make room for `count` others. */
static void make_room_for_normals(kiln_model *model, size_t first_made, size_t count)
{
    memmove(model->normals + first_made + count, model->normals + first_made,
            model->made_normal_count * sizeof *model->normals);
    for (size_t i = 0; i < 3 * model->face_count; i++) {
        uint32_t *normal = &model->faces[i / 3].normal[i % 3];
        if (*normal != KILN_NONE && *normal >= first_made)
            *normal += (uint32_t)count;
    }
    model->normal_count += count;
}

bool kiln_udim_cut(kiln_context *ctx, const kiln_map *const *tilings, kiln_model *model)
{
    const size_t first_made = model->normal_count - model->made_normal_count;
    cutter c = {.model = model, .first_made_normal = first_made};
    if (!cut_faces(ctx, tilings, &c))
        return false;
    if (c.piece_count == 0)
        return true;
    const size_t corners = 3 * c.piece_count, given = c.next_normal[0], made = c.next_normal[1];
    kiln_face *faces = NULL;
    if (!KILN_RESERVE(ctx, model->positions, model->position_count + corners) ||
        (model->colors && !KILN_RESERVE(ctx, model->colors, model->position_count + corners)) ||
        !KILN_RESERVE(ctx, model->uvs, model->uv_count + corners) ||
        !KILN_RESERVE(ctx, model->normals, model->normal_count + given + made) ||
        !KILN_NEW(ctx, faces, c.face_count))
        return false;
    make_room_for_normals(model, first_made, given);
    c = (cutter){model, faces, .next_normal = {first_made, model->normal_count},
                 .first_made_normal = first_made + given};
    const bool ok = cut_faces(ctx, tilings, &c);
    model->normal_count += made;
    model->made_normal_count += made;
    kiln_free(model->faces);
    model->faces = faces;
    model->face_count = c.face_count;
    return ok;
}
