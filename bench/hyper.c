/* Times a smoky picture of a 4-D scene, 1000 by 1000, against a brute-force march along each view
 * ray. The march takes one sample in every eighth pixel each way, and its time is scaled to the
 * whole picture. Times are CPU seconds on one thread.
 *
 * Usage: bench_hyper examples/hyper/tesseract.scene */
#include "image/image.h"
#include "kiln/kiln.h"
#include "tests/support/march.h"
#include "tracer/hyper/picture.h"
#include "tracer/wavefront/renderer.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 1000, STRIDE = 8 };

static void need(const kiln_context *ctx, bool ok)
{
    if (ok)
        return;
    fprintf(stderr, "%s\n", kiln_context_error(ctx));
    exit(1);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void compare(const kiln_gaze *gaze, const kiln_image *fast, double fast_seconds, double step)
{
    double difference = 0, total = 0;
    const double start = cpu_seconds();
    for (int y = STRIDE / 2; y < SIDE; y += STRIDE)
        for (int x = STRIDE / 2; x < SIDE; x += STRIDE) {
            const float slow = kiln_luminance(march_pixel(gaze, x + 0.5, y + 0.5, step));
            difference += fabsf(slow - kiln_luminance(kiln_image_pixel(fast, y * SIDE + x)));
            total += slow;
        }
    const double seconds = (cpu_seconds() - start) * STRIDE * STRIDE;
    printf("march, %3.0f steps across %7.2f s  %4.0f times as long; pictures differ by %.1f%%\n",
           2 / step, seconds, seconds / fast_seconds, 100 * difference / total);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: bench_hyper SCENE\n");
        return 2;
    }
    kiln_context *ctx = kiln_context_new(&(kiln_context_options){.threads = 1});
    if (!ctx)
        return 1;
    kiln_scene *scene;
    need(ctx, kiln_scene_load(ctx, argv[1], &(kiln_scene_options){.allows_4d = true}, &scene) ==
                  KILN_OK);
    if (!kiln_scene_is_4d(scene)) {
        fprintf(stderr, "%s is not a 4-D scene\n", argv[1]);
        return 1;
    }
    kiln_renderer *renderer;
    kiln_image *image;
    kiln_gaze gaze;
    kiln_render_options options = {.width = SIDE, .height = SIDE};
    const double start = cpu_seconds();
    need(ctx, kiln_renderer_from_scene(ctx, scene, &renderer) == KILN_OK);
    need(ctx, kiln_render_frame(ctx, renderer, &options) == KILN_OK);
    need(ctx, kiln_render(ctx, renderer, &options, &image) == KILN_OK);
    const double seconds = cpu_seconds() - start;
    printf("Kiln                    %7.2f s  %.2f samples per pixel\n", seconds,
           image->mean_samples);
    need(ctx, kiln_gaze_of(ctx, scene, renderer->space, &options, &gaze));
    compare(&gaze, image, seconds, gaze.step); /* Kiln's longest step; it takes less in thin rods */
    compare(&gaze, image, seconds, gaze.step / 4);
    kiln_image_free(image);
    kiln_renderer_free(renderer);
    kiln_scene_free(scene);
    kiln_context_free(ctx);
    return 0;
}
