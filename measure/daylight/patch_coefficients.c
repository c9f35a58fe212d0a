#include "measure/daylight/patch_coefficients.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "measure/daylight/reveals.h"
#include "measure/daylight/slats.h"
#include "measure/placing.h"
#include "measure/probes.h"

#define TOLERANCE 5e-4

/* About 150 plain rooms get their full effort. More share the same patches, which bounds the
 * memory. */
#define MOST_IMPORTANCE 2400
#define NOTABLE_CEILING 0.7
#define MOST_ADDED_TRIANGLES 5000000

/* The patches are sized under an even sky, which lights all that any sun or sky can. */
static kiln_scene *without_lights(kiln_context *ctx, const kiln_scene *scene)
{
    kiln_scene *bare = kiln_scene_borrow(ctx, scene);
    if (!bare)
        return NULL;
    bare->sky = (kiln_sky){.radiance = kiln_grey(1)};
    bare->point_lamp_count = 0;
    for (size_t i = 0; i < bare->material_count; i++) {
        bare->materials[i].emission = kiln_grey(0);
        bare->materials[i].emission_map.texture = NULL;
    }
    return bare;
}

static bool is_grey(kiln_rgb color)
{
    return color.r == color.g && color.g == color.b;
}

static size_t channels_of(const kiln_scene *scene)
{
    for (const kiln_material *m = scene->materials; m < scene->materials + scene->material_count;
         m++)
        if (!is_grey(m->albedo) || !is_grey(m->tint) || !is_grey(m->diffuse_transmittance) ||
            m->albedo_map.texture || m->has_vertex_colors)
            return 3;
    return 1;
}

typedef struct {
    const kiln_world *world;
    const kiln_probe *probes;
    kiln_shading_point *points;
} placing_job;

static void place_block(void *user, size_t begin, size_t end)
{
    const placing_job *job = user;
    for (size_t i = begin; i < end; i++)
        job->points[i] = kiln_place_probe(job->world, NULL, &job->probes[i], NULL);
}

static bool make_patches(kiln_context *ctx, const kiln_probes *probes, uint64_t seed,
                         kiln_patch_coefficients *out)
{
    kiln_world world = {0};
    kiln_cuts cuts = {0};
    kiln_mesh mesh = {0};
    bool ok = kiln_probe_world_open(ctx, out->scene, NULL, &world) &&
              (world.mesh.element_count > 0 ||
               kiln_fail(ctx, KILN_ERR_INPUT, "every face is hidden or has no area")) &&
              KILN_NEW(ctx, out->sensors, probes->count) &&
              KILN_NEW(ctx, out->is_banded, out->scene->model.face_count) &&
              kiln_parallel_aside(ctx, probes->count, 256, place_block,
                                  &(placing_job){&world, probes->items, out->sensors}) &&
              kiln_cuts_open(ctx, &world, &cuts) &&
              kiln_slats_cut(ctx, &cuts, out->effort.bands, out->is_banded) &&
              kiln_reveals_cut(ctx, &cuts) && kiln_cuts_apply(ctx, &cuts, &mesh);
    kiln_cuts_free(&cuts);
    kiln_world_free(&world);
    const kiln_effort effort = {.patches = out->effort.patches,
                                .patch_rays = out->effort.patch_rays,
                                .elements = (double)mesh.element_count,
                                .most_importance = MOST_IMPORTANCE,
                                .most_triangles = mesh.element_count + MOST_ADDED_TRIANGLES};
    const kiln_patch_purpose purpose = {{.count = probes->count, .points = out->sensors},
                                        out->is_banded};
    ok = ok &&
         kiln_patch_light_for_sensors(ctx, out->scene, &mesh, purpose, effort, seed, &out->light);
    kiln_mesh_free(&mesh);
    if (ok && out->light.ceiling.importance_scale < NOTABLE_CEILING)
        kiln_report(ctx, KILN_NOTE_INFO, "at-ceiling",
                    "the sensors are in so many rooms that each gets %.0f%% of its usual patches; "
                    "for the full effort, run a few storeys at a time",
                    100 * out->light.ceiling.importance_scale);
    return ok;
}

static bool solve(kiln_context *ctx, kiln_patch_coefficients *out)
{
    const kiln_radiosity *radiosity = &out->light.radiosity;
    const size_t count = radiosity->patches.count;
    const size_t sources = KILN_FIRST_SUN_COLUMN + out->sky->solved_sun_count;
    kiln_columns *columns = &out->columns;
    columns->channel_count = channels_of(out->scene);
    columns->count = (sources + KILN_COLUMN_BLOCK - 1) / KILN_COLUMN_BLOCK * KILN_COLUMN_BLOCK;
    float *influence = kiln_influence_find(ctx, radiosity, &out->light.importance);
    bool ok = influence && KILN_NEW(ctx, out->hints, count) &&
              KILN_NEW(ctx, out->deflected, columns->count) &&
              KILN_NEW(ctx, columns->values, count * columns->channel_count * columns->count) &&
              kiln_first_daylight(ctx, influence, out);
    for (size_t patch = 0; ok && patch < count; patch++) /* now for each unit of radiosity */
        influence[patch] *= (float)radiosity->transport.areas[patch];
    const kiln_system system = {.transport = &radiosity->transport,
                                .albedo = radiosity->albedo,
                                .transmission = radiosity->transmission};
    uint32_t *order = NULL;
    ok = ok && kiln_stage(ctx, "solving", 0.5) &&
         (order = kiln_clusters_order(ctx, &radiosity->patches)) &&
         kiln_columns_solve(
             ctx, &system,
             (kiln_column_options){.tolerance = TOLERANCE, .weights = influence, .order = order},
             columns);
    kiln_free(order);
    kiln_free(influence);
    return ok;
}

/* The mean of each sky patch and of the ground over the hours, and the mean square of each sun. */
static void weigh_columns(const kiln_sky_matrix *sky, double *weights)
{
    const double share = 1 / (double)sky->hour_count;
    for (size_t row = 0; row < KILN_SKY_ROWS; row++)
        for (size_t hour = 0; hour < sky->hour_count; hour++)
            weights[row / 4] += (row == KILN_GROUND_ROW ? share : share / 4) *
                                sky->luminances[row * sky->hour_count + hour];
    for (const kiln_hourly_sun *sun = sky->suns; sun < sky->suns + sky->hour_count; sun++)
        if (sun->lux > 0)
            weights[KILN_FIRST_SUN_COLUMN + sun->solved[0]] += share * sun->lux * sun->lux;
}

static bool hint_radiance(kiln_context *ctx, kiln_patch_coefficients *out)
{
    double *weights = NULL;
    if (!KILN_NEW(ctx, weights, out->columns.count))
        return false;
    weigh_columns(out->sky, weights);
    for (size_t column = 0; column < KILN_FIRST_SUN_COLUMN; column++)
        out->usual_sky[column] = (float)weights[column];
    for (size_t patch = 0; patch < out->light.radiosity.patches.count; patch++) {
        const float *green = kiln_columns_row(&out->columns, patch, out->columns.channel_count / 2);
        double sky = 0, squares = 0;
        for (size_t column = 0; column < KILN_FIRST_SUN_COLUMN; column++)
            sky += weights[column] * green[column];
        for (size_t column = KILN_FIRST_SUN_COLUMN; column < out->columns.count; column++)
            squares += weights[column] * green[column] * green[column];
        out->hints[patch].radiance = (float)((sky + sqrt(squares)) / KILN_PI);
    }
    kiln_free(weights);
    return true;
}

bool kiln_patch_coefficients_find(kiln_context *ctx, const kiln_scene *scene,
                                  const kiln_sky_matrix *sky, const kiln_probes *probes,
                                  kiln_daylight_effort effort, uint64_t seed,
                                  kiln_patch_coefficients *out)
{
    *out = (kiln_patch_coefficients){.sky = sky, .effort = effort};
    return (out->scene = without_lights(ctx, scene)) && make_patches(ctx, probes, seed, out) &&
           solve(ctx, out) && hint_radiance(ctx, out);
}

void kiln_patch_coefficients_free(kiln_patch_coefficients *coefficients)
{
    kiln_free(coefficients->deflected);
    kiln_free(coefficients->hints);
    kiln_free(coefficients->columns.values);
    kiln_patch_light_free(&coefficients->light);
    kiln_free(coefficients->is_banded);
    kiln_free(coefficients->sensors);
    kiln_scene_destroy(coefficients->scene);
}
