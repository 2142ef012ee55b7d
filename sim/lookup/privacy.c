#include "sim/lookup/privacy.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/lookup/eyes.h"
#include "sim/lookup/sensors.h"
#include "sim/rules/attachment.h"
#include "sim/rules/volume.h"

/// Metres. It takes in the foot of a ramp.
static const double A_FEW_STEPS = 8;

bool ep_is_owned_by(const ep_entity *entity, const char *account)
{
    return entity->cold->owner != NULL && strcmp(entity->cold->owner, account) == 0;
}

bool ep_is_granted(const ep_entity *entity, const char *account)
{
    for (const char *line = entity->cold->access; line != NULL && *line != '\0'; line += strcspn(line, "\n") + 1) {
        const char *rest = ep_text_after(line, account);
        if (ep_text_after(line, "*\n") != NULL || (rest != NULL && *rest == '\n')) {
            return true;
        }
    }
    return false;
}

const ep_entity *ep_pilot_of(const ep_entity *entity, const char *account)
{
    for (size_t seat = 0; seat < ep_seats_of(entity->class).count; seat++) {
        const ep_entity *pilot =
            entity->class->interior->seats[seat].pilot ? ep_holder_of(entity, EP_MOTION_SEATED, seat) : NULL;
        if (pilot != NULL && (account == NULL || ep_is_owned_by(pilot, account))) {
            return pilot;
        }
    }
    return NULL;
}

bool ep_is_commanded_by(const ep_entity *entity, const char *account)
{
    return ep_is_owned_by(entity, account) || ep_pilot_of(entity, account) != NULL;
}

bool ep_is_beside(const ep_state *state, const char *account, ep_frame *frame, ep_vec3 position, double radius)
{
    ep_entities owned = ep_eyes_of(state, account);
    EP_EACH (entity, &owned) {
        if (ep_is_character(*entity) &&
            ep_distance(ep_pose_in(state, *entity, frame).position, position) <= radius + A_FEW_STEPS) {
            return true;
        }
    }
    return false;
}

/// The hull that a group hangs from, whose members are docked, or stand in the open on a structure.
static const ep_entity *keel_of(const ep_entity *hull)
{
    while (hull != NULL && (hull->motion == EP_MOTION_DOCKED || ep_stands_outside(hull))) {
        hull = ep_host_of(hull->course.frame);
    }
    return hull;
}

static bool is_docked_to(const ep_entity *guest, const ep_entity *host)
{
    return guest->motion == EP_MOTION_DOCKED && ep_host_of(guest->course.frame) == host;
}

/// Whether a vessel is parked in a hull's hangar, by itself or with something that holds it.
static bool is_parked_in(const ep_entity *vessel, const ep_entity *hull)
{
    for (; vessel != NULL; vessel = ep_host_of(vessel->course.frame)) {
        if (ep_host_of(vessel->course.frame) == hull) {
            return vessel->motion != EP_MOTION_DOCKED && !ep_stands_outside(vessel);
        }
    }
    return false;
}

/// Docking opens only the two hulls whose ports meet, and no other that is docked to either.
static bool is_aboard_or_docked(const ep_state *state, const char *account, const ep_entity *hull)
{
    ep_entities owned = ep_eyes_of(state, account);
    state->universe->visits += owned.count;
    EP_EACH (entity, &owned) {
        // A crate that was left aboard has no eyes.
        const ep_entity *vessel = ep_is_hull(*entity) ? *entity : NULL;
        if (ep_is_character(*entity)) {
            vessel = ep_host_of((*entity)->course.frame);
        }
        if (vessel != NULL && (vessel == hull || is_docked_to(vessel, hull) || is_docked_to(hull, vessel) ||
                               is_parked_in(vessel, hull))) {
            return true;
        }
    }
    return false;
}

static bool is_at_open_door(const ep_state *state, const char *account, const ep_entity *hull)
{
    for (size_t i = 0; i < ep_doors_of(hull->class).count; i++) {
        const ep_box_def *door = &hull->class->interior->doors[i].closed;
        if ((hull->cold->open_doors >> i & 1) != 0 &&
            ep_is_beside(state, account, &hull->interior->frame, door->position, ep_length(door->size) / 2)) {
            return true;
        }
    }
    return false;
}

static bool is_in_the_open(const ep_state *state, const char *account, const ep_entity *entity);

/// Whether no wall keeps the account from looking into the frame.
static bool is_unwalled(const ep_state *state, const char *account, ep_frame *frame)
{
    const ep_entity *host = ep_host_of(frame);
    if (host == NULL) {
        return true;
    }
    if (!ep_is_hull(host)) {
        return is_in_the_open(state, account, host);
    }
    // Leave to look into a hull is none to look into the hangar that it is parked in.
    return is_aboard_or_docked(state, account, host) ||
           ((ep_is_granted(host, account) || (ep_is_structure(host) && host->cold->owner == NULL) ||
             is_at_open_door(state, account, host)) &&
            is_unwalled(state, account, keel_of(host)->course.frame));
}

static bool is_in_the_open(const ep_state *state, const char *account, const ep_entity *entity)
{
    return is_unwalled(state, account, keel_of(entity)->course.frame) ||
           is_unwalled(state, account, entity->course.frame);
}

static bool is_sensed(const ep_state *state, const char *account, const ep_entity *entity)
{
    return !ep_has_sensors(state->players) || ep_senses(state, account, entity);
}

bool ep_is_open_to(const ep_state *state, const char *account, ep_frame *frame)
{
    return account == NULL || ep_host_of(frame) == NULL ||
           (is_unwalled(state, account, frame) && is_sensed(state, account, ep_host_of(frame)));
}

bool ep_is_shown_to(const ep_state *state, const char *account, const ep_entity *entity)
{
    return account == NULL || (is_in_the_open(state, account, entity) && is_sensed(state, account, entity));
}

bool ep_are_plans_shown_to(const ep_state *state, const char *account, const ep_entity *entity)
{
    return account == NULL || !state->players->private_plans || ep_is_commanded_by(entity, account);
}
