#include "base/memory.h"
#include "mesh/repair/job.h"
#include "mesh/smooth.h"
#include "tests/support/check.h"

enum { MOST_FACES = 64 };

/* A prism about Z. Faces 3 i and 3 i + 1 are side i, and face 3 i + 2 is a slice of the top. */
static kiln_model prism(kiln_context *ctx, uint32_t sides, uint32_t groups[MOST_FACES])
{
    kiln_model model = {.position_count = 2 * sides + 1, .face_count = 3 * sides};
    model.positions = kiln_alloc(ctx, model.position_count, sizeof *model.positions);
    model.faces = kiln_alloc(ctx, model.face_count, sizeof *model.faces);
    model.positions[2 * sides] = (kiln_vec3){0, 0, 3};
    for (uint32_t i = 0; i < sides; i++) {
        const double angle = 2 * KILN_PI * i / sides;
        const uint32_t a = 2 * i, b = 2 * ((i + 1) % sides);
        model.positions[a] = (kiln_vec3){cos(angle), sin(angle), 0};
        model.positions[a + 1] = (kiln_vec3){cos(angle), sin(angle), 3};
        const uint32_t faces[3][3] = {{a, b, b + 1}, {a, b + 1, a + 1}, {a + 1, b + 1, 2 * sides}};
        for (int k = 0; k < 3; k++) {
            model.faces[3 * i + k] =
                (kiln_face){.position = {faces[k][0], faces[k][1], faces[k][2]},
                            .normal = {KILN_NONE, KILN_NONE, KILN_NONE}};
            groups[3 * i + k] = 1;
        }
    }
    return model;
}

static void assert_radial(const kiln_model *model, size_t face, double sign)
{
    for (int i = 0; i < 3; i++) {
        const kiln_vec3 at = model->positions[model->faces[face].position[i]];
        assert_true(model->faces[face].normal[i] < model->normal_count);
        assert_near(kiln_distance(model->normals[model->faces[face].normal[i]],
                                  (kiln_vec3){sign * at.x, sign * at.y, 0}),
                    0, 1e-12);
    }
}

static void a_cylinder_gets_radial_normals_and_keeps_its_rim(void **state)
{
    uint32_t groups[MOST_FACES];
    kiln_model model = prism(*state, 8, groups);
    assert_true(kiln_smooth_normals(*state, &model, groups));
    for (size_t face = 0; face < model.face_count; face++)
        if (face % 3 == 2)
            assert_int_equal(model.faces[face].normal[0], KILN_NONE);
        else
            assert_radial(&model, face, 1);
    kiln_model_free(&model);
}

static void a_flipped_face_blends_in_and_keeps_its_side(void **state)
{
    uint32_t groups[MOST_FACES];
    kiln_model model = prism(*state, 8, groups);
    model.faces[0].position[0] = 2;
    model.faces[0].position[1] = 0;
    assert_true(kiln_smooth_normals(*state, &model, groups));
    assert_radial(&model, 0, -1);
    assert_radial(&model, 1, 1);
    assert_radial(&model, 3, 1);
    assert_int_equal(kiln_stated_front(&model, 0), 0); /* so that repair may still turn it */
    kiln_model_free(&model);
}

static void sharp_edges_and_the_borders_of_groups_stay_sharp(void **state)
{
    uint32_t groups[MOST_FACES];
    kiln_model nut = prism(*state, 6, groups);
    assert_true(kiln_smooth_normals(*state, &nut, groups));
    assert_int_equal(nut.normal_count, 0);
    kiln_model_free(&nut);

    kiln_model pencil = prism(*state, 12, groups);
    for (uint32_t face = 0; face < pencil.face_count; face++)
        groups[face] = face / 3 % 3;
    assert_true(kiln_smooth_normals(*state, &pencil, groups));
    assert_int_equal(pencil.normal_count, 0);
    kiln_model_free(&pencil);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_cylinder_gets_radial_normals_and_keeps_its_rim),
        context_test(a_flipped_face_blends_in_and_keeps_its_side),
        context_test(sharp_edges_and_the_borders_of_groups_stay_sharp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
