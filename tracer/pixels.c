#include "tracer/pixels.h"

#include "base/memory.h"
#include "image/denoiser.h"

#define BENT 0.95 /* the length of the mean of normals that are about 18 degrees from it */

bool kiln_pixels_open(kiln_context *ctx, kiln_image *image, const bool filters[KILN_ROUGH_LOBES],
                      bool denoises, kiln_pixels *pixels)
{
    const size_t count = (size_t)image->width * (size_t)image->height;
    *pixels = (kiln_pixels){.image = image};
    bool ok = KILN_NEW(ctx, pixels->tallies, count), needs_surfaces = denoises;
    for (int i = 0; i < KILN_ROUGH_LOBES; i++) {
        ok = ok && (!filters[i] || KILN_NEW(ctx, pixels->parts[i], count));
        needs_surfaces |= filters[i];
    }
    return ok && (!needs_surfaces || KILN_NEW(ctx, pixels->surfaces, count)) &&
           (!denoises || KILN_NEW(ctx, pixels->albedos, count));
}

void kiln_pixels_free(kiln_pixels *pixels)
{
    kiln_free(pixels->albedos);
    for (int i = 0; i < KILN_ROUGH_LOBES; i++)
        kiln_free(pixels->parts[i]);
    kiln_free(pixels->surfaces);
    kiln_free(pixels->tallies);
}

static void add_color(kiln_rgb color, double sum[3])
{
    sum[0] += color.r;
    sum[1] += color.g;
    sum[2] += color.b;
}

void kiln_pixel_sums_add(const kiln_wavefront *wave, size_t slot, bool is_second_half,
                         kiln_pixel_sums *sums, kiln_surface_sums *surface)
{
    const double value = kiln_rgb_mean(wave->radiance[slot]);
    if (!isfinite(value))
        return;
    add_color(wave->radiance[slot], sums->radiance[is_second_half]);
    sums->squares += value * value;
    sums->covered |= wave->covered[slot];
    if (!wave->firsts)
        return;
    const kiln_first_surface *first = &wave->firsts[slot];
    for (int i = 0; i < KILN_ROUGH_LOBES; i++) {
        add_color(first->radiance[i], surface->radiance[i][is_second_half]);
        add_color(first->reflectance[i], surface->reflectance[i][is_second_half]);
        surface->brightest[i] =
            (float)kiln_max(surface->brightest[i], kiln_rgb_mean(first->radiance[i]));
    }
    surface->position = kiln_add(surface->position, first->position);
    surface->normal = kiln_add(surface->normal, first->normal);
    surface->weight += first->weight;
}

/* A pixel's samples before and after a round. */
typedef struct {
    double before, after;
} growth;

/* Takes the sums into a mean. Returns the gap between the halves, over all the samples. */
static kiln_rgb settle_mean(growth counts, const double first[3], const double second[3],
                            kiln_rgb *mean)
{
    const double first_share = floor(counts.after / 2) / counts.after;
    double means[3], gaps[3];
    for (int c = 0; c < 3; c++) {
        const double early = (first[c] + kiln_rgb_channel(*mean, c) * counts.before) / counts.after;
        means[c] = early + second[c] / counts.after;
        gaps[c] = 2 * (early - first_share * means[c]);
    }
    *mean = kiln_rgb_from(means);
    return kiln_rgb_from(gaps);
}

/* The part of the radiance's gap that the reflectance's gap does not explain. */
static float unexplained(float gap, float radiance, float reflectance_gap, float reflectance)
{
    return reflectance > 0 ? gap - radiance * (reflectance_gap / reflectance) : 0;
}

static void settle_part(growth counts, const kiln_surface_sums *sums, int lobe,
                        kiln_noisy_pixel *part)
{
    const double brightest = kiln_max(
        part->brightest * counts.before + kiln_rgb_mean(part->radiance), sums->brightest[lobe]);
    const kiln_rgb gap =
        settle_mean(counts, sums->radiance[lobe][0], sums->radiance[lobe][1], &part->radiance);
    const kiln_rgb tint_gap = settle_mean(counts, sums->reflectance[lobe][0],
                                          sums->reflectance[lobe][1], &part->reflectance);
    const kiln_rgb light = part->radiance, tint = part->reflectance;
    part->brightest = (float)((brightest - kiln_rgb_mean(light)) / counts.after);
    part->noise = (kiln_rgb){unexplained(gap.r, light.r, tint_gap.r, tint.r),
                             unexplained(gap.g, light.g, tint_gap.g, tint.g),
                             unexplained(gap.b, light.b, tint_gap.b, tint.b)};
}

static void settle_surface(growth counts, const kiln_surface_sums *sums,
                           kiln_pixel_surface *surface)
{
    const double before = surface->coverage * counts.before, weight = before + sums->weight;
    if (!(weight > 0))
        return;
    for (int axis = 0; axis < 3; axis++) {
        float *position = &surface->position[axis], *normal = &surface->normal[axis];
        *position = (float)((*position * before + kiln_component(sums->position, axis)) / weight);
        *normal = (float)((*normal * before + kiln_component(sums->normal, axis)) / weight);
    }
    surface->coverage = (float)(weight / counts.after);
}

/* From 0 to 1. A pixel whose normals differ has few neighbours like it, so its noise stays. */
static float flatness(const kiln_pixel_surface *surface)
{
    const float *normal = surface->normal;
    const double length = kiln_length((kiln_vec3){normal[0], normal[1], normal[2]});
    return (float)kiln_clamp((length - BENT) / (1 - BENT), 0, 1);
}

static void settle_albedo(growth counts, const kiln_surface_sums *sums, kiln_rgb *albedo)
{
    double halves[2][3] = {{0}};
    for (int lobe = 0; lobe < KILN_ROUGH_LOBES; lobe++)
        for (int c = 0; c < 6; c++)
            halves[c / 3][c % 3] += sums->reflectance[lobe][c / 3][c % 3];
    settle_mean(counts, halves[0], halves[1], albedo);
}

/* Each estimate is averaged with the last round's, as that would be by now. */
static void settle_tally(growth counts, const kiln_pixel_sums *sums, kiln_rgb gap,
                         kiln_pixel_tally *tally)
{
    double added = 0;
    for (int c = 0; c < 3; c++)
        added += (sums->radiance[0][c] + sums->radiance[1][c]) / 3;
    const double fresh = counts.after - counts.before;
    const double disagreement = kiln_rgb_mean(kiln_rgb_mul(gap, gap));
    const double scatter =
        kiln_max(sums->squares - added * added / fresh, 0) / (fresh * counts.after);
    const bool is_first = tally->count <= 1; /* one sample tells nothing of its noise */
    tally->count = (uint32_t)counts.after;
    tally->disagreement =
        (float)(is_first ? disagreement : (disagreement + tally->disagreement / 3) / 2);
    tally->scatter = (float)(is_first ? scatter : (scatter + tally->scatter / 2) / 2);
    tally->lingering /= 2;
    tally->covered |= sums->covered;
}

void kiln_pixels_settle(kiln_pixels *pixels, size_t pixel, uint32_t count, kiln_pixel_sums *sums,
                        kiln_surface_sums *surface)
{
    const growth counts = {pixels->tallies[pixel].count, count};
    kiln_rgb color = kiln_image_pixel(pixels->image, pixel);
    kiln_rgb gap = settle_mean(counts, sums->radiance[0], sums->radiance[1], &color);
    kiln_image_set(pixels->image, pixel, color);
    if (pixels->surfaces) {
        settle_surface(counts, surface, &pixels->surfaces[pixel]);
        const float filtered = flatness(&pixels->surfaces[pixel]);
        for (int lobe = 0; lobe < KILN_ROUGH_LOBES; lobe++)
            if (pixels->parts[lobe]) {
                settle_part(counts, surface, lobe, &pixels->parts[lobe][pixel]);
                gap = kiln_rgb_add_scaled(gap, pixels->parts[lobe][pixel].noise, -filtered);
            }
        if (pixels->albedos)
            settle_albedo(counts, surface, &pixels->albedos[pixel]);
        *surface = (kiln_surface_sums){0};
    }
    settle_tally(counts, sums, gap, &pixels->tallies[pixel]);
    *sums = (kiln_pixel_sums){0};
}

void kiln_pixels_pack(kiln_pixels *pixels, size_t pixel, kiln_pack_buffer *buffer)
{
    KILN_PACK_MOVE(buffer, &pixels->image->pixels[3 * pixel], 3);
    KILN_PACK_MOVE(buffer, &pixels->tallies[pixel], 1);
    if (pixels->surfaces)
        KILN_PACK_MOVE(buffer, &pixels->surfaces[pixel], 1);
    for (int lobe = 0; lobe < KILN_ROUGH_LOBES; lobe++)
        if (pixels->parts[lobe])
            KILN_PACK_MOVE(buffer, &pixels->parts[lobe][pixel], 1);
    if (pixels->albedos)
        KILN_PACK_MOVE(buffer, &pixels->albedos[pixel], 1);
}

bool kiln_pixel_is_filtered(const kiln_pixels *pixels, size_t pixel, kiln_lobe lobe)
{
    const kiln_noisy_pixel *part = pixels->parts[lobe - 1];
    return part && kiln_rgb_peak(part[pixel].reflectance) > 0;
}

static bool filter_parts(kiln_context *ctx, kiln_pixels *pixels, kiln_pixel_tally *tallies)
{
    for (int lobe = 0; lobe < KILN_ROUGH_LOBES; lobe++)
        if (pixels->parts[lobe] && !kiln_shrinkage_apply(ctx, pixels->surfaces, pixels->parts[lobe],
                                                         pixels->image, tallies))
            return false;
    return true;
}

bool kiln_pixels_foresee(kiln_context *ctx, kiln_pixels *pixels)
{
    const size_t count = (size_t)pixels->image->width * (size_t)pixels->image->height;
    for (size_t i = 0; i < count; i++)
        if (kiln_pixel_is_filtered(pixels, i, KILN_LOBE_DIFFUSE) ||
            kiln_pixel_is_filtered(pixels, i, KILN_LOBE_GLOSSY))
            pixels->tallies[i].filtered = kiln_rgb_mean(kiln_image_pixel(pixels->image, i));
    return filter_parts(ctx, pixels, pixels->tallies);
}

bool kiln_pixels_develop(kiln_context *ctx, kiln_pixels *pixels)
{
    if (!filter_parts(ctx, pixels, NULL))
        return false;
    pixels->image->typical_radiance = kiln_noise_meter(pixels->image, pixels->tallies);
    return !pixels->albedos || kiln_denoise(ctx, pixels->albedos, pixels->surfaces, pixels->image);
}
