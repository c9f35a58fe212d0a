#include "base/memory.h"
#include "base/sampler.h"
#include "solver/transport/form_factors.h"
#include "solver/transport/hemicube.h"
#include "tests/support/props.h"
#include "visibility/raster/item_buffer.h"

/* Howell's catalogue, C-11 and C-14: the opposite and the adjoining faces of a cube. */
#define OPPOSITE 0.19982490
#define ADJOINING 0.20004378

static void the_delta_form_factors_sum_to_one(void **state)
{
    (void)state;
    for (int size = 2; size <= 128; size *= 4) {
        double top = 0, side = 0;
        for (int i = 0; i < size * size; i++) {
            top += kiln_delta_form_factor(size, true, i % size, i / size);
            side +=
                i / size < size / 2 ? kiln_delta_form_factor(size, false, i % size, i / size) : 0;
        }
        assert_near(top + 4 * side, 1, 1e-12);
        assert_near(top, 0.55412642, 1e-8);
    }
    /* Cohen and Greenberg's formulas at a pixel's centre, (0.255, 0.495). */
    const double kernel = 1e-4 / (KILN_PI * pow(1 + 0.255 * 0.255 + 0.495 * 0.495, 2));
    assert_near(kiln_delta_form_factor(200, true, 125, 50) / kernel, 1, 1e-4);
    assert_near(kiln_delta_form_factor(200, false, 125, 50) / kernel, 0.495, 1e-4);
}

/* The form factor from all that faces up at y = 0 to all that faces `normal` at or above `height`,
 * with what comes by glass and mirrors, in green. Each side is a patch. */
static double factor_from_floor(props *p, kiln_vec3 normal, double height, bool by_rays)
{
    kiln_context *ctx = p->space->ctx;
    props_open_world(p);
    const kiln_mesh *mesh = &p->world.mesh;
    enum { MOST = 64 };
    const size_t count = 2 * mesh->element_count;
    assert_true(count <= MOST);
    kiln_cluster shapes[MOST];
    uint32_t indices[MOST + 1] = {0}, rays[MOST];
    double areas[MOST], heights[MOST];
    kiln_rgb is_target[MOST];
    for (uint32_t i = 0; i < count; i++) {
        areas[i] = kiln_element_area(mesh, i / 2);
        shapes[i] = (kiln_cluster){.normal = kiln_side_normal(mesh, i), .area = areas[i]};
        heights[i] = kiln_element_centre(mesh, i / 2).y + p->scene->model.origin.y;
        is_target[i] =
            kiln_grey(kiln_dot(shapes[i].normal, normal) > 0.9 && heights[i] > height - 0.01);
        indices[i + 1] = i + 1;
        rays[i] = 4096;
    }
    const kiln_clusters patches = {count, shapes, indices, {indices, indices}, areas};
    kiln_transport transport;
    assert_true(by_rays ? kiln_form_factors_by_rays(ctx, &p->world, &patches, rays, 1, &transport)
                        : kiln_form_factors_by_hemicubes(ctx, &p->world, &patches, rays,
                                                         (kiln_hemicube_options){16, 32}, 1,
                                                         &transport));
    double factor = 0;
    for (size_t i = 0; i < count; i++)
        if (shapes[i].normal.y > 0.9 && fabs(heights[i]) < 0.01)
            factor += areas[i] * kiln_transport_gather(&transport, i, is_target, 1).g;
    kiln_transport_free(&transport);
    props_close(p);
    return factor;
}

static void the_faces_of_a_cube_have_their_closed_form_factors(void **state)
{
    for (int i = 0; i < 2; i++) {
        props p = props_open(*state);
        props_box(&p, "grey", V(0, 0, 0), V(1, 1, 1));
        assert_near(factor_from_floor(&p, i ? V(0, -1, 0) : V(0, 0, 1), 0, false),
                    i ? OPPOSITE : ADJOINING, 0.002);
    }
}

static props facing_squares(workspace *space, const char *between)
{
    props p = props_open(space);
    props_level(&p, "grey", 0, 0.5);
    props_level(&p, "grey", 1, 0.5);
    props_level(&p, between, 0.5, 0.6);
    return p;
}

static void a_screen_blocks_and_a_pane_tints(void **state)
{
    props p = facing_squares(*state, "grey");
    assert_near(factor_from_floor(&p, V(0, -1, 0), 1, false), 0, 0);
    p = facing_squares(*state, "film");
    assert_near(factor_from_floor(&p, V(0, -1, 0), 1, false), 0.81 * OPPOSITE, 0.006);
}

static void veils_and_cut_outs_let_their_share_through(void **state)
{
    const uint8_t quarter_solid[4] = {255, 0, 0, 0};
    write_png_row(*state, "holes.png", 4, 1, quarter_solid);
    workspace_write(*state, "more.mtl", "newmtl veil\nd 0.25\nnewmtl lace\nmap_d holes.png\n");
    for (int trial = 0; trial < 4; trial++) {
        props p = props_open(*state);
        props_level(&p, "grey", 0, 0.5);
        props_level(&p, "grey", 1, 0.5);
        fprintf(p.file,
                "mtllib more.mtl\nusemtl %s\nv -1 .5 -1\nv -1 .5 1\nv 1 .5 1\nv 1 .5 -1\n"
                "vt 0 0\nvt 0 1\nvt 37 1\nvt 37 0\nf -4/1 -3/2 -2/3 -1/4\n",
                trial / 2 ? "lace" : "veil");
        assert_near(factor_from_floor(&p, V(0, -1, 0), 1, trial % 2), 0.75 * OPPOSITE, 0.007);
    }
}

static void a_floor_sees_itself_in_a_mirror(void **state)
{
    props p = props_open(*state);
    props_level(&p, "grey", 0, 0.5);
    props_level(&p, "brass", 0.5, 0.6);
    assert_near(factor_from_floor(&p, V(0, 1, 0), 0, false), 0.6 * OPPOSITE, 0.006);
}

static void culling_changes_no_pixel(void **state)
{
    enum { SIZE = 12 };
    props p = props_open(*state);
    props_box(&p, "grey", V(-4, -4, -4), V(4, 4, 4));
    for (int i = 0; i < 6; i++)
        props_ball(&p, "grey", kiln_scale(kiln_spiral_direction(i, 6), 2.5), 0.9, 8);
    props_open_world(&p);
    kiln_raster_bvh bvh;
    kiln_zbuffer culled, whole;
    assert_true(kiln_raster_bvh_open(p.space->ctx, p.scene, &p.world.mesh, &bvh));
    assert_true(kiln_zbuffer_open(p.space->ctx, SIZE, SIZE, KILN_ZBUFFER_ITEMS, &culled));
    assert_true(kiln_zbuffer_open(p.space->ctx, SIZE, SIZE, KILN_ZBUFFER_ITEMS, &whole));
    for (int trial = 0; trial < 40; trial++) {
        const kiln_projection view = kiln_projection_perspective(
            kiln_scale(kiln_spiral_direction(trial * 7 % 40, 40), 0.09 * trial),
            kiln_frame_about(kiln_spiral_direction(trial, 40)), 1, 1, 1e-7);
        kiln_item_buffer_draw(&bvh, &view, 0, &culled);
        kiln_zbuffer_clear(&whole);
        for (uint32_t i = 0; i < p.world.mesh.element_count; i++) {
            kiln_clip corners[3];
            for (int k = 0; k < 3; k++)
                corners[k] = kiln_project_point(
                    &view, p.world.mesh.positions[p.world.mesh.elements[i].vertex[k]]);
            kiln_zbuffer_draw(&whole, corners, i, NULL, NULL);
        }
        for (int i = 0; i < SIZE * SIZE; i++)
            assert_int_equal(culled.items[i] / 2, whole.items[i]);
    }
    kiln_zbuffer_free(&whole);
    kiln_zbuffer_free(&culled);
    kiln_raster_bvh_free(&bvh);
    props_close(&p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_delta_form_factors_sum_to_one),
        workspace_test(the_faces_of_a_cube_have_their_closed_form_factors),
        workspace_test(a_screen_blocks_and_a_pane_tints),
        workspace_test(veils_and_cut_outs_let_their_share_through),
        workspace_test(a_floor_sees_itself_in_a_mirror),
        workspace_test(culling_changes_no_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
