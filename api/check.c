#include "kiln/check.h"

#include "base/memory.h"
#include "measure/scene_facts.h"

kiln_status kiln_check(kiln_context *ctx, const kiln_scene *scene, kiln_scene_facts **out)
{
    kiln_enter(ctx);
    const bool ok = KILN_NEW(ctx, *out, 1) && kiln_scene_inspect(ctx, scene, *out);
    return KILN_LEAVE_WITH(ctx, ok, out, kiln_scene_facts_free);
}

void kiln_scene_facts_free(kiln_scene_facts *facts)
{
    if (!facts)
        return;
    kiln_free(facts->cameras);
    kiln_free(facts->point_lamps);
    kiln_free(facts->materials);
    kiln_free(facts);
}
