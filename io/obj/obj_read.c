#include "io/obj/obj_read.h"

#include "base/memory.h"
#include "io/obj/mtl.h"
#include "io/obj/obj_reader.h"
#include "mesh/flush/flush.h"
#include "mesh/smooth.h"

static bool read_geometry(kiln_obj_reader *reader)
{
    kiln_context *ctx = reader->ctx;
    if (!kiln_stage(ctx, "reading", 0.1) || !kiln_obj_count(reader) ||
        !kiln_stage(ctx, "reading", 0.3) || !kiln_obj_read_vertices(reader) ||
        !kiln_stage(ctx, "reading", 0.6) || !kiln_obj_read_faces(reader))
        return false;
    kiln_obj_clear_malformed(reader);
    reader->model->names = kiln_name_set_release(&reader->names, &reader->model->name_count);
    return kiln_stage(ctx, "reading", 0.7) && kiln_make_flush(ctx, reader->model) &&
           (!reader->smoothing || kiln_smooth_normals(ctx, reader->model, reader->smoothing));
}

static void warn_of_unmapped_faces(kiln_context *ctx, const kiln_scene *scene)
{
    const kiln_model *model = &scene->model;
    kiln_tally unmapped = {0};
    for (size_t i = 0; i < model->face_count; i++) {
        const kiln_face *face = &model->faces[i];
        const kiln_material *material = kiln_face_material(scene, i);
        if (face->uv[0] == KILN_NONE && (i == 0 || face[-1].polygon != face->polygon) &&
            (material->albedo_map.texture || material->emission_map.texture ||
             material->opacity_map.texture))
            kiln_tally_add(&unmapped,
                           "a face of \"%s\" has the textured material \"%s\" but no `vt`, so it "
                           "takes one colour; export it with texture coordinates",
                           model->names[face->object], material->name);
    }
    kiln_tally_warn(ctx, &unmapped, "unmapped-faces");
}

bool kiln_obj_read(kiln_context *ctx, const char *path, const kiln_scene_options *options,
                   kiln_scene *scene)
{
    kiln_obj_reader reader = {.ctx = ctx, .model = &scene->model};
    const bool ok = kiln_lines_open(ctx, path, KILN_MAX_OBJ_BYTES, &reader.lines) &&
                    read_geometry(&reader) &&
                    kiln_mtl_load(ctx, path, options, &reader.libraries, &reader.materials, scene);
    if (ok)
        warn_of_unmapped_faces(ctx, scene);
    kiln_free(reader.smoothing);
    kiln_name_set_free(&reader.libraries);
    kiln_name_set_free(&reader.materials);
    kiln_name_set_free(&reader.names);
    kiln_lines_close(&reader.lines);
    return ok;
}
