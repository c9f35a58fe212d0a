#include "solver/radiosity/radiosity.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "light/estimate/reflected.h"
#include "scene/shades.h"
#include "solver/linear/gauss_seidel.h"
#include "solver/radiosity/divergence.h"

typedef struct {
    const kiln_world *world;
    kiln_radiosity *out;
    kiln_rgb *albedo; /* per element, before any cap */
    kiln_rgb *first;  /* per side and light group: the irradiance before any bounce */
    kiln_rgb *source,
        *leaving; /* per patch and light group: radiosity after one bounce, and after all */
} solve_job;

static void measure_albedo(void *user, size_t begin, size_t end)
{
    const solve_job *job = user;
    const kiln_scene *scene = job->world->scene;
    for (size_t i = begin; i < end; i++) {
        const kiln_element *element = &job->world->mesh.elements[i];
        job->albedo[i] =
            kiln_face_albedo(scene, kiln_face_material(scene, element->face), element->face,
                             kiln_interpolate_uv(element->at, (kiln_uv){1.0f / 3, 1.0f / 3}),
                             sqrtf(2) * kiln_element_footprint(&scene->model, element));
    }
}

static kiln_rgb capped_albedo(const solve_job *job, const float *caps, size_t side)
{
    const kiln_world *world = job->world;
    const uint32_t material =
        world->scene->model.faces[world->mesh.elements[side / 2].face].material;
    return kiln_rgb_min(job->albedo[side / 2], kiln_grey(caps[material]));
}

static kiln_rgb backlighting_of(const kiln_world *world, size_t side)
{
    return kiln_element_backlighting(world->scene, &world->mesh.elements[side / 2]);
}

/* The patch on the other side, if light comes through from there. */
static uint32_t patch_behind(const solve_job *job, size_t side)
{
    return job->world->traits[side / 2] & KILN_SHADE ? job->out->patches.of_side[side ^ 1]
                                                     : KILN_NONE;
}

static bool open_transmission(kiln_context *ctx, const solve_job *job)
{
    size_t sides = 0;
    if (!job->world->has_shades)
        return true;
    for (size_t side = 0; side < 2 * job->world->mesh.element_count; side++)
        sides += patch_behind(job, side) != KILN_NONE;
    return KILN_NEW(ctx, job->out->transmission, job->out->patches.count + 1) &&
           KILN_NEW(ctx, job->out->transmission->factors, sides);
}

/* Fills a patch's row of the transmission, after that of the patch before, and adds the first light
 * that comes through to its source. */
static void set_up_shade(const solve_job *job, const float *caps, size_t patch)
{
    const kiln_clusters *patches = &job->out->patches;
    const size_t group_count = job->world->groups.count;
    kiln_extended_row *row = &job->out->transmission[patch];
    row->count = 0;
    for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1]; i++) {
        const uint32_t side = patches->members.items[i], behind = patch_behind(job, side);
        if (behind == KILN_NONE)
            continue;
        const kiln_rgb share = kiln_rgb_scale(
            kiln_rgb_mul(capped_albedo(job, caps, side), backlighting_of(job->world, side)),
            (float)(kiln_element_area(&job->world->mesh, side / 2) / patches->shapes[patch].area));
        size_t k = row->count;
        while (k > 0 && row->factors[k - 1].patch != behind)
            k--;
        if (k > 0)
            row->factors[k - 1].factor = kiln_rgb_add(row->factors[k - 1].factor, share);
        else
            row->factors[row->count++] = (kiln_extended_factor){behind, share};
        for (size_t group = 0; group < group_count; group++) {
            kiln_rgb *source = &job->source[patch * group_count + group];
            *source = kiln_rgb_add(
                *source, kiln_rgb_mul(share, job->first[(side ^ 1) * group_count + group]));
        }
    }
    row[1].factors = row->factors + row->count;
}

/* Averages the elements' albedo and first bounce over each patch. */
static kiln_system set_up_system(const solve_job *job, const float *caps)
{
    const kiln_clusters *patches = &job->out->patches;
    const size_t group_count = job->world->groups.count;
    for (size_t patch = 0; patch < patches->count; patch++) {
        kiln_rgb albedo_sum = {0}, sources[KILN_MOST_GROUPS] = {0};
        float total = 0;
        for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1];
             i++) {
            const uint32_t side = patches->members.items[i];
            const kiln_rgb albedo = capped_albedo(job, caps, side);
            const float share = (float)((kiln_element_area(&job->world->mesh, side / 2) + 1e-300) /
                                        patches->shapes[patch].area);
            total += share;
            albedo_sum = kiln_rgb_add_scaled(albedo_sum, albedo, share);
            for (size_t group = 0; group < group_count; group++)
                sources[group] = kiln_rgb_add_scaled(
                    sources[group], kiln_rgb_mul(albedo, job->first[side * group_count + group]),
                    share);
        }
        job->out->albedo[patch] = kiln_rgb_min(kiln_rgb_scale(albedo_sum, 1 / total), kiln_grey(1));
        for (size_t group = 0; group < group_count; group++)
            job->source[patch * group_count + group] = sources[group];
        if (job->out->transmission)
            set_up_shade(job, caps, patch);
    }
    return (kiln_system){&job->out->transport, job->out->albedo, job->source, group_count,
                         job->out->transmission};
}

static bool run_solver(kiln_context *ctx, const kiln_system *system, kiln_rgb *leaving,
                       kiln_radiosity *out)
{
    const double tolerance = out->options.tolerance;
    return out->options.solver == KILN_SOLVER_DIRECT
               ? kiln_lu_solve(ctx, system, tolerance, &out->lu, leaving, &out->convergence)
               : kiln_gauss_seidel(ctx, system, (kiln_sweep_options){.tolerance = tolerance},
                                   leaving, &out->convergence);
}

static bool solve_system(kiln_context *ctx, const solve_job *job, float *caps)
{
    kiln_radiosity *out = job->out;
    kiln_system system = set_up_system(job, caps);
    if (!kiln_divergence_cap(ctx, job->world, &out->patches, &system, false, caps))
        return false;
    for (int attempt = 0; attempt < 2; attempt++) {
        system = set_up_system(job, caps);
        if (!run_solver(ctx, &system, job->leaving, out))
            return false;
        if (out->convergence.converged)
            return true;
        if (!kiln_divergence_cap(ctx, job->world, &out->patches, &system, true, caps))
            return false;
    }
    return kiln_fail(ctx, KILN_ERR_NUMERIC,
                     "the light does not settle; check for huge emission and for facing mirrors");
}

/* Each side keeps its own first light, and shares its patch's bounced light. */
static void spread_to_sides(const solve_job *job, const float *caps)
{
    kiln_radiosity *out = job->out;
    const kiln_clusters *patches = &out->patches;
    const size_t group_count = job->world->groups.count;
    for (size_t patch = 0; patch < patches->count; patch++) {
        for (size_t group = 0; group < group_count; group++) {
            const kiln_rgb bounced =
                kiln_transport_gather(&out->transport, patch, job->leaving + group, group_count);
            out->gathered[patch * group_count + group] =
                kiln_rgb_add(out->gathered[patch * group_count + group], bounced);
            for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1];
                 i++) {
                const uint32_t side = patches->members.items[i];
                const kiln_rgb irradiance =
                    kiln_rgb_add(job->first[side * group_count + group], bounced);
                const double share =
                    kiln_element_area(&job->world->mesh, side / 2) / patches->shapes[patch].area;
                out->reflected[side * group_count + group] = kiln_rgb_scale(
                    kiln_rgb_mul(capped_albedo(job, caps, side), irradiance), (float)(1 / KILN_PI));
                out->first_light[side] += kiln_rgb_mean(job->first[side * group_count + group]);
                if (job->world->traits[side / 2] & KILN_SHADE)
                    out->first_light[side ^ 1] +=
                        kiln_rgb_mean(kiln_rgb_mul(backlighting_of(job->world, side), irradiance));
                out->irradiance[patch] =
                    kiln_rgb_add_scaled(out->irradiance[patch], irradiance, (float)share);
            }
        }
    }
    kiln_reflected_light_transmit(job->world, out->reflected);
}

static void drop_light(kiln_radiosity *radiosity)
{
    kiln_photons_free(&radiosity->photons);
    if (radiosity->transmission)
        kiln_free(radiosity->transmission->factors);
    kiln_free(radiosity->transmission);
    radiosity->transmission = NULL;
    kiln_free(radiosity->albedo);
    kiln_free(radiosity->gathered);
    kiln_free(radiosity->irradiance);
    kiln_free(radiosity->reflected);
    kiln_free(radiosity->first_light);
    kiln_free(radiosity->lamp_light);
    kiln_free(radiosity->caustic_light);
    radiosity->first_light = radiosity->lamp_light = radiosity->caustic_light = NULL;
    radiosity->albedo = radiosity->gathered = radiosity->irradiance = radiosity->reflected = NULL;
}

bool kiln_radiosity_light(kiln_context *ctx, const kiln_world *world, float *albedo_caps,
                          kiln_radiosity *radiosity)
{
    drop_light(radiosity);
    solve_job job = {.world = world, .out = radiosity};
    const size_t elements = world->mesh.element_count, group_count = world->groups.count;
    const size_t count = radiosity->patches.count;
    const bool ok =
        KILN_NEW(ctx, job.albedo, elements) &&
        KILN_NEW(ctx, job.first, 2 * elements * group_count) &&
        KILN_NEW(ctx, job.source, count * group_count) &&
        KILN_NEW(ctx, job.leaving, count * group_count) &&
        KILN_NEW(ctx, radiosity->reflected, 2 * elements * group_count) &&
        KILN_NEW(ctx, radiosity->gathered, count * group_count) &&
        KILN_NEW(ctx, radiosity->irradiance, count) && KILN_NEW(ctx, radiosity->albedo, count) &&
        kiln_parallel_for(ctx, elements, 4096, measure_albedo, &job) &&
        KILN_NEW(ctx, radiosity->first_light, 2 * elements) &&
        KILN_NEW(ctx, radiosity->lamp_light, count) &&
        KILN_NEW(ctx, radiosity->caustic_light, count) && open_transmission(ctx, &job) &&
        kiln_first_light(ctx, world, radiosity, job.first) && solve_system(ctx, &job, albedo_caps);
    if (ok)
        spread_to_sides(&job, albedo_caps);
    kiln_free(job.leaving);
    kiln_free(job.source);
    kiln_free(job.first);
    kiln_free(job.albedo);
    return ok;
}

void kiln_radiosity_free(kiln_radiosity *radiosity)
{
    drop_light(radiosity);
    kiln_lu_drop(&radiosity->lu);
    kiln_free(radiosity->ray_counts);
    kiln_transport_free(&radiosity->transport);
    kiln_clusters_free(&radiosity->patches);
    *radiosity = (kiln_radiosity){0};
}
