#include "io/gltf/looks.h"

#include "base/memory.h"
#include "base/parallel.h"

#define DARKEST_TEXEL 1e-12f /* keeps ratios to a black texel finite */
#define BURNT_OUT 8.0f       /* more exposure than this hardly changes a mean texel */

/* The exposures of a picture's bright texels at which the toned prints take over from each other.
 * The first is nearly linear, however dark the picture. */
static const float print_limits[KILN_PRINTS - 2] = {0.7f, 2.0f};

static kiln_rgb ratio(kiln_rgb a, kiln_rgb b)
{
    b = kiln_rgb_max(b, kiln_grey(1e-20f));
    return (kiln_rgb){a.r / b.r, a.g / b.g, a.b / b.b};
}

static uint32_t finish_of(const kiln_export_job *job, const kiln_lit_triangle *triangle)
{
    const kiln_material *material = &job->scene->materials[triangle->material];
    return 2 * triangle->material + (!kiln_export_is_bare(job) && triangle->emits &&
                                     kiln_material_emits(material) &&
                                     kiln_picture_needed(material, true));
}

kiln_print *kiln_look_print(const kiln_looks *looks, uint32_t look)
{
    const uint32_t picture = looks->picture_of[look / KILN_PRINTS];
    return picture == KILN_NONE ? NULL : &looks->prints[KILN_PRINTS * picture + look % KILN_PRINTS];
}

kiln_rgb kiln_look_color(const kiln_looks *looks, uint32_t look, uint32_t vertex)
{
    const kiln_print *print = kiln_look_print(looks, look);
    if (!print)
        return looks->shown[vertex];
    return kiln_tone(KILN_TONEMAP_CLIP,
                     ratio(looks->shown[vertex], kiln_print_color(print, looks->texels[vertex])));
}

typedef struct {
    size_t corners;
    double light[3];
} finish_use;

static bool add_picture(kiln_context *ctx, kiln_looks *looks, uint32_t finish,
                        const finish_use *use)
{
    const kiln_material *material = &looks->job->scene->materials[finish / 2];
    looks->picture_of[finish] = KILN_NONE;
    if (!use->corners || kiln_export_is_bare(looks->job) ||
        !kiln_picture_needed(material, finish % 2))
        return true;
    const kiln_rgb mean_light = kiln_rgb_scale(kiln_rgb_from(use->light), 1.0f / use->corners);
    const kiln_picture plan = kiln_picture_plan(material, finish % 2 ? &mean_light : NULL);
    uint32_t index = 0;
    while (index < looks->picture_count && !kiln_picture_same(&looks->pictures[index], &plan))
        index++;
    looks->picture_of[finish] = index;
    if (index < looks->picture_count)
        return true;
    if (!KILN_RESERVE(ctx, looks->pictures, index + 1))
        return false;
    looks->pictures[looks->picture_count++] = plan;
    return kiln_picture_make(ctx, &looks->pictures[index]);
}

static bool make_pictures(kiln_context *ctx, kiln_looks *looks)
{
    const kiln_lit_mesh *mesh = looks->job->mesh;
    const size_t finishes = looks->look_count / KILN_PRINTS;
    finish_use *uses = NULL;
    bool made = KILN_NEW(ctx, looks->picture_of, finishes) && KILN_NEW(ctx, uses, finishes);
    for (size_t t = 0; made && t < mesh->triangle_count; t++) {
        const uint32_t finish = finish_of(looks->job, &mesh->triangles[t]);
        looks->of_triangle[t] = KILN_PRINTS * finish;
        uses[finish].corners += 3;
        for (int i = 0; finish % 2 && i < 9; i++)
            uses[finish].light[i % 3] +=
                mesh->vertices[mesh->triangles[t].vertex[i / 3]].light[i % 3];
    }
    for (uint32_t finish = 0; made && finish < finishes; finish++)
        made = add_picture(ctx, looks, finish, &uses[finish]);
    kiln_free(uses);
    return made;
}

static void shade_vertex(kiln_looks *looks, uint32_t look, uint32_t index, float width)
{
    const kiln_lit_vertex *vertex = &looks->job->mesh->vertices[index];
    const kiln_material *material = kiln_look_material(looks, look);
    const kiln_picture *picture = &looks->pictures[looks->picture_of[look / KILN_PRINTS]];
    const kiln_display *display = &looks->job->display;
    const kiln_uv uv = {vertex->uv[0], vertex->uv[1]};
    const kiln_rgb light = kiln_rgb_of(vertex->light);
    const kiln_rgb texel =
        kiln_rgb_max(kiln_picture_color(picture, uv, width), kiln_grey(DARKEST_TEXEL));
    kiln_rgb gain =
        kiln_rgb_mul(kiln_rgb_add(material->albedo, kiln_export_sheen(material)), light);
    if (picture->unit > 0) {
        const kiln_rgb radiance =
            kiln_rgb_add(kiln_material_emission(material, uv, width),
                         kiln_rgb_mul(kiln_material_albedo(material, uv, width), light));
        gain = ratio(kiln_rgb_max(radiance, kiln_grey(DARKEST_TEXEL * picture->unit)), texel);
    }
    looks->texels[index] = texel;
    looks->gains[index] = kiln_rgb_scale(gain, display->gain);
    looks->shown[index] = kiln_display_color(display, kiln_rgb_mul(gain, texel));
}

/* A vertex stands for the picture as far as its longest edge reaches. */
static bool shade_vertices(kiln_context *ctx, kiln_looks *looks)
{
    const kiln_lit_mesh *mesh = looks->job->mesh;
    struct {
        float width;
        uint32_t look_plus_one;
    } * around;
    if (!KILN_NEW(ctx, looks->texels, mesh->vertex_count) ||
        !KILN_NEW(ctx, looks->gains, mesh->vertex_count) ||
        !KILN_NEW(ctx, around, mesh->vertex_count))
        return false;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].vertex;
        for (int i = 0; kiln_look_print(looks, looks->of_triangle[t]) && i < 3; i++) {
            const uint32_t from = corner[i], to = corner[(i + 1) % 3];
            const float *a = mesh->vertices[from].uv, *b = mesh->vertices[to].uv;
            const float length = hypotf(a[0] - b[0], a[1] - b[1]);
            around[from].width = kiln_max(around[from].width, length);
            around[to].width = kiln_max(around[to].width, length);
            around[from].look_plus_one = looks->of_triangle[t] + 1;
        }
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (around[v].look_plus_one)
            shade_vertex(looks, around[v].look_plus_one - 1, v, around[v].width);
    kiln_free(around);
    return true;
}

/* Gives a textured triangle its print, whose gain grows to the strongest light that it serves. */
static void choose_print(kiln_looks *looks, size_t triangle)
{
    uint32_t *look = &looks->of_triangle[triangle];
    const kiln_picture *picture = &looks->pictures[looks->picture_of[*look / KILN_PRINTS]];
    kiln_rgb gain = {0}, needed = {0};
    for (int i = 0; i < 3; i++) {
        const uint32_t v = looks->job->mesh->triangles[triangle].vertex[i];
        gain = kiln_rgb_max(looks->gains[v], gain);
        needed = kiln_rgb_max(ratio(looks->shown[v], looks->texels[v]), needed);
    }
    const bool is_toned = kiln_rgb_peak(needed) > 1.002f; /* less is lost in 8 bits */
    if (is_toned) {
        ++*look;
        for (int i = 0; i < KILN_PRINTS - 2; i++)
            *look += kiln_rgb_peak(gain) * picture->bright > print_limits[i];
    }
    const float excess = kiln_rgb_peak(gain) * picture->mean / BURNT_OUT;
    kiln_print *print = kiln_look_print(looks, *look);
    *print =
        (kiln_print){.picture = picture,
                     .is_toned = is_toned,
                     .tonemap = looks->job->display.tonemap,
                     .gain = kiln_rgb_max(kiln_rgb_scale(gain, 1 / fmaxf(excess, 1)), print->gain),
                     .lift = kiln_grey(1)};
}

/* A tone map mixes the channels, so light of another colour than the print's gain may still need
 * more of one. The lift supplies it. */
static void lift_print(kiln_looks *looks, size_t triangle)
{
    kiln_print *print = kiln_look_print(looks, looks->of_triangle[triangle]);
    for (int i = 0; print->is_toned && i < 3; i++) {
        const uint32_t v = looks->job->mesh->triangles[triangle].vertex[i];
        const kiln_rgb toned =
            kiln_tone(print->tonemap, kiln_rgb_mul(print->gain, looks->texels[v]));
        print->lift = kiln_rgb_max(ratio(looks->shown[v], toned), print->lift);
    }
}

static void for_textured_triangles(kiln_looks *looks, void (*visit)(kiln_looks *, size_t))
{
    for (size_t t = 0; t < looks->job->mesh->triangle_count; t++)
        if (kiln_look_print(looks, looks->of_triangle[t]))
            visit(looks, t);
}

typedef struct {
    kiln_context *ctx;
    kiln_print *prints;
} encode_job;

static void encode_prints(void *user, size_t begin, size_t end)
{
    const encode_job *job = user;
    for (size_t i = begin; i < end; i++)
        if (job->prints[i].picture)
            kiln_print_encode(job->ctx, &job->prints[i]);
}

bool kiln_looks_make(kiln_context *ctx, const kiln_export_job *job, kiln_looks *looks)
{
    *looks = (kiln_looks){.job = job, .look_count = 2 * job->scene->material_count * KILN_PRINTS};
    looks->shown = kiln_export_colors(ctx, job);
    if (!looks->shown || !KILN_NEW(ctx, looks->of_triangle, job->mesh->triangle_count) ||
        !make_pictures(ctx, looks))
        return false;
    if (!looks->picture_count)
        return true;
    const size_t print_count = KILN_PRINTS * looks->picture_count;
    if (!KILN_NEW(ctx, looks->prints, print_count) || !shade_vertices(ctx, looks))
        return false;
    for_textured_triangles(looks, choose_print);
    for_textured_triangles(looks, lift_print);
    return kiln_parallel_for(ctx, print_count, 1, encode_prints, &(encode_job){ctx, looks->prints});
}

void kiln_looks_free(kiln_looks *looks)
{
    for (size_t i = 0; looks->prints && i < KILN_PRINTS * looks->picture_count; i++)
        kiln_free(looks->prints[i].encoded);
    for (size_t i = 0; i < looks->picture_count; i++)
        kiln_picture_free(&looks->pictures[i]);
    kiln_free(looks->gains);
    kiln_free(looks->texels);
    kiln_free(looks->shown);
    kiln_free(looks->prints);
    kiln_free(looks->pictures);
    kiln_free(looks->picture_of);
    kiln_free(looks->of_triangle);
}
