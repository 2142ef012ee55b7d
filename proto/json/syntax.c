#include "proto/json/syntax.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdlib.h>
#include <string.h>

/// cJSON reads no more of a number than this.
enum {
    LONGEST_NUMBER = 63
};

typedef struct scanner {
    const char *next, *end;
    const char *problem;
    size_t values;
} scanner;

static int peek(const scanner *in)
{
    return in->next < in->end ? (unsigned char)*in->next : -1;
}

static bool take_one_of(scanner *in, const char *letters)
{
    for (int next = peek(in); *letters != '\0'; letters++) {
        if (*letters == next) {
            in->next++;
            return true;
        }
    }
    return false;
}

static bool take_word(scanner *in, const char *word)
{
    size_t length = strlen(word);
    bool is_there = (size_t)(in->end - in->next) >= length && memcmp(in->next, word, length) == 0;
    in->next += is_there ? length : 0;
    return is_there;
}

static void skip_space(scanner *in)
{
    for (int next = peek(in); next == ' ' || next == '\n' || next == '\r' || next == '\t'; next = peek(in)) {
        in->next++;
    }
}

static bool fail(scanner *in, const char *problem)
{
    in->problem = problem;
    return false;
}

static bool take_digits(scanner *in)
{
    const char *start = in->next;
    while (peek(in) >= '0' && peek(in) <= '9') {
        in->next++;
    }
    return in->next > start;
}

static bool scan_number(scanner *in)
{
    const char *start = in->next;
    take_one_of(in, "-");
    bool is_sound = take_one_of(in, "0") ? !take_digits(in) : take_digits(in);
    is_sound = is_sound && (!take_one_of(in, ".") || take_digits(in));
    if (is_sound && take_one_of(in, "eE")) {
        take_one_of(in, "+-");
        is_sound = take_digits(in);
    }
    if (!is_sound) {
        return fail(in, "a malformed number; write it like 12, -0.5 or 7e6");
    }
    return in->next - start <= LONGEST_NUMBER || fail(in, "a number of more than 63 characters");
}

/// The four hex digits of a \u escape, or -1.
static long take_code(scanner *in)
{
    char digits[5] = {0};
    for (int i = 0; i < 4; i++) {
        if (!take_one_of(in, "0123456789abcdefABCDEF")) {
            return -1;
        }
        digits[i] = in->next[-1];
    }
    return strtol(digits, NULL, 16);
}

static bool scan_escape(scanner *in)
{
    if (!take_one_of(in, "u")) {
        return take_one_of(in, "\"\\/bfnrt") || fail(in, "an unknown escape; a backslash is written \\\\");
    }
    long code = take_code(in);
    if (code <= 0) {
        return fail(in, code == 0 ? "text must not contain \\u0000" : "\\u needs four hex digits");
    }
    if (code < 0xd800 || code > 0xdfff) {
        return true;
    }
    long low = code < 0xdc00 && take_word(in, "\\u") ? take_code(in) : -1;
    return (low >= 0xdc00 && low <= 0xdfff) || fail(in, "half of a surrogate pair");
}

static bool scan_text(scanner *in)
{
    for (in->next++; peek(in) != '"';) {
        if (peek(in) < ' ') {
            bool is_cut = peek(in) < 0 || peek(in) == '\n' || peek(in) == '\r';
            return fail(in, is_cut ? "text that lacks its closing quote" : "a control character in text; escape it");
        }
        if (*in->next++ == '\\' && !scan_escape(in)) {
            return false;
        }
    }
    in->next++;
    return true;
}

static bool scan_key(scanner *in)
{
    if (peek(in) != '"') {
        return fail(in, "expected a key in double quotes");
    }
    if (!scan_text(in)) {
        return false;
    }
    skip_space(in);
    return take_one_of(in, ":") || fail(in, "expected a colon after the key");
}

static bool scan_value(scanner *in, int depth);

static bool scan_members(scanner *in, int depth)
{
    bool is_object = *in->next++ == '{';
    const char *closer = is_object ? "}" : "]";
    skip_space(in);
    if (take_one_of(in, closer)) {
        return true;
    }
    do {
        skip_space(in);
        if ((is_object && !scan_key(in)) || !scan_value(in, depth + 1)) {
            return false;
        }
        skip_space(in);
    } while (take_one_of(in, ","));
    return take_one_of(in, closer) || fail(in, is_object ? "expected a comma or }" : "expected a comma or ]");
}

static bool scan_value(scanner *in, int depth)
{
    skip_space(in);
    int first = peek(in);
    in->values++;
    if (first == '{' || first == '[') {
        return depth < EP_MAX_JSON_DEPTH ? scan_members(in, depth) : fail(in, "values nested more than 64 deep");
    }
    if (first == '"') {
        return scan_text(in);
    }
    if (first == '-' || (first >= '0' && first <= '9')) {
        return scan_number(in);
    }
    return take_word(in, "true") || take_word(in, "false") || take_word(in, "null") ||
           fail(in, "expected a value: a number, \"text\", true, false, null, [...] or {...}");
}

/// Names a slip that people make, where the grammar alone would only say what it expected. NULL if it is none of them.
static const char *slip_at(scanner in)
{
    static const char *const SLIPS[][2] = {
        {"' \u2018 \u2019 \u201c \u201d \u201e", "text goes between straight double quotes, as in \"text\""},
        {"True False None TRUE FALSE NULL", "true, false and null are written in lower case"},
        {"NaN Infinity", "a number must be finite"},
        {"+ .", "a malformed number; write it like 12, -0.5 or 7e6"},
        {"\u00a0 \u200b \u202f \u3000 \ufeff", "there is an invisible character here; type a plain space instead"},
        {"```", "this is Markdown's fence; remove it"},
        {"# /*", "a comment starts with //, or lies between /* and */, and only a world file may have one"},
    };
    for (size_t i = 0; i < sizeof SLIPS / sizeof SLIPS[0]; i++) {
        for (const char *word = SLIPS[i][0]; *word != '\0'; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if ((size_t)(in.end - in.next) >= length && memcmp(in.next, word, length) == 0) {
                return SLIPS[i][1];
            }
            word += length;
        }
    }
    return NULL;
}

bool ep_json_check(ep_span text, const char **fault, ep_error *error)
{
    *fault = text.start + ep_utf8_prefix(text.start, (size_t)(text.end - text.start));
    if (*fault < text.end) {
        return EP_FAIL(error, EP_PARSE_ERROR, "", "this is not valid UTF-8; save or send it in that encoding");
    }
    scanner in = {.next = text.start, .end = text.end};
    bool is_value = scan_value(&in, 0);
    if (is_value) {
        skip_space(&in);
    }
    *fault = in.next;
    if (is_value && in.next == in.end) {
        return true;
    }
    // Within text or a number, the same characters are no slip.
    bool is_between_values = is_value || ep_text_after(in.problem, "expected") != NULL;
    const char *slip = is_between_values ? slip_at(in) : NULL;
    return EP_FAIL(error, EP_PARSE_ERROR, "", "invalid JSON: %s%s", in.next == in.end ? "it ends too soon; " : "",
                   slip != NULL ? slip
                   : is_value   ? "more follows the end of the value"
                                : in.problem);
}

ep_span ep_json_trim(ep_span text)
{
    scanner in = {.next = text.start, .end = text.end};
    skip_space(&in);
    return (ep_span){in.next, in.end};
}

static ep_span take_value(scanner *in)
{
    skip_space(in);
    const char *start = in->next;
    scan_value(in, 0);
    ep_span value = {start, in->next};
    skip_space(in);
    return value;
}

bool ep_json_next(ep_span *rest, ep_span *key, ep_span *value)
{
    scanner in = {.next = rest->start, .end = rest->end};
    if (!take_one_of(&in, "{[,")) {
        return false;
    }
    *value = take_value(&in);
    *key = (ep_span){value->start, value->start};
    if (take_one_of(&in, ":")) {
        *key = *value;
        *value = take_value(&in);
    }
    rest->start = in.next;
    return value->end > value->start;
}

ep_span ep_json_next_number(ep_span *rest)
{
    scanner in = {.next = rest->start, .end = rest->end};
    while (in.next < in.end && *in.next != '-' && !ep_is_digit(*in.next)) {
        if (*in.next == '"') {
            scan_text(&in);
        } else {
            in.next++;
        }
    }
    ep_span number = take_value(&in);
    rest->start = in.next;
    return number;
}

size_t ep_json_count_values(ep_span text)
{
    scanner in = {.next = text.start, .end = text.end};
    scan_value(&in, 0);
    return in.values;
}

const char *ep_json_locate(ep_span text, const char *path)
{
    ep_span rest = ep_json_trim(text);
    bool is_index = *path == '[';
    size_t length = strcspn(path + is_index, ".[]");
    unsigned long index = is_index ? strtoul(path + 1, NULL, 10) : 0;
    ep_span key;
    ep_span value;
    ep_span found = {0};
    // Of a key that is given twice, the second is the fault.
    for (unsigned long i = 0; length > 0 && !(is_index && i > index) && ep_json_next(&rest, &key, &value); i++) {
        if (is_index ? i == index
                     : (size_t)(key.end - key.start) == length + 2 && memcmp(key.start + 1, path, length) == 0) {
            found = value;
        }
    }
    const char *deeper = path + is_index + length;
    return found.start != NULL ? ep_json_locate(found, deeper + strspn(deeper, "].")) : ep_json_trim(text).start;
}

size_t ep_line_of(ep_span text, const char *at)
{
    size_t line = 1;
    for (const char *letter = text.start; letter < at; letter++) {
        line += *letter == '\n' || (*letter == '\r' && (letter + 1 == text.end || letter[1] != '\n'));
    }
    return line;
}
