#include "server/cli/print.h"

#include "proto/json/records.h"
#include "server/cli/table.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "sim/state/autopilot.h"
#include "sim/world/commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void ep_print_event_json(ep_world *world, const ep_event *event)
{
    ep_print_json(ep_event_json(event, ep_world_tick_hz(world)), "\n");
}

/// A body's name for its inertial frame, and otherwise the id. It lasts until the world is next asked anything.
static const char *frame_label(ep_world *world, const char *id)
{
    ep_frame_info info;
    ep_error error;
    bool has_name = ep_world_get_frame(world, id, ep_at_tick(0), &info, &error) && info.body != NULL &&
                    info.body->name != NULL && info.kind != EP_FRAME_BODY_FIXED;
    return has_name ? info.body->name : id;
}

static void print_failure(const ep_event *event)
{
    ep_error why = event->error;
    ep_error_locate(&why, event->kind == EP_EVENT_COMMAND_FAILED ? ep_command_types[event->method].name : "");
    if (event->kind == EP_EVENT_SCRIPT_FAILED) {
        printf("%s", ep_printable_of("handler %s: ", event->name).text);
    } else if (event->kind == EP_EVENT_AUTOPILOT_FAILED) {
        printf("%s: ", ep_autopilot_mode_names[event->mode]);
    }
    printf("%s", why.message);
}

static void print_hit(ep_world *world, const ep_event *event)
{
    printf("%s", event->entity == 0 ? "the ground: " : "");
    if (event->part != NULL) {
        printf("on its %s, ", event->part);
    }
    printf("by %s", event->weapon);
    if (event->other != 0) {
        printf(" of entity %" PRIu64, event->other);
    }
    if (event->account[0] != '\0') {
        printf(" (%s)", event->account);
    }
    if (event->speed > 0) {
        printf(", %.2f m/s", event->speed);
    }
    printf(" at %s", frame_label(world, event->frame));
}

/// For the kinds that tell of something that an entity did at a place.
static void print_occurrence(ep_world *world, const ep_event *event)
{
    double speed = event->maneuver != 0 ? ep_length(event->delta_v) : event->speed;
    if (speed > 0) {
        printf("%.2f m/s ", speed);
    }
    if (event->weapon != NULL) {
        printf("%s ", event->weapon);
    }
    if (event->mode != EP_AUTOPILOT_UNSET) {
        printf("%s ", ep_autopilot_mode_names[event->mode]);
    }
    if (event->part != NULL) {
        printf("%s ", event->part);
    }
    if (event->stop != NULL) {
        printf("to %s ", event->stop);
    }
    if (event->other != 0) {
        bool is_zone = event->kind == EP_EVENT_ZONE_ENTERED || event->kind == EP_EVENT_ZONE_LEFT;
        printf("%s entity %" PRIu64 " ", is_zone ? "of" : "with", event->other);
    }
    printf("at %s", frame_label(world, event->frame));
}

static void print_details(ep_world *world, const ep_event *event)
{
    if (event->error.reason != EP_OK) {
        print_failure(event);
    } else if (event->kind == EP_EVENT_HIT) {
        print_hit(world, event);
    } else if (event->kind == EP_EVENT_REPLAY_GRANTED) {
        printf("%g s for %s", event->seconds, event->account);
    } else if (event->name != NULL) {
        printf("%s", ep_printable_of(event->data != NULL ? "%s %s" : "%s", event->name, event->data).text);
    } else if (event->kind == EP_EVENT_PATCHED) {
        printf("%s", ep_command_types[event->method].name);
    } else if (event->account[0] != '\0') {
        printf("%s", event->account);
    } else if (event->from[0] != '\0') {
        printf("from %s", frame_label(world, event->from));
        printf(" to %s", frame_label(world, event->frame));
    } else {
        print_occurrence(world, event);
    }
}

void ep_print_event(ep_world *world, const ep_event *event)
{
    printf("%14.3f s  %-16s ", ep_instant_seconds(event->at, ep_world_tick_hz(world)), ep_event_name(event->kind));
    if (event->entity != 0) {
        printf("entity %" PRIu64 ": ", event->entity);
    }
    print_details(world, event);
    printf("\n");
}

static void print_entity(ep_world *world, const ep_entity_info *entity)
{
    printf("%6" PRIu64 "  %-16s %-9s %-9s %13.6g %11.6g  ", entity->id, entity->name != NULL ? entity->name : "-",
           entity->class_name, ep_motion_name(entity->motion), ep_length(entity->pose.position),
           ep_length(entity->pose.velocity));
    printf("%s\n", frame_label(world, entity->frame));
}

static void print_heading(ep_world *world, bool as_json)
{
    if (as_json) {
        // The entities are printed one at a time, so that a large world is never one tree.
        char *moment = ep_json_finish(ep_moment_json(world));
        printf("%.*s,\"entities\":[", (int)strlen(moment) - 1, moment);
        free(moment);
        return;
    }
    printf("time %.15g s, tick %" PRId64 ", hash %016" PRIx64 "\n", ep_world_time(world), ep_world_tick(world),
           ep_world_hash(world));
    if (ep_world_next_entity(world, 0) != 0) {
        printf("%6s  %-16s %-9s %-9s %13s %11s  %s\n", "id", "name", "class", "motion", "distance (m)", "speed (m/s)",
               "frame");
    }
}

bool ep_check_frame(ep_world *world, const char *frame, ep_error *error)
{
    ep_frame_info info;
    return frame == NULL || ep_world_get_frame(world, frame, ep_at_tick(0), &info, error);
}

bool ep_print_state(ep_world *world, const char *frame, bool as_json, ep_error *error)
{
    if (!ep_check_frame(world, frame, error)) {
        return false;
    }
    print_heading(world, as_json);
    ep_entity_info entity;
    for (ep_id id = ep_world_next_entity(world, 0); id != 0 && ep_world_get_entity(world, id, frame, &entity, error);) {
        id = ep_world_next_entity(world, id);
        if (as_json) {
            ep_print_json(ep_entity_json(&entity), id != 0 ? "," : "");
        } else {
            print_entity(world, &entity);
        }
    }
    printf("%s", as_json ? "]}\n" : "");
    return true;
}
