#include "solver/transport/form_factors.h"

#include "base/memory.h"
#include "base/team.h"
#include "light/estimate/hemisphere.h"
#include "scene/decals.h"

#define OPACITY_POINTS 128 /* per patch */
#define LEAST_SOLID 1e-3

typedef struct {
    kiln_context *ctx;
    const kiln_world *world;
    const kiln_clusters *patches;
    uint64_t seed;
    kiln_rows seen; /* one entry for each ray */
    kiln_transport *transport;
} casting_job;

static uint32_t patch_met(const kiln_clusters *patches, kiln_hit hit)
{
    return hit.side == KILN_NONE ? KILN_NONE : patches->of_side[hit.side];
}

void kiln_extended_row_trace(kiln_context *ctx, const kiln_world *world,
                             const kiln_clusters *patches, kiln_specular_path path, float weight,
                             kiln_extended_row *row)
{
    while (kiln_specular_bounce(world, &path)) {
        const uint32_t patch = patch_met(patches, path.hit);
        if (patch == KILN_NONE || !KILN_RESERVE(ctx, row->factors, row->count + 1))
            return;
        row->factors[row->count++] =
            (kiln_extended_factor){patch, kiln_rgb_scale(path.throughput, weight)};
    }
}

static void cast_from_patch(const casting_job *job, size_t patch)
{
    const size_t total = job->seen.first[patch + 1] - job->seen.first[patch];
    const kiln_receiver receiver = kiln_receiver_over(&job->world->mesh, job->patches, patch);
    kiln_factor *seen = &job->seen.factors[job->seen.first[patch]];
    kiln_hemisphere_sampler hemisphere;
    kiln_hemisphere_open(job->world, &receiver, NULL, false, total, kiln_seed_for(job->seed, patch),
                         &hemisphere);
    size_t met = 0;
    for (size_t done = 0; done < total;) {
        kiln_ray rays[KILN_RAY_BATCH];
        kiln_hemisphere_sample samples[KILN_RAY_BATCH];
        kiln_hit hits[KILN_RAY_BATCH];
        const size_t count = kiln_hemisphere_cast(&hemisphere, rays, samples, hits);
        for (size_t i = 0; i < count; i++, done++) {
            seen[done] = (kiln_factor){patch_met(job->patches, hits[i]), samples[i].weight};
            if (seen[done].patch == KILN_NONE)
                continue;
            met++;
            if (kiln_hit_is_specular(job->world, hits[i]))
                kiln_extended_row_trace(job->ctx, job->world, job->patches,
                                        kiln_specular_path_start(&rays[i], hits[i]),
                                        samples[i].weight, &job->transport->extended[patch]);
        }
    }
    job->transport->escaped[patch] = (float)(total - met) / (float)total;
}

static void patch_results(void *user, size_t patch, kiln_pack_buffer *buffer)
{
    const casting_job *job = user;
    const size_t *first = &job->seen.first[patch];
    KILN_PACK_MOVE(buffer, &job->seen.factors[first[0]], first[1] - first[0]);
    KILN_PACK_MOVE(buffer, &job->transport->escaped[patch], 1);
    if (!job->transport->extended)
        return;
    kiln_extended_row *row = &job->transport->extended[patch];
    KILN_PACK_MOVE(buffer, &row->count, 1);
    if (row->count > 0 && KILN_RESERVE(job->ctx, row->factors, row->count))
        KILN_PACK_MOVE(buffer, row->factors, row->count);
}

static void cast_block(void *job, size_t begin, size_t end)
{
    for (size_t patch = begin; patch < end; patch++)
        cast_from_patch(job, patch);
}

/* The mean share of the rays toward a side that it stops, from some points: neither its own holes
 * count, nor what a decal hides. */
static double opacity_of(const kiln_world *world, size_t side, int points)
{
    const kiln_scene *scene = world->scene;
    const kiln_element *element = &world->mesh.elements[side / 2];
    const kiln_material *material = kiln_face_material(scene, element->face);
    if (!kiln_face_casts_shadow(scene, element->face))
        return 0;
    if (!material->opacity_map.texture && !kiln_face_is_stacked(&scene->model, element->face))
        return material->opacity;
    kiln_vec3 corners[3];
    kiln_element_corners(&world->mesh, side / 2, corners);
    const kiln_vec3 normal = kiln_side_normal(&world->mesh, side);
    kiln_sobol sobol = kiln_sobol_start(side / 2);
    double sum = 0;
    for (int i = 0; i < points; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        const kiln_uv at = kiln_sample_triangle(u[0], u[1]);
        const kiln_uv uv =
            kiln_face_uv(&scene->model, element->face, kiln_interpolate_uv(element->at, at));
        sum += kiln_material_opacity(material, uv) *
               kiln_exposed_share(scene, element->face, kiln_interpolate(corners, at), normal);
    }
    return sum / points;
}

/* A partly transparent patch sees all of a wall, but the wall sees only what is solid of it. */
static double solid_area(const kiln_world *world, const kiln_clusters *patches, size_t patch)
{
    const double whole = patches->shapes[patch].area;
    double holes = 0;
    for (uint32_t i = patches->members.first[patch]; i < patches->members.first[patch + 1]; i++) {
        const size_t side = patches->members.items[i];
        const double area = kiln_element_area(&world->mesh, side / 2);
        holes += area * (1 - opacity_of(world, side, 1 + (int)(OPACITY_POINTS * area / whole)));
    }
    return kiln_max(whole - holes, LEAST_SOLID * whole);
}

bool kiln_form_factors_open(kiln_context *ctx, const kiln_world *world,
                            const kiln_clusters *patches, kiln_transport *transport)
{
    const size_t count = patches->count;
    *transport = (kiln_transport){.count = count};
    if (!KILN_NEW(ctx, transport->areas, count) || !KILN_NEW(ctx, transport->solid_areas, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        transport->areas[i] = patches->shapes[i].area;
        transport->solid_areas[i] = solid_area(world, patches, i);
    }
    return KILN_NEW(ctx, transport->escaped, count) &&
           (!world->has_specular || KILN_NEW(ctx, transport->extended, count));
}

bool kiln_form_factors_by_rays(kiln_context *ctx, const kiln_world *world,
                               const kiln_clusters *patches, const uint32_t *ray_counts,
                               uint64_t seed, kiln_transport *transport)
{
    const size_t count = patches->count;
    casting_job job = {ctx, world, patches, seed, .transport = transport};
    bool ok = kiln_form_factors_open(ctx, world, patches, transport) &&
              KILN_NEW(ctx, job.seen.first, count + 1);
    for (size_t i = 0; ok && i < count; i++)
        job.seen.first[i + 1] = job.seen.first[i] + ray_counts[i];
    ok = ok && KILN_NEW(ctx, job.seen.factors, job.seen.first[count]) &&
         kiln_team_for(ctx, count, 32,
                       (kiln_shared_loop){cast_block, patch_results, world->ray_count}, &job) &&
         kiln_transport_reconcile(ctx, &job.seen, ray_counts, transport);
    kiln_free(job.seen.factors);
    kiln_free(job.seen.first);
    return ok;
}
