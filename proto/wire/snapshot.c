#include "proto/wire/snapshot.h"

#include "sim/base/text.h"

/// Every frame and every entity holds one pose, so the bytes that are left bound how many can follow.
enum {
    POSE_BYTES = 13 * 8
};

void ep_snapshot_write(const ep_snapshot *snapshot, ep_bytes *out)
{
    ep_put_varint(out, snapshot->watch);
    ep_put_varint(out, (uint64_t)snapshot->tick);
    ep_put_varint(out, snapshot->omitted);
    ep_put_varint(out, snapshot->frame_count);
    for (size_t i = 0; i < snapshot->frame_count; i++) {
        const ep_snapshot_frame *frame = &snapshot->frames[i];
        ep_put_text(out, frame->id);
        ep_put_varint(out, frame->kind);
        ep_put_varint(out, frame->parent);
        ep_put_pose(out, &frame->pose);
    }
    ep_put_varint(out, snapshot->entity_count);
    for (size_t i = 0; i < snapshot->entity_count; i++) {
        const ep_snapshot_entity *entity = &snapshot->entities[i];
        ep_put_varint(out, entity->id);
        ep_put_varint(out, entity->frame);
        ep_put_varint(out, entity->motion);
        ep_put_pose(out, &entity->pose);
    }
}

static void read_frame(ep_reader *in, size_t index, ep_snapshot_frame *frame)
{
    char *id = ep_get_text(in);
    in->failed |= id == NULL;
    ep_format(frame->id, sizeof frame->id, "%s", id != NULL ? id : "");
    free(id);
    frame->kind = (ep_frame_kind)ep_get_below(in, UINT8_MAX);
    frame->parent = (size_t)ep_get_below(in, index > 0 ? index : 1);
    frame->pose = ep_get_pose(in);
}

static void read_entity(ep_reader *in, size_t frame_count, ep_snapshot_entity *entity)
{
    entity->id = ep_get_varint(in);
    entity->frame = (size_t)ep_get_below(in, frame_count);
    entity->motion = (ep_motion)ep_get_below(in, UINT8_MAX);
    entity->pose = ep_get_pose(in);
}

bool ep_snapshot_read(ep_reader in, ep_snapshot *snapshot)
{
    snapshot->watch = ep_get_varint(&in);
    snapshot->tick = (int64_t)ep_get_below(&in, INT64_MAX);
    snapshot->omitted = (size_t)ep_get_below(&in, UINT32_MAX);
    snapshot->frame_count = (size_t)ep_get_below(&in, in.left / POSE_BYTES + 1);
    snapshot->frames = ep_allocate(snapshot->frame_count * sizeof *snapshot->frames);
    for (size_t i = 0; i < snapshot->frame_count; i++) {
        read_frame(&in, i, &snapshot->frames[i]);
    }
    snapshot->entity_count = (size_t)ep_get_below(&in, in.left / POSE_BYTES + 1);
    snapshot->entities = ep_allocate(snapshot->entity_count * sizeof *snapshot->entities);
    for (size_t i = 0; i < snapshot->entity_count; i++) {
        read_entity(&in, snapshot->frame_count, &snapshot->entities[i]);
    }
    return ep_reader_finished(&in);
}

void ep_snapshot_free(ep_snapshot *snapshot)
{
    free(snapshot->frames);
    free(snapshot->entities);
    *snapshot = (ep_snapshot){0};
}
