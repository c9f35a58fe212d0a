#include "light/estimate/hemisphere.h"

#include "base/wide.h"

/* Light changes far more with the direction than over a receiver, so roots serve several rays. */
enum { RAYS_PER_ROOT = 8, KEPT_FACETS = 16 };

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
    fan->for_roots = fan->for_directions = kiln_sobol_start(seed);
    fan->step = total / (double)count;
    fan->bin = -1;
    fan->bin_end = 0;
    *world->ray_count += count;
}

/* Turns a frame to `normal` by the shortest arc. */
static kiln_frame turned(const kiln_frame *frame, kiln_vec3 normal)
{
    const double cosine = kiln_dot(frame->normal, normal);
    if (cosine < -0.9)
        return kiln_frame_about(normal);
    const kiln_vec3 halfway = kiln_scale(kiln_add(frame->normal, normal), -1 / (1 + cosine));
    return (kiln_frame){
        kiln_add_scaled(frame->tangent, halfway, kiln_dot(frame->tangent, normal)),
        kiln_add_scaled(frame->bitangent, halfway, kiln_dot(frame->bitangent, normal)), normal};
}

static void draw_roots(kiln_fan *fan, size_t count)
{
    const kiln_receiver *receiver = fan->receiver;
    const size_t sides = receiver->side_count;
    const double clearance = fan->world->clearance;
    kiln_facet kept[KEPT_FACETS];
    for (size_t i = 0; sides <= KEPT_FACETS && i < sides; i++)
        kept[i] = kiln_facet_of(receiver->mesh, receiver->sides[i], clearance);
    for (size_t i = 0; i < count; i++) {
        kiln_site site = receiver->site;
        if (sides > 0) {
            double u[KILN_SOBOL_DIMENSIONS];
            kiln_sobol_next(&fan->for_roots, u);
            const size_t k = kiln_find_interval(receiver->area_ends, sides,
                                                u[0] * receiver->area_ends[sides - 1]);
            if (sides > KEPT_FACETS)
                kept[0] = kiln_facet_of(receiver->mesh, receiver->sides[k], clearance);
            site = kiln_facet_site(&fan->world->scene->model, &kept[sides > KEPT_FACETS ? 0 : k],
                                   kiln_sample_triangle(u[1], u[2]));
        }
        fan->roots[i].position = site.position;
        fan->roots[i].flat = site.flat;
        fan->roots[i].frame.normal = fan->smooth ? site.normal : site.flat;
    }
    /* A guide aims at small things, which its rays would miss if they were turned. */
    for (kiln_fan_root *root = fan->roots; root < fan->roots + count; root++)
        root->frame = fan->guide ? receiver->frame : turned(&receiver->frame, root->frame.normal);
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

/* Takes points of the unit square in x and y, and leaves directions. */
KILN_WIDE static void square_to_hemisphere(double *restrict x, double *restrict y,
                                           double *restrict z, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const kiln_vec3 local = kiln_sample_cosine(x[i], y[i]);
        x[i] = local.x;
        y[i] = local.y;
        z[i] = local.z;
    }
}

size_t kiln_fan_cast(kiln_fan *fan, kiln_ray *rays, kiln_fan_ray *shares, kiln_hit *hits)
{
    const size_t left = fan->count - fan->drawn;
    const size_t count = left < KILN_RAY_BATCH ? left : KILN_RAY_BATCH;
    if (fan->drawn % ((size_t)RAYS_PER_ROOT * KILN_RAY_BATCH) == 0)
        draw_roots(fan, count);
    double x[KILN_RAY_BATCH], y[KILN_RAY_BATCH], z[KILN_RAY_BATCH];
    kiln_sobol sobol = fan->for_directions;
    const float weight = (float)(fan->step / KILN_BINS);
    for (size_t i = 0; i < count; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        kiln_bin bin;
        shares[i].weight = weight / seek_bin(fan, ((double)fan->drawn++ + u[5]) * fan->step, &bin);
        x[i] = (bin.column + u[3]) / KILN_BINS_ACROSS;
        y[i] = (bin.row + u[4]) / KILN_BINS_ACROSS;
        rays[i].seed = sobol.bits[0] ^ sobol.bits[5] >> 7;
    }
    fan->for_directions = sobol;
    square_to_hemisphere(x, y, z, count);
    for (size_t i = 0; i < count; i++) {
        const kiln_fan_root *root = &fan->roots[i];
        shares[i].local = (kiln_vec3){x[i], y[i], z[i]};
        const kiln_vec3 direction = kiln_from_frame(&root->frame, shares[i].local);
        /* What a smooth normal sends into its own face is mirrored back out of it. */
        const double depth = kiln_min(kiln_dot(direction, root->flat), 0);
        rays[i].origin = root->position;
        rays[i].direction = kiln_add_scaled(direction, root->flat, -2 * depth);
        rays[i].reach = INFINITY;
    }
    kiln_rays_cast(fan->world->rays, rays, count, hits);
    return count;
}
