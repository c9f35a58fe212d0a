#include "mesh/flush/rounding.h"

#include <float.h>

/* Doubles hold the powers of ten exactly up to the 22nd. printf's %g gives six digits, and a file
 * whose numbers are all shorter has only been spared their zeros. */
enum { MOST_DECIMALS = 22, FEWEST_DIGITS = 6 };

static double power_of_ten(int exponent)
{
    static const double powers[MOST_DECIMALS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return exponent < 0 ? 1 / powers[-exponent] : powers[exponent];
}

/* Both the division and the reading of a decimal round correctly, so they agree. */
static bool is_written_with(double x, int decimals)
{
    const double power = power_of_ten(decimals < 0 ? -decimals : decimals);
    if (decimals < 0)
        return rint(x / power) * power == x;
    return decimals == MOST_DECIMALS || fabs(x) * power > 0x1p52 || rint(x * power) / power == x;
}

/* The decimals that so many significant digits leave to `x`. */
static int decimals_for(double x, int digits)
{
    return (int)kiln_min(digits - 1 - floor(log10(fabs(x))), MOST_DECIMALS);
}

static double half_step(kiln_rounding rounding, double x)
{
    const int decimals = decimals_for(x, rounding.digits);
    return power_of_ten(-(decimals < rounding.decimals ? decimals : rounding.decimals)) / 2;
}

kiln_rounding kiln_rounding_of(const kiln_vec3 *positions, size_t count)
{
    kiln_rounding rounding = {0, FEWEST_DIGITS, true};
    for (size_t i = 0; i < 3 * count; i++) {
        const double x = kiln_component(positions[i / 3], (int)(i % 3));
        while (!is_written_with(x, rounding.decimals))
            rounding.decimals++;
        /* Most often its size and the decimals alone show that it has no more digits. */
        while (rounding.digits <= DBL_DIG &&
               fabs(x) >= power_of_ten(rounding.digits - rounding.decimals) &&
               !is_written_with(x, decimals_for(x, rounding.digits)))
            rounding.digits++;
    }
    const double least = power_of_ten(-rounding.decimals) / 2;
    for (size_t i = 0; i < 3 * count && rounding.is_single; i++) {
        const double x = kiln_component(positions[i / 3], (int)(i % 3));
        const double error = fabs(x - (float)x) / 1.001; /* x itself is off its decimal */
        rounding.is_single = error <= least || error <= half_step(rounding, x);
    }
    return rounding;
}

/* A float that was turned into place errs by a share of the largest coordinate. */
kiln_vec3 kiln_rounding_at(kiln_rounding rounding, kiln_vec3 point)
{
    const double largest = kiln_max(fabs(point.x), kiln_max(fabs(point.y), fabs(point.z)));
    const double single = rounding.is_single ? FLT_EPSILON * largest : 0;
    return (kiln_vec3){half_step(rounding, point.x) + single, half_step(rounding, point.y) + single,
                       half_step(rounding, point.z) + single};
}
