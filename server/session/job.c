#include "server/session/job.h"

#include "proto/json/records.h"
#include "sim/base/assert.h"
#include "sim/world/authority.h"

enum {
    RECORDS_A_STEP = 16
};

void *ep_job_create(size_t size, ep_job_status (*step)(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error))
{
    ep_arena arena = {0};
    ep_job *job = ep_arena_allocate(&arena, size);
    *job = (ep_job){.step = step, .arena = arena, .size = size};
    return job;
}

void ep_job_free(ep_job *job)
{
    if (job != NULL) {
        ep_arena arena = job->arena;
        ep_arena_free(&arena);
    }
}

void *ep_job_allocate(ep_job *job, size_t size)
{
    job->size += size;
    return ep_arena_allocate(&job->arena, size);
}

const char *ep_job_keep_text(ep_job *job, const char *text)
{
    return text != NULL ? memcpy(ep_job_allocate(job, strlen(text) + 1), text, strlen(text)) : NULL;
}

ep_entity_info ep_redacted(const ep_world *world, const char *viewer, ep_entity_info entity)
{
    if (viewer == NULL) {
        return entity;
    }
    entity.game.server_data = NULL;
    if (entity.owner == NULL || strcmp(entity.owner, viewer) != 0) {
        entity.game.owner_data = entity.access = NULL;
    }
    if (!ep_world_shows_plans(world, viewer, entity.id)) {
        entity.controls.hold = EP_HOLD_NONE;
        entity.controls.target_body = NULL;
        entity.autopilot = (ep_autopilot_info){0};
        entity.controls.target_entity = 0;
    }
    if (entity.autopilot.target != 0 && !ep_world_shows_entity(world, viewer, entity.autopilot.target)) {
        entity.autopilot.target = 0;
    }
    if (entity.controls.target_entity != 0 && !ep_world_shows_entity(world, viewer, entity.controls.target_entity)) {
        entity.controls.target_entity = 0;
    }
    return entity;
}

void ep_record_list_reserve(ep_record_list *list, ep_job *job, size_t more)
{
    if (list->count + more > list->capacity) {
        list->capacity = 2 * list->count + more;
        ep_entity_info *entities = ep_job_allocate(job, list->capacity * sizeof *entities);
        list->entities = list->count > 0 ? memcpy(entities, list->entities, list->count * sizeof *entities) : entities;
    }
}

bool ep_record_list_add(ep_record_list *list, ep_job *job, ep_world *world, ep_id id, const char *viewer)
{
    if (viewer != NULL && list->data_bytes >= EP_MAX_PAGE_DATA_BYTES) {
        return false;
    }
    assert(list->count < list->capacity);
    ep_entity_info *entity = &list->entities[list->count++];
    bool exists = ep_world_get_entity(world, id, NULL, entity, &(ep_error){0});
    assert(exists);
    *entity = ep_redacted(world, viewer, *entity);
    // All else that it points to is its class's.
    const char **texts[] = {&entity->name,
                            &entity->owner,
                            &entity->access,
                            &entity->game.data,
                            &entity->game.owner_data,
                            &entity->game.server_data,
                            &entity->controls.target_body};
    size_t before = job->size;
    for (size_t i = 0; i < EP_COUNT(texts); i++) {
        *texts[i] = ep_job_keep_text(job, *texts[i]);
    }
    if (entity->part_count > 0) {
        size_t size = entity->part_count * sizeof *entity->parts;
        entity->parts = memcpy(ep_job_allocate(job, size), entity->parts, size);
    }
    list->data_bytes += job->size - before;
    return true;
}

bool ep_record_list_write(ep_record_list *list, ep_bytes *out)
{
    for (int i = 0; i < RECORDS_A_STEP && list->written < list->count; i++) {
        ep_json_append(out, list->written > 0 ? "," : "", ep_entity_json(&list->entities[list->written]));
        list->written++;
    }
    return list->written < list->count;
}
