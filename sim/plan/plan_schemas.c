#include "sim/plan/plan_schemas.h"

#include "sim/universe/schemas.h"
#include "sim/world/commands.h"

#define START_FIELDS                                                                                                   \
    EP_ENTITY_FIELD(ep_plan_request),                                                                                  \
        EP_FIELD(ep_plan_request, body, "Start once the ship is in this body's sphere.", EP_A_BODY),                   \
        EP_FIELD(ep_plan_request, after, "Start no earlier than this world time.", .max = EP_MAX_TIME)
#define TRIGGER_FIELD(help) EP_OPTIONAL_OBJECT_FIELD(ep_plan_request, trigger, ep_trigger_schema, help)
#define ALTITUDE_FIELD(help) EP_FIELD(ep_plan_request, altitude, help, EP_PLUS_OR_MINUS(EP_MAX_REACH))

#define STANDOFF_FIELD                                                                                                 \
    EP_FIELD(ep_plan_request, standoff, "Metres from a target entity's centre at which to stop.", .max = EP_MAX_REACH)

static const ep_field CIRCULARIZE[] = {
    START_FIELDS,
    TRIGGER_FIELD("Where. By default the apoapsis, or the periapsis if the orbit leaves the sphere."),
};

static const ep_field HOHMANN[] = {
    START_FIELDS,
    EP_FIELD(ep_plan_request, target, "An entity to meet, or a body to fly past, around the same centre.", EP_A_TARGET),
    ALTITUDE_FIELD("Of the circular orbit to end in. With a target body, of the periapsis over that."),
    EP_FIELD(ep_plan_request, radius, "Of the circular orbit to end in.", .min = 1, .max = EP_MAX_REACH),
    STANDOFF_FIELD,
    TRIGGER_FIELD("When to leave, if there is no target. By default, at the next periapsis."),
};

static const ep_field PLANE_CHANGE[] = {
    START_FIELDS,
    EP_FIELD(ep_plan_request, inclination_deg, "The inclination to end with.", .max = 180),
    EP_FIELD(ep_plan_request, target, "An entity or a body whose plane to take.", EP_A_TARGET),
};

static const ep_field INTERCEPT[] = {
    START_FIELDS,
    EP_FIELD(ep_plan_request, target, "An entity to meet, or a body to fly past.", .required = true, EP_A_TARGET),
    EP_FIELD(ep_plan_request, flight_time, "Seconds from the first burn to the arrival.", .required = true, .min = 1e-3,
             .max = EP_MAX_TIME),
    ALTITUDE_FIELD("Of the periapsis over a target body. By default, a tenth of its radius over its air and ground."),
    STANDOFF_FIELD,
    TRIGGER_FIELD("When to leave. By default, at the cheapest point of the next orbit."),
};

static const ep_field MATCH_VELOCITY[] = {
    START_FIELDS,
    EP_FIELD(ep_plan_request, target, "An entity or a body.", .required = true, EP_A_TARGET),
    STANDOFF_FIELD,
    TRIGGER_FIELD("When. By default, at the closest approach within one orbit."),
};

#define ROUTE_FIELDS                                                                                                   \
    START_FIELDS,                                                                                                      \
        EP_FIELD(ep_plan_request, before, "Leave no later than this world time. By default, within two windows.",      \
                 .max = EP_MAX_TIME),                                                                                  \
        EP_FIELD(ep_plan_request, target, "A body of the ship's system, or its star.", .required = true, EP_A_TARGET), \
        EP_FIELD(ep_plan_request, altitude, "Of the circular orbit to end in.", .required = true,                      \
                 EP_PLUS_OR_MINUS(EP_MAX_REACH))

static const ep_field TRANSFER[] = {
    ROUTE_FIELDS,
    EP_FIELD(ep_plan_request, inclination_deg, "Of that orbit, to the target's equator. By default, the cheapest.",
             .max = 180),
    EP_FIELD(ep_plan_request, flight_time, "Seconds from leaving to the last burn. By default, the cheapest.",
             .max = EP_MAX_TIME),
};

static const ep_field PORKCHOP[] = {
    ROUTE_FIELDS,
    EP_FIELD(ep_porkchop_request, departures, "How many, from `after` to `before`. By default, 40.", .min = 1,
             .max = EP_MAX_PORKCHOP_SIDE),
    EP_FIELD(ep_porkchop_request, flight_times, "How many. By default, 40.", .min = 1, .max = EP_MAX_PORKCHOP_SIDE),
    EP_FIELD(ep_porkchop_request, min_flight_time, "By default, about a third of a Hohmann transfer's.",
             .max = EP_MAX_TIME),
    EP_FIELD(ep_porkchop_request, max_flight_time, "By default, about twice a Hohmann transfer's.", .max = EP_MAX_TIME),
};

const ep_schema ep_porkchop_schema = EP_SCHEMA(ep_porkchop_request, PORKCHOP);

const ep_schema ep_plan_schemas[EP_PLAN_KIND_COUNT] = {
    [EP_PLAN_CIRCULARIZE] = EP_SCHEMA(ep_plan_request, CIRCULARIZE),
    [EP_PLAN_HOHMANN] = EP_SCHEMA(ep_plan_request, HOHMANN),
    [EP_PLAN_PLANE_CHANGE] = EP_SCHEMA(ep_plan_request, PLANE_CHANGE),
    [EP_PLAN_INTERCEPT] = EP_SCHEMA(ep_plan_request, INTERCEPT),
    [EP_PLAN_MATCH_VELOCITY] = EP_SCHEMA(ep_plan_request, MATCH_VELOCITY),
    [EP_PLAN_TRANSFER] = EP_SCHEMA(ep_plan_request, TRANSFER),
};
