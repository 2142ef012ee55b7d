// The keys of a class.
#include "sim/base/memory.h"
#include "sim/state/class.h"
#include "sim/universe/schemas.h"

#define ON_THE_HULL EP_PLUS_OR_MINUS(1e4)
#define ANY_PARTS .max = EP_MAX_PARTS_OF_CLASS

#define ORIENTATION_FIELD(owner) EP_FIELD(owner, orientation, "In place of those angles.")

static const ep_field POINT_FIELDS[] = {
    {.key = "position", .help = "", .type = EP_TYPE_VECTOR, .required = true, ON_THE_HULL}};
static const ep_schema POINT = EP_SHORTHAND_SCHEMA(ep_vec3, POINT_FIELDS);

static const ep_field TRIANGLE_FIELDS[] = {EP_TYPED_FIELD(EP_TYPE_TRIANGLE, ep_triangle, corners,
                                                          "Indices of vertices, from 0.", .required = true,
                                                          .max = 3 * EP_MAX_TRIANGLES)};
static const ep_schema TRIANGLE = EP_SHORTHAND_SCHEMA(ep_triangle, TRIANGLE_FIELDS);

// clang-format off
#define POSE_FIELDS \
    EP_FIELD(ep_box_def, position, "Of its centre, from the hull's.", ON_THE_HULL), \
    EP_FIELD(ep_box_def, rotation_deg, "Pitch, yaw and roll.", EP_ANY_ANGLE), \
    ORIENTATION_FIELD(ep_box_def)
#define COPY_FIELDS \
    EP_FIELD(ep_box_def, copies, "How many there are, each turned about the hull's +Y from the last.", .min = 1, \
             ANY_PARTS), \
    EP_FIELD(ep_box_def, turn_deg, "From one copy to the next. By default they make a full circle.", \
             EP_PLUS_OR_MINUS(360))
// clang-format on

static const ep_field BOX_FIELDS[] = {
    POSE_FIELDS,
    EP_FIELD(ep_box_def, size, "Its width, height and length.", .required = true, .min = 0.01, .max = 1e4),
    COPY_FIELDS,
};
static const ep_schema BOX = EP_SCHEMA(ep_box_def, BOX_FIELDS);
static const ep_schema ONE_BOX = {.size = sizeof(ep_box_def), .fields = BOX_FIELDS, .field_count = 4};

static const ep_field COLLIDER_FIELDS[] = {
    POSE_FIELDS,
    EP_FIELD(ep_box_def, size, "A box's width, height and length.", .min = 0.01, .max = 1e4),
    COPY_FIELDS,
    EP_LIST_FIELD(ep_box_def, points, point_count, POINT, "In place of a size: it is their convex hull.",
                  .max = EP_MAX_CONVEX_POINTS),
    EP_LIST_FIELD(ep_box_def, vertices, vertex_count, POINT, "In place of a size: those of a mesh.",
                  .max = 3 * EP_MAX_TRIANGLES),
    EP_LIST_FIELD(ep_box_def, triangles, triangle_count, TRIANGLE, "A mesh's, which are solid from both sides.",
                  .max = EP_MAX_TRIANGLES),
};
static const ep_schema COLLIDER = EP_SCHEMA(ep_box_def, COLLIDER_FIELDS);

static const ep_field STOP_FIELDS[] = {
    EP_FIELD(ep_stop_def, name, "Unique among the part's stops.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_stop_def, position, "Of the part's origin, which it turns about.", ON_THE_HULL),
    EP_FIELD(ep_stop_def, rotation_deg, "Pitch, yaw and roll.", EP_ANY_ANGLE),
    ORIENTATION_FIELD(ep_stop_def),
};
static const ep_schema STOP = EP_SCHEMA(ep_stop_def, STOP_FIELDS);

static const ep_field PART_FIELDS[] = {
    EP_FIELD(ep_part_def, name, "Unique among the class's parts.", .required = true, EP_PLAIN_NAME),
    EP_LIST_FIELD(ep_part_def, colliders, collider_count, COLLIDER, "In its own axes.", .required = true, ANY_PARTS),
    EP_LIST_FIELD(ep_part_def, stops, stop_count, STOP, "It starts at the first.", .required = true,
                  .max = EP_MAX_STOPS),
    EP_FIELD(ep_part_def, speed, "1 by default.", .min = 0.01, .max = 50),
    EP_FIELD(ep_part_def, turn_speed_deg, "Degrees a second, 90 by default.", .min = 0.1, .max = 720),
};
static const ep_schema PART = EP_SCHEMA(ep_part_def, PART_FIELDS);

static const ep_field ZONE_FIELDS[] = {
    EP_FIELD(ep_zone_def, name, "Unique among the class's zones.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_zone_def, position, "Of its centre.", ON_THE_HULL),
    EP_FIELD(ep_zone_def, size, "A box's width, height and length.", .min = 0.01, .max = 1e4),
    EP_FIELD(ep_zone_def, rotation_deg, "Pitch, yaw and roll.", EP_ANY_ANGLE),
    ORIENTATION_FIELD(ep_zone_def),
    EP_FIELD(ep_zone_def, radius, "A ball's, in place of a size.", .min = 0.01, .max = EP_MAX_ZONE_RADIUS),
};
static const ep_schema ZONE = EP_SCHEMA(ep_zone_def, ZONE_FIELDS);

static const ep_field DOOR_FIELDS[] = {
    EP_FIELD(ep_door_def, name, "Unique among the class's doors.", .required = true, EP_PLAIN_NAME),
    EP_OBJECT_FIELD(ep_door_def, closed, ONE_BOX, "The collider that it is when closed.", .required = true),
    EP_OPTIONAL_OBJECT_FIELD(ep_door_def, open, ONE_BOX,
                             "The one that it is when open, such as a ramp. By default, none."),
    EP_FIELD(ep_door_def, starts_open, "By default it starts closed."),
};
static const ep_schema DOOR = EP_SCHEMA(ep_door_def, DOOR_FIELDS);

static const ep_field SEAT_FIELDS[] = {
    EP_FIELD(ep_seat_def, name, "Unique among the class's seats.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_seat_def, position, "A point on the floor.", ON_THE_HULL),
    EP_FIELD(ep_seat_def, yaw_deg, "Which way it faces.", EP_ANY_ANGLE),
    EP_FIELD(ep_seat_def, pilot, "Whoever sits here commands the hull."),
};
static const ep_schema SEAT = EP_SCHEMA(ep_seat_def, SEAT_FIELDS);

static const ep_field SPAWN_POINT_FIELDS[] = {
    EP_FIELD(ep_spawn_point_def, position, "A point on the floor.", ON_THE_HULL),
    EP_FIELD(ep_spawn_point_def, yaw_deg, "Which way a spawn faces.", EP_ANY_ANGLE),
    EP_FIELD(ep_spawn_point_def, for_hulls, "It is a ship's place in a hangar, and not one for props and characters."),
};
static const ep_schema SPAWN_POINT = EP_SCHEMA(ep_spawn_point_def, SPAWN_POINT_FIELDS);

static const ep_field PORT_FIELDS[] = {
    EP_FIELD(ep_port_def, name, "Unique among the class's ports.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_port_def, position, "On the outside of the hull.", ON_THE_HULL),
    EP_FIELD(ep_port_def, rotation_deg, "It faces its own -Z. Two dock face to face, with their +Y alike.",
             EP_ANY_ANGLE),
};
static const ep_schema PORT = EP_SCHEMA(ep_port_def, PORT_FIELDS);

static const ep_field WEAPON_FIELDS[] = {
    EP_FIELD(ep_weapon_def, name, "Unique among the class's weapons.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(ep_weapon_def, position, "Of its muzzle, from the entity's centre.", ON_THE_HULL),
    EP_FIELD(ep_weapon_def, rotation_deg, "On a hull, it points along its own -Z.", EP_ANY_ANGLE),
    EP_FIELD(ep_weapon_def, speed, "Of a shot, from the muzzle. Without one it is a beam, which hits at once.",
             .min = 0.01, .max = EP_MAX_SPEED),
    EP_FIELD(ep_weapon_def, range, "1,000 by default. A shot expires after its range over its speed.", .min = 0.01,
             .max = EP_MAX_WEAPON_RANGE),
    EP_FIELD(ep_weapon_def, interval, "The least time between shots, 0.1 by default. It fires at most once a tick.",
             .min = 1e-3, .max = 1e6),
    EP_FIELD(ep_weapon_def, arc_deg, "How far from the way that it points it can be aimed. By default, anywhere.",
             .max = 180),
    EP_FIELD(ep_weapon_def, mass, "Of a shot, with which it pushes a prop. 0.02 by default.", .max = 1e9),
    EP_FIELD(ep_weapon_def, ammunition, "The shots that it holds when full. By default there is no limit.", .min = 1,
             .max = EP_MAX_AMMUNITION),
    EP_FIELD(ep_weapon_def, seat, "It is a turret, which whoever sits here aims and fires.", EP_PLAIN_NAME),
    EP_FIELD(ep_weapon_def, part, "A moving part that turns with its aim, about its first stop.", EP_PLAIN_NAME),
};
static const ep_schema WEAPON = EP_SCHEMA(ep_weapon_def, WEAPON_FIELDS);

static const ep_field INTERIOR_FIELDS[] = {
    EP_LIST_FIELD(ep_interior_def, volume, volume_count, BOX,
                  "Whatever has its centre in these is aboard. By default, the hull's size.", ANY_PARTS),
    EP_LIST_FIELD(ep_interior_def, colliders, collider_count, COLLIDER,
                  "Floors, walls and ramps. They are solid from outside too.", .required = true, ANY_PARTS),
    EP_LIST_FIELD(ep_interior_def, doors, door_count, DOOR, "Colliders that open and close.", .max = EP_MAX_DOORS),
    EP_LIST_FIELD(ep_interior_def, seats, seat_count, SEAT, "Places for characters to sit.", ANY_PARTS),
    EP_LIST_FIELD(ep_interior_def, spawn_points, spawn_point_count, SPAWN_POINT, "For a spawn with no position.",
                  ANY_PARTS),
    EP_FIELD(ep_interior_def, gravity, "Uniform, and [0, -9.81, 0] by default.", EP_PLUS_OR_MINUS(100)),
    EP_FIELD(ep_interior_def, spun, "Its gravity comes instead from the hull's spin about +Y."),
    EP_LIST_FIELD(ep_interior_def, parts, part_count, PART, "Lifts, doors, ramps and turrets, which take time to move.",
                  ANY_PARTS),
};
static const ep_schema INTERIOR = EP_SCHEMA(ep_interior_def, INTERIOR_FIELDS);

static const ep_field GAIT_FIELDS[] = {
    EP_FIELD(ep_gait_def, walk_speed, "2 by default.", .min = 0.01, .max = 50),
    EP_FIELD(ep_gait_def, run_speed, "By default, three times that.", .min = 0.01, .max = 150),
    EP_FIELD(ep_gait_def, jump_speed, "4 by default.", .min = 0.01, .max = 50),
    EP_FIELD(ep_gait_def, step_height, "By default, a fifth of its height.", .min = 0.001, .max = 1e4),
};
static const ep_schema GAIT = EP_SCHEMA(ep_gait_def, GAIT_FIELDS);

const char *const ep_class_kind_names[] = {"hull", "prop", "character", "structure", NULL};
static const char *const SHAPES[] = {"box", "sphere", "capsule", NULL};

static const ep_field FIELDS[] = {
    EP_FIELD(ep_class_def, name, "What a spawn calls it.", .required = true, EP_PLAIN_NAME),
    EP_CHOICE_FIELD(ep_class_def, kind, ep_class_kind_names,
                    "By default, a hull. A structure is a hull that never moves."),
    EP_FIELD(ep_class_def, mass, "Without propellant. 1,000 by default, and 1e9 for a structure.", .min = 1e-3,
             .max = 1e15),
    EP_FIELD(ep_class_def, propellant, "What its tanks hold.", .max = 1e15),
    EP_FIELD(ep_class_def, exhaust_velocity, "Without one, propellant is no limit.", .min = 1, .max = EP_MAX_SPEED),
    EP_FIELD(ep_class_def, size,
             "Its width, height and length. 2 each by default, and for a character [0.6, 1.8, 0.6].", .min = 0.01,
             .max = 1e4),
    EP_FIELD(ep_class_def, thrust, "The most force along each of its axes, either way. None by default.", .max = 1e18),
    EP_FIELD(ep_class_def, torque, "The most torque about each of its axes. None by default; a hold needs all three.",
             .max = 1e21),
    EP_FIELD(ep_class_def, drag_area, "The drag coefficient times the area. By default, width times height.",
             .min = 1e-9, .max = 1e9),
    EP_FIELD(ep_class_def, gear, "A hull's four feet are at (±x, -y, ±z). By default they are its lower corners.",
             .min = 0.005, .max = 1e4),
    EP_FIELD(ep_class_def, landing_speed,
             "A faster touchdown is a collision. 5 by default for a hull, and 10 otherwise.", .min = 0.01, .max = 1e5),
    EP_FIELD(ep_class_def, crash_speed,
             "A faster one destroys it. By default, four times the landing speed for a hull, and 150 otherwise.",
             .min = 0.01, .max = EP_MAX_SPEED),
    EP_FIELD(ep_class_def, spin, "About its +Y, for a spawn that gives no angular velocity.",
             EP_PLUS_OR_MINUS(EP_MAX_SPIN)),
    EP_OPTIONAL_OBJECT_FIELD(ep_class_def, interior, INTERIOR, "A hull's, which is a frame."),
    EP_LIST_FIELD(ep_class_def, ports, port_count, PORT, "Where a hull can dock.", ANY_PARTS),
    EP_CHOICE_FIELD(ep_class_def, shape, SHAPES, "A prop's, which fills its size. A capsule stands along Y."),
    EP_FIELD(ep_class_def, friction, "0.5 by default. Two surfaces take the geometric mean.", .max = 10),
    EP_FIELD(ep_class_def, restitution, "Two surfaces take the greater.", .max = 1),
    EP_OBJECT_FIELD(ep_class_def, gait, GAIT, "A character's."),
    EP_LIST_FIELD(ep_class_def, points, point_count, POINT,
                  "In place of a prop's shape: their convex hull, around its centre of mass.",
                  .max = EP_MAX_CONVEX_POINTS),
    EP_LIST_FIELD(ep_class_def, zones, zone_count, ZONE,
                  "Regions that raise an event when something's centre enters or leaves.", .max = EP_MAX_ZONES),
    EP_LIST_FIELD(ep_class_def, weapons, weapon_count, WEAPON, "A hull's, a structure's or a character's.",
                  .max = EP_MAX_WEAPONS),
    EP_FIELD(ep_class_def, sensor_range, "In place of `players.sensor_range`, in a world that has one.",
             .max = EP_MAX_SENSOR_RANGE),
    EP_FIELD(ep_class_def, signature, "It is sensed at this many times a sensor's range, 1 by default.",
             .max = EP_MAX_SIGNATURE),
    EP_FIELD(ep_class_def, model, "For clients: the path of a file to draw, under `serve --assets`.",
             EP_PLAIN_TEXT(1024)),
    EP_TYPED_FIELD(EP_TYPE_JSON, ep_class_def, data, "The game's own, for clients.", .max = EP_MAX_DATA_BYTES),
};
const ep_schema ep_class_schema = EP_SCHEMA(ep_class_def, FIELDS);
