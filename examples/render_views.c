/* Solves a scene once, and renders views that circle it, one for each picture named:
 *     render_views room.obj front.png back.png */
#include <kiln/kiln.h>

#include <math.h>
#include <stdio.h>

/* Turns the eye about the vertical through its target. */
static void orbit(kiln_camera *camera, double angle)
{
    const double x = camera->eye[0] - camera->look_at[0], z = camera->eye[2] - camera->look_at[2];
    camera->eye[0] = camera->look_at[0] + x * cos(angle) + z * sin(angle);
    camera->eye[2] = camera->look_at[2] + z * cos(angle) - x * sin(angle);
}

static bool render_views(kiln_context *ctx, const kiln_renderer *renderer, char **paths, int count)
{
    kiln_render_options options = {.width = 320, .height = 180, .quality = KILN_QUALITY_DRAFT};
    bool done = kiln_render_frame(ctx, renderer, &options) == KILN_OK;
    for (int i = 0; done && i < count; i++) {
        const char *path = paths[i];
        kiln_image *image;
        done = kiln_render(ctx, renderer, &options, &image) == KILN_OK &&
               kiln_image_write(ctx, image, &path, 1, NULL, NULL) == KILN_OK;
        kiln_image_free(image);
        orbit(&options.camera, 2 * acos(-1) / count);
    }
    return done;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "Usage: render_views SCENE PICTURE...\n");
        return 2;
    }
    kiln_context *ctx = kiln_context_new(NULL);
    if (!ctx)
        return 1;
    const kiln_bake_options options = {.quality = KILN_QUALITY_DRAFT};
    kiln_scene *scene = NULL;
    kiln_solution *solution = NULL;
    kiln_renderer *renderer = NULL;
    const bool done = kiln_scene_load(ctx, argv[1], NULL, &scene) == KILN_OK &&
                      kiln_bake(ctx, scene, &options, &solution) == KILN_OK &&
                      kiln_renderer_from_solution(ctx, solution, &renderer) == KILN_OK &&
                      render_views(ctx, renderer, argv + 2, argc - 2);
    if (!done)
        fprintf(stderr, "%s\n", kiln_context_error(ctx));
    kiln_renderer_free(renderer);
    kiln_solution_free(solution);
    kiln_scene_free(scene);
    kiln_context_free(ctx);
    return !done;
}
