/* A z-buffer with item ids and a stencil.
 *
 * Triangles come in clip space. The picture shows -w <= x, y <= w, with y up and row 0 on top.
 * Depth is z / w and grows toward the viewer: it is 1 on the near plane, which clips, and there is
 * no far plane. In perspective, points at infinity have depth 0, so shadow volumes can end there.
 *
 * Coverage is watertight: triangles that share an edge share out its pixels by the top-left rule.
 * A triangle's front is counter-clockwise in the picture. */
#pragma once

#include "base/context.h"
#include "base/vec.h"

enum { KILN_ZBUFFER_LARGEST = 1 << 18 }; /* width or height */

typedef struct {
    double x, y, z, w;
} kiln_clip;

/* Each clip coordinate is axis . (point - origin) + offset. */
typedef struct {
    kiln_vec3 origin, axes[4];
    kiln_clip offsets;
} kiln_projection;

/* Looks along -frame.normal, with the tangent to the right and the bitangent up. It
 * shows `half_width` to each side at a distance of 1, and its depth is near / distance. */
kiln_projection kiln_projection_perspective(kiln_vec3 eye, kiln_frame frame, double half_width,
                                            double half_height, double near);

/* The point at infinity along a direction. */
static inline kiln_clip kiln_project_direction(const kiln_projection *projection, kiln_vec3 d)
{
    const kiln_vec3 *axes = projection->axes;
    return (kiln_clip){kiln_dot(axes[0], d), kiln_dot(axes[1], d), kiln_dot(axes[2], d),
                       kiln_dot(axes[3], d)};
}

static inline kiln_clip kiln_project_point(const kiln_projection *projection, kiln_vec3 point)
{
    const kiln_clip a = kiln_project_direction(projection, kiln_sub(point, projection->origin));
    const kiln_clip b = projection->offsets;
    return (kiln_clip){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

/* Pixel (x, y) is at y * width + x. */
typedef struct {
    int width, height;
    int first_row, end_row; /* the rows that clearing and drawing touch */
    float *depths;          /* -INFINITY where nothing is drawn */
    uint32_t *items;        /* KILN_NONE there; NULL unless asked for */
    int32_t *stencil;       /* NULL unless asked for */
} kiln_zbuffer;

enum { KILN_ZBUFFER_ITEMS = 1, KILN_ZBUFFER_STENCIL = 2 };

/* Makes a cleared buffer with depths and the given extra `planes`. Free it after failure too. */
bool kiln_zbuffer_open(kiln_context *ctx, int width, int height, unsigned planes,
                       kiln_zbuffer *buffer);
void kiln_zbuffer_free(kiln_zbuffer *buffer);

/* The same pixels, confined to some rows. Threads may draw at once into bands that do not overlap,
 * and the picture does not depend on how it is split. A band is not freed. */
static inline kiln_zbuffer kiln_zbuffer_band(kiln_zbuffer buffer, int first_row, int end_row)
{
    buffer.first_row = first_row;
    buffer.end_row = end_row;
    return buffer;
}

void kiln_zbuffer_clear(const kiln_zbuffer *buffer);
void kiln_zbuffer_clear_stencil(const kiln_zbuffer *buffer);

typedef struct {
    int x, y;
    uint32_t item;
    kiln_uv at; /* barycentric, correct in perspective */
} kiln_fragment;

/* Is asked about fragments that pass the depth test, and returns false to leave a hole. */
typedef bool kiln_fragment_test(const void *user, const kiln_fragment *fragment);

/* Keeps the fragments that are nearer than what is there; of equal ones the first stays. `test` may
 * be NULL. A triangle with a coordinate that is not finite is left out. */
void kiln_zbuffer_draw(const kiln_zbuffer *buffer, const kiln_clip corners[3], uint32_t item,
                       kiln_fragment_test *test, const void *user);

typedef enum {
    KILN_Z_PASS, /* in front of what is drawn: a front adds 1, a back takes 1 away */
    KILN_Z_FAIL, /* behind it, or at the same depth: a back adds 1, a front takes 1 away */
} kiln_stencil_rule;

/* Counts one face of a shadow volume, wound outward, in the stencil, and changes nothing else.
 * The same corners in the same order give exactly the depths that they were drawn with. */
void kiln_zbuffer_count(const kiln_zbuffer *buffer, const kiln_clip corners[3],
                        kiln_stencil_rule rule);

/* Where the centre of a pixel that a triangle covers lies in that triangle. Other pixels give
 * points of its plane outside it, which tell how fast a texture changes. */
kiln_uv kiln_zbuffer_locate(const kiln_zbuffer *buffer, const kiln_clip corners[3], int x, int y);
