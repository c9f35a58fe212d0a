#include "mesh/shapes.h"

#include "base/memory.h"

enum { MOST_RINGS = 256 };

/* Vertices have a position, a normal and texture coordinates of the same number. */
static bool reserve(kiln_context *ctx, size_t vertices, size_t faces, kiln_model *model)
{
    model->bounds = kiln_box_empty();
    return KILN_NEW(ctx, model->positions, vertices) && KILN_NEW(ctx, model->normals, vertices) &&
           KILN_NEW(ctx, model->uvs, vertices) && KILN_NEW(ctx, model->faces, faces);
}

static uint32_t add_vertex(kiln_model *model, kiln_vec3 position, kiln_vec3 normal, double u,
                           double v)
{
    model->bounds = kiln_box_with(model->bounds, position);
    model->normals[model->normal_count++] = normal;
    model->uvs[model->uv_count++] = (kiln_uv){(float)u, (float)v};
    model->positions[model->position_count] = position;
    return (uint32_t)model->position_count++;
}

static kiln_face *add_face(kiln_model *model, uint32_t a, uint32_t b, uint32_t c)
{
    kiln_face *face = &model->faces[model->face_count];
    *face = (kiln_face){{a, b, c}, {a, b, c}, {a, b, c}, .polygon = (uint32_t)model->face_count++};
    return face;
}

static void make_flat(kiln_face *face)
{
    face->normal[0] = face->normal[1] = face->normal[2] = KILN_NONE;
}

/* Counter-clockwise from above, with the seam at -Z. The last step is the first again. */
static kiln_vec3 around(int step, int segments)
{
    const double angle = step == segments ? 0 : 2 * KILN_PI * step / segments;
    return (kiln_vec3){-sin(angle), 0, -cos(angle)};
}

/* Near a graded pole, rings lie as far apart as their own vertices, down to the finest step. */
static int space_rings(int segments, double finest, double angles[MOST_RINGS])
{
    const double even = 2 * KILN_PI / segments;
    int count = 1;
    angles[0] = 0;
    for (; finest > 0 && angles[count - 1] < 0.5 && count < MOST_RINGS - segments; count++)
        angles[count] = angles[count - 1] + fmin(even, fmax(finest, 2 * even * angles[count - 1]));
    const double start = angles[count - 1];
    const int rest = (int)lround((KILN_PI - start) / even);
    for (int i = 1; i <= rest; i++)
        angles[count++] = start + (KILN_PI - start) * i / rest;
    return count;
}

bool kiln_make_sphere(kiln_context *ctx, int segments, kiln_grading grading, kiln_model *model)
{
    double angles[MOST_RINGS];
    const int rings = space_rings(segments, grading.finest, angles);
    const uint32_t row = (uint32_t)segments + 1;
    if (!reserve(ctx, (size_t)rings * row, 2 * (size_t)rings * row, model))
        return false;
    const kiln_frame frame = kiln_frame_about(grading.pole);
    for (int ring = 0; ring < rings; ring++)
        for (int i = 0; i <= segments; i++) {
            const bool is_pole = ring == 0 || ring == rings - 1;
            const kiln_vec3 level =
                kiln_scale(around(i, segments), is_pole ? 0 : sin(angles[ring]));
            const kiln_vec3 point =
                kiln_from_frame(&frame, (kiln_vec3){level.x, -level.z, cos(angles[ring])});
            add_vertex(model, point, point, (i + 0.5 * is_pole) / segments,
                       1 - angles[ring] / KILN_PI);
        }
    for (uint32_t ring = 0; ring + 1 < (uint32_t)rings; ring++)
        for (uint32_t above = ring * row; above + 1 < (ring + 1) * row; above++) {
            const uint32_t below = above + row;
            if (ring + 2 < (uint32_t)rings)
                add_face(model, above, below, below + 1);
            if (ring > 0)
                add_face(model, above, below + (ring + 2 < (uint32_t)rings), above + 1);
        }
    return true;
}

static void add_cap(kiln_model *model, int segments, bool is_top)
{
    const kiln_vec3 middle = {0, is_top, 0}, normal = {0, is_top ? 1 : -1, 0};
    const uint32_t centre = add_vertex(model, middle, normal, 0.5, 0.5);
    for (int i = 0; i <= segments; i++) {
        const kiln_vec3 out = around(is_top ? i : segments - i, segments);
        const uint32_t rim = add_vertex(model, kiln_add(middle, out), normal, 0.5 + out.x / 2,
                                        0.5 - normal.y * out.z / 2);
        if (i > 0)
            make_flat(add_face(model, centre, rim - 1, rim));
    }
}

bool kiln_make_cylinder(kiln_context *ctx, int segments, kiln_model *model)
{
    if (!reserve(ctx, 4 * (size_t)segments + 6, 4 * (size_t)segments, model))
        return false;
    for (int i = 0; i <= segments; i++) {
        const kiln_vec3 out = around(i, segments);
        const uint32_t low = add_vertex(model, out, out, (double)i / segments, 0);
        add_vertex(model, (kiln_vec3){out.x, 1, out.z}, out, (double)i / segments, 1);
        if (i > 0) {
            add_face(model, low - 2, low, low + 1);
            add_face(model, low - 2, low + 1, low - 1);
        }
    }
    add_cap(model, segments, false);
    add_cap(model, segments, true);
    return true;
}

static void add_square(kiln_model *model, kiln_vec3 centre, kiln_vec3 right, kiln_vec3 up,
                       kiln_uv low, kiln_uv high)
{
    const uint32_t first = (uint32_t)model->position_count;
    for (int i = 0; i < 4; i++)
        add_vertex(
            model,
            kiln_add_scaled(kiln_add_scaled(centre, right, i % 2 ? 1 : -1), up, i / 2 ? 1 : -1),
            kiln_cross(right, up), i % 2 ? high.u : low.u, i / 2 ? high.v : low.v);
    kiln_face *halves = add_face(model, first, first + 1, first + 3);
    add_face(model, first, first + 3, first + 2);
    for (int i = 0; i < 2; i++) {
        make_flat(&halves[i]);
        halves[i].material = halves[i].polygon = first / 4;
    }
}

bool kiln_make_box(kiln_context *ctx, kiln_model *model)
{
    if (!reserve(ctx, 24, 12, model))
        return false;
    for (int side = 0; side < 6; side++) {
        const double sign = side % 2 ? 1 : -1;
        const kiln_vec3 out =
            kiln_scale((kiln_vec3){side < 2, side == 2 || side == 3, side > 3}, sign);
        const kiln_vec3 up = out.y == 0 ? (kiln_vec3){0, 1, 0} : (kiln_vec3){0, 0, -sign};
        add_square(model, out, kiln_cross(up, out), up, (kiln_uv){0, 0}, (kiln_uv){1, 1});
    }
    return true;
}

bool kiln_make_square(kiln_context *ctx, kiln_uv low, kiln_uv high, kiln_model *model)
{
    if (!reserve(ctx, 4, 2, model))
        return false;
    add_square(model, (kiln_vec3){0, 0, 0}, (kiln_vec3){1, 0, 0}, (kiln_vec3){0, 1, 0}, low, high);
    return true;
}
