/* Times a 1280x720 preview of Crytek Sponza with each kind of shadow, after loading, against one
 * sample of Whitted's method. Times are the least CPU time of a few runs, on one thread.
 *
 * Usage: bench_raster DATA_FOLDER */
#include "kiln/kiln.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { RUNS = 3 };

static double seconds_for(kiln_context *ctx, const kiln_scene *scene, kiln_method method,
                          kiln_shadows shadows)
{
    const kiln_render_options options = {
        .method = method,
        .camera = {true, true, .eye = {110, 20, -3}, .look_at = {0, 35, -3}, .fov = 60},
        .samples = 1,
        .shadows = shadows};
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        kiln_renderer *renderer;
        kiln_image *image = NULL;
        const clock_t start = clock();
        if ((method == KILN_METHOD_RASTER
                 ? kiln_renderer_for_raster(ctx, scene, NULL, &renderer)
                 : kiln_renderer_from_scene(ctx, scene, &renderer)) == KILN_OK)
            kiln_render(ctx, renderer, &options, &image);
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
        kiln_renderer_free(renderer);
        if (!image)
            return NAN;
        kiln_image_free(image);
    }
    return least;
}

static bool measure(kiln_context *ctx, const kiln_scene *scene)
{
    static const char *const names[] = {"map", "planar", "volume", "none"};
    const double traced = seconds_for(ctx, scene, KILN_METHOD_WHITTED, KILN_SHADOWS_NONE);
    printf("whitted, with its repairs and rays  %.3f s\n", traced);
    for (kiln_shadows shadows = 0; shadows <= KILN_SHADOWS_NONE; shadows++) {
        const double drawn = seconds_for(ctx, scene, KILN_METHOD_RASTER, shadows);
        if (isnan(traced + drawn))
            return false;
        printf("raster, --shadows %-17s %.3f s, %.1f times as fast\n", names[shadows], drawn,
               traced / drawn);
    }
    return true;
}

int main(int count, char **arguments)
{
    if (count != 2) {
        fputs("usage: bench_raster DATA_FOLDER\n", stderr);
        return 2;
    }
    kiln_context *ctx = kiln_context_new(&(kiln_context_options){.threads = 1});
    if (!ctx)
        return 1;
    char path[4096];
    snprintf(path, sizeof path, "%s/scenes/crytek-sponza/sponza.obj", arguments[1]);
    const kiln_scene_options sunny = {.has_sun = true, .sun = {0.35, 1, 0.12}};
    kiln_scene *scene;
    const bool ok = kiln_scene_load(ctx, path, &sunny, &scene) == KILN_OK && measure(ctx, scene);
    if (!ok)
        fprintf(stderr, "%s\n", kiln_context_error(ctx));
    kiln_scene_free(scene);
    kiln_context_free(ctx);
    return !ok;
}
