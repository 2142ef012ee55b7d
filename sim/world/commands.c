#include "sim/world/commands.h"

#include "sim/state/autopilot.h"
#include "sim/universe/schemas.h"
#include "sim/world/patches.h"

#include <string.h>

#define ANY_VELOCITY EP_PLUS_OR_MINUS(EP_MAX_SPEED)

static const ep_field SURFACE_FIELDS[] = {
    EP_FIELD(ep_surface_def, body, "A planet or a moon.", .required = true, EP_A_BODY),
    EP_FIELD(ep_surface_def, pad, "The name of one of its pads, in place of the two angles.", EP_PLAIN_NAME),
    EP_FIELD(ep_surface_def, latitude_deg, "North is positive.", EP_PLUS_OR_MINUS(90)),
    EP_FIELD(ep_surface_def, longitude_deg, "East is positive.", EP_PLUS_OR_MINUS(360)),
    EP_FIELD(ep_surface_def, yaw_deg, "0 faces north, and 90 west.", EP_ANY_ANGLE),
};
static const ep_schema SURFACE = EP_SCHEMA(ep_surface_def, SURFACE_FIELDS);

static const ep_field NAME_FIELDS[] = {EP_FIELD(ep_name, name, "", .required = true, EP_PLAIN_NAME)};
static const ep_schema NAME = EP_SHORTHAND_SCHEMA(ep_name, NAME_FIELDS);

// clang-format off
#define PLACEMENT_FIELDS(owner) \
    EP_FIELD_AS("frame", owner, where.frame, \
                "Any frame, by default the first system's. The entity then moves to where it belongs.", \
                EP_A_FRAME), \
    EP_FIELD_AS("position", owner, where.position, "Of its centre. In an interior, by default a free spawn point.", \
                EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)), \
    EP_FIELD_AS("velocity", owner, where.velocity, "In the frame.", ANY_VELOCITY), \
    EP_TYPED_FIELD_AS("orbit", EP_TYPE_OBJECT, owner, where.orbit, "In place of a position and a velocity.", \
                      .schema = &ep_orbit_schema, .is_pointer = true), \
    EP_TYPED_FIELD_AS("surface", EP_TYPE_OBJECT, owner, where.surface, \
                      "On the ground, in place of a frame, a position and a velocity.", \
                      .schema = &SURFACE, .is_pointer = true), \
    EP_FIELD_AS("orientation", owner, where.orientation, "In the frame."), \
    EP_FIELD_AS("rotation_deg", owner, where.rotation_deg, "Pitch, yaw and roll, in place of an orientation.", \
                EP_ANY_ANGLE), \
    EP_FIELD_AS("angular_velocity", owner, where.angular_velocity, "In the frame's axes.", \
                EP_PLUS_OR_MINUS(EP_MAX_SPIN))

#define DATA_FIELD(owner, member, help) \
    EP_TYPED_FIELD_AS(#member, EP_TYPE_JSON, owner, game.member, help, .max = EP_MAX_DATA_BYTES)

#define LABEL_FIELDS(owner) \
    EP_LIST_FIELD(owner, access, access_count, NAME, \
                  "Other accounts that may use it and see into it, or \"*\" for all.", .max = EP_MAX_ACCESS_LIST), \
    DATA_FIELD(owner, data, "The game's own, saved and shown with the entity."), \
    DATA_FIELD(owner, owner_data, "The same, shown only to its owner and admins."), \
    DATA_FIELD(owner, server_data, "The same, shown only to admins.")
// clang-format on

static const ep_field SPAWN_FIELDS[] = {
    EP_FIELD(ep_spawn, name, "Unique, not all digits, without / or :, and no authored body's.", EP_PLAIN_NAME),
    EP_FIELD_AS("class", ep_spawn, class_name, "By default, probe.", EP_PLAIN_NAME),
    PLACEMENT_FIELDS(ep_spawn),
    EP_FIELD(ep_spawn, propellant, "By default its tanks are full.", .max = 1e15),
    EP_FIELD(ep_spawn, owner, "The account that may control it.", EP_PLAIN_NAME),
    LABEL_FIELDS(ep_spawn),
};
static const ep_schema SPAWN = EP_SCHEMA(ep_spawn, SPAWN_FIELDS);

static const ep_field SET_FIELDS[] = {
    EP_ENTITY_FIELD(ep_entity_set),
    EP_FIELD(ep_entity_set, name, "Empty text clears it.", EP_PLAIN_NAME),
    EP_FIELD(ep_entity_set, owner, "Empty text clears it.", EP_PLAIN_NAME),
    EP_FIELD(ep_entity_set, propellant, "Up to what its tanks hold.", .max = 1e15),
    EP_FIELD(ep_entity_set, extra_mass, "Cargo, on top of its class's mass.", .max = 1e15),
    LABEL_FIELDS(ep_entity_set),
    EP_TYPED_FIELD(EP_TYPE_JSON, ep_entity_set, merge, "Merged into its `data` by RFC 7386, where null removes a key.",
                   .max = EP_MAX_DATA_BYTES),
    EP_FIELD(ep_entity_set, thrust_scale, "Multiplies its class's thrust. At 0 its burns fail.",
             .max = EP_MAX_ENGINE_SCALE),
    EP_FIELD(ep_entity_set, torque_scale, "Multiplies its class's torque. At 0 nothing steers it.",
             .max = EP_MAX_ENGINE_SCALE),
};

static const ep_field TELEPORT_FIELDS[] = {EP_ENTITY_FIELD(ep_teleport), PLACEMENT_FIELDS(ep_teleport)};

static const ep_field PLAYER_FIELDS[] = {
    EP_FIELD(ep_player, account, "The player's.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_player, forget, "Remove the entity that they were given, even if the world keeps absent players."),
};

static const ep_field PLAYER_SPAWN_FIELDS[] = {
    EP_FIELD(ep_player, account, "The player's.", .required = true, EP_PLAIN_NAME),
    EP_OPTIONAL_OBJECT_FIELD(
        ep_player, spawn, SPAWN,
        "For admins: what to use in place of the world's. An entity that they already have is only moved."),
};

static const ep_field SUBJECT_FIELDS[] = {EP_ENTITY_FIELD(ep_subject)};

const char *const ep_hold_names[] = {"",           "none",      "prograde", "retrograde", "normal", "antinormal",
                                     "radial_out", "radial_in", "target",   "surface_up", NULL};

static const ep_field CONTROL_FIELDS[] = {
    EP_ENTITY_FIELD(ep_control),
    EP_FIELD(ep_control, thrust, "From -1 to 1 along the hull's axes. Full ahead is [0, 0, -1].", EP_PLUS_OR_MINUS(1)),
    EP_FIELD(ep_control, torque, "From -1 to 1 about the hull's axes. It overrides a hold.", EP_PLUS_OR_MINUS(1)),
    EP_FIELD(ep_control, assist, "Torque asks for a rate of turn and, near the ground, thrust for a velocity."),
    EP_CHOICE_FIELD(ep_control, hold, ep_hold_names, "Where to keep the nose, or for surface_up the roof."),
    EP_FIELD(ep_control, target, "An entity or a body to hold. Empty text clears it.", EP_A_TARGET),
};

static const char *const LANDMARKS[] = {
    "", "periapsis", "apoapsis", "ascending_node", "descending_node", "sphere_entry", "sphere_exit", NULL};
static const char *const DIRECTIONS[] = {"either", "rising", "falling", NULL};

static const ep_field TRIGGER_FIELDS[] = {
    EP_CHOICE_FIELD(ep_trigger, at, LANDMARKS, "The next such point."),
    EP_FIELD(ep_trigger, time, "A world time, not in the past.", EP_PLUS_OR_MINUS(EP_MAX_TIME)),
    EP_FIELD(ep_trigger, true_anomaly_deg, "The next arrival at this anomaly.", EP_ANY_ANGLE),
    EP_FIELD(ep_trigger, altitude, "The next pass through this height over the radius.",
             EP_PLUS_OR_MINUS(EP_MAX_REACH)),
    EP_CHOICE_FIELD(ep_trigger, direction, DIRECTIONS, "For an altitude."),
    EP_FIELD(ep_trigger, body, "Wait for this body's sphere, or its entry or exit.", EP_A_BODY),
};
const ep_schema ep_trigger_schema = EP_SHORTHAND_SCHEMA(ep_trigger, TRIGGER_FIELDS);

static const ep_field DELTA_V_FIELDS[] = {
    EP_FIELD(ep_delta_v, vector, "In the axes of the frame that the ship is then in.", ANY_VELOCITY),
    EP_FIELD(ep_delta_v, prograde, "Along the velocity.", ANY_VELOCITY),
    EP_FIELD(ep_delta_v, normal, "Along r × v.", ANY_VELOCITY),
    EP_FIELD(ep_delta_v, radial, "Along prograde × normal, which is outward.", ANY_VELOCITY),
};
const ep_schema ep_delta_v_schema = EP_SHORTHAND_SCHEMA(ep_delta_v, DELTA_V_FIELDS);

static const ep_field ADD_FIELDS[] = {
    EP_ENTITY_FIELD(ep_maneuver_add),
    EP_OBJECT_FIELD(ep_maneuver_add, trigger, ep_trigger_schema, "When to burn.", .required = true),
    EP_OBJECT_FIELD(ep_maneuver_add, delta_v, ep_delta_v_schema, "The change of velocity.", .required = true),
    EP_FIELD(ep_maneuver_add, finite, "Turn and fly it with the engine, centred on the trigger."),
};

static const ep_field EDIT_FIELDS[] = {
    EP_ENTITY_FIELD(ep_maneuver_edit),
    EP_FIELD(ep_maneuver_edit, id, "The maneuver.", .required = true),
    EP_OPTIONAL_OBJECT_FIELD(ep_maneuver_edit, trigger, ep_trigger_schema, "A new trigger."),
    EP_OPTIONAL_OBJECT_FIELD(ep_maneuver_edit, delta_v, ep_delta_v_schema, "A new change of velocity."),
    EP_FIELD(ep_maneuver_edit, finite, "Whether to fly it with the engine."),
};

static const ep_field CANCEL_FIELDS[] = {
    EP_ENTITY_FIELD(ep_maneuver_cancel),
    EP_FIELD(ep_maneuver_cancel, id, "The maneuver. By default, all of them."),
};

static const ep_field PUSH_FIELDS[] = {
    EP_ENTITY_FIELD(ep_push),
    EP_FIELD(ep_push, impulse, "In newton seconds, in the axes of its frame.", .required = true,
             EP_PLUS_OR_MINUS(1e24)),
    EP_FIELD(ep_push, point, "Where, in its own axes. By default, at its centre.", EP_PLUS_OR_MINUS(1e4)),
};

static const ep_field WALK_FIELDS[] = {
    EP_ENTITY_FIELD(ep_character_control),
    EP_FIELD(ep_character_control, move, "From -1 to 1 along its own X and Z. Straight ahead is [0, 0, -1].",
             EP_PLUS_OR_MINUS(1)),
    EP_FIELD(ep_character_control, run, "Move at its running speed."),
    EP_FIELD(ep_character_control, jump, "Jump once, if it is on the ground."),
    EP_FIELD(ep_character_control, yaw_deg, "Face this way in its present frame: 0 is -Z, or in a ring +Y.",
             EP_ANY_ANGLE),
    EP_FIELD(ep_character_control, pitch_deg, "Look up or down, stopping at 89.9. A weightless character turns whole.",
             EP_PLUS_OR_MINUS(90)),
    EP_FIELD(ep_character_control, roll_deg,
             "With a yaw or a pitch, leans a weightless character to its left, so that it can take any attitude.",
             EP_ANY_ANGLE),
};

static const ep_field SIT_FIELDS[] = {
    EP_ENTITY_FIELD(ep_sit),
    EP_FIELD(ep_sit, seat, "By default, the nearest that is free. An absent player gives theirs up.", EP_PLAIN_NAME),
};

static const ep_field PICK_UP_FIELDS[] = {
    EP_ENTITY_FIELD(ep_pick_up),
    EP_FIELD(ep_pick_up, prop, "One within reach, and no heavier than the character.", .required = true, EP_AN_ENTITY),
};

static const ep_field DROP_FIELDS[] = {
    EP_ENTITY_FIELD(ep_drop),
    EP_FIELD(ep_drop, speed, "Throw it the way that the character looks, at up to 50.", .max = 50),
};

static const ep_field BOLT_FIELDS[] = {
    EP_ENTITY_FIELD(ep_bolt),
    EP_FIELD(ep_bolt, bolted, "False frees it.", .required = true),
};

static const ep_field DOOR_FIELDS[] = {
    EP_ENTITY_FIELD(ep_door_set),
    EP_FIELD(ep_door_set, door, "Its name in the hull's class.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_door_set, open, "False closes it.", .required = true),
};

static const ep_field PART_FIELDS[] = {
    EP_ENTITY_FIELD(ep_part_move),
    EP_FIELD(ep_part_move, part, "Its name in the hull's class.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_part_move, stop, "One of that part's stops.", .required = true, EP_PLAIN_NAME),
};

static const ep_field DOCK_FIELDS[] = {
    EP_ENTITY_FIELD(ep_dock),
    EP_FIELD(ep_dock, target, "The hull that becomes its host.", .required = true, EP_AN_ENTITY),
    EP_FIELD(ep_dock, port, "By default, the nearest that is free.", EP_PLAIN_NAME),
    EP_FIELD(ep_dock, target_port, "The same, on the target.", EP_PLAIN_NAME),
};

static const ep_field OUTCOME_FIELDS[] = {
    EP_FIELD(ep_beam_outcome, entity, "What it struck.", EP_AN_ENTITY),
    EP_FIELD(ep_beam_outcome, ground, "The body that it struck, in place of an entity.", EP_A_BODY),
    EP_FIELD(ep_beam_outcome, part, "The door or the moving part that it struck.", EP_PLAIN_NAME),
    EP_FIELD(ep_beam_outcome, distance, "From the muzzle.", .max = EP_MAX_WEAPON_RANGE),
    EP_FIELD(ep_beam_outcome, point, "In the entity's axes, or the body's fixed ones.", EP_PLUS_OR_MINUS(EP_MAX_REACH)),
    EP_FIELD(ep_beam_outcome, normal, "In the same axes.", EP_PLUS_OR_MINUS(2)),
};
static const ep_schema OUTCOME = EP_SCHEMA(ep_beam_outcome, OUTCOME_FIELDS);

static const ep_field FIRE_FIELDS[] = {
    EP_ENTITY_FIELD(ep_weapon_fire),
    EP_FIELD(ep_weapon_fire, weapon, "Its name in the entity's class.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_weapon_fire, direction, "In the entity's axes. By default, the way that the weapon points.",
             EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD(ep_weapon_fire, seen_at, "The world time that the shooter's screen showed. A beam is judged against it.",
             EP_PLUS_OR_MINUS(EP_MAX_TIME)),
    EP_FIELD(ep_weapon_fire, account, "For admins: who its hit names. By default, the gunner, the pilot or the owner.",
             EP_PLAIN_NAME),
    EP_OPTIONAL_OBJECT_FIELD(ep_weapon_fire, outcome, OUTCOME,
                             "For admins: what a beam struck. The server journals this when it has rewound."),
};

static const ep_field RELOAD_FIELDS[] = {
    EP_ENTITY_FIELD(ep_weapon_reload),
    EP_FIELD(ep_weapon_reload, weapon, "Its name in the entity's class.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_weapon_reload, ammunition, "The shots that it is left with. By default, all that it holds.",
             .max = EP_MAX_AMMUNITION),
};

static const ep_field AUTOPILOT_FIELDS[] = {
    EP_ENTITY_FIELD(ep_autopilot_set),
    EP_CHOICE_FIELD(ep_autopilot_set, mode, ep_autopilot_mode_names, "What to do. The mode none switches it off.",
                    .required = true),
    EP_FIELD(ep_autopilot_set, altitude, "To orbit: the height of a circle over the radius.", .max = EP_MAX_REACH),
    EP_FIELD(ep_autopilot_set, inclination_deg, "To orbit. By default, whichever is cheapest.", .max = 180),
    EP_OPTIONAL_OBJECT_FIELD(ep_autopilot_set, surface, SURFACE, "To land: a place on the ground."),
    EP_FIELD(ep_autopilot_set, target, "What to land in, dock to, approach or ram.", EP_AN_ENTITY),
    EP_FIELD(ep_autopilot_set, port, "To dock: the target's. By default, the nearest that is free.", EP_PLAIN_NAME),
    EP_FIELD(ep_autopilot_set, offset, "To approach: in the target's axes. By default, just clear of it.",
             EP_PLUS_OR_MINUS(EP_MAX_APPROACH_OFFSET)),
};

static const ep_field DATA_SET_FIELDS[] = {
    EP_FIELD(ep_data_set, key, "The name of the value, and no idempotency key.", .required = true, EP_A_KEY),
    EP_TYPED_FIELD(EP_TYPE_JSON, ep_data_set, value, "Null or none deletes the key.", .max = EP_MAX_DATA_BYTES),
    EP_FIELD_AS("public", ep_data_set, is_public,
                "Let anyone read it. Otherwise only admins may, whatever it was before."),
};

static const ep_field TIMER_SET_FIELDS[] = {
    EP_FIELD(ep_timer_set, name, "Any text.", .required = true, EP_A_KEY),
    EP_FIELD(ep_timer_set, time, "A world time, not in the past.", EP_PLUS_OR_MINUS(EP_MAX_TIME)),
    EP_FIELD(ep_timer_set, after, "Seconds from now, in place of a time. By default, `every`.", .max = EP_MAX_TIME),
    EP_FIELD(ep_timer_set, every, "Repeat with this period, of at least one tick.", .max = EP_MAX_TIME),
    EP_TYPED_FIELD(EP_TYPE_JSON, ep_timer_set, data, "For its event.", .max = EP_MAX_DATA_BYTES),
};

static const ep_field TIMER_CANCEL_FIELDS[] = {
    EP_FIELD(ep_timer_cancel, name, "That which it was set with.", .required = true, EP_A_KEY),
};

static const ep_field EMIT_FIELDS[] = {
    EP_FIELD(ep_event_emit, name, "Any text.", .required = true, EP_A_KEY),
    EP_TYPED_FIELD(EP_TYPE_JSON, ep_event_emit, data, "The game's own.", .max = EP_MAX_DATA_BYTES),
    EP_FIELD(ep_event_emit, entity, "What it is about. Without `to`, it goes to those who see this.", EP_AN_ENTITY),
    EP_LIST_FIELD(ep_event_emit, to, to_count, NAME, "An account, or a list of them. No other player gets it.",
                  .takes_one = true, .max = EP_MAX_RECIPIENTS),
    EP_FIELD(ep_event_emit, region, "A star or a body. In a cluster, the node that hosts it raises the event.",
             EP_A_BODY),
};

static const ep_field GRANT_FIELDS[] = {
    EP_FIELD(ep_replay_grant, account, "Who may watch.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_replay_grant, entity, "The viewpoint. By its id, it may be one that is gone.", .required = true,
             EP_AN_ENTITY),
    EP_FIELD(ep_replay_grant, seconds, "How far back it starts, 30 by default.", .min = 0.1,
             .max = EP_MAX_KILL_CAM_SECONDS),
};

static const ep_field CLASS_SET_FIELDS[] = {
    EP_TYPED_FIELD_AS("class", EP_TYPE_OBJECT, ep_class_set, class_def, "The whole of it.", .schema = &ep_class_schema,
                      .is_pointer = true, .required = true),
};

static const ep_field PAD_SET_FIELDS[] = {
    EP_FIELD(ep_pad_set, body, "A planet or a moon, authored or generated.", .required = true, EP_A_BODY),
    EP_OPTIONAL_OBJECT_FIELD(ep_pad_set, pad, ep_pad_schema, "The whole of it.", .required = true),
};

static const ep_field BODY_ADD_FIELDS[] = {
    EP_FIELD(ep_body_add, parent, "An authored star, planet or moon.", .required = true, EP_A_BODY),
    EP_OPTIONAL_OBJECT_FIELD(ep_body_add, body, ep_body_schema, "It takes the next number.", .required = true),
};

static const char *const ON_DISCONNECT[] = {"neutral", "hover", "unchanged", NULL};

static const ep_field PLAYERS_FIELDS[] = {
    EP_OPTIONAL_OBJECT_FIELD(ep_players_def, spawn, SPAWN,
                             "What a new player gets, and where: a spawn with no name and no owner."),
    EP_CHOICE_FIELD(ep_players_def, on_disconnect, ON_DISCONNECT,
                    "The controls of all that they own or pilot. By default, neutral."),
    EP_FIELD(ep_players_def, remove_absent, "Remove the entity that a player was given when they leave."),
    EP_FIELD(ep_players_def, guests, "Let anyone play without a token."),
    EP_FIELD(ep_players_def, finite_burns, "Refuse a player's maneuver unless it is finite."),
    EP_FIELD(ep_players_def, max_delta_v, "Refuse a player's impulse of more than this, in m/s.", .min = 1e-3,
             .max = EP_MAX_SPEED),
    EP_FIELD(ep_players_def, choose_warp, "The clock runs at the lowest rate that a player asks for."),
    EP_FIELD(ep_players_def, max_warp, "The most that a player's request counts for, 100,000 by default.", .min = 1,
             .max = EP_MAX_WARP),
    EP_FIELD(ep_players_def, max_rewind, "The most seconds of lag that a beam is compensated for, 0.5 by default.",
             .max = EP_MAX_REWIND_SECONDS),
    EP_LIST_FIELD(ep_players_def, denied, denied_count, NAME, "Methods that only admins may call.", .max = 1000),
    EP_FIELD(ep_players_def, sensor_range,
             "Show an account only what is within this range of what it owns, pilots or has access to.", .min = 1e-3,
             .max = EP_MAX_SENSOR_RANGE),
    EP_FIELD(ep_players_def, private_plans, "Show an entity's maneuvers, hold and target only to who commands it."),
};
const ep_schema ep_players_schema = EP_SCHEMA(ep_players_def, PLAYERS_FIELDS);

static const ep_field WORLD_SET_FIELDS[] = {
    EP_OPTIONAL_OBJECT_FIELD(ep_world_set, players, ep_players_schema, "The whole of it.", .required = true),
};

#define LUA_TEXT .required = true, .meaning = EP_MEANS_PUBLIC, .is_multiline = true, .max = EP_MAX_SCRIPT_BYTES

static const ep_field MODULE_FIELDS[] = {
    EP_FIELD(ep_module_def, name, "As `require` takes it.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_module_def, source, "Its Lua.", LUA_TEXT),
};
static const ep_schema MODULE = EP_SCHEMA(ep_module_def, MODULE_FIELDS);

static const ep_field SCRIPT_FIELDS[] = {
    EP_FIELD(ep_script_def, source, "Its Lua.", LUA_TEXT),
    EP_FIELD(ep_script_def, name, "Of its file, for errors.", EP_PLAIN_NAME),
    EP_LIST_FIELD(ep_script_def, modules, module_count, MODULE, "The other files that it requires.",
                  .max = EP_MAX_SCRIPT_MODULES),
};
const ep_schema ep_script_schema = EP_SCHEMA(ep_script_def, SCRIPT_FIELDS);

static const ep_field SCRIPT_FAIL_FIELDS[] = {
    EP_FIELD(ep_script_fail, handler, "Which one failed.", .required = true, .meaning = EP_MEANS_PUBLIC,
             .max = EP_MAX_TEXT_BYTES),
    EP_FIELD(ep_script_fail, message, "With its file and line.", .required = true, .meaning = EP_MEANS_PUBLIC,
             .max = EP_MAX_TEXT_BYTES),
    EP_FIELD(ep_script_fail, traceback, "One line for each call.", .meaning = EP_MEANS_PUBLIC, .is_multiline = true,
             .max = EP_MAX_TEXT_BYTES),
};

const ep_command_type ep_command_types[EP_METHOD_COUNT] = {
    [EP_ENTITY_SPAWN] = {.name = "entity.spawn",
                         .help = "Creates an entity. Returns its `id`.",
                         .access = EP_ACCESS_ADMIN,
                         .params = EP_SCHEMA(ep_spawn, SPAWN_FIELDS),
                         .apply = ep_apply_spawn},
    [EP_ENTITY_REMOVE] = {.name = "entity.remove",
                          .help = "Removes an entity, and releases whatever it holds.",
                          .access = EP_ACCESS_ADMIN,
                          .params = EP_SCHEMA(ep_subject, SUBJECT_FIELDS),
                          .apply = ep_apply_remove},
    [EP_ENTITY_CONTROL] = {.name = "entity.control",
                           .help = "Sets the controls of a ship or a jetpack, which hold until they are changed.",
                           .access = EP_ACCESS_OWNER,
                           .params = EP_SCHEMA(ep_control, CONTROL_FIELDS),
                           .apply = ep_apply_control},
    [EP_MANEUVER_ADD] = {.name = "maneuver.add",
                         .help = "Queues a burn. Returns its `id`.",
                         .access = EP_ACCESS_OWNER,
                         .params = EP_SCHEMA(ep_maneuver_add, ADD_FIELDS),
                         .apply = ep_apply_maneuver_add},
    [EP_MANEUVER_EDIT] = {.name = "maneuver.edit",
                          .help = "Changes a queued burn, which keeps its place in the queue.",
                          .access = EP_ACCESS_OWNER,
                          .params = EP_SCHEMA(ep_maneuver_edit, EDIT_FIELDS),
                          .apply = ep_apply_maneuver_edit},
    [EP_MANEUVER_CANCEL] = {.name = "maneuver.cancel",
                            .help = "Drops a burn, even one that is under way.",
                            .access = EP_ACCESS_OWNER,
                            .params = EP_SCHEMA(ep_maneuver_cancel, CANCEL_FIELDS),
                            .apply = ep_apply_maneuver_cancel},
    [EP_AUTOPILOT_SET] = {.name = "autopilot.set",
                          .help = "Has a ship fly itself, until it raises `arrived` or `autopilot_failed`.",
                          .access = EP_ACCESS_OWNER,
                          .params = EP_SCHEMA(ep_autopilot_set, AUTOPILOT_FIELDS),
                          .apply = ep_apply_autopilot_set},
    [EP_ENTITY_PUSH] = {.name = "entity.push",
                        .help = "Gives an impulse to something that is loose or in flight.",
                        .access = EP_ACCESS_ADMIN,
                        .params = EP_SCHEMA(ep_push, PUSH_FIELDS),
                        .apply = ep_apply_push},
    [EP_CHARACTER_CONTROL] = {.name = "character.control",
                              .help = "Sets how a character walks, which holds until it is changed, and turns it.",
                              .access = EP_ACCESS_OWNER,
                              .params = EP_SCHEMA(ep_character_control, WALK_FIELDS),
                              .apply = ep_apply_character_control},
    [EP_CHARACTER_SIT] = {.name = "character.sit",
                          .help = "Takes a seat that is within reach.",
                          .access = EP_ACCESS_OWNER,
                          .params = EP_SCHEMA(ep_sit, SIT_FIELDS),
                          .apply = ep_apply_sit},
    [EP_CHARACTER_STAND] = {.name = "character.stand",
                            .help = "Leaves the seat. The hull's controls stay as they are.",
                            .access = EP_ACCESS_OWNER,
                            .params = EP_SCHEMA(ep_subject, SUBJECT_FIELDS),
                            .apply = ep_apply_stand},
    [EP_CHARACTER_PICK_UP] = {.name = "character.pick_up",
                              .help = "Takes a prop in hand.",
                              .access = EP_ACCESS_OWNER,
                              .params = EP_SCHEMA(ep_pick_up, PICK_UP_FIELDS),
                              .apply = ep_apply_pick_up},
    [EP_CHARACTER_DROP] = {.name = "character.drop",
                           .help = "Lets go of the prop that is in hand.",
                           .access = EP_ACCESS_OWNER,
                           .params = EP_SCHEMA(ep_drop, DROP_FIELDS),
                           .apply = ep_apply_drop},
    [EP_PROP_BOLT] = {.name = "prop.bolt",
                      .help = "Fixes a prop where it is in its frame.",
                      .access = EP_ACCESS_OWNER,
                      .params = EP_SCHEMA(ep_bolt, BOLT_FIELDS),
                      .apply = ep_apply_bolt},
    [EP_DOOR_SET] = {.name = "door.set",
                     .help = "Opens or closes one of a hull's doors.",
                     .access = EP_ACCESS_OWNER,
                     .params = EP_SCHEMA(ep_door_set, DOOR_FIELDS),
                     .apply = ep_apply_door_set},
    [EP_PART_MOVE] = {.name = "part.move",
                      .help = "Sends a lift, a door or another moving part to one of its stops.",
                      .access = EP_ACCESS_OWNER,
                      .params = EP_SCHEMA(ep_part_move, PART_FIELDS),
                      .apply = ep_apply_part_move},
    [EP_WEAPON_FIRE] =
        {.name = "weapon.fire",
         .help = "Fires one shot, and returns its `id`. A turret with a seat is only for whoever sits there.",
         .access = EP_ACCESS_OWNER,
         .params = EP_SCHEMA(ep_weapon_fire, FIRE_FIELDS),
         .apply = ep_apply_fire},
    [EP_WEAPON_RELOAD] = {.name = "weapon.reload",
                          .help = "Sets the ammunition that a weapon has left.",
                          .access = EP_ACCESS_ADMIN,
                          .params = EP_SCHEMA(ep_weapon_reload, RELOAD_FIELDS),
                          .apply = ep_apply_reload},
    [EP_HULL_DOCK] = {.name = "hull.dock",
                      .help = "Docks, if two ports are near enough to catch.",
                      .access = EP_ACCESS_OWNER,
                      .params = EP_SCHEMA(ep_dock, DOCK_FIELDS),
                      .apply = ep_apply_dock},
    [EP_HULL_UNDOCK] = {.name = "hull.undock",
                        .help = "Lets go of the host, with no push.",
                        .access = EP_ACCESS_OWNER,
                        .params = EP_SCHEMA(ep_subject, SUBJECT_FIELDS),
                        .apply = ep_apply_undock},
    [EP_ENTITY_SET] = {.name = "entity.set",
                       .help = "Changes what is given, and leaves the rest.",
                       .access = EP_ACCESS_ADMIN,
                       .params = EP_SCHEMA(ep_entity_set, SET_FIELDS),
                       .apply = ep_apply_set},
    [EP_ENTITY_TELEPORT] = {.name = "entity.teleport",
                            .help = "Puts an entity somewhere else, with all that it holds.",
                            .access = EP_ACCESS_ADMIN,
                            .params = EP_SCHEMA(ep_teleport, TELEPORT_FIELDS),
                            .apply = ep_apply_teleport},
    [EP_ENTITY_DESTROY] = {.name = "entity.destroy",
                           .help = "Removes an entity as a crash would, with a `destroyed` event.",
                           .access = EP_ACCESS_ADMIN,
                           .params = EP_SCHEMA(ep_subject, SUBJECT_FIELDS),
                           .apply = ep_apply_destroy},
    [EP_PLAYER_SPAWN] =
        {.name = "player.spawn",
         .help = "Gives a player the world's `players.spawn`, unless they have it. Returns its `id`. A player "
                 "may ask only for their own.",
         .access = EP_ACCESS_PLAYER,
         .params = EP_SCHEMA(ep_player, PLAYER_SPAWN_FIELDS),
         .apply = ep_apply_player_spawn},
    [EP_PLAYER_JOIN] = {.name = "player.join",
                        .help = "Marks a player's arrival. The server does this at their first connection.",
                        .access = EP_ACCESS_ADMIN,
                        .params = {.size = sizeof(ep_player), .fields = PLAYER_FIELDS, .field_count = 1},
                        .apply = ep_apply_player_join},
    [EP_PLAYER_LEAVE] =
        {.name = "player.leave",
         .help = "Does what the world asks when a player goes. The server does this after their last connection.",
         .access = EP_ACCESS_ADMIN,
         .params = EP_SCHEMA(ep_player, PLAYER_FIELDS),
         .apply = ep_apply_player_leave},
    [EP_DATA_SET] = {.name = "data.set",
                     .help = "Sets or deletes a key of world data.",
                     .access = EP_ACCESS_ADMIN,
                     .params = EP_SCHEMA(ep_data_set, DATA_SET_FIELDS),
                     .apply = ep_apply_data_set},
    [EP_TIMER_SET] = {.name = "timer.set",
                      .help = "Has a `timer` event raised at a time. It replaces any timer of that name.",
                      .access = EP_ACCESS_ADMIN,
                      .params = EP_SCHEMA(ep_timer_set, TIMER_SET_FIELDS),
                      .apply = ep_apply_timer_set},
    [EP_TIMER_CANCEL] = {.name = "timer.cancel",
                         .help = "Drops a timer, if there is one of that name.",
                         .access = EP_ACCESS_ADMIN,
                         .params = EP_SCHEMA(ep_timer_cancel, TIMER_CANCEL_FIELDS),
                         .apply = ep_apply_timer_cancel},
    [EP_EVENT_EMIT] = {.name = "event.emit",
                       .help = "Raises a `custom` event, by default for everyone.",
                       .access = EP_ACCESS_ADMIN,
                       .params = EP_SCHEMA(ep_event_emit, EMIT_FIELDS),
                       .apply = ep_apply_event_emit},
    [EP_REPLAY_GRANT] = {.name = "replay.grant",
                         .help = "Offers an account a kill-cam: the last seconds, as one entity saw them.",
                         .access = EP_ACCESS_ADMIN,
                         .params = EP_SCHEMA(ep_replay_grant, GRANT_FIELDS),
                         .apply = ep_apply_replay_grant},
    [EP_CLASS_SET] = {.name = "class.set",
                      .help = "Adds a class, or retunes the one of that name, with all its entities.",
                      .access = EP_ACCESS_ADMIN,
                      .params = EP_SCHEMA(ep_class_set, CLASS_SET_FIELDS),
                      .apply = ep_apply_class_set},
    [EP_PAD_SET] = {.name = "pad.set",
                    .help = "Adds a pad, or replaces the one of that name. What stands there moves with the ground.",
                    .access = EP_ACCESS_ADMIN,
                    .params = EP_SCHEMA(ep_pad_set, PAD_SET_FIELDS),
                    .apply = ep_apply_pad_set},
    [EP_BODY_ADD] = {.name = "body.add",
                     .help = "Appends a planet or a moon.",
                     .access = EP_ACCESS_ADMIN,
                     .params = EP_SCHEMA(ep_body_add, BODY_ADD_FIELDS),
                     .apply = ep_apply_body_add},
    [EP_WORLD_SET] = {.name = "world.set",
                      .help = "Replaces what players get, and may do.",
                      .access = EP_ACCESS_ADMIN,
                      .params = EP_SCHEMA(ep_world_set, WORLD_SET_FIELDS),
                      .apply = ep_apply_world_set},
    [EP_SCRIPT_SET] = {.name = "script.set",
                       .help = "Replaces the world's script. One that does not load is refused.",
                       .access = EP_ACCESS_ADMIN,
                       .params = EP_SCHEMA(ep_script_def, SCRIPT_FIELDS),
                       .apply = ep_apply_script_set},
    [EP_SCRIPT_FAIL] = {.name = "script.fail",
                        .help = "Raises `script_failed`. The server does this when a handler fails.",
                        .access = EP_ACCESS_ADMIN,
                        .params = EP_SCHEMA(ep_script_fail, SCRIPT_FAIL_FIELDS),
                        .apply = ep_apply_script_fail},
};

bool ep_method_named(const char *name, ep_method *method)
{
    for (*method = 0; *method < EP_METHOD_COUNT; (*method)++) {
        if (strcmp(ep_command_types[*method].name, name) == 0) {
            return true;
        }
    }
    return false;
}
