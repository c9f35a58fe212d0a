/* Rays and solids in four dimensions. */
#include "base/sampler.h"
#include "tests/support/check.h"
#include "tracer/hyper/solid.h"

static const kiln_shape shapes[] = {
    {.kind = KILN_SHAPE_SPHERE, .radius = 1},
    {.kind = KILN_SHAPE_CYLINDER, .points = {{0, -2, 0, 0}, {0, 2, 0, 0}}, .radius = 0.5},
    {.kind = KILN_SHAPE_BOX, .points = {{-1, -0.5, -0.75, -1.5}, {1, 0.5, 0.75, 1.5}}},
    {.kind = KILN_SHAPE_PLANE, .points = {{0, 0, 0, 0}, {0, 0, 0, 1}}, .radius = 2},
};

enum { BALL, CYLINDER, BOX, PLANE, SHAPES };

static kiln_solid placed(int shape, kiln_transform transform)
{
    kiln_solid solid;
    assert_true(kiln_solid_make(&shapes[shape], &transform, 0, &solid));
    return solid;
}

static double distance_to(int shape, kiln_vec4 origin, kiln_vec4 direction)
{
    const kiln_solid solid = placed(shape, kiln_transform_identity());
    return kiln_solid_distance(&solid, &(kiln_ray4){origin, direction});
}

static kiln_vec4 random_point(uint64_t *random, double reach)
{
    kiln_vec4 point;
    for (int k = 0; k < KILN_AXES; k++)
        point.at[k] = reach * (2 * kiln_random(random) - 1);
    return point;
}

/* A turn in each of the six planes, and a shift. */
static kiln_transform random_motion(uint64_t *random)
{
    kiln_transform motion = kiln_transform_identity();
    for (int i = 0; i < KILN_AXES; i++) {
        for (int j = 0; j < i; j++) {
            const double angle = 2 * KILN_PI * kiln_random(random);
            kiln_transform turn = kiln_transform_identity();
            turn.axes[i][i] = turn.axes[j][j] = cos(angle);
            turn.axes[i][j] = sin(angle);
            turn.axes[j][i] = -sin(angle);
            motion = kiln_transform_compose(&turn, &motion);
        }
        motion.origin[i] = kiln_random(random);
    }
    return motion;
}

static void distances_follow_from_the_definitions(void **state)
{
    (void)state;
    const kiln_vec4 down_w = {{0, 0, 0, -1}}, down_y = {{0, -1, 0, 0}};
    assert_near(distance_to(BALL, (kiln_vec4){{0.2, 0.4, 0.4, 5}}, down_w), 5 - 0.8, 1e-12);
    assert_near(distance_to(BALL, (kiln_vec4){{0, 0, 0, 0.5}}, down_w), 1.5, 1e-12);
    assert_near(distance_to(CYLINDER, (kiln_vec4){{0, 1.9, 0.3, 5}}, down_w), 5 - 0.4, 1e-12);
    assert_near(distance_to(CYLINDER, (kiln_vec4){{0.2, 5, 0.2, 0.2}}, down_y), 3, 1e-12);
    assert_true(isinf(distance_to(CYLINDER, (kiln_vec4){{0.3, 5, 0.3, 0.3}}, down_y)));
    assert_true(isinf(distance_to(CYLINDER, (kiln_vec4){{0, 2.1, 0, 5}}, down_w)));
    assert_near(distance_to(BOX, (kiln_vec4){{0.9, 0.4, 0.7, 5}}, down_w), 3.5, 1e-12);
    assert_true(isinf(distance_to(BOX, (kiln_vec4){{0.9, 0.4, 0.8, 5}}, down_w)));
    assert_near(distance_to(PLANE, (kiln_vec4){{1.9, -1.9, 1.9, 5}}, down_w), 5, 1e-12);
    assert_true(isinf(distance_to(PLANE, (kiln_vec4){{0, 0, 0, -5}}, down_w)));
}

static void hits_and_normals_do_not_change_under_rotations(void **state)
{
    (void)state;
    uint64_t random = 1;
    int hits = 0;
    for (int i = 0; i < 2000; i++) {
        const kiln_transform motion = random_motion(&random);
        const kiln_solid still = placed(i % SHAPES, kiln_transform_identity());
        const kiln_solid moved = placed(i % SHAPES, motion);
        kiln_ray4 ray = {.origin = random_point(&random, 3)};
        ray.direction = kiln_sub4(random_point(&random, 0.7), ray.origin);
        kiln_ray4 turned = ray;
        kiln_transform_point(&motion, turned.origin.at);
        kiln_transform_vector(&motion, turned.direction.at);
        const double before = kiln_solid_distance(&still, &ray);
        const double after = kiln_solid_distance(&moved, &turned);
        assert_true(!isinf(before) == !isinf(after));
        if (isinf(before))
            continue;
        hits++;
        assert_near(after, before, 1e-9);
        int side;
        kiln_vec4 normal = kiln_solid_normal(&still, kiln_ray4_at(&ray, before), &side);
        kiln_transform_vector(&motion, normal.at);
        const double cosine =
            kiln_dot4(normal, kiln_solid_normal(&moved, kiln_ray4_at(&turned, after), &side));
        assert_near(i % SHAPES == PLANE ? fabs(cosine) : cosine, 1, 1e-9);
    }
    assert_true(hits > 1000);
}

/* The eyes lie in, beside and before the solids, which are stretched and sheared. */
static void a_span_holds_just_the_rays_that_hit(void **state)
{
    (void)state;
    uint64_t random = 2;
    int bounded = 0;
    for (int i = 0; i < 2000; i++) {
        kiln_transform motion = random_motion(&random);
        motion.axes[0][1] += 0.5;
        const kiln_solid solid = placed(i % SHAPES, motion);
        kiln_ray4 ray = {.origin = random_point(&random, i % 3 ? 3 : 1)};
        ray.direction = kiln_sub4(random_point(&random, 1), ray.origin);
        const kiln_vec4 sweep = random_point(&random, 4);
        const kiln_span span = kiln_solid_span(&solid, &ray, sweep, (kiln_span){-1, 1});
        bounded += span.low > -1 && span.low < span.high && span.high < 1;
        for (int k = -100; k <= 100; k++) {
            const double s = k / 100.0;
            const kiln_ray4 swept = {ray.origin, kiln_add_scaled4(ray.direction, sweep, s)};
            assert_true((s >= span.low && s <= span.high) ==
                        !isinf(kiln_solid_distance(&solid, &swept)));
        }
    }
    assert_true(bounded > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_follow_from_the_definitions),
        cmocka_unit_test(hits_and_normals_do_not_change_under_rotations),
        cmocka_unit_test(a_span_holds_just_the_rays_that_hit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
