#include "sim/universe/directory.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <string.h>

/// With room for one character too many, so that a longer name is never cut down to a real one.
enum {
    NAME_SIZE = EP_MAX_NAME_BYTES + 5
};

bool ep_check_name(const char *name, ep_error *error)
{
    if (name[strspn(name, "0123456789")] == '\0') {
        return EP_INVALID(error, "name", "a name must not be empty or all digits, which would read as an id");
    }
    return strpbrk(name, "/:") == NULL || EP_INVALID(error, "name", "a name must not contain / or :");
}

ep_body *ep_authored_body(const ep_directory *directory, const char *name)
{
    char key[NAME_SIZE];
    ep_format(key, sizeof key, "%s", name);
    return ep_map_get(&directory->by_name, ep_text_lower(key));
}

static bool add_name(ep_directory *directory, ep_body *body, ep_error *error)
{
    const char *name = body->def->name;
    const ep_body *rival = ep_authored_body(directory, name);
    if (rival != NULL) {
        return EP_FAIL(error, EP_NAME_TAKEN, "name", "\"%s\" is already the name of %s", name, rival->inertial.id);
    }
    ep_map_add(&directory->by_name, ep_text_lower(ep_arena_text(&directory->keys, name)), body);
    EP_PUSH(&directory->named, body);
    return ep_check_name(name, error);
}

static bool add_names(ep_directory *directory, ep_body *body, ep_error *error)
{
    if (body->def->name != NULL && !add_name(directory, body, error)) {
        return false;
    }
    for (size_t i = 0; i < body->def->body_count; i++) {
        if (!add_names(directory, &body->children[i], error)) {
            return EP_WITHIN(error, "bodies[%zu]", i);
        }
    }
    return true;
}

bool ep_directory_init(ep_directory *directory, ep_universe *universe, ep_error *error)
{
    directory->universe = universe;
    for (size_t i = 0; i < universe->authored.count; i++) {
        if (!add_names(directory, &universe->authored.items[i]->star, error)) {
            return EP_WITHIN(error, "systems[%zu]", i);
        }
    }
    return true;
}

void ep_directory_free(ep_directory *directory)
{
    ep_map_free(&directory->by_name);
    free(directory->named.items);
    ep_arena_free(&directory->keys);
}

/// Follows a path such as "g:milky-way/s:SOL/b:2.0", and leaves `rest` at what comes after it.
static ep_body *body_by_path(ep_universe *universe, const char *path, const char **rest)
{
    const char *id = ep_text_after(path, EP_GALAXY_PATH "s:");
    const char *next = id != NULL ? strstr(id, "/b:") : NULL;
    if (next == NULL) {
        return NULL;
    }
    char system[EP_FRAME_ID_SIZE];
    ep_format(system, sizeof system, "%.*s", (int)(next - id), id);
    ep_body *body = ep_universe_system(universe, system);
    for (next += 2; body != NULL && *next == (body->parent == NULL ? ':' : '.');) {
        int64_t index = 0;
        next = ep_parse_integer(next + 1, &index);
        body = next != NULL && (uint64_t)index < body->def->body_count ? &body->children[index] : NULL;
    }
    *rest = next;
    return body;
}

static ep_frame *body_frame_by_id(ep_universe *universe, const char *id)
{
    const char *colon = strchr(id, ':');
    const char *rest = NULL;
    ep_body *body = colon != NULL ? body_by_path(universe, colon + 1, &rest) : NULL;
    ep_site site;
    if (body == NULL) {
        return NULL;
    }
    if (*rest == '\0') {
        return ep_text_after(id, "b:") ? &body->inertial : ep_text_after(id, "bf:") ? &body->fixed : NULL;
    }
    bool is_surface = ep_text_after(id, "sf:") && *rest == '@' && !body->def->giant && ep_site_parse(rest + 1, &site);
    return is_surface ? ep_universe_surface(universe, body, site) : NULL;
}

static ep_frame *frame_of(ep_body *body)
{
    return body != NULL ? &body->inertial : NULL;
}

ep_frame *ep_frame_by_id(ep_universe *universe, const char *id)
{
    // Farther than light can travel from the farthest spawn before time ends.
    static const int64_t FARTHEST_SECTOR = (int64_t)(2 * EP_MAX_REMOTENESS / EP_SECTOR_SIZE);
    int64_t at[3];
    if (ep_text_after(id, "s:") != NULL) {
        return frame_of(ep_universe_system(universe, id + 2));
    }
    if (ep_text_after(id, "u:") != NULL) {
        bool is_sector = ep_parse_triple(id + 2, ',', FARTHEST_SECTOR, at);
        return is_sector ? ep_universe_sector(universe, (ep_sector){at[0], at[1], at[2]}) : NULL;
    }
    return strcmp(id, universe->root.id) == 0 ? &universe->root : body_frame_by_id(universe, id);
}

/// Authored names come first, then the names and ids of stars.
static ep_body *body_by_name(const ep_directory *directory, const char *name)
{
    ep_body *body = ep_authored_body(directory, name);
    if (body != NULL) {
        return body;
    }
    EP_EACH (star, &directory->universe->listed) {
        if (ep_text_equal_ignoring_case(star->name, name) || ep_text_equal_ignoring_case(star->id, name)) {
            return ep_universe_system(directory->universe, star->id);
        }
    }
    return ep_universe_system(directory->universe, name);
}

static ep_frame *frame_by_name(const ep_directory *directory, const char *reference, const char *name)
{
    ep_body *body = body_by_name(directory, name);
    const char *suffix = reference + strlen(name);
    if (body == NULL || *suffix == '\0') {
        return frame_of(body);
    }
    return body->parent != NULL && ep_text_equal_ignoring_case(suffix, "/fixed") ? &body->fixed : NULL;
}

void ep_suggest_bodies(const ep_directory *directory, ep_suggestion *suggestion)
{
    EP_EACH (body, &directory->named) {
        ep_suggest(suggestion, (*body)->def->name);
    }
    EP_EACH (star, &directory->universe->listed) {
        ep_suggest(suggestion, star->name);
    }
}

ep_frame *ep_find_frame(const ep_directory *directory, const char *reference, const char *key, ep_error *error)
{
    char name[NAME_SIZE];
    ep_format(name, sizeof name, "%.*s", (int)strcspn(reference, "/"), reference);
    ep_frame *frame = ep_frame_by_id(directory->universe, reference);
    if (frame == NULL) {
        frame = frame_by_name(directory, reference, name);
    }
    if (frame == NULL) {
        ep_suggestion suggestion = {.word = name};
        ep_suggest_bodies(directory, &suggestion);
        ep_error_set(error, EP_UNKNOWN_FRAME, key, "no frame \"%s\"%s", reference, suggestion.hint);
    }
    return frame;
}

ep_body *ep_find_body(const ep_directory *directory, const char *reference, const char *key, ep_error *error)
{
    const ep_frame *frame = ep_find_frame(directory, reference, key, error);
    ep_body *body = frame != NULL ? ep_body_of(frame) : NULL;
    if (frame != NULL && body == NULL) {
        ep_error_set(error, EP_INVALID_PARAMS, key, "%s is no star, planet or moon", frame->id);
    }
    return body;
}

ep_body *ep_find_solid_body(const ep_directory *directory, const char *reference, const char *key, ep_error *error)
{
    ep_body *body = ep_find_body(directory, reference, key, error);
    if (body != NULL && body->def->giant) {
        ep_error_set(error, EP_INVALID_PARAMS, key, "%s is a %s, and has no ground", ep_body_label(body),
                     body->parent != NULL ? "giant" : "star");
        return NULL;
    }
    return body;
}
