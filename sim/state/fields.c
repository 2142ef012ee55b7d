// The encoding is a version byte, then a tag and a value for each field that is not at its default, by rising tag.
// So a new field takes the next tag, and leaves the bytes and the hashes of older saves as they were.
#include "sim/state/fields.h"
#include "sim/base/text.h"
#include "sim/state/autopilot.h"
#include <string.h>

enum {
    ENCODING_VERSION = 1
};

/// Runs in either direction, so that a field is described once and reads back as it was written.
typedef struct codec {
    ep_bytes *out; ///< NULL when reading.
    ep_reader in;
    const ep_map *classes;
    ep_entity *entity;
    ep_entity_cold *cold; ///< Stands in for the entity's, which it may not have.
} codec;

EP_INLINE uint64_t code_count(codec *c, uint64_t value, uint64_t limit)
{
    if (c->out == NULL) {
        return ep_get_below(&c->in, limit);
    }
    ep_put_varint(c->out, value);
    return value;
}

/// As `ep_put_double` does, but with no call. A hash is mostly these.
EP_INLINE void put_number(ep_bytes *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    EP_RESERVE(out, out->count + sizeof bits);
    uint8_t *bytes = out->items + out->count;
    out->count += sizeof bits;
    EP_UNROLLED (size_t i = 0; i < sizeof bits; i++) {
        bytes[i] = (uint8_t)(bits >> 8 * i);
    }
}

EP_INLINE void code_number(codec *c, double *value)
{
    if (c->out != NULL) {
        put_number(c->out, *value);
    } else {
        *value = ep_get_double(&c->in);
    }
}

static void code_text(codec *c, char **text)
{
    if (c->out != NULL) {
        ep_put_text(c->out, *text);
    } else {
        *text = ep_get_text(&c->in);
    }
}

static void code_id(codec *c, ep_id *id)
{
    *id = code_count(c, *id, INT64_MAX);
}

static void code_flag(codec *c, bool *flag)
{
    *flag = code_count(c, *flag, 2);
}

static void code_tick(codec *c, int64_t *tick)
{
    *tick = (int64_t)code_count(c, (uint64_t)*tick, (uint64_t)EP_NEVER + 1);
}

static void code_instant(codec *c, ep_instant *at)
{
    code_tick(c, &at->tick);
    code_number(c, &at->fraction);
}

static void code_vector(codec *c, ep_vec3 *vector)
{
    code_number(c, &vector->x);
    code_number(c, &vector->y);
    code_number(c, &vector->z);
}

static void code_rotation(codec *c, ep_quat *rotation)
{
    code_number(c, &rotation->w);
    code_number(c, &rotation->x);
    code_number(c, &rotation->y);
    code_number(c, &rotation->z);
}

static void class_field(codec *c)
{
    if (c->out != NULL) {
        ep_put_text(c->out, c->entity->class->name);
        return;
    }
    char *name = ep_get_text(&c->in);
    c->entity->class = name != NULL ? ep_map_get(c->classes, name) : NULL;
    free(name);
}

static void labels_field(codec *c)
{
    code_text(c, &c->entity->name);
    code_text(c, &c->cold->owner);
    code_text(c, &c->cold->data);
}

static void course_field(codec *c)
{
    c->entity->motion = (ep_motion)code_count(c, c->entity->motion, EP_MOTION_COUNT);
    code_instant(c, &c->entity->course.epoch);
    code_vector(c, &c->entity->course.point.position);
    code_vector(c, &c->entity->course.point.velocity);
}

static void attitude_field(codec *c)
{

    code_instant(c, &c->entity->attitude_epoch);
    code_rotation(c, &c->entity->attitude.orientation);
    code_vector(c, &c->entity->attitude.angular_velocity);
    code_flag(c, &c->entity->is_locked);
}

static void propellant_field(codec *c)
{
    code_number(c, &c->entity->propellant);
}

static void controls_field(codec *c)
{
    code_vector(c, &c->entity->thrust);
    code_vector(c, &c->entity->torque);
    code_flag(c, &c->entity->assist);
    c->entity->hold = (ep_hold)code_count(c, c->entity->hold, EP_HOLD_COUNT);
    code_id(c, &c->cold->target_entity);
    code_text(c, &c->cold->target_body);
}

static void code_maneuver(codec *c, ep_maneuver *maneuver)
{
    code_id(c, &maneuver->id);
    maneuver->armed.kind = (ep_trigger_kind)code_count(c, maneuver->armed.kind, EP_BY_COUNT);
    code_number(c, &maneuver->armed.value);
    maneuver->armed.direction = (ep_direction)code_count(c, maneuver->armed.direction, EP_DIRECTION_COUNT);
    code_text(c, &maneuver->armed.body);
    code_vector(c, &maneuver->delta_v);
    code_flag(c, &maneuver->is_orbital);
    code_flag(c, &maneuver->is_finite);
    code_instant(c, &maneuver->due);
}

static void maneuvers_field(codec *c)
{
    uint64_t count = code_count(c, c->entity->maneuvers.count, c->in.left);
    for (size_t i = 0; i < count && !c->in.failed; i++) {
        if (c->out == NULL) {
            EP_PUSH(&c->entity->maneuvers, (ep_maneuver){0});
        }
        code_maneuver(c, &c->entity->maneuvers.items[i]);
    }
}

static void burn_field(codec *c)
{
    code_id(c, &c->cold->burn.maneuver);
    code_vector(c, &c->cold->burn.direction);
    code_number(c, &c->cold->burn.remaining);
    code_tick(c, &c->cold->burn.ignition);
    code_flag(c, &c->cold->burn.is_lit);
}

static void activity_field(codec *c)
{
    code_tick(c, &c->cold->active_until);
    code_id(c, &c->cold->last_hit);
    code_tick(c, &c->cold->last_hit_tick);
}

static void doors_field(codec *c)
{
    c->cold->open_doors = code_count(c, c->cold->open_doors, (uint64_t)1 << EP_MAX_DOORS);
}

static void berth_field(codec *c)
{
    c->cold->berth = (size_t)code_count(c, c->cold->berth, EP_MAX_PARTS_OF_CLASS);
    c->cold->port = (size_t)code_count(c, c->cold->port, EP_MAX_PARTS_OF_CLASS);
}

static void walk_field(codec *c)
{
    code_vector(c, &c->cold->walk.move);
    code_number(c, &c->cold->walk.pitch_deg);
    code_flag(c, &c->cold->walk.run);
    code_flag(c, &c->cold->walk.jump);
    code_flag(c, &c->cold->walk.is_grounded);
}

static void game_field(codec *c)
{
    code_text(c, &c->cold->owner_data);
    code_text(c, &c->cold->server_data);
    code_text(c, &c->cold->access);
    code_flag(c, &c->entity->is_avatar);
    code_flag(c, &c->entity->is_present);
    code_number(c, &c->cold->extra_mass);
}

static void contacts_field(codec *c)
{
    code_number(c, &c->cold->sleep_time);
    uint64_t count = code_count(c, c->cold->contacts.count, c->in.left);
    for (size_t i = 0; i < count && !c->in.failed; i++) {
        if (c->out == NULL) {
            EP_PUSH(&c->cold->contacts, (ep_contact){0});
        }
        ep_contact *contact = &c->cold->contacts.items[i];
        contact->other = code_count(c, contact->other, UINT64_MAX);
        code_vector(c, &contact->anchor);
        code_vector(c, &contact->impulse);
    }
}

static void absence_field(codec *c)
{
    code_flag(c, &c->cold->is_left_behind);
}

static void parts_field(codec *c)
{
    uint64_t count = code_count(c, c->cold->parts.count, c->in.left);
    for (size_t i = 0; i < count && !c->in.failed; i++) {
        if (c->out == NULL) {
            EP_PUSH(&c->cold->parts, (ep_part_state){0});
        }
        ep_part_state *part = &c->cold->parts.items[i];
        part->part = (size_t)code_count(c, part->part, EP_MAX_PARTS_OF_CLASS);
        part->stop = (size_t)code_count(c, part->stop, EP_MAX_STOPS);
        part->phase = (ep_part_phase)code_count(c, part->phase, EP_PART_PHASE_COUNT);
        if (part->phase == EP_PART_AT_STOP) {
            continue;
        }
        code_vector(c, &part->position);
        code_rotation(c, &part->orientation);
        code_tick(c, &part->since);
        code_tick(c, &part->ticks);
    }
}

static void visits_field(codec *c)
{
    uint64_t count = code_count(c, c->cold->visits.count, c->in.left);
    for (size_t i = 0; i < count && !c->in.failed; i++) {
        if (c->out == NULL) {
            EP_PUSH(&c->cold->visits, (ep_visit){0});
        }
        ep_visit *visit = &c->cold->visits.items[i];
        code_id(c, &visit->owner);
        visit->zone = (size_t)code_count(c, visit->zone, EP_MAX_ZONES);
    }
}

static void scales_field(codec *c)
{
    code_flag(c, &c->cold->is_scaled);
    code_number(c, &c->cold->thrust_scale);
    code_number(c, &c->cold->torque_scale);
}

static void weapons_field(codec *c)
{
    uint64_t count = code_count(c, c->cold->weapons.count, EP_MAX_WEAPONS + 1);
    for (size_t i = 0; i < count && !c->in.failed; i++) {
        if (c->out == NULL) {
            EP_PUSH(&c->cold->weapons, (ep_weapon_state){0});
        }
        ep_weapon_state *weapon = &c->cold->weapons.items[i];
        code_instant(c, &weapon->ready);
        weapon->spent = (int)code_count(c, (uint64_t)weapon->spent, EP_MAX_AMMUNITION + 1);
        code_vector(c, &weapon->aim);
    }
}

static void code_route(codec *c, ep_route *route)
{
    code_id(c, &route->hull);
    route->count = (size_t)code_count(c, route->count, EP_MOST_WAYPOINTS + 1);
    route->next = (size_t)code_count(c, route->next, EP_MOST_WAYPOINTS);
    code_flag(c, &route->is_inertial);
    route->port = (size_t)code_count(c, route->port, EP_MAX_PARTS_OF_CLASS);
    route->berth = (size_t)code_count(c, route->berth, EP_MAX_PARTS_OF_CLASS);
}

static void code_frame_id(codec *c, char id[EP_FRAME_ID_SIZE])
{
    char *text = id;
    code_text(c, &text);
    if (c->out == NULL) {
        ep_format(id, EP_FRAME_ID_SIZE, "%s", text != NULL ? text : "");
        free(text);
    }
}

static void autopilot_field(codec *c)
{
    if (code_count(c, c->cold->autopilot != NULL, 2) == 0) {
        return;
    }
    ep_autopilot pilot = c->out != NULL ? *c->cold->autopilot : (ep_autopilot){0};
    pilot.mode = (ep_autopilot_mode)code_count(c, pilot.mode, EP_AUTOPILOT_MODE_COUNT);
    pilot.stage = (ep_stage)code_count(c, pilot.stage, EP_STAGE_COUNT);
    code_frame_id(c, pilot.frame);
    code_id(c, &pilot.target);
    code_id(c, &pilot.maneuver);
    code_id(c, &pilot.neighbour);
    code_flag(c, &pilot.needs_sensor);
    code_flag(c, &pilot.has_place);
    code_flag(c, &pilot.ascent.is_inserting);
    pilot.port = (size_t)code_count(c, pilot.port, EP_MAX_PARTS_OF_CLASS + 1);
    pilot.plans = code_count(c, pilot.plans, EP_MAX_AUTOPILOT_PLANS + 1);
    pilot.hasty_plans = code_count(c, pilot.hasty_plans, EP_MAX_HASTY_PLANS + 1);
    int64_t *const ticks[] = {&pilot.wake,      &pilot.epoch.tick, &pilot.deadline,  &pilot.track.tick,
                              &pilot.next_trim, &pilot.next_watch, &pilot.planned_at};
    for (size_t i = 0; i < EP_COUNT(ticks); i++) {
        code_tick(c, ticks[i]);
    }
    code_route(c, &pilot.route);
    double *numbers[EP_AUTOPILOT_NUMBERS];
    size_t count = ep_autopilot_numbers(&pilot, numbers);
    for (size_t i = 0; i < count; i++) {
        code_number(c, numbers[i]);
    }
    if (c->out == NULL) {
        c->cold->autopilot = EP_NEW(ep_autopilot);
        *c->cold->autopilot = pilot;
    }
}

/// A field's tag is its index. Append only.
static const struct {
    const char *name;
    void (*code)(codec *c);
} FIELDS[] = {
    {"class", class_field},           {"labels", labels_field},
    {"course", course_field},         {"attitude", attitude_field},
    {"propellant", propellant_field}, {"controls", controls_field},
    {"maneuvers", maneuvers_field},   {"burn", burn_field},
    {"activity", activity_field},     {"doors", doors_field},
    {"berth", berth_field},           {"walk", walk_field},
    {"contacts", contacts_field},     {"game", game_field},
    {"absence", absence_field},       {"parts", parts_field},
    {"visits", visits_field},         {"scales", scales_field},
    {"weapons", weapons_field},       {"autopilot", autopilot_field},
};

static bool are_zeros(const uint8_t *bytes, size_t count)
{
    uint64_t word = 0;
    for (; count >= sizeof word && word == 0; count -= sizeof word) {
        memcpy(&word, bytes + count - sizeof word, sizeof word);
    }
    for (; count > 0 && word == 0; count--) {
        word = bytes[count - 1];
    }
    return word == 0;
}

void ep_entity_write(const ep_entity *entity, ep_bytes *out)
{
    // A codec assigns as it goes, even when that changes nothing.
    ep_entity copy = *entity;
    ep_entity_cold cold = *entity->cold;
    ep_prefetch(copy.name);
    ep_prefetch(cold.owner);
    ep_prefetch(cold.weapons.items);
    ep_put_varint(out, ENCODING_VERSION);
    for (size_t tag = 0; tag < EP_COUNT(FIELDS); tag++) {
        size_t start = out->count;
        ep_put_varint(out, tag);
        size_t value = out->count;
        FIELDS[tag].code(&(codec){.out = out, .entity = &copy, .cold = &cold});
        // A default is a zeroed member, which encodes as zeros.
        if (are_zeros(out->items + value, out->count - value)) {
            out->count = start;
        }
    }
}

const char *ep_entity_difference(const ep_entity *one, const ep_entity *other)
{
    ep_entity copies[] = {*one, *other};
    ep_entity_cold colds[] = {*one->cold, *other->cold};
    ep_bytes bytes[2] = {0};
    const char *name = NULL;
    for (size_t tag = 0; name == NULL && tag < EP_COUNT(FIELDS); tag++) {
        FIELDS[tag].code(&(codec){.out = &bytes[0], .entity = &copies[0], .cold = &colds[0]});
        FIELDS[tag].code(&(codec){.out = &bytes[1], .entity = &copies[1], .cold = &colds[1]});
        bool is_same = bytes[0].count == bytes[1].count && memcmp(bytes[0].items, bytes[1].items, bytes[0].count) == 0;
        name = is_same ? NULL : FIELDS[tag].name;
    }
    free(bytes[0].items);
    free(bytes[1].items);
    return name;
}

bool ep_entity_fits(const ep_entity *entity, const ep_frame *frame)
{
    const ep_entity *host = ep_host_of(frame);
    bool is_on_floor = ep_has_contact(frame) &&
                       (host == NULL || host->class->interior != NULL || (ep_is_structure(host) && ep_is_hull(entity)));
    switch (entity->motion) {
    case EP_MOTION_COASTING:
    case EP_MOTION_FLYING:
        return frame->kind == EP_FRAME_SECTOR || ep_centre_of(frame) != NULL;
    case EP_MOTION_DOCKED:
        return host != NULL && entity->cold->berth < host->class->port_count &&
               entity->cold->port < entity->class->port_count;
    case EP_MOTION_SEATED:
        return host != NULL && ep_is_character(entity) && entity->cold->berth < ep_seats_of(host->class).count;
    case EP_MOTION_CARRIED:
        return host != NULL && ep_is_character(host) && entity->class->kind == EP_CLASS_PROP;
    default:
        return is_on_floor && ep_is_hull(entity) == (entity->motion == EP_MOTION_LANDED);
    }
}

ep_entity *ep_entity_read(ep_reader in, ep_id id, const ep_map *classes)
{
    ep_entity *entity = EP_NEW(ep_entity);
    entity->id = id;
    entity->cold = &ep_no_cold;
    ep_entity_cold cold;
    codec c = {.in = in, .classes = classes, .entity = entity, .cold = memset(&cold, 0, sizeof cold)};
    bool is_sound = ep_get_varint(&c.in) == ENCODING_VERSION;
    for (uint64_t lowest = 0; is_sound && c.in.left > 0 && !c.in.failed;) {
        uint64_t tag = ep_get_below(&c.in, EP_COUNT(FIELDS));
        is_sound = tag >= lowest;
        if (is_sound) {
            FIELDS[tag].code(&c);
        }
        lowest = tag + 1;
    }
    if (!are_zeros((const uint8_t *)&cold, sizeof cold)) {
        ep_add_cold(entity, &cold);
    }
    if (!is_sound || !ep_reader_finished(&c.in) || entity->class == NULL) {
        ep_entity_free(entity);
        return NULL;
    }
    return entity;
}
