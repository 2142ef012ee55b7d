#include "server/rpc/triggers.h"

#include "proto/json/records.h"
#include "server/session/firing.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/permissions.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/query/armament.h"

/// Seconds. Jitter can bring two pulls closer together than the player made them, so one waits this long for its
/// weapon. For as long, an input's aim still goes with the moment that it names.
static const double PATIENCE = 0.15;

void ep_report_failed_input(ep_context *context, ep_session *session, const ep_error *error)
{
    cJSON *params = cJSON_CreateObject();
    ep_json_set_text(params, "reason", ep_reason_name(error->reason));
    ep_json_set(params, "message", ep_message_json(error));
    ep_send_now(context, session, ep_notification("input_failed", params));
}

static bool fire(ep_context *context, const ep_session *session, const ep_held_trigger *hold,
                 const ep_triggered_weapon *weapon, ep_error *error)
{
    const ep_command_type *type = &ep_command_types[EP_WEAPON_FIRE];
    double age = ep_world_time(context->world) - hold->pulled_at;
    double seen_at = ep_clamp(hold->seen_at + (age > PATIENCE ? age : 0), 0, ep_world_time(context->world));
    ep_id_text entity = ep_id_as_text(weapon->entity);
    ep_command command = {
        .method = EP_WEAPON_FIRE,
        .params.weapon_fire = {.entity = entity.text,
                               .weapon = weapon->name,
                               .direction = ep_is_zero(hold->aim) || weapon->is_seated ? NULL : &hold->aim,
                               .seen_at = &seen_at}};
    ep_count_work(context, EP_COST_OF_REQUEST);
    return ep_check_caller(context, session, type->name, type->access, error) && ep_check_writable(context, error) &&
           ep_submit_fire(context, session, &command, &(ep_id){0}, error);
}

static void want_tick(ep_context *context, const ep_session *session, int64_t tick)
{
    int64_t next = ep_world_tick(context->world) + 1;
    ep_agenda_add(&context->triggers, session->number, (double)(tick > next ? tick : next));
}

static void work_trigger(ep_context *context, ep_session *session, ep_held_trigger *hold, size_t trigger)
{
    uint32_t bit = (uint32_t)1 << trigger;
    ep_triggered_weapon weapon;
    ep_error error;
    if (!ep_weapon_on_trigger(context->world, hold->entity, trigger, &weapon)) {
        ep_error_set(&error, EP_INVALID_PARAMS, "triggers", "entity %s has no weapon for bit %zu",
                     ep_id_as_text(hold->entity).text, trigger);
    } else if (weapon.ready_tick > ep_world_tick(context->world) ||
               ep_session_clear_at(session, EP_DEEP_IN_DEBT) > context->now) {
        want_tick(context, session, weapon.ready_tick);
        return;
    } else if (fire(context, session, hold, &weapon, &error) || error.reason == EP_OUT_OF_REACH) {
        // An aim that has strayed from the arc only holds fire.
        hold->owed &= ~bit;
        want_tick(context, session, 0);
        return;
    }
    hold->owed &= ~bit;
    hold->refused |= bit & hold->held;
    if (ep_world_has_entity(context->world, hold->entity)) {
        ep_report_failed_input(context, session, &error);
    }
}

static void work_hold(ep_context *context, ep_session *session, ep_held_trigger *hold)
{
    if (ep_world_time(context->world) - hold->pulled_at > PATIENCE) {
        hold->owed = 0;
    }
    uint32_t pulled = (hold->held | hold->owed) & ~hold->refused;
    for (size_t trigger = 0; pulled != 0; trigger++, pulled >>= 1) {
        if (pulled & 1) {
            work_trigger(context, session, hold, trigger);
        }
    }
}

/// The entity's own, or else the one that was pulled longest ago, or NULL if it has none and needs none.
static ep_held_trigger *hold_for(ep_session *session, const ep_input *input)
{
    ep_held_trigger *stalest = session->triggers;
    for (ep_held_trigger *hold = session->triggers; hold < session->triggers + EP_MAX_HELD_TRIGGERS; hold++) {
        if (hold->entity == input->entity) {
            return hold;
        }
        if (stalest->held != 0 && (hold->held == 0 || hold->pulled_at < stalest->pulled_at)) {
            stalest = hold;
        }
    }
    if (input->triggers == 0) {
        return NULL;
    }
    *stalest = (ep_held_trigger){.entity = input->entity};
    return stalest;
}

void ep_take_triggers(ep_context *context, ep_session *session, const ep_input *input)
{
    ep_held_trigger *hold = hold_for(session, input);
    if (hold == NULL) {
        return;
    }
    hold->owed |= input->triggers & ~hold->held;
    hold->refused &= input->triggers;
    hold->held = input->triggers;
    if (input->triggers != 0) {
        hold->aim = (ep_vec3){input->aim[0], input->aim[1], input->aim[2]};
        hold->seen_at = input->seen_at;
        hold->pulled_at = ep_world_time(context->world);
        work_hold(context, session, hold);
    }
}

void ep_work_triggers(ep_context *context)
{
    const ep_session_numbers *due = ep_agenda_take(&context->triggers, (double)ep_world_tick(context->world));
    for (size_t next = 0; next < due->count; next++) {
        ep_session *session = ep_session_in(context, due, next);
        for (size_t i = 0; session != NULL && !session->is_closed && i < EP_MAX_HELD_TRIGGERS; i++) {
            if ((session->triggers[i].held | session->triggers[i].owed) != 0) {
                double counted = ep_work_counted(context);
                work_hold(context, session, &session->triggers[i]);
                ep_charge_since(context, session, counted);
            }
        }
    }
}
