#include "server/replication/part_changes.h"

#include "sim/state/colliders.h"

static void add_number(cJSON *list, double value)
{
    cJSON_AddItemToArray(list, ep_json_number(value));
}

/// The index of the stop that a part set off from, or the number of stops if it was between them.
static size_t origin_of(const ep_part_def *def, const ep_part_state *part)
{
    for (size_t i = 0; i < def->stop_count; i++) {
        const ep_stop_def *stop = &def->stops[i];
        ep_quat a = part->orientation;
        ep_quat b;
        ep_read_rotation(stop->rotation_deg, stop->orientation, &b, &(ep_error){0});
        if (ep_distance(stop->position, part->position) == 0 && a.w == b.w && a.x == b.x && a.y == b.y && a.z == b.z) {
            return i;
        }
    }
    return def->stop_count;
}

static cJSON *record_of(const ep_entity_info *hull, const ep_part_state *part)
{
    cJSON *record = cJSON_CreateArray();
    add_number(record, (double)part->part);
    add_number(record, (double)part->stop);
    if (part->phase == EP_PART_AT_STOP) {
        return record;
    }
    add_number(record, (double)part->since);
    add_number(record, part->phase == EP_PART_MOVING ? (double)part->ticks : 0);
    const ep_part_def *def = &hull->class_def->interior->parts[part->part];
    size_t origin = origin_of(def, part);
    if (origin < def->stop_count) {
        add_number(record, (double)origin);
        return record;
    }
    ep_quat turn = part->orientation;
    const double pose[] = {part->position.x, part->position.y, part->position.z, turn.w, turn.x, turn.y, turn.z};
    for (size_t i = 0; i < EP_COUNT(pose); i++) {
        add_number(record, pose[i]);
    }
    return record;
}

cJSON *ep_part_changes(const ep_known_parts *known, const ep_entity_info *hull)
{
    cJSON *changes = cJSON_CreateArray();
    size_t known_count = known != NULL ? known->count : 0;
    for (size_t old = 0, now = 0; old < known_count || now < hull->part_count;) {
        size_t old_part = old < known_count ? known->items[old].part : SIZE_MAX;
        size_t part = now < hull->part_count ? hull->parts[now].part : SIZE_MAX;
        if (old_part < part) {
            cJSON_AddItemToArray(changes,
                                 record_of(hull, &(ep_part_state){.part = old_part, .phase = EP_PART_AT_STOP}));
        } else if (old >= known_count || part < old_part ||
                   known->items[old].stamp != ep_part_stamp(&hull->parts[now])) {
            cJSON_AddItemToArray(changes, record_of(hull, &hull->parts[now]));
        }
        old += old_part <= part;
        now += part <= old_part;
    }
    return changes;
}

ep_known_parts *ep_known_parts_of(const ep_entity_info *hull, uint64_t stamp)
{
    if (hull->part_count == 0) {
        return NULL;
    }
    ep_known_parts *known = ep_allocate(sizeof *known + hull->part_count * sizeof *known->items);
    known->hull = hull->id;
    known->stamp = stamp;
    known->count = hull->part_count;
    for (size_t i = 0; i < known->count; i++) {
        known->items[i] = (struct ep_known_part){.part = hull->parts[i].part, .stamp = ep_part_stamp(&hull->parts[i])};
    }
    return known;
}
