#include "solver/linear/system.h"

#include "base/vec.h"

#define ROUNDING 1e-6 /* of the radiosity: sweeps in float cannot settle closer than this */

/* A sealed white cavity with a crack can take hundreds of sweeps to settle, and lights nothing.
 * With mixing, a room of albedo 0.95 takes about 30. */
enum { MOST_LOCAL_SWEEPS = 80 };

double kiln_system_power(const kiln_system *system, const kiln_rgb *radiosity)
{
    double power = 0;
    for (size_t i = 0; i < system->transport->count * system->group_count; i++)
        power += system->transport->areas[i / system->group_count] * kiln_rgb_mean(radiosity[i]);
    return power;
}

double kiln_local_residual(kiln_rgb step, kiln_rgb radiosity, kiln_rgb albedo)
{
    const double own = kiln_rgb_mean(radiosity), moved = kiln_residual_norm(1, step);
    return moved > ROUNDING * own && own > 0
               ? kiln_min(moved / (own * kiln_max(1 - kiln_rgb_peak(albedo), 0.05)), 1)
               : 0;
}

void kiln_convergence_record(kiln_convergence *convergence, const kiln_system *system,
                             const kiln_rgb *radiosity, double residual_norm, double local,
                             double tolerance)
{
    const double emitted = kiln_system_power(system, system->source);
    convergence->residuals[convergence->sweeps++] = (float)(residual_norm / emitted);
    convergence->converged =
        (local <= tolerance || convergence->sweeps >= MOST_LOCAL_SWEEPS) &&
        residual_norm <= kiln_clamp(ROUNDING * kiln_system_power(system, radiosity),
                                    tolerance * emitted, 0.02 * emitted);
}
