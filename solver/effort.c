#include "solver/effort.h"

#include "base/vec.h"
#include "solver/tune.h"

#define PLAIN_ROOM 20.0 /* its importance */

kiln_effort kiln_effort_for(kiln_quality quality, double importance, size_t elements)
{
    const double detail = quality == KILN_QUALITY_DRAFT   ? 0.3
                          : quality == KILN_QUALITY_FINAL ? 3.5
                                                          : 1;
    const double rooms = pow(kiln_max(importance / PLAIN_ROOM, 1), 0.75);
    const double cells = detail * TUNE(CELLS, 3000) * rooms;
    const double added = detail * (TUNE(TRIS, 54000) * rooms + 2 * (double)elements);
    const double room_left =
        kiln_max(detail * 760000 - (double)elements, 0.5 * detail * (double)elements);
    return (kiln_effort){
        .patches = detail * TUNE(PATCHES, 1000) * rooms,
        .patch_rays = TUNE(PATCHRAYS, 384) * sqrt(detail),
        .cells = cells,
        .rays = TUNE(RAYS, 2000) * cells * sqrt(detail) + 20 * detail * (double)elements,
        .beams = TUNE(BEAMS, 2000) * cells * sqrt(detail),
        .noise = TUNE(NOISE, 0.01) / sqrt(detail),
        .triangles = elements + (size_t)kiln_min(added, room_left),
    };
}
