#include "sim/math/elementary.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

enum {
    DRAWS = 200000
};

/// In units of the last place of the double nearest to `truth`.
static double error_in_ulp(double value, long double truth)
{
    double nearest = fabs((double)truth);
    return (double)(fabsl(value - truth) / (nextafter(nearest, INFINITY) - nearest));
}

static void expect_within_2_ulp(const char *name, double x, double value, long double truth)
{
    REQUIRE(error_in_ulp(value, truth) <= 2, "%s(%a) is off by %g ulp", name, x, error_in_ulp(value, truth));
}

static double signed_between(ep_random *random, double low, double high)
{
    double size = scaled_between(random, low, high);
    return between(random, 0, 1) < 0.5 ? -size : size;
}

Test(elementary, sine_and_cosine_are_within_2_ulp_even_beside_their_zeros)
{
    ep_random random = {.seed = 1};
    for (int i = 0; i < DRAWS; i++) {
        double x = i % 4 == 0 ? (i + 1) * (EP_PI / 2) : signed_between(&random, i % 4 == 1 ? 1e-300 : 1e-3, 1e6);
        expect_within_2_ulp("sin", x, ep_sincos_of(x).sin, sinl(x));
        expect_within_2_ulp("cos", x, ep_sincos_of(x).cos, cosl(x));
    }
}

Test(elementary, degrees_are_exact_at_right_angles)
{
    static const double SINES[] = {0, 1, 0, -1};
    for (int quarter = -400; quarter <= 400; quarter++) {
        EXPECT_EQUAL(ep_sincos_deg(90.0 * quarter).sin, SINES[(quarter + 400) % 4]);
        EXPECT_EQUAL(ep_sincos_deg(90.0 * quarter).cos, SINES[(quarter + 401) % 4]);
    }
    EXPECT_NEAR(ep_sincos_deg(30 + 360e6).sin, 0.5, 2e-16);
}

Test(elementary, the_arctangent_is_within_2_ulp_in_every_quadrant)
{
    ep_random random = {.seed = 2};
    for (int i = 0; i < DRAWS; i++) {
        double y = signed_between(&random, 1e-30, 1e30);
        double x = y * signed_between(&random, i % 2 ? 1e-20 : 0.1, i % 2 ? 1e20 : 10);
        expect_within_2_ulp("atan2", y / x, ep_atan2(y, x), atan2l(y, x));
    }
    EXPECT_EQUAL(ep_atan2(0, 0), 0);
    EXPECT_EQUAL(ep_atan2(0, -1), EP_PI);
    EXPECT_EQUAL(ep_atan2(-3, 0), -EP_PI / 2);
}

Test(elementary, exponentials_are_within_2_ulp)
{
    ep_random random = {.seed = 3};
    for (int i = 0; i < DRAWS; i++) {
        double x = signed_between(&random, i % 2 ? 1e-30 : 0.01, 700);
        expect_within_2_ulp("exp", x, ep_exp(x), expl(x));
        expect_within_2_ulp("expm1", x, ep_expm1(x), expm1l(x));
    }
    EXPECT_EQUAL(ep_exp(1e4), INFINITY);
    EXPECT_EQUAL(ep_exp(-1e4), 0);
    EXPECT_EQUAL(ep_expm1(-1e4), -1);
}

Test(elementary, logarithms_and_cube_roots_are_within_2_ulp)
{
    ep_random random = {.seed = 4};
    for (int i = 0; i < DRAWS; i++) {
        double x = i % 2 ? scaled_between(&random, 1e-300, 1e300) : between(&random, 0.01, 4);
        double small = signed_between(&random, i % 2 ? 1e-30 : 0.01, 0.999);
        expect_within_2_ulp("log", x, ep_log(x), logl(x));
        expect_within_2_ulp("log1p", x, ep_log1p(x), log1pl(x));
        expect_within_2_ulp("log1p", small, ep_log1p(small), log1pl(small));
        expect_within_2_ulp("asinh", -x, ep_asinh(-x), asinhl(-x));
        expect_within_2_ulp("cbrt", -x, ep_cbrt(-x), cbrtl(-x));
    }
}
