#include "sim/base/text.h"

#include "sim/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SUGGESTION = 64
};

char *ep_text_copy(const char *text)
{
    if (text == NULL) {
        return NULL;
    }
    size_t size = strlen(text) + 1;
    return memcpy(ep_allocate(size), text, size);
}

void ep_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, size, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= size) {
        out[length < 0 ? 0 : ep_utf8_prefix(out, size - 1)] = '\0';
    }
}

/// The length of the character at `bytes`, or 0 if it is malformed, overlong, a surrogate or out of range.
static size_t character_length(const unsigned char *bytes, size_t size)
{
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > size) {
        return 0;
    }
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code >= SMALLEST[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

size_t ep_utf8_prefix(const char *text, size_t size)
{
    size_t valid = 0;
    for (size_t length = 1; valid < size && length > 0; valid += length) {
        length = character_length((const unsigned char *)text + valid, size - valid);
    }
    return valid;
}

bool ep_text_has_control(const char *text)
{
    for (; *text != '\0'; text++) {
        if ((unsigned char)*text < ' ' || *text == 0x7f) {
            return true;
        }
    }
    return false;
}

static int folded(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool ep_text_equal_ignoring_case(const char *a, const char *b)
{
    while (*a != '\0' && folded(*a) == folded(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

bool ep_text_contains_ignoring_case(const char *text, const char *part)
{
    for (;; text++) {
        size_t same = 0;
        while (part[same] != '\0' && folded(text[same]) == folded(part[same])) {
            same++;
        }
        if (part[same] == '\0' || text[same] == '\0') {
            return part[same] == '\0';
        }
    }
}

char *ep_text_lower(char *text)
{
    for (char *letter = text; *letter != '\0'; letter++) {
        *letter = (char)folded(*letter);
    }
    return text;
}

const char *ep_text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool ep_parse_id(const char *text, uint64_t *id)
{
    *id = 0;
    for (; ep_is_digit(*text) && *id <= INT64_MAX / 10; text++) {
        *id = *id * 10 + (uint64_t)(*text - '0');
    }
    return *text == '\0' && *id > 0 && *id <= INT64_MAX;
}

ep_id_text ep_id_as_text(uint64_t id)
{
    ep_id_text written = {0};
    size_t length = 1;
    for (uint64_t rest = id / 10; rest > 0; rest /= 10) {
        length++;
    }
    for (; length > 0; id /= 10) {
        written.text[--length] = (char)('0' + id % 10);
    }
    return written;
}

const char *ep_parse_integer(const char *text, int64_t *value)
{
    int64_t sign = *text == '-' ? -1 : 1;
    const char *digits = text + (sign < 0);
    *value = 0;
    for (text = digits; ep_is_digit(*text) && text - digits < 15; text++) {
        *value = *value * 10 + sign * (*text - '0');
    }
    return text > digits && !ep_is_digit(*text) ? text : NULL;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/// Optimal string alignment distance, ignoring case: swapping two neighbours is one edit, as it is one slip in typing.
/// `b` is at most LONGEST_SUGGESTION bytes.
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    size_t rows[3][LONGEST_SUGGESTION + 1] = {0};
    for (size_t j = 0; j <= length; j++) {
        rows[0][j] = j;
    }
    size_t i = 1;
    for (; a[i - 1] != '\0'; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            row[j] = smaller(replaced, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) && folded(a[i - 2]) == folded(b[j - 1])) {
                row[j] = smaller(row[j], rows[(i - 2) % 3][j - 2] + 1);
            }
        }
    }
    return rows[(i - 1) % 3][length];
}

/// The length of the accented Latin letter that `text` starts with, or 0. It is one character, or one and its marks.
static size_t accented(const unsigned char *text, bool *has_marks)
{
    size_t length = text[0] >= 0xc3 && text[0] <= 0xc9 && text[1] != 0 ? 2 : text[0] != 0;
    size_t letter = length;
    while (length > 0 && text[length] == 0xcc && text[length + 1] != 0) {
        length += 2;
    }
    *has_marks |= length > letter;
    return length > 1 ? length : 0;
}

/// Whether two words may look the same, where one has its accents as marks of their own, as some editors save them.
static bool look_alike(const char *a, const char *b)
{
    bool has_marks[2] = {false, false};
    while (*a != '\0' || *b != '\0') {
        size_t first = accented((const unsigned char *)a, &has_marks[0]);
        size_t second = accented((const unsigned char *)b, &has_marks[1]);
        if ((first > 0) != (second > 0) || (first == 0 && folded(*a) != folded(*b))) {
            return false;
        }
        a += first > 0 ? first : 1;
        b += second > 0 ? second : 1;
    }
    return has_marks[0] != has_marks[1];
}

void ep_suggest(ep_suggestion *suggestion, const char *candidate)
{
    size_t length = strlen(suggestion->word);
    if (length > LONGEST_SUGGESTION || strlen(candidate) > LONGEST_SUGGESTION) {
        return;
    }
    bool is_alike = look_alike(suggestion->word, candidate);
    size_t distance = is_alike ? 0 : edit_distance(suggestion->word, candidate);
    bool is_start = length >= 3 && ep_text_after(candidate, suggestion->word) != NULL;
    bool is_close = is_start || (distance <= 1 + length / 6 && distance < length);
    if (is_close && (suggestion->hint[0] == '\0' || distance < suggestion->distance)) {
        suggestion->distance = distance;
        ep_format(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"%s?", candidate,
                  is_alike ? ", whose accents are encoded differently" : "");
    }
}

bool ep_parse_triple(const char *text, char separator, int64_t limit, int64_t values[3])
{
    for (int i = 0; i < 3; i++) {
        text = ep_parse_integer(text, &values[i]);
        if (text == NULL || *text++ != (i < 2 ? separator : '\0') || values[i] > limit || values[i] < -limit) {
            return false;
        }
    }
    return true;
}

void ep_make_printable(char *text)
{
    size_t length = strlen(text);
    for (size_t i = ep_utf8_prefix(text, length); i < length; i += ep_utf8_prefix(text + i, length - i)) {
        text[i] = '?';
    }
    for (; *text != '\0'; text++) {
        // U+0080 to U+009F are controls too.
        if ((unsigned char)text[0] == 0xc2 && (unsigned char)text[1] < 0xa0) {
            text[0] = text[1] = '?';
        } else if ((unsigned char)*text < ' ' || *text == 0x7f) {
            *text = '?';
        }
    }
}

ep_printable ep_printable_of(const char *format, ...)
{
    ep_printable line;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    ep_make_printable(line.text);
    return line;
}
