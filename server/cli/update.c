#include "server/cli/update.h"

#include "epicycle/query.h"
#include "proto/json/codec.h"
#include "proto/json/compare.h"
#include "server/cli/offline_script.h"
#include "server/cli/world_source.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/state/class.h"
#include "sim/universe/schemas.h"
#include "sim/world/commands.h"
#include "sim/world/world_schema.h"

#include <string.h>

/// The patches point into the world that the file makes. None is applied until all are known, since each ends the life
/// of the save's own definition.
typedef struct plan {
    ep_world *wanted;
    EP_ARRAY(ep_command) patches;
    ep_arena arena;
    ep_error *error;
} plan;

static bool is_same(const ep_schema *schema, const void *one, const void *other)
{
    char *texts[] = {ep_json_finish(ep_encode_to_print(schema, one)),
                     ep_json_finish(ep_encode_to_print(schema, other))};
    bool is_equal = strcmp(texts[0], texts[1]) == 0;
    free(texts[0]);
    free(texts[1]);
    return is_equal;
}

static void refuse_change(void *context, const char *path, const cJSON *saved, const cJSON *wanted)
{
    (void)saved, (void)wanted;
    ep_error *error = context;
    if (error->reason == EP_OK) {
        ep_error_set(
            error, EP_INVALID_PARAMS, path,
            "the save has another value, and an update cannot change this; to start afresh, give another --db");
    }
}

/// Refuses any difference but in what patches can change, and in notes.
static bool check_fixed(const plan *job, const ep_schema *schema, const void *saved, const void *wanted)
{
    static const char *const FREE[] = {"about",   "generator", "systems", "bodies", "pads", "generated_bodies",
                                       "classes", "players",   "script"};
    cJSON *sides[] = {ep_encode_to_print(schema, saved), ep_encode_to_print(schema, wanted)};
    for (size_t i = 0; i < 2 * EP_COUNT(FREE); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(sides[i % 2], FREE[i / 2]);
    }
    job->error->reason = EP_OK;
    ep_json_compare(sides[0], sides[1], refuse_change, job->error);
    cJSON_Delete(sides[0]);
    cJSON_Delete(sides[1]);
    return job->error->reason == EP_OK;
}

static bool plan_pads(plan *job, const char *frame, const ep_body_def *saved, const ep_body_def *wanted)
{
    for (size_t i = 0; i < wanted->pad_count; i++) {
        size_t twin = 0;
        while (twin < saved->pad_count && !is_same(&ep_pad_schema, &saved->pads[twin], &wanted->pads[i])) {
            twin++;
        }
        if (twin == saved->pad_count && wanted->pads[i].name == NULL && i < saved->pad_count &&
            saved->pads[i].name == NULL) {
            ep_error_set(job->error, EP_INVALID_PARAMS, "", "only a pad with a name can be changed");
            return EP_WITHIN(job->error, "pads[%zu]", i);
        }
        if (twin == saved->pad_count) {
            EP_PUSH(&job->patches, (ep_command){.method = EP_PAD_SET, .params.pad_set = {frame, &wanted->pads[i]}});
        }
    }
    return true;
}

static bool plan_bodies(plan *job, const char *parent, const ep_body_def *saved, size_t saved_count,
                        const ep_body_def *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *frame = ep_arena_allocate(&job->arena, EP_FRAME_ID_SIZE);
        ep_world_get_satellite(job->wanted, parent, i, frame);
        if (i >= saved_count) {
            EP_PUSH(&job->patches, (ep_command){.method = EP_BODY_ADD, .params.body_add = {parent, &wanted[i]}});
        } else if (!check_fixed(job, &ep_body_schema, &saved[i], &wanted[i]) ||
                   !plan_pads(job, frame, &saved[i], &wanted[i]) ||
                   !plan_bodies(job, frame, saved[i].bodies, saved[i].body_count, wanted[i].bodies,
                                wanted[i].body_count)) {
            return EP_WITHIN(job->error, "bodies[%zu]", i);
        }
    }
    return true;
}

static bool plan_systems(plan *job, const ep_world_def *saved, const ep_world_def *wanted)
{
    if (wanted->system_count != saved->system_count) {
        return EP_INVALID(job->error, "systems", "the save has %zu, and an update cannot add or remove one",
                          saved->system_count);
    }
    for (size_t i = 0; i < wanted->system_count; i++) {
        const ep_system_def *old = &saved->systems[i];
        const ep_system_def *system = &wanted->systems[i];
        char *frame = ep_arena_allocate(&job->arena, EP_FRAME_ID_SIZE);
        ep_format(frame, EP_FRAME_ID_SIZE, "s:%s", system->id);
        if (!check_fixed(job, &ep_system_schema, old, system) ||
            !plan_bodies(job, frame, old->bodies, old->body_count, system->bodies, system->body_count)) {
            return EP_WITHIN(job->error, "systems[%zu]", i);
        }
    }
    return true;
}

static bool plan_generated_bodies(plan *job, const ep_world_def *saved, const ep_world_def *wanted)
{
    for (size_t i = 0; i < wanted->generated_body_count; i++) {
        const ep_generated_body_def *body = &wanted->generated_bodies[i];
        ep_body_def old = {0};
        for (size_t j = 0; j < saved->generated_body_count; j++) {
            if (strcmp(saved->generated_bodies[j].body, body->body) == 0) {
                old.pads = saved->generated_bodies[j].pads;
                old.pad_count = saved->generated_bodies[j].pad_count;
            }
        }
        if (!plan_pads(job, body->body, &old, &(ep_body_def){.pads = body->pads, .pad_count = body->pad_count})) {
            return EP_WITHIN(job->error, "generated_bodies[%zu]", i);
        }
    }
    return true;
}

static bool make_plan(plan *job, const ep_world *world)
{
    const ep_world_def *saved = ep_world_definition(world);
    const ep_world_def *wanted = ep_world_definition(job->wanted);
    if (!check_fixed(job, &ep_world_schema, saved, wanted) || !plan_systems(job, saved, wanted) ||
        !plan_generated_bodies(job, saved, wanted)) {
        return false;
    }
    for (size_t i = 0; i < wanted->class_count; i++) {
        const ep_class_def *old = ep_world_get_class(world, wanted->classes[i].name, job->error);
        if (old == NULL || !is_same(&ep_class_schema, old, &wanted->classes[i])) {
            EP_PUSH(&job->patches, (ep_command){.method = EP_CLASS_SET, .params.class_set = {&wanted->classes[i]}});
        }
    }
    if (!is_same(&ep_command_types[EP_WORLD_SET].params, &(ep_world_set){.players = &saved->players},
                 &(ep_world_set){.players = &wanted->players})) {
        EP_PUSH(&job->patches, (ep_command){.method = EP_WORLD_SET, .params.world_set = {&wanted->players}});
    }
    // It comes last, so that its `start` finds the rest in place.
    if (wanted->script != NULL &&
        (saved->script == NULL || !is_same(&ep_script_schema, saved->script, wanted->script))) {
        EP_PUSH(&job->patches, (ep_command){.method = EP_SCRIPT_SET, .params.script = *wanted->script});
    }
    return true;
}

static bool apply_patch(const ep_command *patch, ep_recorder *recorder, ep_error *error)
{
    if (!ep_world_apply(recorder->world, patch, NULL, error)) {
        ep_error_locate(error, ep_command_types[patch->method].name);
        return false;
    }
    ep_record_command(recorder, patch);
    return true;
}

static bool apply_plan(const plan *job, const ep_world_file *file, ep_recorder *recorder)
{
    ep_scripting *scripting = ep_open_offline_script(recorder->world, recorder);
    bool is_well = true;
    for (size_t i = 0; is_well && i < job->patches.count; i++) {
        is_well = apply_patch(&job->patches.items[i], recorder, job->error);
        ep_scripting_react(scripting);
        is_well = is_well && (ep_check_start(recorder->world, job->error) || ep_world_file_blame(file, job->error));
        ep_pass_events(recorder->world, recorder, NULL);
    }
    ep_scripting_destroy(scripting);
    return is_well;
}

bool ep_update(ep_world *world, ep_store *store, const ep_world_file *file, ep_logger log, ep_error *error)
{
    plan job = {.wanted = ep_world_file_create(file, error), .error = error};
    ep_recorder recorder = ep_recorder_start(world);
    bool is_well = job.wanted != NULL && (make_plan(&job, world) || ep_world_file_blame(file, error)) &&
                   apply_plan(&job, file, &recorder);
    ep_commit commit = ep_recorder_seal(&recorder, false);
    commit.fingerprint = file->fingerprint;
    is_well = is_well && ep_store_write(store, &commit, error);
    if (is_well) {
        ep_log_info(log,
                    "patches from %s: %zu. Its commands are not run again, and nothing that it leaves out is removed",
                    file->name, job.patches.count);
    }
    ep_commit_clear(&commit);
    ep_world_destroy(job.wanted);
    ep_arena_free(&job.arena);
    free(job.patches.items);
    return is_well;
}
