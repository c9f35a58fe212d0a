#include "tracer/preview/lamps.h"

#include "base/memory.h"
#include "base/sampler.h"
#include "base/sort.h"
#include "light/sources/sky.h"

#define EDGE_FADE 4 /* an area lamp fades out over this many times less than a cosine would */

enum { SAMPLES = 2048 };

/* A point on an emissive face. Samples are drawn by power, so each stands for as much of it. */
typedef struct {
    kiln_vec3 position, normal;
    kiln_rgb color; /* with a mean of 1 */
} lamp_sample;

static kiln_rgb face_power(const kiln_draw_list *list, size_t face)
{
    if (!(list->traits[face] & KILN_DRAW_EMITS))
        return kiln_grey(0);
    const kiln_material *material = kiln_face_material(list->scene, face);
    kiln_vec3 corners[3];
    kiln_draw_list_corners(list, face, corners);
    const double area = kiln_length(kiln_area_normal(corners)) / (list->size * list->size);
    return kiln_rgb_scale(kiln_material_emission(material, (kiln_uv){0, 0}, 1e6f), (float)area);
}

static void scatter_samples(const kiln_draw_list *list, double total, lamp_sample *samples)
{
    double reached = 0;
    size_t count = 0;
    for (size_t face = 0; face < list->count; face++) {
        const kiln_rgb color = face_power(list, face);
        const double power = kiln_rgb_mean(color);
        reached += power;
        for (; count < SAMPLES && (count + 0.5) / SAMPLES * total < reached; count++) {
            kiln_vec3 corners[3];
            kiln_draw_list_corners(list, face, corners);
            const double u = (reached - (count + 0.5) / SAMPLES * total) / power;
            const kiln_uv at = kiln_sample_triangle(u, fmod(count * KILN_GOLDEN, 1));
            samples[count] = (lamp_sample){kiln_interpolate(corners, at), list->normals[face],
                                           kiln_rgb_scale(color, (float)(1 / power))};
        }
    }
}

typedef struct {
    lamp_sample *samples;
    size_t count;
    kiln_vec3 centre;
    int axis;       /* along which it is widest */
    double scatter; /* the sum of squares along that */
} cluster;

static cluster cluster_of(lamp_sample *samples, size_t count)
{
    cluster made = {.samples = samples, .count = count};
    for (size_t i = 0; i < count; i++)
        made.centre = kiln_add_scaled(made.centre, samples[i].position, 1 / (double)count);
    for (int axis = 0; axis < 3; axis++) {
        double scatter = 0;
        for (size_t i = 0; i < count; i++)
            scatter += pow(kiln_component(kiln_sub(samples[i].position, made.centre), axis), 2);
        if (scatter > made.scatter) {
            made.scatter = scatter;
            made.axis = axis;
        }
    }
    return made;
}

/* Cuts a cluster through its centre. Returns false if one side is empty. */
static bool split(cluster *whole, cluster *part)
{
    lamp_sample *samples = whole->samples;
    size_t low = 0;
    for (size_t i = 0; i < whole->count; i++) {
        const lamp_sample moved = samples[i];
        if (kiln_component(kiln_sub(moved.position, whole->centre), whole->axis) < 0) {
            samples[i] = samples[low];
            samples[low++] = moved;
        }
    }
    if (low == 0 || low == whole->count)
        return false;
    *part = cluster_of(samples + low, whole->count - low);
    *whole = cluster_of(samples, low);
    return true;
}

/* The centre may lie inside a wall, so the lamp goes on the sample nearest to it. */
static kiln_preview_lamp lamp_for(const cluster *group, double sample_power, double clearance)
{
    kiln_preview_lamp lamp = {.is_area = true};
    const lamp_sample *nearest = group->samples;
    for (const lamp_sample *s = group->samples; s < group->samples + group->count; s++) {
        if (kiln_distance(s->position, group->centre) <
            kiln_distance(nearest->position, group->centre))
            nearest = s;
        lamp.intensity = kiln_rgb_add_scaled(lamp.intensity, s->color, (float)sample_power);
        lamp.facing = kiln_add_scaled(lamp.facing, s->normal, 1 / (double)group->count);
    }
    lamp.place = kiln_add_scaled(nearest->position, nearest->normal, clearance);
    return lamp;
}

static bool add_area_lamps(kiln_context *ctx, const kiln_draw_list *list, size_t most,
                           kiln_preview_lamps *found)
{
    double total = 0;
    for (size_t face = 0; face < list->count; face++)
        total += kiln_rgb_mean(face_power(list, face));
    if (!(total > 0))
        return true;
    lamp_sample *samples;
    if (!KILN_NEW(ctx, samples, SAMPLES))
        return false;
    scatter_samples(list, total, samples);
    cluster groups[KILN_MOST_AREA_POINTS];
    groups[0] = cluster_of(samples, SAMPLES);
    size_t count = 1;
    for (; count < most; count++) {
        cluster *widest = groups;
        for (cluster *group = groups; group < groups + count; group++)
            widest = group->scatter > widest->scatter ? group : widest;
        if (!split(widest, &groups[count]))
            break;
    }
    for (size_t i = 0; i < count; i++)
        found->lamps[found->count++] =
            lamp_for(&groups[i], total * list->size * list->size / SAMPLES, 8 * list->tolerance);
    kiln_free(samples);
    return true;
}

static bool add_point_lamps(kiln_context *ctx, const kiln_scene *scene, kiln_preview_lamps *found)
{
    float *strengths;
    if (!KILN_NEW(ctx, strengths, scene->point_lamp_count))
        return false;
    for (size_t i = 0; i < scene->point_lamp_count; i++)
        strengths[i] = scene->point_lamps[i].is_bounce_only
                           ? 0
                           : kiln_rgb_peak(scene->point_lamps[i].intensity);
    size_t count = 0;
    uint32_t *order = kiln_rank(ctx, strengths, scene->point_lamp_count, &count);
    const bool ok = order != NULL;
    for (size_t i = 0; ok && i < count && i < KILN_MOST_POINT_LAMPS; i++) {
        const kiln_point_lamp *lamp = &scene->point_lamps[order[i]];
        found->lamps[found->count++] =
            (kiln_preview_lamp){.place = lamp->position,
                                .intensity = lamp->intensity,
                                .spot = kiln_length(lamp->axis) > 0 ? lamp : NULL};
    }
    if (count > KILN_MOST_POINT_LAMPS)
        kiln_report(ctx, KILN_NOTE_WARNING, "preview-lamps",
                    "the preview is lit by the %d strongest of %zu point lamps; the other methods "
                    "use them all",
                    KILN_MOST_POINT_LAMPS, count);
    kiln_free(order);
    kiln_free(strengths);
    return ok;
}

bool kiln_preview_lamps_find(kiln_context *ctx, const kiln_draw_list *list, size_t area_points,
                             kiln_preview_lamps *found)
{
    const kiln_scene *scene = list->scene;
    found->count = 0;
    if (kiln_sun_shines(scene))
        found->lamps[found->count++] = (kiln_preview_lamp){
            .is_distant = true, .place = scene->sky.sun, .intensity = scene->sky.sun_irradiance};
    if (!add_point_lamps(ctx, scene, found) || !add_area_lamps(ctx, list, area_points, found))
        return false;
    if (found->count == 0) { /* the sky alone: a slant tells the faces of a box apart */
        const kiln_frame axes = kiln_scene_axes(scene);
        found->lamps[found->count++] = (kiln_preview_lamp){
            .is_distant = true,
            .place = kiln_unit(kiln_from_frame(&axes, (kiln_vec3){0.25, 1, 0.5})),
            .intensity = kiln_grey(1)};
    }
    return true;
}

float kiln_preview_lamp_spread(const kiln_preview_lamp *lamp, kiln_vec3 direction)
{
    if (lamp->spot)
        return kiln_rgb_peak(kiln_point_lamp_toward(lamp->spot, direction)) /
               kiln_rgb_peak(lamp->intensity);
    if (!lamp->is_area)
        return 1;
    /* The more its normals disagree, the further round it shines. */
    const double cosine = kiln_dot(lamp->facing, direction) + 1 - kiln_length(lamp->facing);
    return (float)kiln_clamp(EDGE_FADE * cosine, 0, 1);
}
