// Assertions that print both values when they fail. A NaN fails each of them.
#pragma once

#include <criterion/criterion.h>

#include "sim/math/vector.h"

#define PLACE __FILE__, __LINE__

void expect_near_at(const char *file, int line, const char *what, double actual, double wanted, double tolerance);
void expect_between_at(const char *file, int line, const char *what, double actual, double low, double high);
void expect_vector_at(const char *file, int line, const char *what, ep_vec3 actual, ep_vec3 wanted, double tolerance);
void expect_text_at(const char *file, int line, const char *actual, const char *wanted, bool is_whole);
void expect_true_at(const char *file, int line, const char *what, bool holds);

#define EXPECT(...) expect_true_at(PLACE, #__VA_ARGS__, __VA_ARGS__)
#define EXPECT_NEAR(actual, wanted, tolerance) expect_near_at(PLACE, #actual, actual, wanted, tolerance)
#define EXPECT_EQUAL(actual, wanted) expect_near_at(PLACE, #actual, (double)(actual), (double)(wanted), 0)
#define EXPECT_BETWEEN(actual, low, high) expect_between_at(PLACE, #actual, (double)(actual), low, high)
#define EXPECT_VECTOR(actual, wanted, tolerance) expect_vector_at(PLACE, #actual, actual, wanted, tolerance)
#define EXPECT_TEXT(actual, wanted) expect_text_at(PLACE, actual, wanted, true)
#define EXPECT_CONTAINS(actual, part) expect_text_at(PLACE, actual, part, false)

/// Ends the test with a message unless `holds`.
#define REQUIRE(holds, ...) ((holds) ? (void)0 : fail_at(PLACE, __VA_ARGS__))
__attribute__((format(printf, 3, 4), noreturn)) void fail_at(const char *file, int line, const char *format, ...);

/// Says which case a loop is on. Any later failure starts with it.
__attribute__((format(printf, 1, 2))) void in_case(const char *format, ...);

static inline ep_vec3 vec(double x, double y, double z)
{
    return (ep_vec3){x, y, z};
}
