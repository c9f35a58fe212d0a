#include "solver/gauss_seidel.h"

#include "base/memory.h"
#include "base/vec.h"
#include "solver/anderson.h"

#include <string.h>

enum { MOST_SWEEPS = 400 };
#define ROUNDING 1e-6 /* of the radiosity: sweeps in float cannot settle closer than this */

static double power_of(const kiln_system *system, const kiln_rgb *radiosity)
{
    double power = 0;
    for (size_t i = 0; i < system->transport->count * system->set_count; i++)
        power += system->transport->areas[i / system->set_count] * kiln_rgb_mean(radiosity[i]);
    return power;
}

/* Leaves the new values in `radiosity` and, as doubles, in `result`. Returns the power moved. */
static double sweep(const kiln_system *system, kiln_rgb *radiosity, double *result,
                    double *residual)
{
    const size_t sets = system->set_count;
    double moved = 0;
    for (size_t patch = 0; patch < system->transport->count; patch++) {
        const double area = system->transport->areas[patch], weight = sqrt(area);
        for (size_t set = 0, i = patch * sets; set < sets; set++, i++) {
            const kiln_rgb arriving =
                kiln_transport_gather(system->transport, patch, radiosity + set, sets);
            const kiln_rgb next =
                kiln_rgb_add(system->source[i], kiln_rgb_mul(system->albedo[patch], arriving));
            const kiln_rgb step = kiln_rgb_sub(next, radiosity[i]);
            radiosity[i] = next;
            memcpy(result + 3 * i, (double[3]){next.r, next.g, next.b}, 3 * sizeof *result);
            memcpy(residual + 3 * i, (double[3]){weight * step.r, weight * step.g, weight * step.b},
                   3 * sizeof *residual);
            moved += area * (fabsf(step.r) + fabsf(step.g) + fabsf(step.b)) / 3;
        }
    }
    return moved;
}

bool kiln_gauss_seidel(kiln_context *ctx, const kiln_system *system, double tolerance,
                       kiln_rgb *radiosity, kiln_convergence *convergence)
{
    const size_t count = system->transport->count * system->set_count;
    const double emitted = power_of(system, system->source);
    memcpy(radiosity, system->source, count * sizeof *radiosity);
    *convergence = (kiln_convergence){.converged = emitted == 0};
    kiln_anderson mixer;
    double *result = NULL;
    bool ok = kiln_anderson_open(ctx, 3 * count, &mixer) && KILN_NEW(ctx, result, 3 * count);
    while (ok && !convergence->converged && convergence->sweeps < MOST_SWEEPS) {
        for (size_t i = 0; convergence->sweeps > 0 && i < count; i++)
            radiosity[i] = kiln_rgb_from(result + 3 * i);
        const double moved = sweep(system, radiosity, result, mixer.residual);
        convergence->sweeps++;
        convergence->residual = moved / emitted;
        convergence->converged = moved <= kiln_clamp(ROUNDING * power_of(system, radiosity),
                                                     tolerance * emitted, 0.02 * emitted);
        kiln_anderson_mix(&mixer, result);
        ok = kiln_progress(ctx, 1);
    }
    for (size_t i = 0; i < count; i++) /* mixing can overshoot where the light is faint */
        radiosity[i] = kiln_rgb_max(radiosity[i], system->source[i]);
    kiln_free(result);
    kiln_anderson_free(&mixer);
    return ok;
}
