#include "mesh/origin.h"

#include "base/hash.h"
#include "mesh/tolerance.h"

#include <stdlib.h>

/* The octaves reach from below KILN_MIN_DIAGONAL to KILN_MAX_COORDINATE. */
enum { PER_OCTAVE = 16, LOWEST_OCTAVE = -32, OCTAVES = 74, MOST_SAMPLED = PER_OCTAVE * OCTAVES };

/* Faces that are GAP times as far out as all before them belong to something else, if at least
 * FEWEST come before: a box has a dozen. */
enum { GAP = 16, FEWEST = 8 };

/* Strays lie beyond this many empty octaves of distance, and fill under this many steradians. */
enum { STRAY_GAP = 5 };
#define STRAY_SOLID_ANGLE 0.01

static size_t octave_of(double length)
{
    return (size_t)kiln_clamp(logb(length) - LOWEST_OCTAVE, 0, OCTAVES - 1);
}

/* As many faces from each octave of size, so that neither the million cells of a terrain outvote a
 * plain room, nor does a stray speck. */
typedef struct {
    size_t count;
    uint32_t faces[MOST_SAMPLED];
} face_sample;

/* By reservoir sampling (Vitter, 1985). */
static void sample_faces(const kiln_model *model, face_sample *sample)
{
    uint32_t seen[OCTAVES] = {0};
    *sample = (face_sample){0};
    for (uint32_t face = 0; face < model->face_count; face++) {
        kiln_vec3 corners[3];
        kiln_face_corners(model, face, corners);
        const kiln_vec3 normal = kiln_area_normal(corners);
        if (!(kiln_dot(normal, normal) > 0))
            continue;
        const size_t octave = octave_of(kiln_longest_edge(corners));
        const uint32_t rank = seen[octave]++;
        const uint64_t slot = rank < PER_OCTAVE ? rank : kiln_hash_key(rank) % (rank + 1);
        if (slot < PER_OCTAVE)
            sample->faces[PER_OCTAVE * octave + slot] = face;
    }
    for (size_t slot = 0; slot < MOST_SAMPLED; slot++)
        if (slot % PER_OCTAVE < seen[slot / PER_OCTAVE])
            sample->faces[sample->count++] = sample->faces[slot];
}

/* A face of size s at a distance d from the origin loses log2(1 + d / s) bits of its floats. Finds
 * the centre of the sampled face from which the sample loses the fewest. */
static kiln_vec3 centre_of_detail(const kiln_model *model, const face_sample *sample)
{
    kiln_vec3 centres[MOST_SAMPLED], best = {0, 0, 0};
    double sizes[MOST_SAMPLED], least = INFINITY;
    for (size_t i = 0; i < sample->count; i++) {
        kiln_vec3 corners[3];
        kiln_face_corners(model, sample->faces[i], corners);
        centres[i] = kiln_box_centre(kiln_triangle_box(corners));
        sizes[i] = kiln_longest_edge(corners);
    }
    for (size_t i = 0; i < sample->count; i++) {
        double lost = 0;
        for (size_t j = 0; j < sample->count; j++)
            lost += log2(1 + kiln_distance(centres[i], centres[j]) / sizes[j]);
        if (lost < least) {
            least = lost;
            best = centres[i];
        }
    }
    return best;
}

static int ascending(const void *a, const void *b)
{
    return kiln_compare(*(const double *)a, *(const double *)b);
}

/* The radius about `centre` that holds half of the sample, or all of it up to the first gap. */
static double radius_of_detail(const kiln_model *model, const face_sample *sample, kiln_vec3 centre)
{
    if (sample->count == 0)
        return INFINITY;
    double radii[MOST_SAMPLED];
    for (size_t i = 0; i < sample->count; i++) {
        kiln_vec3 corners[3];
        kiln_face_corners(model, sample->faces[i], corners);
        for (int k = 0; k < 3; k++)
            corners[k] = kiln_sub(corners[k], centre);
        radii[i] = kiln_farthest_corner(corners);
    }
    qsort(radii, sample->count, sizeof *radii, ascending);
    size_t held = 1;
    while (2 * held < sample->count && (held < FEWEST || radii[held] < GAP * radii[held - 1]))
        held++;
    return radii[held - 1];
}

void kiln_model_recentre(kiln_model *model)
{
    if (model->face_count == 0)
        return;
    const kiln_box bounds = kiln_faces_bounds(model, 0, model->face_count);
    face_sample sample;
    sample_faces(model, &sample);
    const kiln_vec3 detail = centre_of_detail(model, &sample), middle = kiln_box_centre(bounds);
    const kiln_vec3 centre =
        kiln_distance(detail, middle) > 2 * radius_of_detail(model, &sample, detail) ? detail
                                                                                     : middle;
    for (size_t i = 0; i < model->position_count; i++)
        model->positions[i] = kiln_sub(model->positions[i], centre);
    model->origin = kiln_add(model->origin, centre);
    model->bounds = (kiln_box){kiln_sub(bounds.low, centre), kiln_sub(bounds.high, centre)};
    kiln_model_measure(model);
}

/* The faces within `radius` are never strays. */
static kiln_box bounds_without_strays(const kiln_model *model, double radius)
{
    kiln_box boxes[OCTAVES];
    double solid_angles[OCTAVES] = {0};
    for (size_t octave = 0; octave < OCTAVES; octave++)
        boxes[octave] = kiln_box_empty();
    for (size_t face = 0; face < model->face_count; face++) {
        kiln_vec3 corners[3];
        kiln_face_corners(model, face, corners);
        const double distance = kiln_max(kiln_farthest_corner(corners), radius);
        const size_t octave = octave_of(distance);
        boxes[octave] = kiln_box_union(boxes[octave], kiln_triangle_box(corners));
        solid_angles[octave] += kiln_length(kiln_area_normal(corners)) / (distance * distance);
    }
    double beyond = 0;
    for (size_t octave = 0; octave < OCTAVES; octave++)
        beyond += solid_angles[octave];
    kiln_box inner = kiln_box_empty();
    for (size_t octave = octave_of(radius), last = octave; octave < OCTAVES; octave++) {
        if (boxes[octave].low.x > boxes[octave].high.x)
            continue;
        if (octave > last + STRAY_GAP && beyond < STRAY_SOLID_ANGLE)
            return inner;
        inner = kiln_box_union(inner, boxes[octave]);
        beyond -= solid_angles[octave];
        last = octave;
    }
    return model->bounds;
}

void kiln_model_measure(kiln_model *model)
{
    face_sample sample;
    sample_faces(model, &sample);
    const double whole = kiln_max(kiln_box_diagonal(model->bounds), KILN_MIN_DIAGONAL);
    const double radius = radius_of_detail(model, &sample, (kiln_vec3){0, 0, 0});
    const double detail = kiln_clamp(KILN_SURROUNDINGS * radius, KILN_MIN_DIAGONAL, whole);
    model->tolerance = (kiln_span){KILN_COINCIDENT * detail, KILN_COINCIDENT * whole};
    model->inner_bounds =
        whole > ldexp(radius, STRAY_GAP) ? bounds_without_strays(model, radius) : model->bounds;
}

void kiln_warn_of_strays(kiln_context *ctx, const kiln_model *model)
{
    if (kiln_box_holds(model->inner_bounds, model->bounds))
        return;
    const kiln_face *worst = NULL;
    kiln_vec3 farthest = {0, 0, 0};
    for (size_t face = 0; face < model->face_count; face++)
        for (int i = 0; i < 3; i++) {
            const kiln_vec3 corner = model->positions[model->faces[face].position[i]];
            if (kiln_length(corner) > kiln_length(farthest) && kiln_face_is_stray(model, face)) {
                worst = &model->faces[face];
                farthest = corner;
            }
        }
    if (!worst)
        return;
    const kiln_vec3 at = kiln_add(farthest, model->origin);
    const double size = kiln_box_diagonal(model->inner_bounds);
    /* Hides what the trip to the origin and back has added to a zero. */
    const double step = pow(10, floor(log10(size)) - 6);
    kiln_report(ctx, KILN_NOTE_WARNING, "far-vertex",
                "a vertex of \"%.200s\" lies at %.9g, %.9g, %.9g, far from the rest of the scene, "
                "which spans %.3g; "
                "if it is a mistake, delete it or move it back",
                model->names[worst->object], step * round(at.x / step) + 0.0,
                step * round(at.y / step) + 0.0, step * round(at.z / step) + 0.0, size);
}
