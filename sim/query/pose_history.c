#include "sim/query/pose_history.h"

#include "sim/rules/gathering.h"

enum {
    /// A world with more ticks in a second than this is recorded at only some of them.
    RECORDS_A_SECOND = 64
};

/// Metres: more than a shooter walks within the bound.
static const double LEEWAY = 50;
/// Seconds. No record stands for longer, since things move steadily only for a while.
static const double LONGEST_SPAN = 0.25;

static void free_records(ep_pose_records *records)
{
    EP_EACH (record, records) {
        ep_hitboxes_free(*record);
        free(*record);
    }
    free(records->items);
    *records = (ep_pose_records){0};
}

void ep_pose_history_free(ep_pose_history *history)
{
    free_records(&history->records);
    free_records(&history->open);
    free_records(&history->spare);
}

double ep_rewind_bound(const ep_world *world)
{
    const double *given = world->definition.players.max_rewind;
    return given != NULL ? *given : EP_DEFAULT_REWIND_SECONDS;
}

/// How far from an entity's centre its beams can hit, or 0.
static double beam_reach(const ep_class_def *class)
{
    double reach = 0;
    for (size_t i = 0; i < class->weapon_count; i++) {
        if (ep_is_beam(&class->weapons[i])) {
            // A turret swings its muzzle about a point of the hull.
            double muzzle = ep_length(class->weapons[i].position) + 2 * ep_model_of(class)->extent;
            reach = ep_max(reach, muzzle + ep_model_of(class)->weapons[i].range);
        }
    }
    return reach;
}

static void check_classes(ep_pose_history *history, const ep_world *world)
{
    free_records(&history->records);
    history->is_checked = true;
    history->generation = world->generation;
    history->has_beams = false;
    EP_EACH (class, &world->class_defs) {
        history->has_beams |= beam_reach(ep_map_get(&world->classes, class->name)) > 0;
    }
}

static void drop_stale(ep_pose_history *history, const ep_world *world)
{
    double oldest = (double)world->state.tick - ep_rewind_bound(world) * ep_state_hz(&world->state);
    size_t stale = 0;
    while (stale < history->records.count && (double)history->records.items[stale]->tick < oldest) {
        EP_PUSH(&history->spare, history->records.items[stale]);
        stale++;
    }
    EP_DROP_FIRST(&history->records, stale);
}

bool ep_begin_recording(ep_pose_history *history, ep_world *world)
{
    if (!history->is_checked || history->generation != world->generation) {
        check_classes(history, world);
    }
    bool is_wanted = history->has_beams || world->definition.players.max_rewind != NULL;
    if (!is_wanted || ep_rewind_bound(world) == 0 || world->state.tick < history->next_tick) {
        return false;
    }
    ep_enter(world);
    drop_stale(history, world);
    return true;
}

static ep_hitboxes *open_record(ep_pose_history *history, const ep_state *state, ep_frame *sphere)
{
    EP_EACH (record, &history->open) {
        if ((*record)->sphere == sphere) {
            return *record;
        }
    }
    ep_hitboxes *record = history->spare.count > 0 ? history->spare.items[--history->spare.count] : EP_NEW(ep_hitboxes);
    double span = ep_min((double)(state->tick - history->tick) / ep_state_hz(state), LONGEST_SPAN);
    ep_hitboxes_restart(record, state, sphere, span);
    EP_PUSH(&history->open, record);
    return record;
}

void ep_record_around(ep_pose_history *history, ep_world *world, const char *account)
{
    ep_entities owned = ep_entities_owned(&world->state.entities, account);
    size_t regions = 0;
    for (size_t i = 0; i < owned.count && regions < EP_MAX_RECORDED_SHOOTERS; i++) {
        const ep_entity *entity = owned.items[i];
        double reach = beam_reach(entity->class);
        if (entity->motion == EP_MOTION_SEATED) {
            double hulls = beam_reach(ep_host_of(entity->course.frame)->class);
            reach = ep_max(reach, hulls > 0 ? hulls + ep_length(entity->course.point.position) : 0);
        }
        if (world->definition.players.max_rewind != NULL && (entity->is_avatar || ep_is_character(entity) || i == 0)) {
            reach = ep_max(reach, EP_UNARMED_RECORD_RADIUS);
        }
        if (reach > 0) {
            ep_frame *sphere = ep_sphere_of(entity->course.frame);
            ep_pose pose = ep_pose_in(&world->state, entity, sphere);
            ep_balls *balls = &open_record(history, &world->state, sphere)->regions;
            EP_PUSH(balls, (ep_ball){.position = pose.position, .velocity = pose.velocity, .radius = reach + LEEWAY});
            regions++;
        }
    }
}

bool ep_end_recording(ep_pose_history *history, ep_world *world)
{
    int hz = ep_state_hz(&world->state);
    size_t poses = 0;
    EP_EACH (record, &history->open) {
        if (poses <= EP_MAX_RECORDED_POSES) {
            ep_gather_hitboxes(*record, true);
            ep_complete_hitboxes(*record, EP_MAX_RECORDED_POSES - poses);
            poses += (*record)->boxes.count;
        }
    }
    bool fits = poses <= EP_MAX_RECORDED_POSES;
    for (size_t i = 0; fits && i < history->open.count; i++) {
        EP_PUSH(&history->records, history->open.items[i]);
    }
    if (fits) {
        history->open.count = 0;
    } else {
        free_records(&history->open);
    }
    if (history->records.count == 0) {
        free_records(&history->spare);
    }
    history->tick = world->state.tick;
    history->next_tick = history->tick + (fits ? (hz + RECORDS_A_SECOND - 1) / RECORDS_A_SECOND : hz);
    return fits;
}

bool ep_find_past(const ep_pose_history *history, const ep_world *world, ep_frame *frame, double time, ep_past *past)
{
    int hz = ep_state_hz(&world->state);
    double now = (double)world->state.tick;
    double tick = ep_max(time * hz, ep_max(now - ep_rewind_bound(world) * hz, 0));
    const char *sphere = ep_sphere_of(frame)->id;
    for (size_t i = 0; history->generation == world->generation && i < history->records.count; i++) {
        ep_hitboxes *set = history->records.items[i];
        if ((double)set->tick >= tick && strcmp(set->sphere_id, sphere) == 0) {
            // A moment that was not recorded gives way to the first after it that was.
            tick = ep_max(tick, ep_max((double)set->tick - set->forest.span * hz, 0));
            *past = (ep_past){.set = set,
                              .ago = ep_min(((double)set->tick - tick) / hz, set->forest.span),
                              .at = {.tick = (int64_t)floor(tick), .fraction = tick - floor(tick)}};
            return true;
        }
    }
    return false;
}

bool ep_place_past_ray(const ep_past *past, ep_frame *frame, ep_framed_ray *ray)
{
    if (ep_host_of(frame) == NULL) {
        ray->host = 0;
        ray->frame = ep_reframe(EP_REST_POSE, frame, ep_sphere_of(frame), past->at);
        return true;
    }
    ray->host = ep_host_of(frame)->id;
    size_t index = ep_find_hitbox(past->set, ray->host);
    if (index != EP_NO_HITBOX) {
        ray->frame = ep_hitbox_pose(past->set, index, past->ago);
    }
    return index != EP_NO_HITBOX;
}

bool ep_is_recorded(const ep_past *past, const ep_framed_ray *ray)
{
    ep_vec3 start = ep_ray_in_sphere(ray, 0);
    ep_vec3 end = ep_ray_in_sphere(ray, ray->range);
    EP_EACH (region, &past->set->regions) {
        ep_vec3 centre = ep_add_scaled(region->position, region->velocity, -past->ago);
        if (ep_max(ep_distance(start, centre), ep_distance(end, centre)) <= region->radius) {
            return true;
        }
    }
    return false;
}
