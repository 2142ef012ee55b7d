#include "sim/base/merge_patch.h"

#include "sim/base/bytes.h"
#include "sim/base/text.h"

static const char SPACE[] = " \t\r\n";

/// Empty for a value that is absent.
typedef struct span {
    const char *start, *end;
} span;

typedef struct member {
    span key, value; ///< The key has its quotes.
} member;

typedef EP_ARRAY(member) members;

/// What follows the text in quotes at `at`, or NULL if that never ends.
static const char *skip_text(const char *at)
{
    for (at++; *at != '"'; at++) {
        at += *at == '\\';
        if (*at == '\0') {
            return NULL;
        }
    }
    return at + 1;
}

/// Takes the value at `*at`, and the space around it. It finds the end, and checks no more than that takes.
static span take_value(const char **at)
{
    span value = {.start = *at + strspn(*at, SPACE)};
    const char *next = value.start;
    size_t depth = 0;
    while (next != NULL && *next != '\0' && (depth > 0 || strchr(",:]} \t\r\n", *next) == NULL)) {
        depth += *next == '{' || *next == '[';
        depth -= *next == '}' || *next == ']';
        next = *next == '"' ? skip_text(next) : next + 1;
    }
    value.end = next != NULL && depth == 0 ? next : value.start;
    *at = value.end + strspn(value.end, SPACE);
    return value;
}

static bool is_absent(span value)
{
    return value.start == value.end;
}

static bool is_object(span value)
{
    return !is_absent(value) && *value.start == '{';
}

/// Takes one byte of a key, or one escape. An escape of more than 7 bits is not expanded, since the decoder writes
/// none.
static int take_letter(const char **at)
{
    static const char DIGITS[] = "0123456789abcdef0123456789ABCDEF";
    static const char ESCAPES[] = "bfnrt";
    const char *letter = *at;
    *at += *letter == '\\' ? 2 : 1;
    if (*letter != '\\') {
        return (unsigned char)*letter;
    }
    if (letter[1] != 'u' || strspn(*at, DIGITS) < 4) {
        size_t index = strcspn(ESCAPES, (const char[]){letter[1], '\0'});
        return ESCAPES[index] != '\0' ? "\b\f\n\r\t"[index] : (unsigned char)letter[1];
    }
    int code = 0;
    for (int i = 0; i < 4; i++) {
        code = 16 * code + (int)(strchr(DIGITS, *(*at)++) - DIGITS) % 16;
    }
    return code;
}

static int compare_keys(span one, span other)
{
    const char *a = one.start + 1;
    const char *b = other.start + 1;
    while (*a != '"' && *b != '"') {
        int order = take_letter(&a) - take_letter(&b);
        if (order != 0) {
            return order;
        }
    }
    return (*a != '"') - (*b != '"');
}

static int compare_members(const void *left, const void *right)
{
    const member *a = left;
    const member *b = right;
    int order = compare_keys(a->key, b->key);
    return order != 0 ? order : EP_ORDER(a->key.start, b->key.start);
}

/// In order of key. False if the object is malformed.
static bool read_members(span object, members *found)
{
    const char *at = object.start + 1;
    at += strspn(at, SPACE);
    for (bool has_more = *at != '}'; has_more; at += has_more) {
        member next = {.key = take_value(&at)};
        if (is_absent(next.key) || *next.key.start != '"' || *at++ != ':') {
            return false;
        }
        next.value = take_value(&at);
        if (is_absent(next.value)) {
            return false;
        }
        EP_PUSH(found, next);
        has_more = *at == ',';
    }
    EP_SORT(found, compare_members);
    return *at == '}' && at + 1 == object.end;
}

static void put_span(ep_bytes *out, span text)
{
    ep_put_bytes(out, text.start, (size_t)(text.end - text.start));
}

static bool merge(span target, span patch, int depth, ep_bytes *out);

/// Either member may be empty. It writes a comma after what it keeps.
static bool merge_member(member old, member change, int depth, ep_bytes *out)
{
    static const char NOTHING[] = "null";
    if (!is_absent(change.value) && ep_text_after(change.value.start, NOTHING) == change.value.end) {
        return true;
    }
    bool is_changed = !is_absent(change.value);
    put_span(out, is_changed ? change.key : old.key);
    EP_PUSH(out, ':');
    if (!is_changed) {
        put_span(out, old.value);
    }
    bool is_sound = !is_changed || merge(old.value, change.value, depth + 1, out);
    EP_PUSH(out, ',');
    return is_sound;
}

static bool merge(span target, span patch, int depth, ep_bytes *out)
{
    if (!is_object(patch)) {
        put_span(out, patch);
        return true;
    }
    members old = {0};
    members changes = {0};
    bool is_sound = depth < EP_MAX_DATA_DEPTH && read_members(patch, &changes) &&
                    (!is_object(target) || read_members(target, &old));
    EP_PUSH(out, '{');
    for (size_t i = 0, j = 0; is_sound && (i < old.count || j < changes.count);) {
        int order = i == old.count ? 1 : j == changes.count ? -1 : compare_keys(old.items[i].key, changes.items[j].key);
        member kept = order <= 0 ? old.items[i++] : (member){0};
        member change = order >= 0 ? changes.items[j++] : (member){0};
        is_sound = merge_member(kept, change, depth, out);
    }
    out->count -= out->items[out->count - 1] == ',';
    EP_PUSH(out, '}');
    free(old.items);
    free(changes.items);
    return is_sound;
}

/// Absent unless the text is one value.
static span whole_value(const char *text)
{
    span value = take_value(&text);
    return *text == '\0' ? value : (span){0};
}

char *ep_merge_patch(const char *target, const char *patch)
{
    span old = target != NULL ? whole_value(target) : (span){0};
    span change = whole_value(patch);
    ep_bytes out = {0};
    if (is_absent(change) || (target != NULL && is_absent(old)) || !merge(old, change, 0, &out)) {
        free(out.items);
        return NULL;
    }
    EP_PUSH(&out, '\0');
    return (char *)out.items;
}
