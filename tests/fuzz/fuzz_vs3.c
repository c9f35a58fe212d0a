#include "io/view3d/surfaces.h"
#include "kiln/view_factors.h"
#include "tests/fuzz/harness.h"

enum { MOST_INTEGRATED = 5 }; /* surfaces; larger models are read and cut up, but not integrated */

static void check_factors(kiln_context *ctx, const char *path)
{
    kiln_view_factors *view;
    const kiln_view_factor_options rough = {.tolerance = KILN_COARSEST_TOLERANCE};
    const kiln_status status = kiln_view_factors_of_vs3(ctx, path, &rough, &view);
    assert_true(status == KILN_OK || status == KILN_ERR_INPUT || status == KILN_ERR_NUMERIC);
    for (size_t i = 0; view && i < view->count * view->count; i++)
        assert_true(isfinite(view->factors[i]) && view->factors[i] >= 0);
    kiln_view_factors_free(view);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    workspace *space = fuzz_begin();
    const char *path = workspace_write_bytes(space, "model.vs3", data, size);
    kiln_vs3 model;
    kiln_surfaces surfaces = {0};
    if (!kiln_vs3_read(space->ctx, path, &model) ||
        !kiln_surfaces_of_vs3(space->ctx, path, &model, false, &surfaces))
        assert_int_equal(space->ctx->status, KILN_ERR_INPUT);
    else if (model.surface_count <= MOST_INTEGRATED)
        check_factors(space->ctx, path);
    kiln_surfaces_free(&surfaces);
    kiln_vs3_free(&model);
    fuzz_end(space);
    return 0;
}
