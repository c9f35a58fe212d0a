#include "light/sources/emission.h"

#include "base/memory.h"

/* Over all the mapped emitters of a scene. That is a map of 1024 by 1024 twice over; finer maps are
 * read through their mipmaps, which miss no bright texel either. */
#define MOST_SAMPLES 2.2e6

/* A piece is split while variance / mean^2 is above this. Uniform samples of it then cost at most
 * three times as many as perfect ones. */
#define MOST_RELATIVE_VARIANCE 2

typedef struct {
    kiln_context *ctx;
    const kiln_scene *scene;
    uint32_t face;
    float width;              /* of a sample, in texture coordinates */
    kiln_emission_tree *tree; /* NULL if only the mean is wanted */
} integration;

typedef struct {
    kiln_emission_piece piece;
    double mean_square;
    uint32_t reference;
} integral;

static double face_area(const kiln_model *model, size_t face)
{
    kiln_vec3 corners[3];
    kiln_face_corners(model, face, corners);
    return kiln_length(kiln_area_normal(corners));
}

kiln_emission_tree kiln_emission_tree_for(const kiln_scene *scene)
{
    double area = 0;
    for (size_t face = 0; face < scene->model.face_count; face++) {
        const kiln_material *material = kiln_face_material(scene, face);
        if (kiln_material_emits(material) && kiln_emission_varies(material))
            area += face_area(&scene->model, face);
    }
    return (kiln_emission_tree){scene, .samples_per_area = area > 0 ? MOST_SAMPLES / area : 0};
}

void kiln_emission_tree_free(kiln_emission_tree *tree)
{
    kiln_free(tree->nodes);
    kiln_free(tree->pieces);
}

static double texels_across(const kiln_map *map)
{
    if (!map->texture)
        return 0;
    const kiln_texture_level *finest = map->texture->levels;
    return kiln_max(fabsf(map->scale.u) * (float)finest->width,
                    fabsf(map->scale.v) * (float)finest->height);
}

/* How often to quarter a triangle, to come down to its texels or to its share of the samples. */
static int choose_depth(const kiln_emission_tree *tree, const kiln_uv at[3], integration *job)
{
    const kiln_model *model = &job->scene->model;
    const kiln_material *material = kiln_face_material(job->scene, job->face);
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        const kiln_uv a = kiln_face_uv(model, job->face, at[i]);
        const kiln_uv b = kiln_face_uv(model, job->face, at[(i + 1) % 3]);
        longest = kiln_max(longest, hypotf(a.u - b.u, a.v - b.v));
    }
    double texels = longest * kiln_max(texels_across(&material->emission_map),
                                       texels_across(&material->opacity_map));
    double samples = tree->samples_per_area * face_area(model, job->face) * kiln_uv_share(at);
    int depth = 0;
    for (; texels > 1 && samples >= KILN_QUARTERS; depth++) {
        texels /= 2;
        samples /= KILN_QUARTERS;
    }
    job->width = texels > 2 ? (float)ldexp(longest, -depth - 1) : 0;
    return depth;
}

static void sample_centre(const integration *job, integral *sum)
{
    const kiln_material *material = kiln_face_material(job->scene, job->face);
    const kiln_uv uv =
        kiln_face_uv(&job->scene->model, job->face,
                     kiln_interpolate_uv(sum->piece.at, (kiln_uv){1.0f / 3, 1.0f / 3}));
    const kiln_rgb emitted = kiln_material_emission(material, uv, job->width);
    sum->piece.peak = kiln_rgb_mean(emitted);
    sum->piece.radiance = kiln_rgb_scale(emitted, kiln_material_opacity(material, uv));
    sum->mean_square = pow(kiln_rgb_mean(sum->piece.radiance), 2);
}

/* Keeps the quarters of an uneven triangle as a node, and else puts one piece in their place. */
static uint32_t settle(const integration *job, const integral *sum, const uint32_t *quarters,
                       size_t first_piece, size_t first_node)
{
    kiln_emission_tree *tree = job->tree;
    const double mean = kiln_rgb_mean(sum->piece.radiance);
    if (sum->mean_square > (1 + MOST_RELATIVE_VARIANCE) * mean * mean) {
        if (!KILN_RESERVE(job->ctx, tree->nodes, tree->node_count + 1))
            return KILN_NONE;
        for (int i = 0; i < KILN_QUARTERS; i++)
            tree->nodes[tree->node_count][i] = quarters[i];
        return KILN_QUADTREE_NODE | (uint32_t)tree->node_count++;
    }
    tree->piece_count = first_piece;
    tree->node_count = first_node;
    if (!(mean > 0) || !KILN_RESERVE(job->ctx, tree->pieces, first_piece + 1))
        return KILN_NONE;
    tree->pieces[tree->piece_count] = sum->piece;
    return (uint32_t)tree->piece_count++;
}

static integral integrate(const integration *job, const kiln_uv at[3], int depth)
{
    const size_t first_piece = job->tree ? job->tree->piece_count : 0;
    const size_t first_node = job->tree ? job->tree->node_count : 0;
    integral sum = {.piece.at = {at[0], at[1], at[2]}};
    uint32_t quarters[KILN_QUARTERS] = {0};
    if (depth == 0)
        sample_centre(job, &sum);
    for (int quarter = 0; depth > 0 && quarter < KILN_QUARTERS; quarter++) {
        kiln_uv corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] =
                kiln_interpolate_uv(at, kiln_from_quarter(quarter, (kiln_uv){i == 1, i == 2}));
        const integral part = integrate(job, corners, depth - 1);
        sum.piece.radiance = kiln_rgb_add_scaled(sum.piece.radiance, part.piece.radiance, 0.25f);
        sum.piece.peak = fmaxf(sum.piece.peak, part.piece.peak);
        sum.mean_square += part.mean_square / KILN_QUARTERS;
        quarters[quarter] = part.reference;
    }
    if (job->tree)
        sum.reference = settle(job, &sum, quarters, first_piece, first_node);
    return sum;
}

bool kiln_emission_split(kiln_context *ctx, kiln_emission_tree *tree, uint32_t face,
                         const kiln_uv at[3], uint32_t *root)
{
    integration job = {ctx, tree->scene, face, .tree = tree};
    *root = integrate(&job, at, choose_depth(tree, at, &job)).reference;
    return ctx->status == KILN_OK;
}

kiln_rgb kiln_emission_mean(const kiln_emission_tree *tree, uint32_t face)
{
    const kiln_uv whole[3] = {{0, 0}, {1, 0}, {0, 1}};
    integration job = {.scene = tree->scene, .face = face};
    return integrate(&job, whole, choose_depth(tree, whole, &job)).piece.radiance;
}
