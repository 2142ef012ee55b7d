#include "proto/json/number_text.h"

#include "sim/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_DIGITS = 15,
    MOST_DIGITS = 17
};

/// This defines the text. Saves hold it, so the quick way below must give just the same.
static void format_by_library(double value, char text[EP_NUMBER_TEXT_SIZE])
{
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        ep_format(text, EP_NUMBER_TEXT_SIZE, "%.*g", digits, value);
        if (digits == MOST_DIGITS || strtod(text, NULL) == value) {
            break;
        }
    }
    // A program that embeds this may have set a locale with a decimal comma.
    char *comma = strchr(text, ',');
    if (comma != NULL) {
        *comma = '.';
    }
}

__extension__ typedef unsigned __int128 wide;

/// A value times 10^decimals, which has 17 digits before its point, is exactly `numerator` / 2^shift.
typedef struct scaled {
    wide numerator;
    int shift, decimals;
    uint64_t gap_above, gap_below; ///< Four times the way to where a neighbouring double is nearer, in the same unit.
} scaled;

static scaled scale(double size)
{
    static const uint64_t LEAST_OF_17_DIGITS = 10000000000000000;
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(size, &exponent), 53);
    // A little over log10(2) times the exponent, so that this starts with no more digits than are wanted.
    int decimals = MOST_DIGITS - 2 - exponent * 302 / 1000;
    uint64_t fives = 1;
    for (int i = 0; i < decimals; i++) {
        fives *= 5;
    }
    for (; ((wide)mantissa * fives) >> (53 - exponent - decimals) < LEAST_OF_17_DIGITS; decimals++) {
        fives *= 5;
    }
    return (scaled){.numerator = (wide)mantissa * fives,
                    .shift = 53 - exponent - decimals,
                    .decimals = decimals,
                    .gap_above = 2 * fives,
                    .gap_below = mantissa == (uint64_t)1 << 52 ? fives : 2 * fives};
}

/// The 17 digits, with the last two or the last one rounded away if the value still reads back.
static uint64_t shortest_digits(const scaled *exact)
{
    uint64_t whole = (uint64_t)(exact->numerator >> exact->shift);
    for (uint64_t unit = 100;; unit /= 10) {
        uint64_t lower = whole / unit * unit;
        wide below = exact->numerator - ((wide)lower << exact->shift);
        wide above = ((wide)unit << exact->shift) - below;
        bool rounds_up = above < below || (above == below && lower / unit % 2 == 1);
        if (unit == 1 || (rounds_up ? 4 * above < exact->gap_above : 4 * below < exact->gap_below)) {
            return rounds_up ? lower + unit : lower;
        }
    }
}

static void write_decimal(uint64_t rest, int decimals, char *text)
{
    char digits[EP_NUMBER_TEXT_SIZE];
    int count = 0;
    for (; decimals > 0 && rest % 10 == 0; decimals--) {
        rest /= 10;
    }
    for (; rest > 0 || count <= decimals; rest /= 10) {
        digits[count++] = (char)('0' + rest % 10);
    }
    while (count > 0) {
        if (count == decimals) {
            *text++ = '.';
        }
        *text++ = digits[--count];
    }
    *text = '\0';
}

void ep_format_number(double value, char text[EP_NUMBER_TEXT_SIZE])
{
    double size = fabs(value);
    // Within these the text has no exponent, and 128 bits hold the work. The C library is far slower.
    if (size != 0 && !(size >= 1e-4 && size < 1e14)) {
        format_by_library(value, text);
        return;
    }
    if (signbit(value)) {
        *text++ = '-';
    }
    if (size == 0 && signbit(value)) {
        memcpy(text, "0.0", sizeof "0.0");
    } else if (size == floor(size)) {
        write_decimal((uint64_t)size, 0, text);
    } else if (size < 1e11 && floor(size * 1e4 + 0.5) / 1e4 == size) {
        // It is the nearest double to a decimal of at most 15 digits, as rounded positions are.
        write_decimal((uint64_t)(size * 1e4 + 0.5), 4, text);
    } else {
        scaled exact = scale(size);
        write_decimal(shortest_digits(&exact), exact.decimals, text);
    }
}
