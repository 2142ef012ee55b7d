// The keys of a class.
#include "sim/base/memory.h"
#include "sim/state/class.h"
#include "sim/universe/schemas.h"

#define ON_THE_HULL EP_PLUS_OR_MINUS(1e4)
#define ANY_PARTS .max = EP_MAX_PARTS_OF_CLASS

static const ep_field BOX_FIELDS[] = {
    EP_FIELD(ep_box_def, position, "Of its centre, from the hull's.", ON_THE_HULL),
    EP_FIELD(ep_box_def, size, "Its width, height and length.", .required = true, .min = 0.01, .max = 1e4),
    EP_FIELD(ep_box_def, rotation_deg, "Pitch, yaw and roll.", EP_ANY_ANGLE),
    EP_FIELD(ep_box_def, copies, "How many there are, each turned about the hull's +Y from the last.", .min = 1,
             ANY_PARTS),
    EP_FIELD(ep_box_def, turn_deg, "From one copy to the next. By default they make a full circle.",
             EP_PLUS_OR_MINUS(360)),
};
static const ep_schema BOX = EP_SCHEMA(ep_box_def, BOX_FIELDS);
static const ep_schema ONE_BOX = {.size = sizeof(ep_box_def), .fields = BOX_FIELDS, .field_count = 3};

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

static const ep_field INTERIOR_FIELDS[] = {
    EP_LIST_FIELD(ep_interior_def, volume, volume_count, BOX,
                  "Whatever has its centre in these is aboard. By default, the hull's size.", ANY_PARTS),
    EP_LIST_FIELD(ep_interior_def, colliders, collider_count, BOX,
                  "Floors, walls and ramps. They are solid from outside too.", .required = true, ANY_PARTS),
    EP_LIST_FIELD(ep_interior_def, doors, door_count, DOOR, "Colliders that open and close.", .max = EP_MAX_DOORS),
    EP_LIST_FIELD(ep_interior_def, seats, seat_count, SEAT, "Places for characters to sit.", ANY_PARTS),
    EP_LIST_FIELD(ep_interior_def, spawn_points, spawn_point_count, SPAWN_POINT, "For a spawn with no position.",
                  ANY_PARTS),
    EP_FIELD(ep_interior_def, gravity, "Uniform, and [0, -9.81, 0] by default.", EP_PLUS_OR_MINUS(100)),
    EP_FIELD(ep_interior_def, spun, "Its gravity comes instead from the hull's spin about +Y."),
};
static const ep_schema INTERIOR = EP_SCHEMA(ep_interior_def, INTERIOR_FIELDS);

static const ep_field GAIT_FIELDS[] = {
    EP_FIELD(ep_gait_def, walk_speed, "2 by default.", .min = 0.01, .max = 50),
    EP_FIELD(ep_gait_def, run_speed, "By default, three times that.", .min = 0.01, .max = 150),
    EP_FIELD(ep_gait_def, jump_speed, "4 by default.", .min = 0.01, .max = 50),
    EP_FIELD(ep_gait_def, step_height, "By default, a fifth of its height.", .min = 0.001, .max = 1e4),
};
static const ep_schema GAIT = EP_SCHEMA(ep_gait_def, GAIT_FIELDS);

const char *const ep_class_kind_names[] = {"hull", "prop", "character", NULL};
static const char *const SHAPES[] = {"box", "sphere", "capsule", NULL};

static const ep_field FIELDS[] = {
    EP_FIELD(ep_class_def, name, "What a spawn calls it.", .required = true, EP_PLAIN_NAME),
    EP_CHOICE_FIELD(ep_class_def, kind, ep_class_kind_names, "By default, a hull."),
    EP_FIELD(ep_class_def, mass, "Without propellant. 1,000 by default.", .min = 1e-3, .max = 1e15),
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
};
const ep_schema ep_class_schema = EP_SCHEMA(ep_class_def, FIELDS);
