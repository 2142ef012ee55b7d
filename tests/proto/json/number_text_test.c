#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/json/number_text.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

static void expect_as_the_library(double value)
{
    char wanted[400];
    char actual[EP_NUMBER_TEXT_SIZE];
    int digits = 15;
    do {
        (void)snprintf(wanted, sizeof wanted, "%.*g", digits++, value);
    } while (strtod(wanted, NULL) != value);
    ep_format_number(value, actual);
    REQUIRE(strcmp(actual, wanted) == 0, "%a is written as %s, and not %s", value, actual, wanted);
}

static void expect_with_neighbours(double value)
{
    expect_as_the_library(value);
    expect_as_the_library(-nextafter(value, 0));
    expect_as_the_library(nextafter(value, INFINITY));
}

Test(number_text, it_is_what_the_c_library_writes)
{
    for (int exponent = -20; exponent < 60; exponent++) {
        expect_with_neighbours(ldexp(1, exponent));
        expect_with_neighbours(pow(10, exponent));
    }
    ep_random random = {.seed = 1};
    for (int i = 0; i < 50000; i++) {
        double value = scaled_between(&random, 1e-5, 1e16);
        double unit = pow(10, floor(between(&random, 0, 12)));
        expect_as_the_library(value);
        expect_with_neighbours(ceil(value * unit) / unit);
        // These end in a 5, and so can be a tie.
        expect_as_the_library(ceil(value) + ldexp(floor(between(&random, 0, 64)), -(int)between(&random, 1, 16)));
    }
}
