#include "tests/support/expect.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Criterion runs each test in a process of its own.
static char present_case[512];

void in_case(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(present_case, sizeof present_case, format, values);
    va_end(values);
}

void fail_at(const char *file, int line, const char *format, ...)
{
    char message[4096];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    cr_assert_fail("%s:%d: %s%s%s", file, line, present_case, present_case[0] != '\0' ? ": " : "", message);
    abort();
}

void expect_true_at(const char *file, int line, const char *what, bool holds)
{
    if (!holds) {
        fail_at(file, line, "%s is false", what);
    }
}

void expect_near_at(const char *file, int line, const char *what, double actual, double wanted, double tolerance)
{
    if (!(actual == wanted || fabs(actual - wanted) <= tolerance)) {
        fail_at(file, line, "%s is %.17g, not %.17g within %g", what, actual, wanted, tolerance);
    }
}

void expect_between_at(const char *file, int line, const char *what, double actual, double low, double high)
{
    if (!(actual >= low && actual <= high)) {
        fail_at(file, line, "%s is %.17g, not from %.12g to %.12g", what, actual, low, high);
    }
}

void expect_vector_at(const char *file, int line, const char *what, ep_vec3 actual, ep_vec3 wanted, double tolerance)
{
    if (!(ep_distance(actual, wanted) <= tolerance)) {
        fail_at(file, line, "%s is (%.17g, %.17g, %.17g), which is %g from (%.17g, %.17g, %.17g), not within %g", what,
                actual.x, actual.y, actual.z, ep_distance(actual, wanted), wanted.x, wanted.y, wanted.z, tolerance);
    }
}

void expect_text_at(const char *file, int line, const char *actual, const char *wanted, bool is_whole)
{
    if (actual == NULL || (is_whole ? strcmp(actual, wanted) != 0 : strstr(actual, wanted) == NULL)) {
        fail_at(file, line, "wanted %s \"%s\", and got \"%s\"", is_whole ? "exactly" : "text with", wanted,
                actual != NULL ? actual : "(nothing)");
    }
}
