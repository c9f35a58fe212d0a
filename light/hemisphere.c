#include "light/hemisphere.h"

kiln_receiver kiln_receiver_at(const kiln_site *site)
{
    return (kiln_receiver){.frame = kiln_frame_about(site->normal), .site = *site};
}

kiln_receiver kiln_receiver_over(const kiln_mesh *mesh, const kiln_clusters *clusters, size_t index)
{
    const uint32_t *first = &clusters->members.first[index];
    return (kiln_receiver){.frame = kiln_frame_about(clusters->shapes[index].normal),
                           .mesh = mesh,
                           .sides = &clusters->members.items[first[0]],
                           .area_ends = &clusters->area_ends[first[0]],
                           .side_count = first[1] - first[0]};
}

/* The inverse of kiln_sample_disc, with atan(t) 4 / pi taken as t (1.347 - 0.347 |t|). */
kiln_uv kiln_bin_of(kiln_vec3 local)
{
    const bool wide = fabs(local.x) > fabs(local.y);
    const double major = wide ? local.x : local.y, minor = wide ? local.y : local.x;
    const double radius = copysign(sqrt(major * major + minor * minor), major);
    const double t = major == 0 ? 0 : minor / major,
                 across = radius * t * (1.347 - 0.347 * fabs(t));
    const double half = KILN_BINS_ACROSS / 2.0;
    return (kiln_uv){(float)(half * (1 + (wide ? radius : across))),
                     (float)(half * (1 + (wide ? across : radius)))};
}

void kiln_fan_open(const kiln_world *world, const kiln_receiver *receiver, const kiln_guide *guide,
                   bool smooth, size_t count, uint64_t seed, kiln_fan *fan)
{
    float columns[KILN_BINS_ACROSS] = {0}; /* summed apart, so that the loop is vectorised */
    for (int row = 0; guide && row < KILN_BINS_ACROSS; row++)
        for (int column = 0; column < KILN_BINS_ACROSS; column++)
            columns[column] += guide->density[row][column];
    double total = guide ? 0 : KILN_BINS;
    for (int column = 0; column < KILN_BINS_ACROSS; column++)
        total += columns[column];
    fan->world = world;
    fan->receiver = receiver;
    fan->guide = guide;
    fan->smooth = smooth;
    fan->count = count;
    fan->drawn = 0;
    fan->sobol = kiln_sobol_start(seed);
    fan->step = total / (double)count;
    fan->bin = -1;
    fan->bin_end = 0;
    for (size_t i = 0; receiver->side_count <= KILN_KEPT_FACETS && i < receiver->side_count; i++)
        fan->facets[i] = kiln_facet_of(receiver->mesh, receiver->sides[i], world->clearance);
    *world->ray_count += count;
}

static kiln_site draw_site(const kiln_fan *fan, double which, double u, double v)
{
    const kiln_receiver *receiver = fan->receiver;
    const size_t count = receiver->side_count;
    if (count == 0)
        return receiver->site;
    const size_t i =
        kiln_find_interval(receiver->area_ends, count, which * receiver->area_ends[count - 1]);
    const kiln_model *model = &fan->world->scene->model;
    if (count <= KILN_KEPT_FACETS)
        return kiln_facet_site(model, &fan->facets[i], kiln_sample_triangle(u, v));
    const kiln_facet facet =
        kiln_facet_of(receiver->mesh, receiver->sides[i], fan->world->clearance);
    return kiln_facet_site(model, &facet, kiln_sample_triangle(u, v));
}

/* Moves along the curve to `target`, and returns the density of the bin there. */
static float seek_bin(kiln_fan *fan, double target, kiln_bin *bin)
{
    const kiln_bin *curve = fan->world->curve;
    if (!fan->guide) {
        *bin = curve[(int)target];
        return 1;
    }
    while (fan->bin_end <= target && fan->bin < KILN_BINS - 1) {
        fan->bin++;
        fan->bin_end += fan->guide->density[curve[fan->bin].row][curve[fan->bin].column];
    }
    *bin = curve[fan->bin];
    return fan->guide->density[bin->row][bin->column];
}

/* Turns `local` from the receiver's frame to the one about `normal`, by the shortest arc. */
static kiln_vec3 about_normal(const kiln_frame *frame, kiln_vec3 normal, kiln_vec3 local)
{
    const double cosine = kiln_dot(frame->normal, normal);
    if (cosine > 1 - 1e-12)
        return kiln_from_frame(frame, local);
    if (cosine < -0.9) {
        const kiln_frame own = kiln_frame_about(normal);
        return kiln_from_frame(&own, local);
    }
    const kiln_vec3 across =
        kiln_add_scaled(kiln_scale(frame->tangent, local.x), frame->bitangent, local.y);
    return kiln_add_scaled(kiln_add_scaled(across, normal, local.z),
                           kiln_add(frame->normal, normal),
                           -kiln_dot(across, normal) / (1 + cosine));
}

size_t kiln_fan_cast(kiln_fan *fan, kiln_ray *rays, kiln_fan_ray *shares, kiln_hit *hits)
{
    size_t count = 0;
    for (; count < KILN_RAY_BATCH && fan->drawn < fan->count; count++, fan->drawn++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&fan->sobol, u);
        kiln_bin bin;
        const float density = seek_bin(fan, ((double)fan->drawn + u[5]) * fan->step, &bin);
        const kiln_vec3 local = kiln_sample_cosine((bin.column + u[3]) / KILN_BINS_ACROSS,
                                                   (bin.row + u[4]) / KILN_BINS_ACROSS);
        const kiln_site site = draw_site(fan, u[0], u[1], u[2]);
        kiln_vec3 direction =
            about_normal(&fan->receiver->frame, fan->smooth ? site.normal : site.flat, local);
        /* What a smooth normal sends into its own face is mirrored back out of it. */
        const double height = kiln_dot(direction, site.flat);
        if (height < 0)
            direction = kiln_add_scaled(direction, site.flat, -2 * height);
        rays[count] = (kiln_ray){site.position, direction, INFINITY,
                                 fan->sobol.bits[0] ^ fan->sobol.bits[5] >> 7};
        shares[count] = (kiln_fan_ray){local, (float)(fan->step / KILN_BINS) / density};
    }
    kiln_rays_cast(fan->world->rays, rays, count, hits);
    return count;
}
