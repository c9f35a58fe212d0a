#include "solver/transport/hemicube.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sampler.h"
#include "solver/transport/form_factors.h"
#include "visibility/raster/item_buffer.h"

#include <string.h>

enum { FACES = 5, TOP = 0 };

/* Integrals of the kernel from the middle of a face to (x, y). On the top it is
 * 1 / (pi (1 + x^2 + y^2)^2), and on a side, where y is the height, y times that. */
static double top_integral(double x, double y)
{
    const double a = hypot(1, x), b = hypot(1, y);
    return (x / a * atan(y / a) + y / b * atan(x / b)) / (2 * KILN_PI);
}

static double side_integral(double x, double y)
{
    const double b = hypot(1, y);
    return (atan(x) - atan(x / b) / b) / (2 * KILN_PI);
}

double kiln_delta_form_factor(int resolution, bool on_top, int column, int row)
{
    double (*const integral)(double, double) = on_top ? top_integral : side_integral;
    const double size = 2.0 / resolution, left = column * size - 1, top = 1 - row * size;
    return integral(left + size, top) - integral(left, top) - integral(left + size, top - size) +
           integral(left, top - size);
}

typedef struct {
    size_t count;
    kiln_factor *factors;
} seen_row;

typedef struct {
    kiln_context *ctx;
    const kiln_world *world;
    const kiln_clusters *patches;
    const uint32_t *ray_counts;
    kiln_hemicube_options options;
    uint64_t seed;
    kiln_raster_bvh bvh;
    float *deltas; /* the top face's, then a side's */
    seen_row *rows;
    kiln_transport *transport;
} hemicube_job;

/* What one patch has seen so far, and the buffers that it looks with. */
typedef struct {
    kiln_zbuffer top, side;
    float *shares; /* per patch */
    kiln_factor *met;
    size_t met_count;
    double escaped;
    double rays_due; /* to mirrors and glass: one follows on each time that this reaches 1 */
    uint64_t random;
} lookout;

static kiln_projection face_view(const kiln_frame *cube, int face, kiln_vec3 eye, double near)
{
    const kiln_vec3 axis = face % 2 ? cube->tangent : cube->bitangent;
    const kiln_vec3 back = kiln_scale(face == TOP ? cube->normal : axis, face <= 2 ? -1 : 1);
    const kiln_vec3 up = face == TOP ? axis : cube->normal;
    kiln_projection view =
        kiln_projection_perspective(eye, (kiln_frame){kiln_cross(up, back), up, back}, 1, 1, near);
    if (face != TOP) /* the upper half alone: y becomes 2 y - w */
        view.axes[1] = kiln_add_scaled(back, up, 2);
    return view;
}

/* A z-buffer cannot turn at a mirror or in glass, so rays go on from some of the pixels there. */
static void follow_pixel(const hemicube_job *job, size_t patch, const kiln_projection *view,
                         kiln_hit hit, lookout *look)
{
    kiln_vec3 corners[3];
    kiln_element_corners(&job->world->mesh, hit.side / 2, corners);
    const kiln_ray ray = {view->origin,
                          kiln_unit(kiln_sub(kiln_interpolate(corners, hit.at), view->origin)),
                          INFINITY, (uint32_t)(kiln_random(&look->random) * 0x1p32)};
    kiln_extended_row_trace(job->ctx, job->world, job->patches, kiln_specular_path_start(&ray, hit),
                            1 / (float)job->ray_counts[patch], &job->transport->extended[patch]);
}

/* `weight` is this hemicube's share of the patch. */
static void read_face(const hemicube_job *job, size_t patch, const kiln_projection *view,
                      const kiln_zbuffer *buffer, float weight, lookout *look)
{
    const int width = buffer->width;
    const float *deltas = job->deltas + (buffer == &look->top ? 0 : width * width);
    for (int y = 0, pixel = 0; y < buffer->height; y++) {
        for (int x = 0; x < width; x++, pixel++) {
            const float share = weight * deltas[pixel];
            kiln_hit hit = {.side = buffer->items[pixel]};
            const uint32_t met =
                hit.side == KILN_NONE ? KILN_NONE : job->patches->of_side[hit.side];
            if (met == KILN_NONE) {
                look->escaped += share;
                continue;
            }
            if (look->shares[met] == 0)
                look->met[look->met_count++].patch = met;
            look->shares[met] += share;
            const kiln_vec3 toward = {(2.0 * x + 1) / width - 1, 1 - (2.0 * y + 1) / width, 1};
            hit.distance = (float)(kiln_length(toward) * view->offsets.z / buffer->depths[pixel]);
            if (!kiln_hit_is_specular(job->world, hit))
                continue;
            look->rays_due += share * (double)job->ray_counts[patch];
            while (look->rays_due >= 1) {
                look->rays_due--;
                hit.at = kiln_item_buffer_locate(&job->bvh, view, buffer, x, y);
                follow_pixel(job, patch, view, hit, look);
            }
        }
    }
}

/* The uniform numbers choose a side of the patch, a point on it, and a turn about its normal. */
static void look_from(const hemicube_job *job, size_t patch, const double u[4], float weight,
                      lookout *look)
{
    const kiln_world *world = job->world;
    const kiln_buckets *members = &job->patches->members;
    const size_t first = members->first[patch], count = members->first[patch + 1] - first;
    const double *ends = job->patches->area_ends + first;
    const uint32_t side =
        members->items[first + kiln_find_interval(ends, count, u[0] * ends[count - 1])];
    const kiln_offset_triangle triangle =
        kiln_offset_triangle_of(&world->scene->model, &world->mesh, side);
    const kiln_vec3 eye = kiln_interpolate(triangle.corners, kiln_sample_triangle(u[1], u[2]));
    kiln_frame cube = kiln_frame_about(triangle.geometric_normal);
    const double turn = u[3] * KILN_PI / 2;
    cube.tangent = kiln_from_frame(&cube, (kiln_vec3){cos(turn), sin(turn), 0});
    cube.bitangent = kiln_cross(cube.normal, cube.tangent);
    for (int face = 0; face < FACES; face++) {
        const kiln_zbuffer *buffer = face == TOP ? &look->top : &look->side;
        const kiln_projection view = face_view(&cube, face, eye, 0.01 * triangle.ray_offset);
        look->random = kiln_seed_for(look->random, 1);
        kiln_item_buffer_draw(&job->bvh, &view, look->random, buffer);
        read_face(job, patch, &view, buffer, weight, look);
    }
}

static void look_from_patch(const hemicube_job *job, size_t patch, lookout *look)
{
    const int cubes = (int)ceil(job->ray_counts[patch] / job->options.rays_per_cube);
    look->random = kiln_seed_for(job->seed, patch);
    kiln_sobol sobol = kiln_sobol_start(~look->random);
    look->met_count = 0;
    look->escaped = 0;
    look->rays_due = kiln_random(&look->random);
    for (int i = 0; i < cubes; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        look_from(job, patch, u, 1 / (float)cubes, look);
    }
    double seen = 0;
    for (kiln_factor *f = look->met; f < look->met + look->met_count; f++) {
        f->factor = look->shares[f->patch];
        look->shares[f->patch] = 0;
        seen += f->factor;
    }
    job->rows[patch] = (seen_row){
        look->met_count, kiln_copy(job->ctx, look->met, look->met_count, sizeof *look->met)};
    job->transport->escaped[patch] = seen > 0 ? (float)look->escaped : 1;
}

static void look_from_block(void *user, size_t begin, size_t end)
{
    const hemicube_job *job = user;
    const int size = job->options.resolution;
    lookout look = {0};
    if (kiln_zbuffer_open(job->ctx, size, size, KILN_ZBUFFER_ITEMS, &look.top) &&
        kiln_zbuffer_open(job->ctx, size, size / 2, KILN_ZBUFFER_ITEMS, &look.side) &&
        KILN_NEW(job->ctx, look.shares, job->patches->count) &&
        KILN_NEW(job->ctx, look.met, job->patches->count))
        for (size_t patch = begin; patch < end; patch++)
            look_from_patch(job, patch, &look);
    kiln_free(look.met);
    kiln_free(look.shares);
    kiln_zbuffer_free(&look.side);
    kiln_zbuffer_free(&look.top);
}

static bool list_deltas(hemicube_job *job)
{
    const int size = job->options.resolution;
    if (!KILN_NEW(job->ctx, job->deltas, (size_t)(size * size * 3 / 2)))
        return false;
    for (int i = 0; i < size * size * 3 / 2; i++)
        job->deltas[i] =
            (float)kiln_delta_form_factor(size, i < size * size, i % size, i / size % size);
    return true;
}

static bool join_rows(const hemicube_job *job, kiln_rows *seen)
{
    const size_t count = job->patches->count;
    if (!KILN_NEW(job->ctx, seen->first, count + 1))
        return false;
    for (size_t i = 0; i < count; i++)
        seen->first[i + 1] = seen->first[i] + job->rows[i].count;
    if (!KILN_NEW(job->ctx, seen->factors, seen->first[count]))
        return false;
    for (size_t i = 0; i < count; i++)
        memcpy(seen->factors + seen->first[i], job->rows[i].factors,
               job->rows[i].count * sizeof *seen->factors);
    return true;
}

bool kiln_form_factors_by_hemicubes(kiln_context *ctx, const kiln_world *world,
                                    const kiln_clusters *patches, const uint32_t *ray_counts,
                                    kiln_hemicube_options options, uint64_t seed,
                                    kiln_transport *transport)
{
    hemicube_job job = {ctx, world, patches, ray_counts, options, seed, .transport = transport};
    kiln_rows seen = {0};
    bool ok = kiln_form_factors_open(ctx, world, patches, transport) &&
              kiln_raster_bvh_open(ctx, world->scene, &world->mesh, &job.bvh) &&
              list_deltas(&job) && KILN_NEW(ctx, job.rows, patches->count) &&
              kiln_parallel_for(ctx, patches->count, 32, look_from_block, &job) &&
              join_rows(&job, &seen);
    for (size_t i = 0; job.rows && i < patches->count; i++)
        kiln_free(job.rows[i].factors);
    kiln_free(job.rows);
    kiln_free(job.deltas);
    kiln_raster_bvh_free(&job.bvh);
    ok = ok && kiln_transport_reconcile(ctx, &seen, ray_counts, transport);
    kiln_free(seen.factors);
    kiln_free(seen.first);
    return ok;
}
