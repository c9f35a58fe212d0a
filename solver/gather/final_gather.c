#include "solver/gather/final_gather.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/sources/sky.h"
#include "scene/glass.h"
#include "solver/gather/defect.h"
#include "solver/gather/guiding.h"

enum { SCOUT_RAYS = 64, MOST_RAYS = 16384, MOST_ROUNDS = 4 };
#define EDGE_PER_SIZE 1.7f  /* the longest edge of an element, over the size of its cell */
#define SPLIT_SHARE 0.35    /* of the planned cells: how many are split in each round */
#define SCOUT_SHARE 0.25    /* of the final rays: scouting stops once it has cast that many */
#define TRIANGLE_SHARE 0.65 /* of those left: the rest is kept for the edges of shadows */
#define USUAL_NOISE 1.6     /* of one ray, relative */
#define UNLIT 1e-4          /* of the typical irradiance: darker patches are left black */

typedef struct {
    kiln_baking *baking;
    kiln_field *field;
    uint64_t seed;
    double dim;
    float *sizes; /* per side */
    /* What the last round of scouting found, and the cell that each side was in then. */
    kiln_beacons beacons;
    float *noise, *need;
    uint32_t *scouted;
} soft_job;

static uint32_t first_side(const kiln_clusters *cells, size_t cell)
{
    return cells->members.items[cells->members.first[cell]];
}

static double cell_importance(const soft_job *job, size_t cell)
{
    const kiln_clusters *cells = &job->field->cells;
    return cells->shapes[cell].area * kiln_importance_of(job->baking, first_side(cells, cell));
}

static bool choose_first_sizes(kiln_context *ctx, soft_job *job)
{
    const kiln_baking *baking = job->baking;
    const double diagonal = kiln_box_diagonal(baking->world.scene->model.bounds);
    const size_t side_count = 2 * baking->mesh.element_count;
    if (!KILN_NEW(ctx, job->sizes, side_count) || !KILN_NEW(ctx, job->scouted, side_count))
        return false;
    for (size_t side = 0; side < side_count; side++) {
        const uint32_t patch = kiln_patch_of(baking, side);
        if (kiln_importance_of(baking, side) > 0 &&
            !kiln_side_is_in_glass(baking->world.scene, &baking->mesh, side) &&
            kiln_rgb_mean(baking->radiosity.irradiance[patch]) >
                UNLIT * baking->importance.irradiance)
            job->sizes[side] =
                kiln_importance_size(&baking->importance, baking->importance.density[patch],
                                     baking->effort.cells, diagonal / 8);
    }
    return true;
}

/* Subdivides until elements are no larger than their cells should be, then makes the cells. */
static bool make_cells(kiln_context *ctx, soft_job *job, const kiln_triangle_budget *budget)
{
    kiln_baking *baking = job->baking;
    float *longest = NULL;
    if (!KILN_NEW(ctx, longest, baking->mesh.element_count))
        return false;
    for (size_t i = 0; i < baking->mesh.element_count; i++) {
        longest[i] = INFINITY;
        for (size_t side = 2 * i; side < 2 * i + 2; side++)
            if (job->sizes[side] > 0)
                longest[i] = fminf(longest[i], EDGE_PER_SIZE * job->sizes[side]);
    }
    uint32_t *parents = kiln_subdivide(ctx, &baking->mesh, longest, budget);
    const size_t count = baking->mesh.element_count;
    const bool ok = parents &&
                    kiln_inherit(ctx, &baking->coarse, sizeof *baking->coarse, parents, count) &&
                    kiln_inherit(ctx, &job->sizes, 2 * sizeof *job->sizes, parents, count) &&
                    kiln_inherit(ctx, &job->scouted, 2 * sizeof *job->scouted, parents, count);
    kiln_free(parents);
    kiln_free(longest);
    kiln_field_free(job->field);
    return ok && kiln_field_open(ctx, &baking->world, &baking->mesh, job->sizes, job->field);
}

static void gather_cell(const soft_job *job, size_t cell, const kiln_receiver *receiver,
                        const kiln_guide *guide, kiln_glimpse *glimpses)
{
    kiln_field *field = job->field;
    const kiln_gather_options options = {job->baking->radiosity.reflected, guide,
                                         field->ray_counts[cell], kiln_seed_for(job->seed, cell),
                                         glimpses};
    field->variance[cell] = (float)kiln_gather(&job->baking->world, receiver, &options,
                                               &field->gathered[cell * field->band_count]);
}

/* Light bends within a cell where something close by, for the cell's size, differs in radiance from
 * the rest of its view (after Ward's split sphere). */
static double bending(const kiln_glimpse *glimpses, size_t count, double mean, double radius)
{
    double sum = 0;
    for (const kiln_glimpse *glimpse = glimpses; glimpse < glimpses + count; glimpse++) {
        const double nearness = radius / (radius + glimpse->distance);
        sum += glimpse->weight * fabs(glimpse->radiance - mean) * nearness * nearness;
    }
    return KILN_PI * sum;
}

static void gather_results(void *user, size_t cell, kiln_parcel *parcel)
{
    kiln_field *field = ((soft_job *)user)->field;
    KILN_PARCEL_MOVE(parcel, &field->gathered[cell * field->band_count], field->band_count);
    KILN_PARCEL_MOVE(parcel, &field->variance[cell], 1);
}

static void scout_results(void *user, size_t cell, kiln_parcel *parcel)
{
    soft_job *job = user;
    gather_results(job, cell, parcel);
    KILN_PARCEL_MOVE(parcel, &job->field->ray_counts[cell], 1);
    KILN_PARCEL_MOVE(parcel, kiln_beacons_of(&job->beacons, cell), KILN_BEACONS_PER_CELL);
    KILN_PARCEL_MOVE(parcel, &job->need[cell], 1);
}

static void scout_block(void *user, size_t begin, size_t end)
{
    soft_job *job = user;
    const kiln_baking *baking = job->baking;
    const kiln_clusters *cells = &job->field->cells;
    for (size_t cell = begin; cell < end; cell++) {
        const double share =
            cell_importance(job, cell) * baking->effort.cells / baking->importance.total;
        const size_t count = job->field->ray_counts[cell] =
            share < 0.02 ? SCOUT_RAYS / 4 : SCOUT_RAYS;
        const kiln_receiver receiver = kiln_receiver_over(&baking->mesh, cells, cell);
        kiln_glimpse glimpses[SCOUT_RAYS];
        gather_cell(job, cell, &receiver, NULL, glimpses);
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += glimpses[i].weight * glimpses[i].radiance;
        const double patch_light = kiln_rgb_mean(
            baking->radiosity.irradiance[kiln_patch_of(baking, first_side(cells, cell))]);
        kiln_beacons_note(&job->beacons, &baking->world, cell, glimpses, count,
                          (patch_light + job->dim) / KILN_PI);
        job->need[cell] = (float)(bending(glimpses, count, mean, cells->shapes[cell].radius) /
                                  (patch_light + job->dim));
    }
}

/* A few rays from each cell tell where the light bends, how noisy it is, and whence it comes. */
static bool scout(kiln_context *ctx, soft_job *job)
{
    kiln_field *field = job->field;
    const size_t count = field->cells.count;
    const kiln_shared_loop scouting = {scout_block, scout_results, job->baking->world.ray_count};
    kiln_beacons_free(&job->beacons);
    kiln_free(job->need);
    kiln_free(job->noise);
    job->need = job->noise = NULL;
    if (!kiln_beacons_open(ctx, &field->cells, job->baking->world.scene->model.bounds,
                           &job->beacons) ||
        !KILN_NEW(ctx, job->need, count) || !kiln_team_for(ctx, count, 64, scouting, job) ||
        !kiln_field_fit(ctx, field, job->baking->effort.noise, job->dim))
        return false;
    for (size_t side = 0; side < 2 * job->baking->mesh.element_count; side++)
        job->scouted[side] = field->cells.of_side[side];
    job->noise = kiln_copy(ctx, field->noise, count, sizeof *field->noise);
    return job->noise != NULL;
}

/* How far a cell lies off the plane through its surroundings, beyond what its noise explains. */
static double misfit(const soft_job *job, size_t cell)
{
    const kiln_field *field = job->field;
    const double fitted = kiln_field_brightness(field, cell);
    const double gathered = kiln_field_gathered(field, cell);
    return kiln_max(fabs(gathered - fitted) / (fitted + job->dim) -
                        2 * field->noise[cell] / sqrt(field->ray_counts[cell]),
                    0);
}

/* Halves the size of the cells whose error matters most. */
static bool shrink_cells(kiln_context *ctx, soft_job *job)
{
    const kiln_clusters *cells = &job->field->cells;
    for (size_t cell = 0; cell < cells->count; cell++) {
        const double error = job->need[cell] + misfit(job, cell);
        job->need[cell] = error > 0.3 * job->baking->effort.noise
                              ? (float)(error * cell_importance(job, cell))
                              : 0;
    }
    size_t count;
    uint32_t *order = kiln_rank(ctx, job->need, cells->count, &count);
    for (size_t i = 0; order && i < count && (double)i < SPLIT_SHARE * job->baking->effort.cells;
         i++) {
        const uint32_t *first = &cells->members.first[order[i]];
        for (uint32_t k = first[0]; k < first[1]; k++) {
            float *size = &job->sizes[cells->members.items[k]];
            *size = (float)kiln_min(*size, 1.5 * cells->shapes[order[i]].radius) / 2;
        }
    }
    const bool ok = order != NULL;
    kiln_free(order);
    return ok;
}

static uint32_t scouted_cell(const soft_job *job, size_t cell)
{
    return job->scouted[first_side(&job->field->cells, cell)];
}

/* The sum of importance * noise / sqrt(rays) is least with rays ~ (importance * noise)^(2/3). The
 * powers lean toward noise, since a small, noisy cell shows as a speck. */
static double claim_on_rays(const soft_job *job, size_t cell)
{
    return sqrt(cell_importance(job, cell)) * pow(job->noise[scouted_cell(job, cell)] + 0.1, 0.8);
}

/* A scene that is lit through small openings needs more rays than the plan for a usual one. */
static double rays_in_all(const soft_job *job)
{
    double noise = 0, importance = 0;
    for (size_t cell = 0; cell < job->field->cells.count; cell++) {
        noise += cell_importance(job, cell) * job->noise[scouted_cell(job, cell)];
        importance += cell_importance(job, cell);
    }
    return job->baking->effort.rays *
           (importance > 0 ? kiln_clamp(noise / importance / USUAL_NOISE, 1, 1.8) : 1);
}

static void share_out_rays(const soft_job *job)
{
    const kiln_effort *effort = &job->baking->effort;
    const double budget = rays_in_all(job);
    double total = 0;
    for (size_t cell = 0; cell < job->field->cells.count; cell++)
        total += claim_on_rays(job, cell);
    for (size_t cell = 0; cell < job->field->cells.count; cell++) {
        const double enough = pow(2 * job->noise[scouted_cell(job, cell)] / effort->noise, 2);
        const double rays =
            kiln_min(budget * claim_on_rays(job, cell) / total, enough + 4 * SCOUT_RAYS);
        job->field->ray_counts[cell] = 16 * (uint32_t)ceil(kiln_clamp(rays, 32, MOST_RAYS) / 16);
    }
}

static void gather_block(void *user, size_t begin, size_t end)
{
    const soft_job *job = user;
    const kiln_clusters *cells = &job->field->cells;
    for (size_t cell = begin; cell < end; cell++) {
        const kiln_receiver receiver = kiln_receiver_over(&job->baking->mesh, cells, cell);
        kiln_guide guide;
        const bool guided = kiln_beacons_guide(&job->beacons, scouted_cell(job, cell),
                                               cells->shapes[cell].centre, &receiver.frame, &guide);
        gather_cell(job, cell, &receiver, guided ? &guide : NULL, NULL);
    }
}

bool kiln_soft_light_gather(kiln_context *ctx, kiln_baking *baking, kiln_field *field)
{
    *field = (kiln_field){0};
    soft_job job = {baking, field, kiln_seed_for(baking->seed, 2),
                    .dim = KILN_DIM * baking->importance.irradiance};
    const kiln_scene *scene = baking->world.scene;
    const bool has_shadows =
        kiln_scene_has_lamps(scene) || kiln_sun_shines(scene) || kiln_sky_has_excess(scene);
    const kiln_triangle_budget budget =
        kiln_budget_share(&baking->budget, &baking->mesh, has_shadows ? TRIANGLE_SHARE : 1);
    double scouted = 0; /* rays; fine detail makes many cells, and then affords fewer rounds */
    bool ok = kiln_stage(ctx, "refining", 0.3) && choose_first_sizes(ctx, &job);
    for (int round = 0; ok && round < MOST_ROUNDS && scouted < SCOUT_SHARE * baking->effort.rays;
         round++) {
        ok = make_cells(ctx, &job, &budget) && scout(ctx, &job) && shrink_cells(ctx, &job);
        for (size_t cell = 0; ok && cell < field->cells.count; cell++)
            scouted += field->ray_counts[cell];
        job.seed = kiln_seed_for(job.seed, 0);
    }
    ok = ok && make_cells(ctx, &job, &budget) && kiln_stage(ctx, "gathering", 0.75);
    if (ok)
        share_out_rays(&job);
    const kiln_shared_loop gathering = {gather_block, gather_results, baking->world.ray_count};
    ok = ok && kiln_team_for(ctx, field->cells.count, 16, gathering, &job) &&
         kiln_defect_correct(ctx, baking, field) &&
         kiln_field_fit(ctx, field, baking->effort.noise, job.dim);
    kiln_beacons_free(&job.beacons);
    kiln_free(job.scouted);
    kiln_free(job.need);
    kiln_free(job.noise);
    kiln_free(job.sizes);
    return ok;
}
