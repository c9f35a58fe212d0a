#include "light/sources/spherical_triangle.h"
#include "tests/support/check.h"

enum { STEPS = 200 };

/* The mean cosine with +Z over a grid of samples, times the solid angle. */
static double projected_solid_angle(const kiln_vec3 corners[3], double *solid_angle)
{
    double sum = 0;
    for (int row = 0; row < STEPS; row++)
        for (int column = 0; column < STEPS; column++) {
            kiln_uv at;
            *solid_angle = kiln_spherical_triangle_sample(
                corners, (kiln_vec3){0}, (row + 0.5) / STEPS, (column + 0.5) / STEPS, &at);
            sum += kiln_unit(kiln_interpolate(corners, at)).z;
        }
    return sum * *solid_angle / (STEPS * STEPS);
}

/* It covers a quarter of the unit disc when seen from above. */
static void an_octant_has_an_eighth_of_the_sphere(void **state)
{
    (void)state;
    double solid_angle;
    const kiln_vec3 corners[3] = {{1, 0, 0}, {0, 2, 0}, {0, 0, 5}};
    assert_near(projected_solid_angle(corners, &solid_angle), KILN_PI / 4, 1e-4);
    assert_near(solid_angle, KILN_PI / 2, 1e-12);
}

/* A rectangle of a by b at a height of 1 over one of its corners has the form factor
 * (g(a, b) + g(b, a)) / (2 pi), with g as here. */
static double corner_term(double a, double b)
{
    return a / hypot(1, a) * atan(b / hypot(1, a));
}

static void a_long_thin_strip_gives_its_form_factor_from_any_first_corner(void **state)
{
    (void)state;
    const double length = 20, width = 0.01;
    const kiln_vec3 strip[4] = {
        {-length, 0, 1}, {length, 0, 1}, {length, width, 1}, {-length, width, 1}};
    const double exact = corner_term(length, width) + corner_term(width, length);
    for (int first = 0; first < 4; first++) {
        const kiln_vec3 one[3] = {strip[first], strip[(first + 1) % 4], strip[(first + 2) % 4]};
        const kiln_vec3 other[3] = {one[0], strip[(first + 3) % 4], one[2]};
        double solid_angle;
        assert_near(projected_solid_angle(one, &solid_angle) +
                        projected_solid_angle(other, &solid_angle),
                    exact, 2e-3 * exact);
    }
}

static void a_triangle_seen_edge_on_is_left_to_the_caller(void **state)
{
    (void)state;
    const kiln_vec3 corners[3] = {{1, 0, 0}, {1, 1, 0}, {2, 0, 0}};
    kiln_uv at;
    assert_near(kiln_spherical_triangle_sample(corners, (kiln_vec3){0}, 0.5, 0.5, &at), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_octant_has_an_eighth_of_the_sphere),
        cmocka_unit_test(a_long_thin_strip_gives_its_form_factor_from_any_first_corner),
        cmocka_unit_test(a_triangle_seen_edge_on_is_left_to_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
