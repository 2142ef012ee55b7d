#include "proto/json/jsonc.h"

#include <string.h>

static void put_code_point(uint32_t code, ep_bytes *out)
{
    static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
    int followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    EP_PUSH(out, (uint8_t)(LEADS[followers] | code >> 6 * followers));
    while (followers-- > 0) {
        EP_PUSH(out, (uint8_t)(0x80 | (code >> 6 * followers & 0x3f)));
    }
}

static uint32_t next_unit(ep_reader *in, bool is_big_endian)
{
    uint32_t unit = (uint32_t)ep_get_uint(in, 2);
    return is_big_endian ? (unit >> 8 | unit << 8) & 0xffff : unit;
}

/// What cannot be converted ends the text with a byte that the UTF-8 check refuses, so the error has its line.
static void put_utf16(ep_reader in, bool is_big_endian, ep_bytes *out)
{
    enum {
        HIGH_SURROGATE = 0xd800,
        LOW_SURROGATE = 0xdc00,
        PAYLOAD = 0x3ff
    };
    while (in.left > 0) {
        uint32_t code = next_unit(&in, is_big_endian);
        bool is_sound = (code & ~(uint32_t)PAYLOAD) != LOW_SURROGATE;
        if ((code & ~(uint32_t)PAYLOAD) == HIGH_SURROGATE) {
            uint32_t low = next_unit(&in, is_big_endian);
            is_sound = (low & ~(uint32_t)PAYLOAD) == LOW_SURROGATE;
            code = 0x10000 + ((code & PAYLOAD) << 10 | (low & PAYLOAD));
        }
        if (!is_sound || in.failed) {
            EP_PUSH(out, 0xff);
            return;
        }
        put_code_point(code, out);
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
        put_utf16((ep_reader){.next = bytes, .left = size}, is_big_endian, out);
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
