#include "solver/lightmap/instances.h"

#include "base/memory.h"
#include "mesh/atlas/unwrap.h"
#include "mesh/nodes.h"
#include "mesh/weld.h"

/* The faces of an instance that can be seen keep their density beside hidden ones, unless they are
 * under this share of it. */
#define LEAST_SEEN (1.0 / 3)

#define LEAST_SHARE 0.25 /* of the full number of texels, or of those of the mean instance */

/* A mesh of the document, in its own coordinates and the mean scale of its instances. */
typedef struct {
    uint32_t original;
    double squares[3]; /* of the lengths of the axes, summed over the instances */
    kiln_model model;  /* its names are the scene's */
    kiln_mesh mesh;
    uint32_t *adjacency, *nodes, *kinds;
    float *needs;
    kiln_uv *own_uvs;
} shared_mesh;

typedef struct {
    kiln_context *ctx;
    const kiln_scene *scene;
    const kiln_atlas_request *request;
    uint32_t *element_of; /* per face, in the request's mesh */
    shared_mesh *shared;
    kiln_tiled_instance *instances;
    double *areas; /* per instance */
    kiln_tiling_job tiles;
} job;

static bool has_area(const kiln_mesh *mesh, size_t element)
{
    const double longest = kiln_element_longest_edge(mesh, element);
    return kiln_element_area(mesh, element) > 1e-9 * longest * longest;
}

static bool weld_whole_faces(kiln_context *ctx, const kiln_model *model, kiln_mesh *mesh)
{
    const bool ok = kiln_weld_model(ctx, model, mesh, NULL);
    for (size_t i = 0; ok && i < mesh->element_count; i++) {
        kiln_element *element = &mesh->elements[i];
        element->at[1].u = element->at[2].v = 1;
        element->twin = KILN_NONE;
    }
    return ok;
}

bool kiln_instances_mesh(kiln_context *ctx, const kiln_scene *scene, kiln_mesh *mesh)
{
    if (!weld_whole_faces(ctx, &scene->model, mesh))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < mesh->element_count; i++) {
        const size_t shape = kiln_placed_with_face(scene, mesh->elements[i].face) - scene->placed;
        if (scene->document->shapes[shape].original != KILN_NONE && has_area(mesh, i))
            mesh->elements[count++] = mesh->elements[i];
    }
    mesh->element_count = count;
    return true;
}

/* What an instance's controls multiply its number of texels by. */
static double controlled_share(const kiln_scene *scene, const kiln_placed_shape *placed)
{
    const kiln_controls controls = kiln_object_controls(&scene->model, placed->name);
    return controls.is_shadow_only ? 0 : pow(kiln_texel_scale(controls), 2);
}

static double demand_of(const job *j, size_t shape)
{
    const kiln_placed_shape *placed = &j->scene->placed[shape];
    double area = 0, shares = 0, squares = 0;
    for (uint32_t face = placed->first_face; face < placed->first_face + placed->face_count;
         face++) {
        const size_t element = j->element_of[face];
        if (element == KILN_NONE)
            continue;
        const double own = kiln_element_area(j->request->mesh, element);
        const double share = kiln_texel_share(j->request->needs[2 * element]);
        area += own;
        shares += own * share;
        squares += own * share * share;
    }
    j->areas[shape] = area * controlled_share(j->scene, placed);
    return shares > 0 ? controlled_share(j->scene, placed) *
                            kiln_min(area * squares / shares, shares / LEAST_SEEN)
                      : 0;
}

/* A small thing far from the subject costs little, and would be a blur with what it needs. */
static void raise_demands(const job *j)
{
    const size_t count = j->scene->placed_count;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += j->instances[i].demand;
    for (size_t i = 0; i < count; i++)
        j->instances[i].demand = kiln_max(
            j->instances[i].demand, LEAST_SHARE * kiln_min(j->areas[i], total / (double)count));
}

static bool list_instances(job *j)
{
    const kiln_scene *scene = j->scene;
    uint32_t *mesh_of = kiln_indices_new(j->ctx, scene->placed_count); /* per original */
    bool ok = mesh_of && KILN_NEW(j->ctx, j->instances, scene->placed_count) &&
              KILN_NEW(j->ctx, j->areas, scene->placed_count);
    for (size_t i = 0; ok && i < scene->placed_count; i++) {
        const kiln_document_shape shape = scene->document->shapes[i];
        kiln_tiled_instance *instance = &j->instances[i];
        *instance = (kiln_tiled_instance){KILN_NONE, shape.node, demand_of(j, i)};
        if (instance->demand > 0 && mesh_of[shape.original] == KILN_NONE)
            mesh_of[shape.original] = (uint32_t)j->tiles.mesh_count++;
        instance->mesh = instance->demand > 0 ? mesh_of[shape.original] : KILN_NONE;
    }
    kiln_free(mesh_of);
    if (ok)
        raise_demands(j);
    ok = ok && KILN_NEW(j->ctx, j->shared, j->tiles.mesh_count) &&
         KILN_NEW(j->ctx, j->tiles.meshes, j->tiles.mesh_count);
    for (uint32_t i = 0; ok && i < scene->placed_count; i++) {
        const uint32_t index = j->instances[i].mesh;
        if (index == KILN_NONE)
            continue;
        if (j->tiles.meshes[index].instance_count++ == 0)
            j->shared[index].original = i;
        j->tiles.meshes[index].demand += j->instances[i].demand;
        for (int k = 0; k < 3; k++)
            j->shared[index].squares[k] += pow(kiln_length(scene->placed[i].matrix.axes[k]), 2);
    }
    j->tiles.instances = j->instances;
    return ok;
}

/* A matrix that flattens has no inverse, and its mesh is taken as it stands. */
static kiln_affine to_shared(const kiln_placed_shape *placed, const shared_mesh *shared,
                             size_t instance_count)
{
    kiln_affine scale = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (kiln_affine_handedness(&placed->matrix) == 0)
        return scale;
    for (int k = 0; k < 3; k++)
        scale.axes[k] =
            kiln_scale(scale.axes[k], sqrt(shared->squares[k] / (double)instance_count));
    const kiln_affine back = kiln_affine_inverse(&placed->matrix);
    return kiln_affine_compose(&scale, &back);
}

/* Rounding to a grid takes away what the node's transform has left in the last bits, which would
 * decide ties between charts. The odd bias keeps a float off the line between two steps. */
static void snap_positions(kiln_model *model)
{
    const double diagonal = kiln_box_diagonal(model->bounds), bias = 0.37;
    const double step = exp2(floor(log2(diagonal) + bias) - 26);
    for (kiln_vec3 *at = model->positions; at < model->positions + model->position_count; at++)
        *at = (kiln_vec3){step * floor(at->x / step + bias), step * floor(at->y / step + bias),
                          step * floor(at->z / step + bias)};
    model->tolerance = (kiln_span){32 * step, 32 * step};
}

/* Each corner gets a position of its own, and the order that it has in the document. */
static bool copy_model(const job *j, shared_mesh *shared, size_t instance_count)
{
    const kiln_model *whole = &j->scene->model;
    const kiln_placed_shape *placed = &j->scene->placed[shared->original];
    const kiln_affine map = to_shared(placed, shared, instance_count);
    const kiln_affine dual = kiln_affine_dual(&map);
    const size_t corners = 3 * (size_t)placed->face_count;
    const bool mirrors = kiln_placed_mirrors(placed);
    const kiln_uv *own_uvs = j->request->own_uvs;
    kiln_model *model = &shared->model;
    *model = (kiln_model){.bounds = kiln_box_empty(),
                          .position_count = corners,
                          .face_count = placed->face_count,
                          .names = whole->names};
    if (!KILN_NEW(j->ctx, model->positions, corners) ||
        !KILN_NEW(j->ctx, model->normals, corners) ||
        !KILN_NEW(j->ctx, model->faces, placed->face_count) ||
        (own_uvs && !KILN_NEW(j->ctx, shared->own_uvs, corners)))
        return false;
    const kiln_vec3 start = whole->positions[whole->faces[placed->first_face].position[0]];
    for (uint32_t i = 0; i < corners; i++) {
        const size_t from = 3 * (size_t)placed->first_face + kiln_mirrored_corner(i, mirrors);
        const kiln_face *given = &whole->faces[from / 3];
        kiln_face *face = &model->faces[i / 3];
        face->object = given->object;
        face->position[i % 3] = i;
        face->normal[i % 3] = given->normal[0] == KILN_NONE ? KILN_NONE : i;
        model->positions[i] =
            kiln_affine_vector(&map, kiln_sub(whole->positions[given->position[from % 3]], start));
        model->bounds = kiln_box_with(model->bounds, model->positions[i]);
        if (given->normal[0] != KILN_NONE)
            model->normals[i] =
                kiln_unit(kiln_affine_vector(&dual, whole->normals[given->normal[from % 3]]));
        if (own_uvs)
            shared->own_uvs[i] = own_uvs[from];
    }
    snap_positions(model);
    return true;
}

/* Density is even within a mesh, so that its UVs do not follow its neighbours. A mesh that is the
 * whole scene has none, and may hold both a house and its vast ground. */
static void weigh_sides(const job *j, shared_mesh *shared, kiln_tiled_mesh *tiled)
{
    const bool is_alone = j->scene->placed_count == 1 && !shared->own_uvs;
    for (size_t i = 0; i < shared->mesh.element_count; i++) {
        if (!has_area(&shared->mesh, i))
            continue;
        const size_t element = is_alone ? j->element_of[shared->mesh.elements[i].face] : KILN_NONE;
        shared->kinds[2 * i] = 0;
        shared->needs[2 * i] = element == KILN_NONE ? 1 : j->request->needs[2 * element];
        tiled->area += kiln_element_area(&shared->mesh, i) * kiln_texel_share(shared->needs[2 * i]);
    }
    tiled->area = kiln_max(tiled->area, 1e-60);
    tiled->demand = is_alone ? tiled->area * controlled_share(j->scene, j->scene->placed)
                             : tiled->demand / (double)tiled->instance_count;
    if (is_alone)
        j->instances->demand = tiled->demand;
}

static bool prepare_mesh(const job *j, shared_mesh *shared, kiln_tiled_mesh *tiled)
{
    kiln_context *ctx = j->ctx;
    kiln_mesh *mesh = &shared->mesh;
    size_t node_count;
    if (!copy_model(j, shared, tiled->instance_count) ||
        !weld_whole_faces(ctx, &shared->model, mesh) ||
        !(shared->adjacency = kiln_adjacency_find(ctx, mesh)) ||
        !(shared->nodes = kiln_nodes_find(ctx, &shared->model, mesh, &node_count)) ||
        !(shared->kinds = kiln_indices_new(ctx, 2 * mesh->element_count)) ||
        !KILN_NEW(ctx, shared->needs, 2 * mesh->element_count))
        return false;
    weigh_sides(j, shared, tiled);
    tiled->request = (kiln_atlas_request){
        &shared->model, mesh,          shared->adjacency, shared->nodes,
        shared->kinds,  shared->needs, j->request->size,  .own_uvs = shared->own_uvs};
    return true;
}

/* A face with no area has no chart, and its UVs are zero. */
static bool list_uvs(const job *j, size_t index, kiln_tiling *tiling)
{
    const shared_mesh *shared = &j->shared[index];
    kiln_tile *tile = &tiling->tiles[shared->original];
    if (!KILN_NEW(j->ctx, tile->uvs, 3 * shared->model.face_count))
        return false;
    for (size_t i = 0; i < 3 * shared->mesh.element_count; i++)
        if (shared->kinds[i / 3 * 2] != KILN_NONE)
            tile->uvs[3 * (size_t)shared->mesh.elements[i / 3].face + i % 3] =
                j->tiles.meshes[index].atlas.corners[i / 3 * 6 + i % 3];
    return true;
}

static void place_instance(const job *j, size_t shape, const kiln_tile *tile, kiln_atlas *atlas)
{
    const kiln_placed_shape *placed = &j->scene->placed[shape];
    const kiln_tiled_mesh *tiled = &j->tiles.meshes[j->instances[shape].mesh];
    const kiln_mesh *mesh = tiled->request.mesh;
    const bool mirrors = kiln_placed_mirrors(placed);
    for (size_t i = 0; i < mesh->element_count; i++) {
        const size_t element = j->element_of[placed->first_face + mesh->elements[i].face];
        if (element == KILN_NONE || tiled->atlas.chart_of[2 * i] == KILN_NONE)
            continue;
        atlas->chart_of[2 * element] = (uint32_t)atlas->chart_count + tiled->atlas.chart_of[2 * i];
        for (size_t k = 0; k < 3; k++) {
            const kiln_uv uv = tiled->atlas.corners[6 * i + k];
            atlas->corners[6 * element + kiln_mirrored_corner(k, mirrors)] =
                (kiln_uv){(float)((uv.u * tile->scale[0] + tile->offset[0]) * atlas->size),
                          (float)((uv.v * tile->scale[1] + tile->offset[1]) * atlas->size)};
        }
    }
    for (size_t i = 0; i < tiled->atlas.chart_count; i++)
        atlas->page_of[atlas->chart_count++] = tile->page;
}

static bool make_atlas(const job *j, const kiln_tiling *tiling, kiln_atlas *atlas)
{
    const size_t side_count = 2 * j->request->mesh->element_count;
    size_t chart_count = 0;
    for (size_t i = 0; i < j->tiles.mesh_count; i++)
        chart_count += j->tiles.meshes[i].atlas.chart_count * j->tiles.meshes[i].instance_count;
    *atlas = (kiln_atlas){
        .size = j->tiles.size, .page_count = j->tiles.page_count, .density = j->tiles.density};
    if (!(atlas->chart_of = kiln_indices_new(j->ctx, side_count)) ||
        !KILN_NEW(j->ctx, atlas->corners, 3 * side_count) ||
        !KILN_NEW(j->ctx, atlas->page_of, chart_count))
        return false;
    for (size_t shape = 0; shape < tiling->count; shape++)
        if (j->instances[shape].mesh != KILN_NONE)
            place_instance(j, shape, &tiling->tiles[shape], atlas);
    return kiln_buckets_fill(j->ctx, atlas->chart_of, side_count, chart_count, &atlas->sides) &&
           kiln_atlas_share_texels(j->ctx, j->request, atlas);
}

static void free_job(job *j)
{
    for (size_t i = 0; j->tiles.meshes && i < j->tiles.mesh_count; i++) {
        shared_mesh *shared = &j->shared[i];
        kiln_atlas_free(&j->tiles.meshes[i].atlas);
        kiln_free(shared->own_uvs);
        kiln_free(shared->needs);
        kiln_free(shared->kinds);
        kiln_free(shared->nodes);
        kiln_free(shared->adjacency);
        kiln_mesh_free(&shared->mesh);
        shared->model.names = NULL;
        kiln_model_free(&shared->model);
    }
    kiln_free(j->tiles.meshes);
    kiln_free(j->shared);
    kiln_free(j->areas);
    kiln_free(j->instances);
    kiln_free(j->element_of);
}

bool kiln_instances_unwrap(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_atlas_request *request, kiln_tiling *tiling,
                           kiln_atlas *atlas)
{
    job j = {ctx, scene, request, kiln_indices_new(ctx, scene->model.face_count),
             .tiles = {.size = request->size, .density = request->density}};
    *tiling = (kiln_tiling){scene->placed_count, .keeps_uvs = request->own_uvs != NULL};
    for (uint32_t i = 0; j.element_of && i < request->mesh->element_count; i++)
        j.element_of[request->mesh->elements[i].face] = i;
    bool ok =
        j.element_of && KILN_NEW(ctx, tiling->tiles, tiling->count) && list_instances(&j) &&
        (j.tiles.mesh_count > 0 || kiln_fail(ctx, KILN_ERR_INPUT, "there is no face to export"));
    for (size_t i = 0; ok && i < j.tiles.mesh_count; i++)
        ok = prepare_mesh(&j, &j.shared[i], &j.tiles.meshes[i]);
    ok = ok && kiln_tiling_arrange(ctx, &j.tiles, tiling);
    for (size_t i = 0; ok && i < j.tiles.mesh_count; i++)
        ok = list_uvs(&j, i, tiling);
    ok = ok && (!atlas || make_atlas(&j, tiling, atlas));
    free_job(&j);
    return ok;
}
