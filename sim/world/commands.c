#include "sim/world/commands.h"

#include "sim/universe/schemas.h"
#include "sim/world/internal.h"

#include <string.h>

#define ANY_VELOCITY EP_PLUS_OR_MINUS(EP_MAX_SPEED)

static const ep_field SURFACE_FIELDS[] = {
    EP_FIELD(ep_surface_def, body, "A planet or a moon.", .required = true, EP_ANY_REFERENCE),
    EP_FIELD(ep_surface_def, pad, "The name of one of its pads, in place of the two angles.", EP_ANY_NAME),
    EP_FIELD(ep_surface_def, latitude_deg, "North is positive.", EP_PLUS_OR_MINUS(90)),
    EP_FIELD(ep_surface_def, longitude_deg, "East is positive.", EP_PLUS_OR_MINUS(360)),
    EP_FIELD(ep_surface_def, yaw_deg, "0 faces north, and 90 west.", EP_ANY_ANGLE),
};
static const ep_schema SURFACE = EP_SCHEMA(ep_surface_def, SURFACE_FIELDS);

static const ep_field SPAWN_FIELDS[] = {
    EP_FIELD(ep_spawn, name, "Unique, not all digits, without / or :, and no authored body's.", EP_ANY_NAME),
    EP_FIELD_AS("class", ep_spawn, class_name, "By default, probe.", EP_ANY_NAME),
    EP_FIELD(ep_spawn, frame, "Any frame, by default the first system's. The entity then moves to where it belongs.",
             EP_ANY_REFERENCE),
    EP_FIELD(ep_spawn, position, "In the frame. In an interior, by default a free spawn point.",
             EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD(ep_spawn, velocity, "In the frame.", ANY_VELOCITY),
    EP_OPTIONAL_OBJECT_FIELD(ep_spawn, orbit, ep_orbit_schema, "In place of a position and a velocity."),
    EP_OPTIONAL_OBJECT_FIELD(ep_spawn, surface, SURFACE,
                             "On the ground, in place of a frame, a position and a velocity."),
    EP_FIELD(ep_spawn, orientation, "In the frame."),
    EP_FIELD(ep_spawn, rotation_deg, "Pitch, yaw and roll, in place of an orientation.", EP_ANY_ANGLE),
    EP_FIELD(ep_spawn, angular_velocity, "In the frame's axes.", EP_PLUS_OR_MINUS(EP_MAX_SPIN)),
    EP_FIELD(ep_spawn, propellant, "By default its tanks are full.", .max = 1e15),
    EP_FIELD(ep_spawn, owner, "The account that may control it.", EP_ANY_NAME),
    EP_TYPED_FIELD(EP_TYPE_JSON, ep_spawn, data, "The game's own, saved and shown with the entity.",
                   .max = EP_MAX_DATA_BYTES),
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
    EP_FIELD(ep_control, target, "An entity or a body to hold. Empty text clears it.", EP_ANY_REFERENCE),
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
    EP_FIELD(ep_trigger, body, "Wait for this body's sphere, or its entry or exit.", EP_ANY_REFERENCE),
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
    EP_FIELD(ep_character_control, pitch_deg, "Look up or down. A weightless character turns whole.",
             EP_PLUS_OR_MINUS(89.9)),
};

static const ep_field SIT_FIELDS[] = {
    EP_ENTITY_FIELD(ep_sit),
    EP_FIELD(ep_sit, seat, "By default, the nearest that is free.", EP_ANY_NAME),
};

static const ep_field PICK_UP_FIELDS[] = {
    EP_ENTITY_FIELD(ep_pick_up),
    EP_FIELD(ep_pick_up, prop, "One within reach, and no heavier than the character.", .required = true, EP_ANY_NAME),
};

static const ep_field DROP_FIELDS[] = {
    EP_ENTITY_FIELD(ep_drop),
    EP_FIELD(ep_drop, speed, "Throw it the way that the character looks.", .max = 50),
};

static const ep_field BOLT_FIELDS[] = {
    EP_ENTITY_FIELD(ep_bolt),
    EP_FIELD(ep_bolt, bolted, "False frees it.", .required = true),
};

static const ep_field DOOR_FIELDS[] = {
    EP_ENTITY_FIELD(ep_door_set),
    EP_FIELD(ep_door_set, door, "Its name in the hull's class.", .required = true, EP_ANY_NAME),
    EP_FIELD(ep_door_set, open, "False closes it.", .required = true),
};

static const ep_field DOCK_FIELDS[] = {
    EP_ENTITY_FIELD(ep_dock),
    EP_FIELD(ep_dock, target, "The hull that becomes its host.", .required = true, EP_ANY_NAME),
    EP_FIELD(ep_dock, port, "By default, the nearest that is free.", EP_ANY_NAME),
    EP_FIELD(ep_dock, target_port, "The same, on the target.", EP_ANY_NAME),
};

const ep_command_type ep_command_types[EP_METHOD_COUNT] = {
    [EP_ENTITY_SPAWN] = {"entity.spawn", "Creates an entity. Returns its `id`.", EP_ACCESS_ADMIN,
                         EP_SCHEMA(ep_spawn, SPAWN_FIELDS), ep_apply_spawn},
    [EP_ENTITY_REMOVE] = {"entity.remove", "Removes an entity, and releases whatever it holds.", EP_ACCESS_ADMIN,
                          EP_SCHEMA(ep_subject, SUBJECT_FIELDS), ep_apply_remove},
    [EP_ENTITY_CONTROL] = {"entity.control",
                           "Sets the controls of a ship or a jetpack, which hold until they are changed.",
                           EP_ACCESS_OWNER, EP_SCHEMA(ep_control, CONTROL_FIELDS), ep_apply_control},
    [EP_MANEUVER_ADD] = {"maneuver.add", "Queues a burn. Returns its `id`.", EP_ACCESS_OWNER,
                         EP_SCHEMA(ep_maneuver_add, ADD_FIELDS), ep_apply_maneuver_add},
    [EP_MANEUVER_EDIT] = {"maneuver.edit", "Changes a queued burn, which keeps its place in the queue.",
                          EP_ACCESS_OWNER, EP_SCHEMA(ep_maneuver_edit, EDIT_FIELDS), ep_apply_maneuver_edit},
    [EP_MANEUVER_CANCEL] = {"maneuver.cancel", "Drops a burn, even one that is under way.", EP_ACCESS_OWNER,
                            EP_SCHEMA(ep_maneuver_cancel, CANCEL_FIELDS), ep_apply_maneuver_cancel},
    [EP_ENTITY_PUSH] = {"entity.push", "Gives an impulse to something that is loose or in flight.", EP_ACCESS_ADMIN,
                        EP_SCHEMA(ep_push, PUSH_FIELDS), ep_apply_push},
    [EP_CHARACTER_CONTROL] = {"character.control",
                              "Sets how a character walks, which holds until it is changed, and turns it.",
                              EP_ACCESS_OWNER, EP_SCHEMA(ep_character_control, WALK_FIELDS),
                              ep_apply_character_control},
    [EP_CHARACTER_SIT] = {"character.sit", "Takes a seat that is within reach.", EP_ACCESS_OWNER,
                          EP_SCHEMA(ep_sit, SIT_FIELDS), ep_apply_sit},
    [EP_CHARACTER_STAND] = {"character.stand", "Leaves the seat. The hull's controls stay as they are.",
                            EP_ACCESS_OWNER, EP_SCHEMA(ep_subject, SUBJECT_FIELDS), ep_apply_stand},
    [EP_CHARACTER_PICK_UP] = {"character.pick_up", "Takes a prop in hand.", EP_ACCESS_OWNER,
                              EP_SCHEMA(ep_pick_up, PICK_UP_FIELDS), ep_apply_pick_up},
    [EP_CHARACTER_DROP] = {"character.drop", "Lets go of the prop that is in hand.", EP_ACCESS_OWNER,
                           EP_SCHEMA(ep_drop, DROP_FIELDS), ep_apply_drop},
    [EP_PROP_BOLT] = {"prop.bolt", "Fixes a prop where it is in its frame.", EP_ACCESS_OWNER,
                      EP_SCHEMA(ep_bolt, BOLT_FIELDS), ep_apply_bolt},
    [EP_DOOR_SET] = {"door.set", "Opens or closes one of a hull's doors.", EP_ACCESS_OWNER,
                     EP_SCHEMA(ep_door_set, DOOR_FIELDS), ep_apply_door_set},
    [EP_HULL_DOCK] = {"hull.dock", "Docks, if two ports are near enough to catch.", EP_ACCESS_OWNER,
                      EP_SCHEMA(ep_dock, DOCK_FIELDS), ep_apply_dock},
    [EP_HULL_UNDOCK] = {"hull.undock", "Lets go of the host, with no push.", EP_ACCESS_OWNER,
                        EP_SCHEMA(ep_subject, SUBJECT_FIELDS), ep_apply_undock},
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

static const ep_field WORLD_FIELDS[] = {
    EP_FIELD(ep_world_def, about, "Notes and credits.", .max = EP_MAX_TEXT_BYTES),
    EP_FIELD(ep_world_def, tick_hz, "Ticks in a second, 64 by default.", .min = 1, .max = EP_MAX_TICK_HZ),
    EP_FIELD(ep_world_def, seed, "Any text. It decides all terrain and every generated system.",
             .max = EP_MAX_TEXT_BYTES),
    EP_LIST_FIELD(ep_world_def, systems, system_count, ep_system_schema, "By default, the bundled \"SOL\" alone.",
                  .max = EP_MAX_SYSTEMS),
    EP_LIST_FIELD(ep_world_def, classes, class_count, ep_class_schema, "Added to the bundled ones, or in their place.",
                  .max = EP_MAX_CLASSES),
};
const ep_schema ep_world_schema = EP_SCHEMA(ep_world_def, WORLD_FIELDS);
