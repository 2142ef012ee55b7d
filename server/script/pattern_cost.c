#include "server/script/pattern_cost.h"

#include <ctype.h>
#include <string.h>

/// Lua's own limits.
enum {
    MOST_CAPTURES = 32,
    DEEPEST = 200
};

typedef struct walk {
    const ep_pattern_search *search;
    int64_t steps;
    bool is_malformed;
    int depth, capture_count;
    ep_span captures[MOST_CAPTURES]; ///< One that is open has no end, and a position has no start.
} walk;

static bool is_over(const walk *path)
{
    return path->is_malformed || path->steps > path->search->most_steps;
}

static const char *malformed(walk *path)
{
    path->is_malformed = true;
    return NULL;
}

/// The byte at `place` of a span, or 0 at its end.
static int byte_at(ep_span span, const char *place)
{
    return place < span.end ? (unsigned char)*place : 0;
}

/// Whether `letter` is in the class that `name` has after a %.
static bool is_in_class(int letter, int name)
{
    static const char NAMES[] = "acdglpsuwx";
    static int (*const TESTS[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *known = name != 0 ? strchr(NAMES, tolower(name)) : NULL;
    if (known == NULL && tolower(name) != 'z') {
        return letter == name;
    }
    bool is_member = known != NULL ? TESTS[known - NAMES](letter) != 0 : letter == 0;
    return is_member != (isupper(name) != 0);
}

/// `set` includes its brackets.
static bool is_in_set(int letter, ep_span set)
{
    bool is_negated = set.start[1] == '^';
    const unsigned char *close = (const unsigned char *)set.end - 1;
    for (const unsigned char *next = (const unsigned char *)set.start + 1 + is_negated; next < close;) {
        int width = *next == '%' ? 2 : next[1] == '-' && next + 2 < close ? 3 : 1;
        if (width == 2 ? is_in_class(letter, next[1]) : letter >= next[0] && letter <= next[width - 1]) {
            return !is_negated;
        }
        next += width;
    }
    return is_negated;
}

/// The end of the single-character item that starts at `item`.
static const char *end_of_item(walk *path, const char *item)
{
    const char *end = path->search->pattern.end;
    if (*item != '[') {
        return *item != '%' ? item + 1 : item + 1 < end ? item + 2 : malformed(path);
    }
    const char *first = item + 1 + (byte_at(path->search->pattern, item + 1) == '^');
    const char *next = first;
    while (next < end && (next == first || *next != ']')) {
        next += *next == '%' && next + 1 < end ? 2 : 1;
    }
    path->steps += (next - item) / 4;
    return next < end ? next + 1 : malformed(path);
}

static bool takes(walk *path, const char *place, ep_span item)
{
    path->steps += 1 + (item.end - item.start) / 4;
    if (place >= path->search->subject.end || is_over(path)) {
        return false;
    }
    int letter = (unsigned char)*place;
    switch (*item.start) {
    case '.':
        return true;
    case '%':
        return is_in_class(letter, (unsigned char)item.start[1]);
    case '[':
        return is_in_set(letter, item);
    default:
        return *item.start == *place;
    }
}

static const char *match(walk *path, const char *place, const char *rest);

/// Tries the rest of the pattern after each count of the item, from the most down to `least`.
static const char *match_greedily(walk *path, const char *place, ep_span item, ptrdiff_t least)
{
    ptrdiff_t count = 0;
    while (takes(path, place + count, item)) {
        count++;
    }
    const char *end = NULL;
    for (; count >= least && end == NULL && !is_over(path); count--) {
        end = match(path, place + count, item.end + 1);
    }
    return end;
}

static const char *match_lazily(walk *path, const char *place, ep_span item)
{
    const char *end = match(path, place, item.end + 1);
    while (end == NULL && takes(path, place, item)) {
        end = match(path, ++place, item.end + 1);
    }
    return end;
}

static const char *open_capture(walk *path, const char *place, const char *rest)
{
    if (path->capture_count == MOST_CAPTURES) {
        return malformed(path);
    }
    bool is_position = byte_at(path->search->pattern, rest) == ')';
    path->captures[path->capture_count++] = is_position ? (ep_span){.end = place} : (ep_span){.start = place};
    const char *end = match(path, place, rest + is_position);
    path->capture_count -= end == NULL;
    return end;
}

static const char *close_capture(walk *path, const char *place, const char *rest)
{
    int index = path->capture_count - 1;
    while (index >= 0 && path->captures[index].end != NULL) {
        index--;
    }
    if (index < 0) {
        return malformed(path);
    }
    path->captures[index].end = place;
    const char *end = match(path, place, rest);
    if (end == NULL) {
        path->captures[index].end = NULL;
    }
    return end;
}

static const char *pass_balanced(walk *path, const char *place, const char *pair)
{
    const char *end = path->search->subject.end;
    if (place >= end || *place != pair[0]) {
        return NULL;
    }
    for (ptrdiff_t open = 1; ++place < end;) {
        path->steps++;
        open += *place == pair[1] ? -1 : *place == pair[0];
        if (open == 0) {
            return place + 1;
        }
    }
    return NULL;
}

static const char *pass_repeat(walk *path, const char *place, int index)
{
    if (index < 0 || index >= path->capture_count || path->captures[index].end == NULL) {
        return malformed(path);
    }
    ep_span capture = path->captures[index];
    if (capture.start == NULL || capture.end - capture.start > path->search->subject.end - place) {
        return NULL;
    }
    size_t size = (size_t)(capture.end - capture.start);
    path->steps += (int64_t)size / 16;
    return memcmp(capture.start, place, size) == 0 ? place + size : NULL;
}

static const char *pass_frontier(walk *path, const char *place, const char **rest)
{
    ep_span set = {.start = *rest};
    *rest = set.end = byte_at(path->search->pattern, set.start) == '[' ? end_of_item(path, set.start) : malformed(path);
    ep_span subject = path->search->subject;
    int before = place > subject.start ? (unsigned char)place[-1] : 0;
    return set.end != NULL && !is_in_set(before, set) && is_in_set(byte_at(subject, place), set) ? place : NULL;
}

/// Passes %b, %f or %1, and moves `rest` past it.
static const char *pass_escape(walk *path, const char *place, const char **rest)
{
    char kind = (*rest)[1];
    *rest += 2;
    if (kind == 'f') {
        return pass_frontier(path, place, rest);
    }
    if (kind != 'b') {
        return pass_repeat(path, place, kind - '1');
    }
    if (path->search->pattern.end - *rest < 2) {
        return malformed(path);
    }
    *rest += 2;
    return pass_balanced(path, place, *rest - 2);
}

static bool is_special_escape(ep_span pattern, const char *rest)
{
    int second = byte_at(pattern, rest + 1);
    return *rest == '%' && (second == 'b' || second == 'f' || isdigit(second));
}

/// Passes an item, and moves `rest` past it. One that may backtrack matches the whole of the rest, if it can.
static const char *pass_item(walk *path, const char *place, const char **rest)
{
    ep_span pattern = path->search->pattern;
    ep_span item = {*rest, end_of_item(path, *rest)};
    if (item.end == NULL) {
        return NULL;
    }
    int suffix = byte_at(pattern, item.end);
    bool is_optional = suffix == '*' || suffix == '-' || suffix == '?';
    *rest = item.end + is_optional;
    if (!takes(path, place, item)) {
        return is_optional ? place : NULL;
    }
    if (!is_optional && suffix != '+') {
        return place + 1;
    }
    const char *end = suffix == '?'   ? match(path, place + 1, *rest)
                      : suffix == '-' ? match_lazily(path, place, item)
                                      : match_greedily(path, place, item, suffix == '+');
    if (end == NULL && suffix == '?') {
        return place;
    }
    *rest = pattern.end;
    return end;
}

/// Goes along the items that need no backtracking, and hands the rest to the first that does.
static const char *match_items(walk *path, const char *place, const char *rest)
{
    ep_span pattern = path->search->pattern;
    while (place != NULL && rest < pattern.end && !is_over(path)) {
        path->steps++;
        if (*rest == '(' || *rest == ')') {
            return (*rest == '(' ? open_capture : close_capture)(path, place, rest + 1);
        }
        if (*rest == '$' && rest + 1 == pattern.end) {
            return place == path->search->subject.end ? place : NULL;
        }
        place = is_special_escape(pattern, rest) ? pass_escape(path, place, &rest) : pass_item(path, place, &rest);
    }
    return is_over(path) ? NULL : place;
}

static const char *match(walk *path, const char *place, const char *rest)
{
    path->steps++;
    const char *end = ++path->depth > DEEPEST ? malformed(path) : match_items(path, place, rest);
    path->depth--;
    return end;
}

ep_pattern_cost ep_cost_of_pattern(const ep_pattern_search *search)
{
    walk path = {.search = search};
    bool is_anchored = search->may_anchor && byte_at(search->pattern, search->pattern.start) == '^';
    const char *last_end = NULL;
    int64_t matches = 0;
    size_t size = (size_t)(search->subject.end - search->subject.start);
    for (size_t offset = search->start; offset <= size && matches < search->most_matches && !is_over(&path);) {
        path.capture_count = 0;
        const char *end = match(&path, search->subject.start + offset, search->pattern.start + is_anchored);
        if (end != NULL && end != last_end) {
            matches++;
            last_end = end;
            offset = (size_t)(end - search->subject.start);
        } else {
            offset++;
        }
        if (is_anchored) {
            break;
        }
    }
    return (ep_pattern_cost){.steps = path.steps, .matches = matches};
}
