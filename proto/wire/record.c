#include "proto/wire/record.h"

#include "sim/math/quaternion.h"
#include "sim/orbit/conic.h"

enum {
    HAS_BASELINE = 1 << 6,
    IS_EXACT = 1 << 7,
    HAS_PLACE = 1 << 4
};
enum {
    GROUPS = 4,
    NUMBERS = 13,
    LONGEST_GAP = 1 << 20
};

/// Position, velocity, orientation and angular velocity: where each starts among the numbers, and its steps to a unit.
static const int STARTS[GROUPS + 1] = {0, 3, 6, 10, NUMBERS};
static const double STEPS[GROUPS] = {1024, 1024, 16384, 1024};

/// Metres. Beyond this a double is coarser than a step.
static const double FARTHEST = 4e12;

typedef struct steps {
    int64_t n[NUMBERS];
} steps;

static steps steps_of(const ep_pose *pose)
{
    const ep_quat *q = &pose->orientation;
    const double values[NUMBERS] = {pose->position.x,
                                    pose->position.y,
                                    pose->position.z,
                                    pose->velocity.x,
                                    pose->velocity.y,
                                    pose->velocity.z,
                                    q->w,
                                    q->x,
                                    q->y,
                                    q->z,
                                    pose->angular_velocity.x,
                                    pose->angular_velocity.y,
                                    pose->angular_velocity.z};
    steps made;
    for (int group = 0; group < GROUPS; group++) {
        for (int i = STARTS[group]; i < STARTS[group + 1]; i++) {
            made.n[i] = (int64_t)floor(ep_clamp(values[i], -FARTHEST, FARTHEST) * STEPS[group] + 0.5);
        }
    }
    return made;
}

static ep_pose pose_of(const steps *counts)
{
    double v[NUMBERS];
    for (int group = 0; group < GROUPS; group++) {
        for (int i = STARTS[group]; i < STARTS[group + 1]; i++) {
            v[i] = (double)counts->n[i] / STEPS[group];
        }
    }
    return (ep_pose){{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8], v[9]}, {v[10], v[11], v[12]}};
}

ep_record ep_record_rounded(ep_record record)
{
    record.is_exact |= ep_largest(record.pose.position) > FARTHEST;
    if (!record.is_exact) {
        steps counts = steps_of(&record.pose);
        record.pose = pose_of(&counts);
    }
    return record;
}

ep_pose ep_record_pose(const ep_record *record, double gm, double seconds)
{
    ep_pose pose = record->pose;
    ep_point point = {ep_add_scaled(pose.position, pose.velocity, seconds), pose.velocity};
    if (record->motion == EP_MOTION_COASTING && gm > 0 && !ep_is_zero(pose.position)) {
        point = ep_propagate(gm, (ep_point){pose.position, pose.velocity}, seconds);
    }
    return (ep_pose){point.position, point.velocity,
                     ep_spin(ep_normalise(pose.orientation), pose.angular_velocity, seconds), pose.angular_velocity};
}

bool ep_record_follows(const ep_record *record, const ep_record *baseline)
{
    return !record->is_exact && !baseline->is_exact && record->frame == baseline->frame &&
           record->tick - baseline->tick < LONGEST_GAP;
}

/// What a delta counts from: the baseline, moved on by its velocity.
static steps expected_at(const ep_record *baseline, int64_t tick, int tick_hz)
{
    steps counts = baseline != NULL ? steps_of(&baseline->pose) : (steps){0};
    for (int i = 0; baseline != NULL && i < 3; i++) {
        counts.n[i] += (int64_t)((uint64_t)counts.n[3 + i] * (uint64_t)(tick - baseline->tick)) / tick_hz;
    }
    return counts;
}

static unsigned changed_groups(const steps *counts, const steps *expected)
{
    unsigned mask = 0;
    for (int group = 0; group < GROUPS; group++) {
        for (int i = STARTS[group]; i < STARTS[group + 1]; i++) {
            mask |= (unsigned)(counts->n[i] != expected->n[i]) << group;
        }
    }
    return mask;
}

void ep_record_write(ep_bytes *out, const ep_record *record, unsigned slot, const ep_record *baseline,
                     unsigned baseline_slot, int tick_hz)
{
    steps counts = steps_of(&record->pose);
    steps expected = expected_at(baseline, record->tick, tick_hz);
    unsigned mask = record->is_exact ? 0 : changed_groups(&counts, &expected);
    mask |= baseline == NULL || baseline->motion != record->motion ? HAS_PLACE : 0;
    ep_put_uint(
        out, slot | (baseline != NULL ? HAS_BASELINE | baseline_slot << 3 : 0) | (record->is_exact ? IS_EXACT : 0), 1);
    ep_put_uint(out, mask, 1);
    if (mask & HAS_PLACE) {
        ep_put_varint(out, record->frame);
        ep_put_varint(out, record->motion);
    }
    if (record->is_exact) {
        ep_put_pose(out, &record->pose);
    }
    for (int group = 0; group < GROUPS; group++) {
        for (int i = STARTS[group]; mask >> group & 1 && i < STARTS[group + 1]; i++) {
            ep_put_zigzag(out, (int64_t)((uint64_t)counts.n[i] - (uint64_t)expected.n[i]));
        }
    }
}

const ep_record *ep_record_read(ep_reader *in, ep_record slots[EP_SLOTS], int64_t tick, int tick_hz)
{
    uint64_t head = ep_get_uint(in, 1);
    uint64_t mask = ep_get_uint(in, 1);
    const ep_record *baseline = head & HAS_BASELINE ? &slots[(head >> 3) % EP_SLOTS] : NULL;
    ep_record record = baseline != NULL ? *baseline : (ep_record){0};
    steps counts = expected_at(baseline, tick, tick_hz);
    record.tick = tick;
    record.is_exact = (head & IS_EXACT) != 0;
    if (mask & HAS_PLACE) {
        record.frame = ep_get_varint(in);
        record.motion = (ep_motion)ep_get_below(in, UINT8_MAX);
    }
    for (int group = 0; group < GROUPS; group++) {
        for (int i = STARTS[group]; mask >> group & 1 && i < STARTS[group + 1]; i++) {
            counts.n[i] = (int64_t)((uint64_t)counts.n[i] + (uint64_t)ep_get_zigzag(in));
        }
    }
    record.pose = record.is_exact ? ep_get_pose(in) : pose_of(&counts);
    slots[head % EP_SLOTS] = record;
    return &slots[head % EP_SLOTS];
}
