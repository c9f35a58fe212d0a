/* Renders views that circle a saved solution, one for each picture named:
 *     kiln bake room.obj -o room.kiln
 *     render_views room.kiln front.png back.png */
#include <kiln/kiln.h>

#include <stdio.h>

static bool render_views(kiln_context *ctx, const kiln_renderer *renderer, char **paths, int count)
{
    kiln_render_options options = {.width = 320, .height = 180, .quality = KILN_QUALITY_DRAFT};
    kiln_turntable turntable;
    bool done = kiln_turntable_plan(ctx, renderer, &options, &turntable) == KILN_OK;
    for (int i = 0; done && i < count; i++) {
        const char *path = paths[i];
        kiln_image *image;
        options.camera = kiln_turntable_camera(&turntable, (double)i / count);
        done = kiln_render(ctx, renderer, &options, &image) == KILN_OK &&
               kiln_image_write(ctx, image, &path, 1, NULL, NULL) == KILN_OK;
        kiln_image_free(image);
    }
    return done;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "Usage: render_views SOLUTION PICTURE...\n");
        return 2;
    }
    kiln_context *ctx = kiln_context_new(NULL);
    if (!ctx)
        return 1;
    kiln_solution *solution = NULL;
    kiln_renderer *renderer = NULL;
    const bool done = kiln_solution_load(ctx, argv[1], &solution) == KILN_OK &&
                      kiln_renderer_from_solution(ctx, solution, &renderer) == KILN_OK &&
                      render_views(ctx, renderer, argv + 2, argc - 2);
    if (!done)
        fprintf(stderr, "%s\n", kiln_context_error(ctx));
    kiln_renderer_free(renderer);
    kiln_solution_free(solution);
    kiln_context_free(ctx);
    return !done;
}
