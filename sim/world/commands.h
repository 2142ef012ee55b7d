// The one table of commands. Decoding, checking, authority, help and the reference all follow from it.
#pragma once

#include "epicycle/world.h"
#include "sim/universe/schemas.h"

/// Who may call a method.
typedef enum ep_access {
    EP_ACCESS_ADMIN,
    EP_ACCESS_OWNER, ///< Also a player who owns or pilots the entity that its first parameter names.
    EP_ACCESS_PLAYER,
    EP_ACCESS_ANYONE,
} ep_access;

typedef struct ep_command_type {
    const char *name;
    const char *help;
    ep_access access;
    ep_schema params;
    bool (*apply)(ep_world *world, const ep_command *command, ep_id *created, ep_error *error);
} ep_command_type;

/// By `ep_method`.
extern const ep_command_type ep_command_types[EP_METHOD_COUNT];

/// False if no command has this name.
bool ep_method_named(const char *name, ep_method *method);

extern const ep_schema ep_trigger_schema, ep_delta_v_schema, ep_players_schema, ep_script_schema;
/// By `ep_hold`.
extern const char *const ep_hold_names[];

#define EP_ENTITY_FIELD(owner) EP_FIELD(owner, entity, "An id or a name.", .required = true, EP_AN_ENTITY)
