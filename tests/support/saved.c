#include "tests/support/saved.h"

#include "kiln/kiln.h"

#include <string.h>
#include <zlib.h>

void reseal_saved(uint8_t *bytes, size_t size)
{
    if (size < 24)
        return;
    memcpy(bytes + 12, &(uint64_t){size}, 8);
    memcpy(bytes + size - 4, &(uint32_t){(uint32_t)crc32_z(0, bytes, size - 4)}, 4);
}

static void render_saved(kiln_context *ctx, const kiln_solution *solution)
{
    kiln_renderer *renderer;
    if (kiln_renderer_from_solution(ctx, solution, &renderer) != KILN_OK)
        return;
    kiln_render_options options = {.width = 4, .height = 4, .samples = 1};
    const bool framed = kiln_render_frame(ctx, renderer, &options) == KILN_OK;
    for (; framed && options.method <= KILN_METHOD_NORMALS; options.method++) {
        kiln_image *image;
        kiln_render(ctx, renderer, &options, &image);
        kiln_image_free(image);
    }
    kiln_renderer_free(renderer);
}

static void export_saved(workspace *space, const kiln_solution *solution)
{
    kiln_outputs *outputs; /* never committed */
    if (kiln_outputs_new(space->ctx, &outputs) != KILN_OK)
        return;
    static const char *const names[] = {"used.glb", "used.ply", "used.obj", "used.kiln"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *path = workspace_path(space, names[i]);
        kiln_export(space->ctx, solution, &path, 1, NULL, outputs);
    }
    kiln_outputs_free(outputs);
}

kiln_status use_saved(workspace *space, const char *name)
{
    kiln_solution *solution;
    const kiln_status status =
        kiln_solution_load(space->ctx, workspace_path(space, name), &solution);
    if (status != KILN_OK) {
        assert_true(status == KILN_ERR_INPUT || status == KILN_ERR_MEMORY);
        assert_true(!solution && *kiln_context_error(space->ctx));
        return status;
    }
    kiln_scene_facts *facts;
    kiln_check(space->ctx, kiln_solution_scene(solution), &facts);
    kiln_scene_facts_free(facts);
    export_saved(space, solution);
    render_saved(space->ctx, solution);
    kiln_solution_free(solution);
    return status;
}
