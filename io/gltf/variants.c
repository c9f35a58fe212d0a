#include "io/gltf/variants.h"

#include "base/memory.h"
#include "base/parallel.h"

#define DARKEST_TEXEL 1e-12f /* keeps ratios to a black texel finite */
#define BURNT_OUT 8.0f       /* more exposure than this hardly changes a mean texel */

/* The levels of a texture's bright texels at which the tone-mapped copies take over from
 * each other. The first is nearly linear, however dark the merged texture. */
static const float exposure_limits[KILN_EXPOSURES - 2] = {0.7f, 2.0f};

static kiln_rgb ratio(kiln_rgb a, kiln_rgb b)
{
    b = kiln_rgb_max(b, kiln_grey(1e-20f));
    return (kiln_rgb){a.r / b.r, a.g / b.g, a.b / b.b};
}

static uint32_t material_side_of(const kiln_export_job *job, const kiln_lit_triangle *triangle)
{
    const kiln_material *material = &job->scene->materials[triangle->material];
    return 2 * triangle->material + (!kiln_export_is_bare(job) && triangle->emits &&
                                     kiln_material_emits(material) &&
                                     kiln_merged_texture_needed(material, true));
}

kiln_exposed_texture *kiln_variant_texture(const kiln_variants *variants, uint32_t variant)
{
    const uint32_t merged = variants->merged_of[variant / KILN_EXPOSURES];
    return merged == KILN_NONE
               ? NULL
               : &variants->exposures[KILN_EXPOSURES * merged + variant % KILN_EXPOSURES];
}

kiln_rgb kiln_variant_color(const kiln_variants *variants, uint32_t variant, uint32_t vertex)
{
    const kiln_exposed_texture *exposed = kiln_variant_texture(variants, variant);
    if (!exposed)
        return variants->shown[vertex];
    return kiln_tone(KILN_TONEMAP_CLIP,
                     ratio(variants->shown[vertex],
                           kiln_exposed_texture_color(exposed, variants->texels[vertex])));
}

typedef struct {
    size_t corners;
    double light[3];
} material_side_use;

static bool add_texture(kiln_context *ctx, kiln_variants *variants, uint32_t material_side,
                        const material_side_use *use)
{
    const kiln_material *material = &variants->job->scene->materials[material_side / 2];
    variants->merged_of[material_side] = KILN_NONE;
    if (!use->corners || kiln_export_is_bare(variants->job) ||
        !kiln_merged_texture_needed(material, material_side % 2))
        return true;
    const kiln_rgb mean_light = kiln_rgb_scale(kiln_rgb_from(use->light), 1.0f / use->corners);
    const kiln_merged_texture plan =
        kiln_merged_texture_plan(material, material_side % 2 ? &mean_light : NULL);
    const uint32_t index =
        kiln_merged_texture_find(variants->textures, variants->texture_count, &plan);
    variants->merged_of[material_side] = index;
    return index < variants->texture_count ||
           (KILN_PUSH(ctx, variants->textures, variants->texture_count, plan) &&
            kiln_merged_texture_make(ctx, &variants->textures[index]));
}

static bool make_textures(kiln_context *ctx, kiln_variants *variants)
{
    const kiln_lit_mesh *mesh = variants->job->mesh;
    const size_t material_sides = variants->variant_count / KILN_EXPOSURES;
    material_side_use *uses = NULL;
    bool made =
        KILN_NEW(ctx, variants->merged_of, material_sides) && KILN_NEW(ctx, uses, material_sides);
    for (size_t t = 0; made && t < mesh->triangle_count; t++) {
        const uint32_t material_side = material_side_of(variants->job, &mesh->triangles[t]);
        variants->of_triangle[t] = KILN_EXPOSURES * material_side;
        uses[material_side].corners += 3;
        for (int i = 0; material_side % 2 && i < 9; i++)
            uses[material_side].light[i % 3] +=
                mesh->vertices[mesh->triangles[t].vertex[i / 3]].light[i % 3];
    }
    for (uint32_t material_side = 0; made && material_side < material_sides; material_side++)
        made = add_texture(ctx, variants, material_side, &uses[material_side]);
    kiln_free(uses);
    return made;
}

static void shade_vertex(kiln_variants *variants, uint32_t variant, uint32_t index, float width)
{
    const kiln_lit_vertex *vertex = &variants->job->mesh->vertices[index];
    const kiln_material *material = kiln_variant_material(variants, variant);
    const kiln_merged_texture *merged =
        &variants->textures[variants->merged_of[variant / KILN_EXPOSURES]];
    const kiln_display *display = &variants->job->display;
    const kiln_uv uv = {vertex->uv[0], vertex->uv[1]};
    const kiln_rgb light = kiln_rgb_of(vertex->light);
    const kiln_rgb texel =
        kiln_rgb_max(kiln_merged_texture_color(merged, uv, width), kiln_grey(DARKEST_TEXEL));
    const kiln_rgb color = kiln_rgb_of(vertex->color),
                   albedo = kiln_rgb_mul(material->albedo, color);
    kiln_rgb gain = kiln_rgb_mul(kiln_rgb_add(albedo, kiln_material_sheen(material)), light);
    if (merged->unit > 0) {
        const kiln_rgb radiance = kiln_rgb_add(
            kiln_material_emission(material, uv, width),
            kiln_rgb_mul(kiln_material_albedo(material, uv, width), kiln_rgb_mul(color, light)));
        gain = ratio(kiln_rgb_max(radiance, kiln_grey(DARKEST_TEXEL * merged->unit)), texel);
    }
    variants->texels[index] = texel;
    variants->gains[index] = kiln_rgb_scale(gain, display->gain);
    variants->shown[index] = kiln_display_color(display, kiln_rgb_mul(gain, texel));
}

/* A vertex stands for the merged texture as far as its longest edge reaches. */
static bool shade_vertices(kiln_context *ctx, kiln_variants *variants)
{
    const kiln_lit_mesh *mesh = variants->job->mesh;
    struct {
        float width;
        uint32_t variant_plus_one;
    } * around;
    if (!KILN_NEW(ctx, variants->texels, mesh->vertex_count) ||
        !KILN_NEW(ctx, variants->gains, mesh->vertex_count) ||
        !KILN_NEW(ctx, around, mesh->vertex_count))
        return false;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].vertex;
        for (int i = 0; kiln_variant_texture(variants, variants->of_triangle[t]) && i < 3; i++) {
            const uint32_t from = corner[i], to = corner[(i + 1) % 3];
            const float *a = mesh->vertices[from].uv, *b = mesh->vertices[to].uv;
            const float length = hypotf(a[0] - b[0], a[1] - b[1]);
            around[from].width = kiln_max(around[from].width, length);
            around[to].width = kiln_max(around[to].width, length);
            around[from].variant_plus_one = variants->of_triangle[t] + 1;
        }
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (around[v].variant_plus_one)
            shade_vertex(variants, around[v].variant_plus_one - 1, v, around[v].width);
    kiln_free(around);
    return true;
}

/* Gives a textured triangle its exposure, whose gain grows to the strongest light that it serves.
 */
static void choose_exposure(kiln_variants *variants, size_t triangle)
{
    uint32_t *variant = &variants->of_triangle[triangle];
    const kiln_merged_texture *merged =
        &variants->textures[variants->merged_of[*variant / KILN_EXPOSURES]];
    kiln_rgb gain = {0}, needed = {0};
    for (int i = 0; i < 3; i++) {
        const uint32_t v = variants->job->mesh->triangles[triangle].vertex[i];
        gain = kiln_rgb_max(variants->gains[v], gain);
        needed = kiln_rgb_max(ratio(variants->shown[v], variants->texels[v]), needed);
    }
    const bool is_toned = kiln_rgb_peak(needed) > 1.002f; /* less is lost in 8 bits */
    if (is_toned) {
        ++*variant;
        for (int i = 0; i < KILN_EXPOSURES - 2; i++)
            *variant += kiln_rgb_peak(gain) * merged->bright > exposure_limits[i];
    }
    const float excess = kiln_rgb_peak(gain) * merged->mean / BURNT_OUT;
    kiln_exposed_texture *exposed = kiln_variant_texture(variants, *variant);
    *exposed = (kiln_exposed_texture){
        .merged = merged,
        .is_toned = is_toned,
        .tonemap = variants->job->display.tonemap,
        .gain = kiln_rgb_max(kiln_rgb_scale(gain, 1 / fmaxf(excess, 1)), exposed->gain),
        .lift = kiln_grey(1)};
}

/* A tone map mixes the channels, so light of another colour than the exposure's gain may still need
 * more of one. The lift supplies it. */
static void lift_exposure(kiln_variants *variants, size_t triangle)
{
    kiln_exposed_texture *exposed = kiln_variant_texture(variants, variants->of_triangle[triangle]);
    for (int i = 0; exposed->is_toned && i < 3; i++) {
        const uint32_t v = variants->job->mesh->triangles[triangle].vertex[i];
        const kiln_rgb toned =
            kiln_tone(exposed->tonemap, kiln_rgb_mul(exposed->gain, variants->texels[v]));
        exposed->lift = kiln_rgb_max(ratio(variants->shown[v], toned), exposed->lift);
    }
}

static void for_textured_triangles(kiln_variants *variants, void (*visit)(kiln_variants *, size_t))
{
    for (size_t t = 0; t < variants->job->mesh->triangle_count; t++)
        if (kiln_variant_texture(variants, variants->of_triangle[t]))
            visit(variants, t);
}

typedef struct {
    kiln_context *ctx;
    kiln_exposed_texture *exposures;
} encode_job;

static void encode_exposures(void *user, size_t begin, size_t end)
{
    const encode_job *job = user;
    for (size_t i = begin; i < end; i++)
        if (job->exposures[i].merged)
            kiln_exposed_texture_encode(job->ctx, &job->exposures[i]);
}

bool kiln_variants_make(kiln_context *ctx, const kiln_export_job *job, kiln_variants *variants)
{
    *variants = (kiln_variants){.job = job,
                                .variant_count = 2 * job->scene->material_count * KILN_EXPOSURES};
    variants->shown = kiln_export_colors(ctx, job);
    if (!variants->shown || !KILN_NEW(ctx, variants->of_triangle, job->mesh->triangle_count) ||
        !make_textures(ctx, variants))
        return false;
    if (!variants->texture_count)
        return true;
    const size_t exposure_count = KILN_EXPOSURES * variants->texture_count;
    if (!KILN_NEW(ctx, variants->exposures, exposure_count) || !shade_vertices(ctx, variants))
        return false;
    for_textured_triangles(variants, choose_exposure);
    for_textured_triangles(variants, lift_exposure);
    return kiln_parallel_for(ctx, exposure_count, 1, encode_exposures,
                             &(encode_job){ctx, variants->exposures});
}

void kiln_variants_free(kiln_variants *variants)
{
    for (size_t i = 0; variants->exposures && i < KILN_EXPOSURES * variants->texture_count; i++)
        kiln_free(variants->exposures[i].encoded);
    for (size_t i = 0; i < variants->texture_count; i++)
        kiln_merged_texture_free(&variants->textures[i]);
    kiln_free(variants->gains);
    kiln_free(variants->texels);
    kiln_free(variants->shown);
    kiln_free(variants->exposures);
    kiln_free(variants->textures);
    kiln_free(variants->merged_of);
    kiln_free(variants->of_triangle);
}
