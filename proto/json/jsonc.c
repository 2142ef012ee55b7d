#include "proto/json/jsonc.h"

#include <string.h>

/// A lone surrogate comes out as bytes that the UTF-8 check refuses, on its own line.
static void put_utf8(ep_bytes *out, uint32_t code)
{
    static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    EP_PUSH(out, (uint8_t)(LEADS[extra] | code >> (6 * extra)));
    while (extra-- > 0) {
        EP_PUSH(out, (uint8_t)(0x80 | (code >> (6 * extra) & 0x3f)));
    }
}

static uint32_t unit_at(const uint8_t *bytes, bool is_big_endian)
{
    return (uint32_t)bytes[!is_big_endian] << 8 | bytes[is_big_endian];
}

static void put_utf16(const uint8_t *bytes, size_t size, bool is_big_endian, ep_bytes *out)
{
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = unit_at(bytes + i, is_big_endian);
        uint32_t low = i + 3 < size ? unit_at(bytes + i + 2, is_big_endian) : 0;
        if (code >> 10 == 0x36 && low >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            i += 2;
        }
        put_utf8(out, code);
    }
    if (size % 2 != 0) {
        EP_PUSH(out, 0xff);
    }
}

static bool starts(const uint8_t *text, const uint8_t *end, const char *mark)
{
    return (size_t)(end - text) >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

static bool is_line_end(uint8_t letter)
{
    return letter == '\n' || letter == '\r';
}

/// Where the comment that starts at `text` ends. That is `text` itself if none starts there, or if it never ends.
static uint8_t *comment_end(uint8_t *text, uint8_t *end)
{
    bool is_block = starts(text, end, "/*");
    if (!is_block && !starts(text, end, "//")) {
        return text;
    }
    uint8_t *next = text + 2;
    while (next < end && !(is_block ? starts(next, end, "*/") : is_line_end(*next))) {
        next++;
    }
    return !is_block ? next : next < end ? next + 2 : text;
}

static uint8_t *text_end(uint8_t *quote, const uint8_t *end)
{
    uint8_t *next = quote + 1;
    while (next < end && *next != '"' && !is_line_end(*next)) {
        next += *next == '\\' && next + 1 < end ? 2 : 1;
    }
    return next + (next < end);
}

static uint8_t *blank(uint8_t *next, const uint8_t *end)
{
    for (; next < end; next++) {
        *next = is_line_end(*next) ? *next : ' ';
    }
    return next;
}

static void blank_extras(uint8_t *next, uint8_t *end)
{
    uint8_t *comma = NULL;
    uint8_t previous = '[';
    while (next < end) {
        uint8_t *after = *next == '/' ? comment_end(next, end) : next;
        if (*next == '/' && after == next) {
            return; // The syntax check will stop here too.
        }
        next = blank(next, after);
        if (next == end || *next == '/') {
            continue;
        }
        if (*next > ' ') {
            if (comma != NULL && (*next == ']' || *next == '}')) {
                *comma = ' ';
            }
            comma = *next == ',' && previous != '[' && previous != '{' ? next : NULL;
            previous = *next;
        }
        next = *next == '"' ? text_end(next, end) : next + 1;
    }
}

void ep_jsonc_to_json(const uint8_t *bytes, size_t size, ep_bytes *out)
{
    size_t start = out->count;
    // JSON starts with an ASCII character, so UTF-16 shows even without its mark.
    bool is_big_endian = size >= 2 && (bytes[0] == 0 || (bytes[0] == 0xfe && bytes[1] == 0xff));
    if (is_big_endian || (size >= 2 && (bytes[1] == 0 || (bytes[0] == 0xff && bytes[1] == 0xfe)))) {
        put_utf16(bytes, size, is_big_endian, out);
    } else {
        ep_put_bytes(out, bytes, size);
    }
    if (out->count > start) {
        uint8_t *text = out->items + start;
        if (starts(text, out->items + out->count, "\xef\xbb\xbf")) {
            memset(text, ' ', 3);
        }
        blank_extras(text, out->items + out->count);
    }
}
