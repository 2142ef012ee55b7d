#include "tests/support/sensor_oracle.h"

#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "tests/support/expect.h"

static size_t index_of(const sensor_oracle *oracle, const char *frame, size_t own)
{
    ep_id host = ep_text_after(frame, "i:") != NULL ? strtoull(frame + 2, NULL, 10) : 0;
    for (size_t i = 0; host != 0 && i < oracle->count; i++) {
        if (oracle->items[i].id == host) {
            return i;
        }
    }
    return own;
}

void survey_world(sensor_oracle *oracle, ep_world *world, const char *frame)
{
    ep_error error;
    ep_entity_info info;
    oracle->count = 0;
    for (ep_id id = ep_world_next_entity(world, 0); id != 0; id = ep_world_next_entity(world, id)) {
        EXPECT(ep_world_get_entity(world, id, frame, &info, &error));
        const ep_class_def *class = info.class_def;
        EP_PUSH(oracle, (oracle_entry){
                            .id = id,
                            .owner = info.owner,
                            .access = info.access,
                            .is_pilot = info.character.seat != NULL && info.character.seat->pilot,
                            .is_docked = info.motion == EP_MOTION_DOCKED,
                            .range = class->sensor_range != NULL ? *class->sensor_range
                                                                 : ep_world_definition(world)->players.sensor_range,
                            .signature = class->signature != NULL ? *class->signature : 1,
                            .size = ep_length(class->size),
                            .position = info.pose.position,
                        });
    }
    for (size_t i = 0; i < oracle->count; i++) {
        EXPECT(ep_world_get_entity(world, oracle->items[i].id, NULL, &info, &error));
        oracle->items[i].host = index_of(oracle, info.frame, i);
    }
    for (size_t i = 0; i < oracle->count; i++) {
        size_t outermost = i;
        while (oracle->items[outermost].host != outermost) {
            outermost = oracle->items[outermost].host;
        }
        oracle->items[i].outermost = outermost;
    }
}

static bool is_listed(const char *access, const char *account)
{
    for (const char *line = access; line != NULL && *line != '\0'; line = strchr(line, '\n') + 1) {
        size_t length = strcspn(line, "\n");
        if ((length == strlen(account) && strncmp(line, account, length) == 0) || (length == 1 && *line == '*')) {
            return true;
        }
    }
    return false;
}

static verdict sensing_by(const oracle_entry *sensor, const oracle_entry *target, double signature, double size)
{
    double gap = ep_distance(sensor->position, target->position) - sensor->range * signature;
    return gap <= 0 || sensor->outermost == target->outermost ? SENSED : gap <= size ? ON_THE_EDGE : UNSENSED;
}

verdict sensing_of(const sensor_oracle *oracle, const char *account, size_t index)
{
    const oracle_entry *target = &oracle->items[oracle->items[index].outermost];
    double signature = 0;
    double size = 0;
    EP_EACH (part, oracle) {
        const oracle_entry *keel = part;
        while (keel->is_docked) {
            keel = &oracle->items[keel->host];
        }
        if (keel == target) {
            signature = ep_max(signature, part->signature);
            size += part->size;
        }
    }
    verdict best = UNSENSED;
    EP_EACH (sensor, oracle) {
        bool is_own = sensor->owner != NULL && strcmp(sensor->owner, account) == 0;
        verdict own = is_own || is_listed(sensor->access, account) ? sensing_by(sensor, target, signature, size) : best;
        verdict piloted =
            is_own && sensor->is_pilot ? sensing_by(&oracle->items[sensor->host], target, signature, size) : best;
        best = own > best ? own : best;
        best = piloted > best ? piloted : best;
    }
    return best;
}
