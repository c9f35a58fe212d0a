#include "measure/daylight/slats.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "light/estimate/hemisphere.h"

#define LEAST_LENGTH 3   /* of a slat, in widths */
#define WIDEST_GAP 2.5   /* how far, in widths, a ray may go to meet the next slat */
#define LEAST_FACED 0.2  /* the share of one side's view that other slats must fill */
#define LEAST_SKY 0.02   /* and the sky, for it or for the slat that it faces */
#define MOST_BANDS 20000 /* in all: those of about 100 blinds */
#define END 0.1          /* of a slat's length */
#define PARALLEL 0.95    /* a cosine */

typedef struct {
    kiln_vec3 along, across;
    kiln_span span; /* of its corners, across it; empty unless it is long and narrow */
    uint32_t faced; /* a like sheet that it faces, or KILN_NONE */
    bool sees_sky;
    uint32_t first_slat; /* that runs up to it, or KILN_NONE */
    double farthest;     /* from that slat, of the others that do */
    kiln_plane blind;    /* through the middle of those slats */
    double depth;        /* of the blind, across that plane */
} sheet_facts;

typedef struct {
    const kiln_world *world;
    const kiln_clusters *sheets;
    kiln_cuts *cuts;
    sheet_facts *facts;
} finding_job;

/* The axes are those of its second moments of area. */
static sheet_facts measure_sheet(const finding_job *job, size_t sheet)
{
    const kiln_mesh *mesh = &job->world->mesh;
    const kiln_cluster *shape = &job->sheets->shapes[sheet];
    const uint32_t *begin = &job->sheets->members.items[job->sheets->members.first[sheet]];
    const uint32_t *end = &job->sheets->members.items[job->sheets->members.first[sheet + 1]];
    const kiln_frame frame = kiln_frame_about(shape->normal);
    double difference = 0, product = 0;
    for (const uint32_t *side = begin; side < end; side++) {
        const double area = kiln_element_area(mesh, *side / 2);
        kiln_vec3 corners[3];
        kiln_element_corners(mesh, *side / 2, corners);
        for (int k = 0; k < 3; k++) { /* the middles of the edges integrate a square exactly */
            const kiln_vec3 middle = kiln_lerp(corners[k], corners[(k + 1) % 3], 0.5);
            const kiln_vec3 at = kiln_to_frame(&frame, kiln_sub(middle, shape->centre));
            difference += area * (at.x * at.x - at.y * at.y);
            product += area * at.x * at.y;
        }
    }
    const double angle = atan2(2 * product, difference) / 2;
    sheet_facts facts = {.along = kiln_from_frame(&frame, (kiln_vec3){cos(angle), sin(angle), 0}),
                         .span = kiln_span_empty(),
                         .faced = KILN_NONE,
                         .first_slat = KILN_NONE};
    facts.across = kiln_cross(shape->normal, facts.along);
    for (const uint32_t *side = begin; side < end; side++)
        for (int k = 0; k < 3; k++)
            facts.span = kiln_span_with(
                facts.span,
                kiln_dot(mesh->positions[mesh->elements[*side / 2].vertex[k]], facts.across));
    const double width = facts.span.high - facts.span.low;
    if (!(shape->area >= LEAST_LENGTH * width * width))
        facts.span = kiln_span_empty();
    return facts;
}

static void measure_block(void *user, size_t begin, size_t end)
{
    const finding_job *job = user;
    for (size_t sheet = begin; sheet < end; sheet++)
        job->facts[sheet] = measure_sheet(job, sheet);
}

static double width_of(const sheet_facts *facts)
{
    return facts->span.high - facts->span.low;
}

/* The sheet that a ray from `own` has met, if that is a like one close by; else KILN_NONE. */
static uint32_t neighbour_met(const finding_job *job, const sheet_facts *own, kiln_hit hit)
{
    if (hit.side == KILN_NONE || hit.distance > WIDEST_GAP * width_of(own))
        return KILN_NONE;
    const uint32_t sheet = kiln_sheet_met(job->cuts, hit);
    const sheet_facts *other = &job->facts[sheet];
    const bool is_like = other != own && width_of(other) > width_of(own) / 2 &&
                         fabs(kiln_dot(other->along, own->along)) > PARALLEL &&
                         fabs(kiln_dot(other->across, own->across)) > 0.7;
    return is_like ? sheet : KILN_NONE;
}

static void look_from(const finding_job *job, size_t sheet, bool is_back)
{
    const kiln_world *world = job->world;
    const kiln_receiver receiver = kiln_receiver_over(&world->mesh, job->sheets, sheet);
    sheet_facts *own = &job->facts[sheet];
    kiln_sobol sobol = kiln_sobol_start(sheet);
    kiln_ray rays[KILN_RAY_BATCH];
    for (size_t i = 0; i < KILN_RAY_BATCH; i++) {
        double u[KILN_SOBOL_DIMENSIONS];
        kiln_sobol_next(&sobol, u);
        const kiln_shading_point point = kiln_receiver_point(world, &receiver, u + 2);
        const kiln_frame frame =
            kiln_frame_about(kiln_scale(point.geometric_normal, is_back ? -1 : 1));
        rays[i] = (kiln_ray){
            kiln_add_scaled(point.position, frame.normal, is_back * 2 * point.ray_offset),
            kiln_from_frame(&frame, kiln_sample_cosine(u[0], u[1])), INFINITY, sobol.bits[5]};
    }
    kiln_hit hits[KILN_RAY_BATCH];
    kiln_rays_cast(world->rays, rays, KILN_RAY_BATCH, hits);
    uint32_t faced = KILN_NONE, count = 0;
    for (size_t i = 0; i < KILN_RAY_BATCH; i++) {
        const bool is_within_board = is_back && hits[i].side % 2;
        const uint32_t met = is_within_board ? KILN_NONE : neighbour_met(job, own, hits[i]);
        count += met != KILN_NONE;
        faced = met != KILN_NONE ? met : faced;
    }
    if (count >= LEAST_FACED * KILN_RAY_BATCH)
        own->faced = faced;
    kiln_rgb shares[KILN_RAY_BATCH];
    kiln_rays_transmit(world->rays, rays, KILN_RAY_BATCH, shares);
    count = 0;
    for (size_t i = 0; i < KILN_RAY_BATCH; i++)
        count += kiln_rgb_peak(shares[i]) > 0 && kiln_dot(rays[i].direction, world->scene->up) > 0;
    own->sees_sky |= count >= LEAST_SKY * KILN_RAY_BATCH;
}

static void look_block(void *user, size_t begin, size_t end)
{
    const finding_job *job = user;
    for (size_t sheet = begin; sheet < end; sheet++) {
        const uint32_t side = kiln_cluster_first(job->sheets, sheet);
        if (!(width_of(&job->facts[sheet]) > 0) || job->world->traits[side / 2] & KILN_SPECULAR)
            continue;
        if (job->world->mesh.elements[side / 2].twin == KILN_NONE)
            look_from(job, sheet, true);
        look_from(job, sheet, false);
    }
}

static bool is_slat(const finding_job *job, size_t sheet)
{
    const sheet_facts *own = &job->facts[sheet];
    return own->faced != KILN_NONE && (own->sees_sky || job->facts[own->faced].sees_sky);
}

static kiln_vec3 centre_of(const finding_job *job, size_t sheet)
{
    return job->sheets->shapes[sheet].centre;
}

/* From one slat toward another, at right angles to the first. */
static kiln_vec3 step_between(const finding_job *job, size_t slat, size_t other)
{
    const kiln_vec3 step = kiln_sub(centre_of(job, other), centre_of(job, slat));
    return kiln_add_scaled(step, job->facts[slat].along, -kiln_dot(step, job->facts[slat].along));
}

/* A slat runs up to the sheet. The farthest one gives the truest plane. */
static void note_blind(const finding_job *job, size_t slat, size_t sheet)
{
    sheet_facts *own = &job->facts[sheet];
    if (own->first_slat == KILN_NONE)
        own->first_slat = (uint32_t)slat;
    const sheet_facts *first = &job->facts[own->first_slat];
    const kiln_vec3 near = step_between(job, own->first_slat, first->faced);
    const kiln_vec3 step =
        own->first_slat == slat ? near : step_between(job, own->first_slat, slat);
    if (kiln_length(step) <= own->farthest ||
        fabs(kiln_dot(kiln_unit(step), kiln_unit(near))) < PARALLEL)
        return;
    own->farthest = kiln_length(step);
    own->blind =
        kiln_plane_through(centre_of(job, own->first_slat), kiln_cross(first->along, step));
    own->depth = width_of(first) * kiln_max(fabs(kiln_dot(first->across, own->blind.normal)), 0.5);
}

static void find_surroundings(const finding_job *job, size_t slat)
{
    const sheet_facts *own = &job->facts[slat];
    const kiln_cluster *shape = &job->sheets->shapes[slat];
    const double width = width_of(own);
    if (kiln_length(step_between(job, slat, own->faced)) == 0)
        return;
    const kiln_vec3 origin = kiln_add_scaled(shape->centre, shape->normal, width / 8);
    const kiln_vec3 ways[] = {own->along, kiln_unit(step_between(job, slat, own->faced))};
    kiln_ray rays[4];
    kiln_hit hits[4];
    for (int i = 0; i < 4; i++)
        rays[i] = (kiln_ray){origin, kiln_scale(ways[i / 2], i % 2 ? -1 : 1),
                             WIDEST_GAP * width + (i < 2 ? shape->area / width / 2 : 0), 0};
    kiln_rays_cast(job->world->rays, rays, 4, hits);
    for (int i = 0; i < 4; i++)
        if (hits[i].side != KILN_NONE && !is_slat(job, kiln_sheet_met(job->cuts, hits[i])))
            note_blind(job, slat, kiln_sheet_met(job->cuts, hits[i]));
}

/* The reveal around a blind is lit on its outer side too. So it is cut in the blind's middle, and
 * at both of its faces. */
static bool cut_reveal(kiln_context *ctx, const finding_job *job, size_t sheet)
{
    const sheet_facts *own = &job->facts[sheet];
    bool ok = true;
    for (int i = -1; ok && own->depth > 0 && i <= 1; i++)
        ok = kiln_cuts_add(ctx, job->cuts, sheet,
                           (kiln_plane){own->blind.normal, own->blind.offset + i * own->depth / 2},
                           own->depth / 2);
    return ok;
}

static bool cut_bands(kiln_context *ctx, const finding_job *job, size_t slat, int bands)
{
    const sheet_facts *own = &job->facts[slat];
    const double step = width_of(own) / bands;
    bool ok = true;
    for (int i = 1; ok && i < bands; i++)
        ok = kiln_cuts_add(ctx, job->cuts, slat,
                           (kiln_plane){own->across, own->span.low + i * step}, step);
    return ok;
}

/* The patches on a band are long, and the jambs shade its ends. */
static bool cut_ends(kiln_context *ctx, const finding_job *job, size_t slat)
{
    const sheet_facts *own = &job->facts[slat];
    const double length = job->sheets->shapes[slat].area / width_of(own);
    const double middle = kiln_dot(centre_of(job, slat), own->along);
    bool ok = true;
    for (int sign = -1; ok && sign <= 1; sign += 2)
        ok = kiln_cuts_add(ctx, job->cuts, slat,
                           (kiln_plane){own->along, middle + sign * (0.5 - END) * length},
                           END * length);
    return ok;
}

bool kiln_slats_cut(kiln_context *ctx, kiln_cuts *cuts, int most_bands, bool *is_banded)
{
    const kiln_mesh *mesh = &cuts->world->mesh;
    const size_t count = cuts->sheets.count;
    finding_job job = {cuts->world, &cuts->sheets, cuts, NULL};
    bool ok = KILN_NEW(ctx, job.facts, count) &&
              kiln_parallel_aside(ctx, count, 256, measure_block, &job) &&
              kiln_parallel_for(ctx, count, 64, look_block, &job);
    double slats = 0;
    for (size_t sheet = 0; ok && sheet < count; sheet++)
        if (is_slat(&job, sheet)) {
            slats++;
            find_surroundings(&job, sheet);
        }
    const int bands = (int)kiln_clamp(MOST_BANDS / (slats + 1), 2, most_bands);
    const bool cuts_ends = 2 * slats * most_bands <= MOST_BANDS;
    for (size_t sheet = 0; ok && sheet < count; sheet++)
        ok = is_slat(&job, sheet)
                 ? cut_bands(ctx, &job, sheet, bands) && (!cuts_ends || cut_ends(ctx, &job, sheet))
                 : cut_reveal(ctx, &job, sheet);
    for (size_t i = 0; ok && i < mesh->element_count; i++)
        is_banded[mesh->elements[i].face] |= is_slat(&job, cuts->sheets.of_side[2 * i]);
    kiln_free(job.facts);
    return ok;
}
