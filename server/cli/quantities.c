#include "server/cli/quantities.h"

#include "epicycle/limits.h"
#include "sim/base/error.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <math.h>
#include <string.h>

bool ep_parse_duration(const char *text, double *seconds, ep_error *error)
{
    static const struct {
        const char *name;
        long double seconds;
    } UNITS[] = {{"", 1}, {"s", 1}, {"ms", 0.001L}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"y", 31557600}};
    char *unit = NULL;
    // The extra digits keep 1.1h at exactly 3,960 s, which is a whole tick rather than a hair more.
    long double number = strtold(text, &unit);
    bool is_decimal = unit > text && strspn(text, "0123456789.eE+-") >= (size_t)(unit - text) && text[0] != '-';
    for (size_t i = 0; is_decimal && i < EP_COUNT(UNITS); i++) {
        if (strcmp(unit, UNITS[i].name) == 0) {
            *seconds = UNITS[i].seconds == 1 ? strtod(text, NULL) : (double)(number * UNITS[i].seconds);
            return *seconds <= EP_MAX_TIME ||
                   EP_INVALID(error, "", "%s is past the end of time, at %.0e s", text, EP_MAX_TIME);
        }
    }
    return EP_INVALID(error, "", "\"%s\" is no duration; write seconds or use a unit, as in 90, 1.5h, 30d or 2y", text);
}

bool ep_duration_option(const ep_arguments *arguments, const char *name, double *seconds, ep_error *error)
{
    const char *text = ep_given(arguments, name);
    return text == NULL || ep_parse_duration(text, seconds, error) || EP_WITHIN(error, "--%s", name);
}

bool ep_number_option(const ep_arguments *arguments, const char *name, double most, double *number, ep_error *error)
{
    const char *text = ep_given(arguments, name);
    char *rest = "";
    if (text != NULL) {
        *number = strtod(text, &rest);
    }
    return (*rest == '\0' && *number >= 0 && *number <= most) ||
           EP_INVALID(error, "", "it must be a number from 0 to %g", most) || EP_WITHIN(error, "--%s", name);
}

bool ep_parse_size(const char *text, const char *option, double *bytes, ep_error *error)
{
    static const char *const UNITS[][2] = {{"", "B"}, {"kB", "KiB"}, {"MB", "MiB"}, {"GB", "GiB"}, {"TB", "TiB"}};
    // Whoever writes less than this with no unit has left the unit out.
    static const double LEAST_BARE_SIZE = 1e6;
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; i < 2 * EP_COUNT(UNITS) && number > 0 && number < 1e15; i++) {
        size_t power = i / 2;
        if (ep_text_equal_ignoring_case(unit + (*unit == ' '), UNITS[power][i % 2])) {
            *bytes = ceil(number * pow(i % 2 ? 1024 : 1000, (double)power));
            return *unit != '\0' || number >= LEAST_BARE_SIZE ||
                   EP_INVALID(error, option, "%s would be only that many bytes; give a unit, as in %sGB", text, text);
        }
    }
    *bytes = 0;
    return strcmp(text, "all") == 0 ||
           EP_INVALID(error, option, "\"%s\" is no size; write one such as 500MB or 20GiB, or all", text);
}
