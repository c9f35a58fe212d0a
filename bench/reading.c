/* Loads a scene, and prints the CPU seconds and the most bytes that it took. See reading.py. */
#include "kiln/scene.h"

#include <stdio.h>
#include <time.h>

int main(int count, char **arguments)
{
    kiln_context *ctx = kiln_context_new(NULL);
    if (!ctx)
        return 1;
    kiln_scene *scene;
    const clock_t start = clock();
    const kiln_status status = kiln_scene_load(ctx, count > 1 ? arguments[1] : NULL, NULL, &scene);
    if (status == KILN_OK)
        printf("%f %zu\n", (double)(clock() - start) / CLOCKS_PER_SEC,
               kiln_context_peak_memory(ctx));
    else
        fprintf(stderr, "%s\n", kiln_context_error(ctx));
    kiln_scene_free(scene);
    kiln_context_free(ctx);
    return status != KILN_OK;
}
