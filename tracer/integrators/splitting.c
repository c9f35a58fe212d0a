#include "tracer/integrators/splitting.h"

#include "tracer/wavefront/paths.h"

#define SPLITS 0.02f /* a path with less throughput follows one lobe only */
#define FADES 0.002f /* and one that carries less than this may end */

enum { DEEPEST = 48 };

void kiln_split_specular(kiln_wavefront *wave, const kiln_path_state *path,
                         const kiln_surface *surface)
{
    if (path->depth >= DEEPEST)
        return;
    kiln_specular_sample lobes[KILN_SPECULAR_LOBES];
    const size_t count = kiln_specular_lobes(&wave->renderer->world, surface->hit, &surface->point,
                                             path->ray.direction, &path->media, lobes);
    if (kiln_peak_throughput(path) >= SPLITS && path->blur == 0 && kiln_wavefront_has_room(wave)) {
        for (unsigned i = 0; i < count; i++)
            kiln_wavefront_bounce(wave, path, surface, i, &lobes[i], 1);
        return;
    }
    float carried[KILN_SPECULAR_LOBES], total = 0;
    for (size_t i = 0; i < count; i++)
        total += carried[i] =
            kiln_rgb_peak(kiln_rgb_mul(path->throughput, lobes[i].weight)) / path->eta_scale;
    const float range = fmaxf(total, FADES);
    double draw = kiln_sample_pair(path->sample, KILN_USE_CHOICE).u * range;
    for (unsigned i = 0; i < count; draw -= carried[i++])
        if (draw < carried[i]) {
            kiln_wavefront_bounce(wave, path, surface, i, &lobes[i], carried[i] / range);
            return;
        }
}
