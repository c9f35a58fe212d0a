/* A bake for one picture or for some probes spends its effort on the spaces that they see. */
#pragma once

#include "kiln/bake.h"
#include "solver/importance/importance.h"

/* Narrows a viewer's importance to the focus, if there is one. Everything keeps a little, and so is
 * still lit: a mirror or a long chain of bounces may show it. */
bool kiln_importance_focus(kiln_context *ctx, const kiln_world *world,
                           const kiln_radiosity *radiosity, kiln_bake_focus focus,
                           kiln_importance *importance);
