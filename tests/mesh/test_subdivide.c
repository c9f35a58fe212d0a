#include "base/memory.h"
#include "mesh/adjacency.h"
#include "mesh/refine/subdivide.h"
#include "tests/support/check.h"
#include "tests/support/drafts.h"

static const kiln_triangle_budget unlimited = {SIZE_MAX, NULL};

/* It has borders, walls, edges with four faces, slivers, and twins under the box. */
static void furnish(draft *d)
{
    draft_floor(d, 0, 0, 0, 4, 3, 1);
    draft_box(d, V(1, 0, 1), V(1, 0, 0), V(0, 0.5, 0), V(0, 0, 0.1));
    draft_sheet(d, V(3, -1, 0.5), V(0, 2, 0), V(0, 0, 2), 1);
    draft_repair(d);
}

static uint32_t *subdivide(draft *d, double longest, const kiln_triangle_budget *budget)
{
    float *limits = kiln_alloc(d->ctx, d->mesh.element_count, sizeof *limits);
    for (size_t i = 0; i < d->mesh.element_count; i++)
        limits[i] = (float)(longest * d->scale);
    uint32_t *ancestors = kiln_subdivide(d->ctx, &d->mesh, limits, budget);
    assert_non_null(ancestors);
    kiln_free(limits);
    return ancestors;
}

static void bisect_at_random(draft *d, const kiln_triangle_budget *budget)
{
    float *need = kiln_alloc(d->ctx, d->mesh.element_count, sizeof *need);
    for (size_t i = 0; i < d->mesh.element_count; i++)
        need[i] = (float)draft_random(d, -2, 1);
    uint32_t *parents = kiln_bisect(d->ctx, &d->mesh, need, NULL, budget);
    assert_non_null(parents);
    kiln_free(parents);
    kiln_free(need);
}

static void find_edges_again(draft *d)
{
    kiln_edges_free(&d->edges);
    assert_true(kiln_edges_find(d->ctx, &d->mesh, &d->edges));
}

DRAFT_TEST(splitting_keeps_area_borders_and_walls, 6)
{
    furnish(d);
    const double area = draft_area(d, KILN_NONE), open = draft_open_length(d);
    const double walled = draft_walled_length(d, 0, 0);
    assert_true(walled > 0);
    kiln_free(subdivide(d, 0.4, &unlimited));
    for (int round = 0; round < 3; round++)
        bisect_at_random(d, &unlimited);
    find_edges_again(d);
    assert_near(draft_area(d, KILN_NONE), area, 1e-6);
    assert_near(draft_open_length(d), open, 1e-6); /* a crack would add to it */
    assert_near(draft_walled_length(d, 0, 0), walled, 1e-6);
}

DRAFT_TEST(the_radial_cycles_that_were_carried_link_as_fresh_ones_do, 6)
{
    furnish(d);
    kiln_free(subdivide(d, 0.5, &unlimited));
    bisect_at_random(d, &unlimited);
    kiln_free(subdivide(d, 0.15, &unlimited));
    bisect_at_random(d, &unlimited);
    kiln_mesh bare = d->mesh;
    bare.radial_next = NULL;
    uint32_t *carried = kiln_adjacency_find(d->ctx, &d->mesh),
             *fresh = kiln_adjacency_find(d->ctx, &bare);
    assert_memory_equal(carried, fresh, 6 * bare.element_count * sizeof *fresh);
    kiln_free(fresh);
    kiln_free(carried);
}

DRAFT_TEST(no_edge_stays_over_the_limit_and_pieces_stay_in_their_face, 4)
{
    furnish(d);
    kiln_mesh old;
    assert_true(kiln_mesh_copy(d->ctx, &d->mesh, &old));
    uint32_t *ancestors = subdivide(d, 0.2, &unlimited);
    for (size_t i = 0; i < d->mesh.element_count; i++) {
        assert_true(kiln_element_longest_edge(&d->mesh, i) <= 0.2 * d->scale * (1 + 1e-6));
        assert_int_equal(d->mesh.elements[i].face, old.elements[ancestors[i]].face);
    }
    kiln_free(ancestors);
    kiln_mesh_free(&old);
}

DRAFT_TEST(a_budget_is_used_but_never_passed, 4)
{
    furnish(d);
    kiln_free(subdivide(d, 0.01, &(kiln_triangle_budget){500, NULL}));
    assert_in_range(d->mesh.element_count, 450, 500);
    bisect_at_random(d, &(kiln_triangle_budget){600, NULL});
    assert_in_range(d->mesh.element_count, 550, 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(splitting_keeps_area_borders_and_walls),
        context_test(the_radial_cycles_that_were_carried_link_as_fresh_ones_do),
        context_test(no_edge_stays_over_the_limit_and_pieces_stay_in_their_face),
        context_test(a_budget_is_used_but_never_passed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
