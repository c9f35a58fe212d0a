#include "solver/linear/system.h"

#include "base/vec.h"

#define ROUNDING 1e-6 /* of the radiosity: sweeps in float cannot settle closer than this */

double kiln_system_power(const kiln_system *system, const kiln_rgb *radiosity)
{
    double power = 0;
    for (size_t i = 0; i < system->transport->count * system->group_count; i++)
        power += system->transport->areas[i / system->group_count] * kiln_rgb_mean(radiosity[i]);
    return power;
}

void kiln_convergence_record(kiln_convergence *convergence, const kiln_system *system,
                             const kiln_rgb *radiosity, double residual_norm, double tolerance)
{
    const double emitted = kiln_system_power(system, system->source);
    convergence->residuals[convergence->sweeps++] = (float)(residual_norm / emitted);
    convergence->converged =
        residual_norm <= kiln_clamp(ROUNDING * kiln_system_power(system, radiosity),
                                    tolerance * emitted, 0.02 * emitted);
}
