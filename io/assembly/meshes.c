/* Reads each mesh once, and places the lights that it brings. */
#include "base/memory.h"
#include "io/assembly/assembly.h"
#include "io/files/path.h"
#include "io/gltf/read/gltf_read.h"
#include "io/obj/obj_read.h"

#include <stdlib.h>
#include <string.h>

bool kiln_assembly_source(kiln_assembly *job, const char *key, const char *stem, kiln_piece *piece,
                          kiln_scene **fresh)
{
    const size_t known = job->source_keys.count;
    *fresh = NULL;
    if (!KILN_RESERVE(job->ctx, job->sources, known + 1))
        return false;
    job->sources[known] = (kiln_source_mesh){.stem = stem, .material_count = 1};
    if (!kiln_name_set_add(job->ctx, &job->source_keys, key, &piece->source))
        return false;
    return piece->source < known ||
           (*fresh = job->sources[known].content = kiln_alloc(job->ctx, 1, sizeof **fresh));
}

/* The reader quotes what it cannot parse, so it gets no file but a model, even by way of a link. */
static bool names_model(const char *path)
{
    char real[KILN_PATH_SIZE];
    return realpath(path, real) && (kiln_has_extension(real, ".obj") || kiln_names_gltf(real));
}

/* A glTF file is one mesh here, with all its instances in place. */
static bool read_content(const kiln_assembly *job, const char *path, kiln_scene *content)
{
    kiln_scene_options options = *job->options;
    options.share_meshes = options.keep_document = options.leave_out_animated = false;
    return kiln_names_gltf(path) ? kiln_gltf_read(job->ctx, path, &options, content)
                                 : kiln_obj_read(job->ctx, path, &options, content);
}

/* The scene takes over its textures and the names of its files. */
static bool read_mesh(kiln_assembly *job, const char *path, kiln_source_mesh *source)
{
    kiln_context *ctx = job->ctx;
    kiln_scene *scene = job->scene, *content = source->content;
    if (!read_content(job, path, content) ||
        !kiln_reserve(ctx, &scene->textures, scene->texture_count + content->texture_count,
                      sizeof(kiln_texture *)) ||
        !KILN_NEW(ctx, source->materials, content->material_count))
        return false;
    for (size_t i = 0; i < content->texture_count; i++)
        scene->textures[scene->texture_count++] = content->textures[i];
    content->texture_count = 0;
    source->material_count = content->material_count;
    memset(source->materials, 0xff, source->material_count * sizeof *source->materials);
    kiln_model *model = &content->model;
    model->bounds = kiln_faces_bounds(model, 0, model->face_count);
    for (const kiln_face *face = model->faces; face < model->faces + model->face_count; face++)
        source->has_parts |=
            face->object != model->faces->object || face->group != model->faces->group;
    source->stem = model->names[model->faces->object];
    uint32_t number;
    for (size_t i = 0; i < content->file_count; i++)
        if (!kiln_name_set_add(ctx, &job->files, content->files[i], &number))
            return false;
    return true;
}

bool kiln_assembly_mesh(kiln_assembly *job, kiln_name_set *spellings, kiln_piece *piece)
{
    const char *name = job->description->shapes[piece->object->shape].file;
    uint32_t spelling;
    if (!kiln_name_set_add(job->ctx, spellings, name, &spelling))
        return false;
    piece->source = spellings->values[spelling];
    if (piece->source != KILN_NONE)
        return true;
    char path[KILN_PATH_SIZE];
    kiln_scene *fresh;
    if (!kiln_assembly_find(job, piece->line, name, path))
        return false;
    if (!names_model(path))
        return kiln_assembly_fail(job, piece->line,
                                  "cannot use \"%s\"; a mesh is an .obj, .gltf or .glb file", name);
    if (!kiln_assembly_source(job, path, NULL, piece, &fresh))
        return false;
    spellings->values[spelling] = piece->source;
    return !fresh || read_mesh(job, path, &job->sources[piece->source]);
}

static bool add_lamp(kiln_assembly *job, const kiln_piece *piece, kiln_point_lamp lamp)
{
    kiln_scene *scene = job->scene;
    if (scene->point_lamp_count >= KILN_MAX_LIGHTS)
        return kiln_assembly_fail(job, piece->line, "too many lights; the limit is %d",
                                  KILN_MAX_LIGHTS);
    lamp.position = kiln_affine_point(&piece->matrix, lamp.position);
    lamp.axis = kiln_unit(kiln_affine_vector(&piece->matrix, lamp.axis));
    if (!(kiln_length(lamp.position) <= KILN_MAX_COORDINATE))
        return kiln_assembly_fail(job, piece->line, "a light of the mesh lies farther than %g",
                                  KILN_MAX_COORDINATE);
    if (!KILN_RESERVE(job->ctx, scene->point_lamps, scene->point_lamp_count + 1))
        return false;
    lamp.name = kiln_copy_text(job->ctx, lamp.name);
    scene->point_lamps[scene->point_lamp_count++] = lamp;
    return lamp.name != NULL;
}

bool kiln_assembly_add_mesh_lights(kiln_assembly *job)
{
    for (const kiln_piece *piece = job->pieces; piece < job->pieces + job->piece_count; piece++) {
        const kiln_scene *content = job->sources[piece->source].content;
        if (kiln_affine_handedness(&piece->matrix) == 0) /* its lights would have no direction */
            continue;
        kiln_sky_offer_sun(&job->scene->sky,
                           kiln_unit(kiln_affine_vector(&piece->matrix, content->sky.sun)),
                           content->sky.sun_irradiance);
        for (size_t i = 0; i < content->point_lamp_count; i++)
            if (!add_lamp(job, piece, content->point_lamps[i]))
                return false;
    }
    return true;
}
