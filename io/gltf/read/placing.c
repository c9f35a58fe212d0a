/* Copies the sources into the scene's model, once for each placement that is not an instance. */
#include "base/memory.h"
#include "io/gltf/read/reader.h"
#include "scene/build/flatten.h"

typedef struct {
    kiln_gltf_reader *reader;
    kiln_flattener flattener;
    bool *may_share;       /* per source */
    uint32_t *original_of; /* per source: the placed shape that its instances use, or KILN_NONE */
    uint32_t *materials;   /* each is its own number, since the sources have the scene's */
    kiln_name_set names;
} placer;

static bool can_be_instanced(const kiln_scene *scene, const kiln_model *model)
{
    for (const kiln_face *face = model->faces; face < model->faces + model->face_count; face++)
        if (!kiln_material_can_be_instanced(&scene->materials[face->material]))
            return false;
    return true;
}

static kiln_controls controls_of(const placer *job, const kiln_gltf_placement *placement)
{
    return job->reader->nodes[placement->node].controls.object;
}

/* Whether it is an instance, or else the original that later placements are instances of. */
static bool is_shared(const placer *job, const kiln_gltf_placement *placement)
{
    return job->may_share[placement->source] && kiln_affine_handedness(&placement->matrix) != 0 &&
           !kiln_controls_are_set(controls_of(job, placement));
}

static bool check_placement(kiln_gltf_reader *reader, const kiln_gltf_placement *placement)
{
    const kiln_asset *asset = reader->asset;
    const cJSON *node = kiln_asset_item(asset, KILN_ASSET_NODES, placement->node);
    const kiln_affine *matrix = &placement->matrix;
    bool ok = kiln_gltf_check_reach(asset, node, matrix->origin);
    for (int i = 0; ok && i < 3; i++)
        ok = kiln_gltf_check_reach(asset, node, matrix->axes[i]);
    const kiln_box box = kiln_affine_box(matrix, reader->sources[placement->source].model.bounds);
    reader->bounds = kiln_box_union(reader->bounds, box);
    return ok && kiln_gltf_check_reach(asset, node, box.low) &&
           kiln_gltf_check_reach(asset, node, box.high);
}

static bool plan(placer *job)
{
    kiln_gltf_reader *reader = job->reader;
    for (size_t i = 0; reader->keeps_instances && i < reader->source_count; i++)
        job->may_share[i] = can_be_instanced(reader->scene, &reader->sources[i].model);
    reader->bounds = kiln_box_empty();
    for (size_t i = 0; i < reader->placement_count; i++) {
        const kiln_gltf_placement *placement = &reader->placements[i];
        uint32_t *original = &job->original_of[placement->source];
        if (!check_placement(reader, placement))
            return false;
        if (!is_shared(job, placement) || *original == KILN_NONE)
            kiln_flatten_count(&job->flattener, &reader->sources[placement->source].model);
        if (is_shared(job, placement))
            *original = 0;
    }
    memset(job->original_of, 0xff, reader->source_count * sizeof *job->original_of);
    return true;
}

static bool name_node(placer *job, const kiln_gltf_placement *placement, uint32_t *number)
{
    const kiln_gltf_reader *reader = job->reader;
    const kiln_asset *asset = reader->asset;
    const char *name = kiln_gltf_name(kiln_asset_item(asset, KILN_ASSET_NODES, placement->node));
    if (!name)
        name = kiln_gltf_name(
            kiln_asset_item(asset, KILN_ASSET_MESHES, reader->sources[placement->source].mesh));
    char numbered[32];
    snprintf(numbered, sizeof numbered, "node %u", placement->node);
    return kiln_name_set_add_unique(reader->ctx, &job->names, name ? name : numbered, number) &&
           kiln_controls_set(reader->ctx, &reader->scene->model, *number,
                             controls_of(job, placement));
}

static bool place(placer *job, const kiln_gltf_placement *placement, uint32_t name)
{
    kiln_gltf_reader *reader = job->reader;
    kiln_scene *scene = reader->scene;
    uint32_t *original = &job->original_of[placement->source];
    if (is_shared(job, placement) && *original != KILN_NONE) {
        const kiln_affine back = kiln_affine_inverse(&scene->placed[*original].matrix);
        const kiln_instance instance = {*original, KILN_NONE,
                                        kiln_affine_compose(&placement->matrix, &back)};
        return KILN_PUSH(reader->ctx, scene->instances, scene->instance_count, instance);
    }
    if (is_shared(job, placement))
        *original = (uint32_t)scene->placed_count;
    kiln_placed_shape placed = {name, placement->source, (uint32_t)scene->model.face_count,
                                .matrix = placement->matrix};
    kiln_flatten_add(&job->flattener, &reader->sources[placement->source].model, &placement->matrix,
                     job->materials, &name);
    placed.face_count = (uint32_t)scene->model.face_count - placed.first_face;
    return KILN_PUSH(reader->ctx, scene->placed, scene->placed_count, placed);
}

/* The instances of one node are one object. */
static bool place_all(placer *job)
{
    const kiln_gltf_reader *reader = job->reader;
    uint32_t name = 0;
    for (size_t i = 0; i < reader->placement_count; i++) {
        const kiln_gltf_placement *placement = &reader->placements[i];
        const bool is_new = i == 0 || placement[-1].node != placement->node;
        if ((is_new && !name_node(job, placement, &name)) || !place(job, placement, name) ||
            !kiln_still_wanted(reader->ctx))
            return false;
    }
    return reader->scene->model.face_count > 0 ||
           kiln_asset_fail(reader->asset, NULL, "every triangle has collapsed; a scale is zero");
}

/* A scan is often one huge mesh, which is placed where it lies, with no second copy. */
static bool fill_model(placer *job)
{
    kiln_gltf_reader *reader = job->reader;
    if (reader->placement_count > 1)
        return kiln_flatten_check(reader->ctx, &job->flattener, reader->asset->path, "") &&
               kiln_flatten_allocate(reader->ctx, &job->flattener) && place_all(job);
    kiln_flatten_adopt(&job->flattener, &reader->sources->model);
    const bool ok = place_all(job);
    reader->sources->model = (kiln_model){0};
    return ok;
}

bool kiln_gltf_place_meshes(kiln_gltf_reader *reader)
{
    kiln_context *ctx = reader->ctx;
    kiln_scene *scene = reader->scene;
    placer job = {.reader = reader, .flattener.model = &scene->model};
    bool ok = (job.original_of = kiln_indices_new(ctx, reader->source_count)) &&
              KILN_NEW(ctx, job.may_share, reader->source_count) &&
              KILN_NEW(ctx, job.materials, scene->material_count);
    for (uint32_t i = 0; ok && i < scene->material_count; i++)
        job.materials[i] = i;
    ok = ok && plan(&job) && fill_model(&job);
    scene->model.names = kiln_name_set_release(&job.names, &scene->model.name_count);
    kiln_free(job.materials);
    kiln_free(job.may_share);
    kiln_free(job.original_of);
    return ok;
}
