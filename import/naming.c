#include "import/naming.h"

#include "import/words.h"
#include "proto/json/codec.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

/// By `ep_node_role`. From "class" on, each is also a prefix when in capitals.
static const char *const ROLES[] = {"shape", "ignored", "class", "seat", "pilot", "spawn",  "berth",  "port",
                                    "door",  "open",    "part",  "stop", "zone",  "volume", "socket", NULL};

typedef struct mark {
    const char *text;
    ep_collision collision;
} mark;

/// Unreal's. A class has no spheres or capsules among its colliders, so those become convex hulls.
static const mark PREFIXES[] = {
    {.text = "UCX_", .collision = EP_COLLISION_CONVEX},
    {.text = "UBX_", .collision = EP_COLLISION_BOX},
    {.text = "USP_", .collision = EP_COLLISION_CONVEX},
    {.text = "UCP_", .collision = EP_COLLISION_CONVEX},
};

/// Godot's, but for "nocol".
static const mark SUFFIXES[] = {
    {.text = "col", .collision = EP_COLLISION_MESH},       {.text = "colonly", .collision = EP_COLLISION_MESH},
    {.text = "convcol", .collision = EP_COLLISION_CONVEX}, {.text = "convcolonly", .collision = EP_COLLISION_CONVEX},
    {.text = "navmesh", .collision = EP_COLLISION_NONE},   {.text = "occonly", .collision = EP_COLLISION_NONE},
    {.text = "nocol", .collision = EP_COLLISION_NONE},
};

static bool take_copy(char *name, ep_tag *tag)
{
    char *dot = strrchr(name, '.');
    if (dot == NULL || strlen(dot + 1) < 3 || dot[1 + strspn(dot + 1, "0123456789")] != '\0') {
        return false;
    }
    *dot = '\0';
    tag->copy = dot + 1;
    return true;
}

/// As in Godot, a suffix follows any of `separators`, and its case does not matter.
static bool take_suffix(char *name, const char *separators, const char *suffix)
{
    if (strlen(name) <= strlen(suffix)) {
        return false;
    }
    char *start = name + strlen(name) - strlen(suffix) - 1;
    if (strchr(separators, *start) == NULL || !ep_text_equal_ignoring_case(start + 1, suffix)) {
        return false;
    }
    *start = '\0';
    return true;
}

static bool take_ending(char *name, ep_tag *tag)
{
    for (size_t i = 0; i < EP_COUNT(SUFFIXES); i++) {
        if (take_suffix(name, "-_$", SUFFIXES[i].text)) {
            tag->collision = SUFFIXES[i].collision;
            return true;
        }
    }
    if (take_suffix(name, "-_$", "noimp")) {
        tag->role = EP_NODE_IGNORED;
        return true;
    }
    if (take_suffix(name, "-", "sphere")) {
        tag->is_sphere = true;
        return true;
    }
    return take_copy(name, tag);
}

/// Only capitals count, since "Door_frame" and "Port_wing" are ordinary names for meshes.
static bool take_role(ep_tag *tag, ep_node_role role)
{
    const char *rest = tag->name;
    for (const char *letter = ROLES[role]; *letter != '\0'; letter++, rest++) {
        if (*rest != *letter - 'a' + 'A') {
            return false;
        }
    }
    if (*rest != '\0' && *rest != '_') {
        return false;
    }
    tag->role = role;
    tag->name = *rest == '\0' || rest[1] == '\0' ? ROLES[role] : rest + 1;
    return true;
}

static void take_prefixes(ep_tag *tag)
{
    for (size_t i = 0; i < EP_COUNT(PREFIXES); i++) {
        if (ep_text_after(tag->name, PREFIXES[i].text) != NULL) {
            tag->collision = PREFIXES[i].collision;
            return;
        }
    }
    // Unreal keeps an empty only if it is a socket, so a socket may be any marker too.
    take_role(tag, EP_NODE_SOCKET);
    for (ep_node_role role = EP_NODE_CLASS; role < EP_NODE_SOCKET; role++) {
        if (take_role(tag, role)) {
            return;
        }
    }
}

static bool take_choice(cJSON *keys, const char *key, const char *const *words, int *choice, ep_error *error)
{
    bool is_sound = ep_json_get(keys, key) == NULL || ep_choose(words, ep_json_get_text(keys, key), key, choice, error);
    cJSON_DeleteItemFromObjectCaseSensitive(keys, key);
    return is_sound;
}

static bool take_keys(ep_tag *tag, ep_arena *arena, ep_error *error)
{
    static const char *const OWN_KEYS[] = {"role", "collision", "name", NULL};
    int role = (int)tag->role;
    int collision = (int)tag->collision;
    if (!take_choice(tag->keys, "role", ROLES, &role, error) ||
        !take_choice(tag->keys, "collision", ep_collision_names, &collision, error)) {
        return false;
    }
    tag->role = (ep_node_role)role;
    tag->collision = (ep_collision)collision;
    if (tag->role != EP_NODE_CLASS && ep_json_get_text(tag->keys, "name") != NULL) {
        tag->name = ep_arena_text(arena, ep_json_get_text(tag->keys, "name"));
        tag->copy = "";
        cJSON_DeleteItemFromObjectCaseSensitive(tag->keys, "name");
    }
    return tag->role != EP_NODE_SHAPE || ep_check_keys(tag->keys, OWN_KEYS, error);
}

bool ep_read_property(const cJSON *property, cJSON **keys, ep_error *error)
{
    const char *text = cJSON_GetStringValue(property);
    *keys = text != NULL ? ep_json_parse(text, strlen(text), error) : cJSON_Duplicate(property, true);
    return *keys != NULL && (cJSON_IsObject(*keys) || ep_expected(*keys, "an object", error));
}

bool ep_read_tag(const char *label, const cJSON *property, ep_tag *tag, ep_arena *arena, ep_error *error)
{
    char *name = ep_arena_text(arena, label);
    *tag = (ep_tag){.role = EP_NODE_SHAPE, .collision = EP_COLLISION_UNMARKED, .name = name, .copy = ""};
    while (take_ending(name, tag)) {
    }
    if (tag->role != EP_NODE_IGNORED) {
        take_prefixes(tag);
    }
    return property == NULL || (ep_read_property(property, &tag->keys, error) && take_keys(tag, arena, error)) ||
           EP_WITHIN(error, "epicycle");
}
