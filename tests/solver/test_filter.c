#include "base/memory.h"
#include "base/sampler.h"
#include "mesh/nodes.h"
#include "solver/filter/filter.h"
#include "tests/support/check.h"
#include "tests/support/drafts.h"

/* On a floor from 0 to 1, with a shadow's edge across its middle. */
static double true_light(kiln_vec3 point)
{
    return point.x < 0.505 ? 0.2 : 1;
}

typedef struct {
    double rms, worst;
} errors;

/* Filters that light, with even noise of the given deviation, and returns what is left of it. */
static errors filter_floor(draft *d, double deviation)
{
    draft_floor(d, 0, 0, 0, 1, 1, 64);
    draft_repair(d);
    kiln_solution solution = {.mesh = d->mesh, .group_count = 1};
    solution.nodes = kiln_nodes_find(d->ctx, &d->model, &d->mesh, &solution.node_count);
    const size_t count = solution.node_count;
    kiln_noisy_light light = {0};
    double *truth = kiln_alloc(d->ctx, count, sizeof *truth);
    assert_non_null(solution.nodes);
    assert_non_null(truth);
    assert_true(KILN_NEW(d->ctx, solution.irradiance, count * KILN_LAYER_COUNT));
    assert_true(kiln_noisy_light_open(d->ctx, &solution, &light));
    for (size_t corner = 0; corner < 6 * d->mesh.element_count; corner++) {
        const uint32_t node = solution.nodes[corner];
        truth[node] = true_light(draft_vertex(d, d->mesh.elements[corner / 6].vertex[corner % 3]));
        light.irradiance[node] =
            kiln_grey((float)(truth[node] + sqrt(3) * draft_random(d, -deviation, deviation)));
        light.variance[node] = (float)(deviation * deviation);
    }
    assert_true(kiln_filter_add(d->ctx, &light, 0.002, KILN_LAYER_DIRECT, &solution));
    errors left = {0};
    for (size_t node = 0; node < count; node++) {
        const double error =
            kiln_node_irradiance(&solution, node, 1u << KILN_LAYER_DIRECT).g - truth[node];
        left.rms = hypot(left.rms, error / sqrt((double)count));
        left.worst = kiln_max(left.worst, fabs(error));
    }
    kiln_noisy_light_free(&light);
    kiln_free(truth);
    kiln_free(solution.irradiance);
    kiln_free(solution.nodes);
    return left;
}

DRAFT_TEST(light_without_noise_passes_unchanged, 2)
{
    assert_near(filter_floor(d, 0).worst, 0, 1e-6);
}

/* A blur over one neighbour would be off by a quarter of the step, 0.2, at the edge. */
DRAFT_TEST(noise_is_halved_and_an_edge_stays_sharp, 3)
{
    const errors left = filter_floor(d, 0.02);
    assert_near(left.rms, 0, 0.01);
    assert_near(left.worst, 0, 0.08);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(light_without_noise_passes_unchanged),
        context_test(noise_is_halved_and_an_edge_stays_sharp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
