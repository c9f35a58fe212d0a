/* Where the power on the patches comes from, and where it ends. */
#pragma once

#include "solver/radiosity/radiosity.h"

bool kiln_balance_find(kiln_context *ctx, const kiln_world *world, const kiln_radiosity *radiosity,
                       kiln_energy_balance *balance);
