#include "solver/lightmap/sharp_textures.h"

#include "base/memory.h"
#include "solver/vertices/rims.h"

#include <stdio.h>

#define UNSEEN_BLUR 1.2

static void warn_of_blur(kiln_context *ctx, const kiln_lightmap *lightmap, double blur)
{
    const double size =
        exp2(ceil(log2(blur * lightmap->atlas.size * sqrt((double)lightmap->data.page_count))));
    char advice[64] = "";
    if (size <= KILN_MAX_LIGHTMAP)
        snprintf(advice, sizeof advice, ", and so would a size of %.0f", size);
    kiln_report(ctx, KILN_NOTE_WARNING, "blurred-textures",
                "folded into the lightmap, textures are up to %.3g times coarser; --light-only and "
                "vertex colours keep them sharp%s",
                blur, advice);
}

static bool build_mesh(kiln_context *ctx, const kiln_lightmap *lightmap,
                       kiln_sharp_surfaces *surfaces)
{
    const kiln_sides sides = lightmap->options.two_sided ? KILN_SIDES_BOTH : KILN_SIDES_SHEETS;
    kiln_lit_mesh *mesh = &surfaces->mesh;
    kiln_disguise disguise = {0};
    const bool ok = kiln_disguise_find(ctx, lightmap->solution, &disguise) &&
                    kiln_lit_mesh_build(ctx, lightmap->solution, &disguise, sides, mesh);
    kiln_disguise_free(&disguise);
    size_t kept = 0;
    for (size_t t = 0; ok && t < mesh->triangle_count; t++)
        if (surfaces->of_material[mesh->triangles[t].material])
            mesh->triangles[kept++] = mesh->triangles[t];
    mesh->triangle_count = kept;
    return ok;
}

bool kiln_sharp_surfaces_find(kiln_context *ctx, const kiln_lightmap *lightmap, bool may_part,
                              bool has_obj, kiln_sharp_surfaces *surfaces)
{
    const kiln_scene *scene = lightmap->solution->scene;
    /* The file's own UVs ask for its own triangles, and a mesh with no patches was never refined.
     */
    const bool parts = may_part && !lightmap->options.keep_uvs && lightmap->solution->patches;
    *surfaces = (kiln_sharp_surfaces){0};
    float *blur = kiln_lightmap_blur(ctx, lightmap);
    if (!blur)
        return false;
    const size_t worst = kiln_largest(blur, scene->material_count);
    bool ok = true;
    if (blur[worst] > UNSEEN_BLUR && (!parts || has_obj))
        warn_of_blur(ctx, lightmap, blur[worst]);
    if (blur[worst] > UNSEEN_BLUR && parts) {
        size_t count = 0;
        ok = KILN_NEW(ctx, surfaces->of_material, scene->material_count);
        for (size_t i = 0; ok && i < scene->material_count; i++)
            count += surfaces->of_material[i] = blur[i] > UNSEEN_BLUR;
        ok = ok && build_mesh(ctx, lightmap, surfaces);
        if (ok)
            kiln_report(ctx, KILN_NOTE_INFO, "sharp-textures",
                        "the lightmap would blur the textures of %zu material%s, most of all "
                        "\"%.200s\", so glTF gives those vertex colours; --light-only or "
                        "--fold-textures puts all the light in the lightmap",
                        count, count == 1 ? "" : "s", scene->materials[worst].name);
    }
    kiln_free(blur);
    return ok;
}

void kiln_sharp_surfaces_free(kiln_sharp_surfaces *surfaces)
{
    kiln_lit_mesh_release(&surfaces->mesh);
    kiln_free(surfaces->of_material);
}
