#include "solver/importance/openness.h"

#include "base/memory.h"

#define ALBEDO 0.5

/* A front whose view is less open than the first gives nothing, and past the second it gives 1. */
#define SHUT 0.15
#define OPEN 0.6

enum { SWEEPS = 12 };

/* The sky gives 1. So does a front for as long as it sees enough of the sky or of such fronts, and
 * a back only reflects. The walls of a room keep each other alight. A front that is buried sees
 * mostly backs, and goes out in a few sweeps. */
static float given_by(double openness, bool is_front)
{
    const double t = kiln_clamp((openness - SHUT) / (OPEN - SHUT), 0, 1);
    return (float)(is_front ? t * t * (3 - 2 * t) : ALBEDO * openness);
}

bool kiln_openness_find(kiln_context *ctx, const kiln_world *world, const bool *lines_room,
                        kiln_radiosity *radiosity)
{
    const size_t count = radiosity->patches.count;
    float *given = NULL, *seen = NULL;
    const bool ok = KILN_NEW(ctx, given, count) && KILN_NEW(ctx, seen, count) &&
                    KILN_NEW(ctx, radiosity->irradiance, count) &&
                    KILN_NEW(ctx, radiosity->albedo, count) &&
                    KILN_NEW(ctx, radiosity->lamp_light, count) &&
                    KILN_NEW(ctx, radiosity->caustic_light, count);
    for (int sweep = 0; ok && sweep < SWEEPS; sweep++) {
        for (size_t i = 0; i < count; i++) {
            const size_t side = kiln_cluster_first(&radiosity->patches, i);
            const bool is_front = side % 2 == 0 || lines_room[world->mesh.elements[side / 2].face];
            given[i] = sweep ? given_by(radiosity->irradiance[i].g, is_front) : (float)is_front;
        }
        kiln_transport_apply(&radiosity->transport, given, seen);
        for (size_t i = 0; i < count; i++) {
            radiosity->irradiance[i] = kiln_grey(seen[i] + radiosity->transport.escaped[i]);
            radiosity->albedo[i] = kiln_grey(ALBEDO);
        }
    }
    kiln_free(seen);
    kiln_free(given);
    return ok;
}
