#include "proto/json/jsonc.h"

#include <iconv.h>
#include <string.h>

/// What cannot be converted ends the text with a byte that the UTF-8 check refuses, so the error has its line.
static void put_converted(const uint8_t *bytes, size_t size, const char *encoding, ep_bytes *out)
{
    // Two bytes of UTF-16 make at most three of UTF-8.
    size_t room = size / 2 * 3;
    EP_RESERVE(out, out->count + room + 1);
    char *source = (char *)bytes;
    char *destination = (char *)out->items + out->count;
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool is_whole = iconv(converter, &source, &size, &destination, &room) != (size_t)-1;
    iconv_close(converter);
    out->count = (size_t)((uint8_t *)destination - out->items);
    if (!is_whole) {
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

void ep_put_as_utf8(const uint8_t *bytes, size_t size, ep_bytes *out)
{
    // JSON and Lua start with an ASCII character, so UTF-16 shows even without its mark.
    bool is_big_endian = size >= 2 && (bytes[0] == 0 || (bytes[0] == 0xfe && bytes[1] == 0xff));
    if (is_big_endian || (size >= 2 && (bytes[1] == 0 || (bytes[0] == 0xff && bytes[1] == 0xfe)))) {
        put_converted(bytes, size, is_big_endian ? "UTF-16BE" : "UTF-16LE", out);
    } else {
        ep_put_bytes(out, bytes, size);
    }
}

void ep_jsonc_to_json(const uint8_t *bytes, size_t size, ep_bytes *out)
{
    size_t start = out->count;
    ep_put_as_utf8(bytes, size, out);
    if (out->count > start) {
        uint8_t *text = out->items + start;
        if (starts(text, out->items + out->count, "\xef\xbb\xbf")) {
            memset(text, ' ', 3);
        }
        blank_extras(text, out->items + out->count);
    }
}
