#include "sim/rules/shot_flight.h"

#include "sim/rules/gathering.h"
#include "sim/rules/hits.h"
#include "sim/rules/rays.h"
#include "sim/rules/scene_builder.h"
#include "sim/rules/shot_path.h"
#include "sim/rules/sphere.h"
#include "sim/rules/volume.h"
#include "sim/universe/directory.h"

enum {
    BISECTIONS = 32,
    /// Fewer shots that cruise in one sphere are traced like any other.
    FEWEST_CRUISING = 16,
    /// A pass starts to fetch the shot that is so many on.
    AHEAD = 24
};

/// A wall that speeds up is not quite where its velocity says that it was a tick ago. Each sweep starts so far back
/// that no shot slips through, for up to this many metres per second squared.
static const double HARDEST_LURCH = 100;
static const double LEAST_OVERLAP = 0.02;
static const double MOST_OVERLAP = 0.5;

/// A shot's move in one frame. It has several in a tick if it leaves an interior.
typedef struct ep_shot_piece {
    ep_timed_line line; ///< In the sphere.
    ep_frame *frame;
    ep_id shooter;
    uint32_t shot;
    uint32_t next;   ///< In the same sphere, plus one, or 0.
    uint32_t aboard; ///< Its line in its interior, plus one, or 0.
    uint16_t order;
    bool is_from_muzzle;
    bool goes_on; ///< It ends at the present, and the shot has not expired.
} piece;

typedef struct ep_shot_group {
    ep_frame *sphere;
    uint32_t first;                   ///< Piece, plus one.
    uint32_t first_cruiser, cruisers; ///< The first is plus one too.
} group;

/// A shot that only flies on through open space in this tick. It is traced only if it comes near something.
typedef struct ep_shot_cruiser {
    uint32_t shot;
    uint32_t next; ///< In the same sphere, plus one, or 0.
} cruiser;

typedef enum outcome_kind {
    STRIKES,
    LANDS,
    HAS_LEFT, ///< An interior. It is on its new course already.
    ENTERS,   ///< An interior or another sphere, at the present.
    EXPIRES,
} outcome_kind;

typedef struct ep_shot_outcome {
    ep_id id;
    size_t shot;
    int order; ///< Of its piece.
    outcome_kind kind;
    ep_frame *frame; ///< Where it struck, or has gone.
    ep_instant at;
    union {
        ep_strike strike;
        ep_shot_course course;
    };
} outcome;

typedef struct flight {
    ep_state *state;
    ep_shot_room *room;
    double span;
    size_t last_group;
} flight;

static double ago_of(const flight *job, ep_instant at)
{
    return ((double)(job->state->tick - at.tick) - at.fraction) * job->span;
}

static ep_instant instant_of(const flight *job, double ago)
{
    double fraction = ep_max(1 - ago / job->span, 0);
    return fraction < 1 ? (ep_instant){.tick = job->state->tick - 1, .fraction = fraction} : ep_now(job->state);
}

static outcome *add_outcome(const flight *job, size_t shot, int order, outcome_kind kind, ep_frame *frame)
{
    ep_id id = job->state->shots.items[shot].id;
    EP_PUSH(&job->room->outcomes, (outcome){.id = id, .shot = shot, .order = order, .kind = kind, .frame = frame});
    return &job->room->outcomes.items[job->room->outcomes.count - 1];
}

static group *group_of(flight *job, ep_frame *sphere)
{
    ep_shot_room *room = job->room;
    if (job->last_group >= room->groups.count || room->groups.items[job->last_group].sphere != sphere) {
        job->last_group = 0;
        while (job->last_group < room->groups.count && room->groups.items[job->last_group].sphere != sphere) {
            job->last_group++;
        }
    }
    if (job->last_group == room->groups.count) {
        EP_PUSH(&room->groups, (group){.sphere = sphere});
    }
    return &room->groups.items[job->last_group];
}

/// The piece of a shot's present course that is in this tick, with its times but not its ends.
static piece *add_piece(flight *job, size_t index, int order, ep_frame *frame)
{
    const ep_shot *shot = &job->state->shots.items[index];
    group *own = group_of(job, ep_sphere_of(frame));
    double since = ago_of(job, shot->course.epoch);
    double overdue = ago_of(job, shot->expiry);
    EP_RESERVE(&job->room->pieces, job->room->pieces.count + 1);
    piece *part = &job->room->pieces.items[job->room->pieces.count++];
    part->line.start_ago = ep_min(since, job->span);
    part->line.end_ago = ep_clamp(overdue, 0, part->line.start_ago);
    part->frame = frame;
    part->shooter = shot->shooter;
    part->shot = (uint32_t)index;
    part->next = own->first;
    part->aboard = 0;
    part->order = (uint16_t)order;
    part->is_from_muzzle = order == 0 && since <= job->span;
    part->goes_on = overdue < 0;
    own->first = (uint32_t)job->room->pieces.count;
    return part;
}

static void land(const flight *job, piece *part, const ep_shot_leg *leg, double seconds)
{
    ep_body *body = ep_centre_of(part->frame);
    ep_instant at = instant_of(job, part->line.end_ago);
    ep_pose pose = ep_reframe(ep_pose_of(ep_leg_point(leg, seconds)), part->frame, &body->fixed, at);
    outcome *landing = add_outcome(job, part->shot, part->order, LANDS, part->frame);
    landing->at = at;
    landing->strike = (ep_strike){.ground = body,
                                  .point = pose.position,
                                  .normal = ep_terrain_ground(&body->terrain, ep_unit(pose.position)).normal,
                                  .velocity = pose.velocity};
    part->goes_on = false;
}

static void trace_in_space(flight *job, piece *part)
{
    ep_state *state = job->state;
    ep_shot *shot = &state->shots.items[part->shot];
    ep_shot_leg *leg = &shot->leg;
    if (leg->last_tick < state->tick || leg->patches != state->patches) {
        ep_start_leg(state, shot, part->frame);
    }
    double age = ago_of(job, leg->start);
    if (!ep_is_leg_swept(leg, age)) {
        ep_sweep_leg(state, leg, ep_centre_of(part->frame), age);
    }
    if (leg->landing <= age - part->line.end_ago) {
        part->line.end_ago = ep_min(age - leg->landing, part->line.start_ago);
        land(job, part, leg, age - part->line.end_ago);
    }
    part->line.start = ep_leg_position(leg, age - part->line.start_ago);
    part->line.end = ep_leg_position(leg, age - part->line.end_ago);
    if (leg->last_tick == state->tick && part->goes_on && !ep_is_in_clearing(part->frame, part->line.end)) {
        ep_frame *home = ep_sphere_around(state, part->frame, part->line.end);
        if (home != part->frame) {
            // It comes after any interior that the sweep finds.
            add_outcome(job, part->shot, part->order + 1, ENTERS, home);
        }
    }
}

static bool is_aboard(const piece *part, const ep_shot_course *course, double seconds)
{
    return ep_model_holds(ep_model_of(ep_host_of(part->frame)->class), ep_shot_aboard(course, seconds).position,
                          EP_DOORSTEP);
}

static ep_vec3 in_sphere(const flight *job, ep_frame *frame, ep_vec3 position, double ago)
{
    ep_pose pose = ep_frame_pose_before(job->state, frame, job->span, ago);
    return ep_add(pose.position, ep_rotate(pose.orientation, position));
}

/// Returns whether it leaves. It does so at the very edge, or a fast shot would be swung round with the hull.
static bool trace_aboard(const flight *job, piece *part)
{
    ep_state *state = job->state;
    ep_shot *shot = &state->shots.items[part->shot];
    ep_timed_line *line = &part->line;
    double age = ago_of(job, shot->course.epoch);
    bool leaves = !is_aboard(part, &shot->course, age - line->end_ago);
    double inside = line->start_ago;
    for (int i = 0; leaves && i < BISECTIONS; i++) {
        double middle = (inside + line->end_ago) / 2;
        *(is_aboard(part, &shot->course, age - middle) ? &inside : &line->end_ago) = middle;
    }
    ep_point end = ep_shot_aboard(&shot->course, age - line->end_ago);
    ep_timed_line aboard = *line;
    aboard.start = ep_shot_aboard(&shot->course, age - line->start_ago).position;
    aboard.end = end.position;
    EP_PUSH(&job->room->lines_aboard, aboard);
    part->aboard = (uint32_t)job->room->lines_aboard.count;
    line->start = in_sphere(job, part->frame, aboard.start, line->start_ago);
    line->end = in_sphere(job, part->frame, end.position, line->end_ago);
    if (leaves) {
        ep_instant at = instant_of(job, line->end_ago);
        end = ep_point_of(ep_reframe(ep_pose_of(end), part->frame, part->frame->parent, at));
        ep_shot_course course = ep_shot_course_from(state, part->frame->parent, at, end);
        ep_set_shot_course(&state->shots, shot, &course);
        add_outcome(job, part->shot, part->order, HAS_LEFT, ep_shot_frame(state, &course))->course = course;
        part->goes_on = false;
    }
    return leaves;
}

static void trace(flight *job, size_t index)
{
    const ep_shot *shot = &job->state->shots.items[index];
    ep_frame *frame = ep_shot_frame(job->state, &shot->course);
    int order = 0;
    bool has_time = frame != NULL;
    while (has_time && shot->course.host != 0) {
        has_time =
            trace_aboard(job, add_piece(job, index, order++, frame)) && shot->course.epoch.tick < job->state->tick;
        frame = ep_shot_frame(job->state, &shot->course);
    }
    if (has_time) {
        trace_in_space(job, add_piece(job, index, order++, frame));
    }
    if (frame == NULL || !ep_instant_before(ep_now(job->state), shot->expiry)) {
        add_outcome(job, index, order, EXPIRES, frame);
    }
}

/// The rest of a shot is needed only if its leg says so.
static void prefetch_after(const ep_state *state, size_t index)
{
    if (index + AHEAD < state->shots.count) {
        const ep_shot_leg *later = &state->shots.items[index + AHEAD].leg;
        ep_prefetch(later);
        ep_prefetch(&later->sphere);
        const ep_shot *sooner = &state->shots.items[index + AHEAD / 2];
        if (state->tick >= sooner->leg.cruises_until) {
            ep_prefetch(sooner);
            ep_prefetch(&sooner->course.point);
            ep_prefetch(&sooner->leg.half_gravity);
            ep_prefetch(&sooner->leg.landing);
        }
    }
}

static void trace_or_list(flight *job, size_t index)
{
    const ep_state *state = job->state;
    const ep_shot_leg *leg = &state->shots.items[index].leg;
    ep_frame *sphere = state->tick < leg->cruises_until && leg->patches == state->patches
                           ? state->shots.spheres.items[leg->sphere].frame
                           : NULL;
    if (sphere == NULL) {
        trace(job, index);
        return;
    }
    group *own = group_of(job, sphere);
    EP_PUSH(&job->room->cruisers, (cruiser){.shot = (uint32_t)index, .next = own->first_cruiser});
    own->first_cruiser = (uint32_t)job->room->cruisers.count;
    own->cruisers++;
}

static void sweep(const flight *job, ep_hitboxes *set, const piece *part)
{
    double overlap = ep_min(LEAST_OVERLAP + HARDEST_LURCH * job->span * job->span / 2, MOST_OVERLAP);
    ep_sweep_rules rules = {.ignored = part->shooter,
                            .spares_crew = true,
                            .skips_own_ground = true,
                            .overlap = part->is_from_muzzle ? 0 : overlap};
    if (part->aboard > 0) {
        rules.host = ep_host_of(part->frame)->id;
        rules.aboard = &job->room->lines_aboard.items[part->aboard - 1];
    }
    ep_strike strike = ep_sweep_hitboxes(set, &part->line, &rules);
    if (isfinite(strike.fraction)) {
        outcome *hit = add_outcome(job, part->shot, part->order, STRIKES, part->frame);
        hit->at = instant_of(job, ep_between(part->line.start_ago, part->line.end_ago, strike.fraction));
        hit->strike = strike;
    } else if (strike.volume != 0 && part->goes_on) {
        const ep_entity *host = ep_host_of(part->frame);
        if (host == NULL || strike.volume_extent < ep_model_of(host->class)->extent) {
            add_outcome(job, part->shot, part->order, ENTERS,
                        &ep_entities_get(&job->state->entities, strike.volume)->interior->frame);
        }
    }
}

static void sweep_cruisers(flight *job, ep_hitboxes *set, uint32_t first)
{
    ep_shot_room *room = job->room;
    const ep_shot *shots = job->state->shots.items;
    ep_ball_grid *grid = NULL;
    for (uint32_t next = first; next > 0; next = room->cruisers.items[next - 1].next) {
        const ep_shot_leg *later = &shots[room->cruisers.items[next > AHEAD ? next - AHEAD : 0].shot].leg;
        ep_prefetch(&later->start);
        ep_prefetch(&later->half_gravity.z);
        size_t index = room->cruisers.items[next - 1].shot;
        const ep_shot_leg *leg = &shots[index].leg;
        double age = ago_of(job, leg->start);
        ep_timed_line line = {
            .start = ep_leg_position(leg, age - job->span), .end = ep_leg_position(leg, age), .start_ago = job->span};
        if (grid != NULL && !ep_may_meet_ball(grid, &line)) {
            continue;
        }
        set->overlaps.count = 0;
        ep_forest_search(&set->forest, set->root, &line, 0, &set->overlaps);
        if (set->overlaps.count > 0) {
            trace(job, index);
            sweep(job, set, &room->pieces.items[room->pieces.count - 1]);
        }
        grid = ep_grid_of_tree(&set->forest, set->root);
    }
}

static void sweep_group(flight *job, group *own)
{
    ep_shot_room *room = job->room;
    bool is_whole = own->cruisers >= FEWEST_CRUISING && ep_is_worth_gathering_whole(own->sphere, own->cruisers);
    for (uint32_t next = own->first_cruiser; !is_whole && next > 0; next = room->cruisers.items[next - 1].next) {
        trace(job, room->cruisers.items[next - 1].shot);
    }
    ep_hitboxes *set = ep_start_hitboxes(job->state, own->sphere);
    const piece *pieces = room->pieces.items;
    for (uint32_t next = own->first; next > 0; next = pieces[next - 1].next) {
        const ep_timed_line *line = &pieces[next - 1].line;
        EP_PUSH(&set->regions, (ep_ball){.position = line->end, .radius = ep_distance(line->start, line->end)});
    }
    uint32_t first = own->first;
    if (is_whole) {
        ep_gather_whole_sphere(set);
        sweep_cruisers(job, set, own->first_cruiser);
    } else {
        ep_gather_hitboxes(set, false);
    }
    for (uint32_t next = first; next > 0; next = room->pieces.items[next - 1].next) {
        sweep(job, set, &room->pieces.items[next - 1]);
    }
}

static void enter(const flight *job, ep_shot *shot, ep_frame *home)
{
    ep_state *state = job->state;
    ep_point point = shot->course.host != 0 ? ep_shot_aboard(&shot->course, ago_of(job, shot->course.epoch))
                                            : ep_leg_point(&shot->leg, ago_of(job, shot->leg.start));
    ep_frame *from = ep_shot_frame(state, &shot->course);
    point = ep_point_of(ep_reframe(ep_pose_of(point), from, home, ep_now(state)));
    ep_shot_course course = ep_shot_course_from(state, home, ep_now(state), point);
    ep_set_shot_course(&state->shots, shot, &course);
    ep_announce_shot(state, EP_EVENT_SHOT_CROSSED, shot, &course, ep_shot_frame(state, &course));
}

/// Returns whether that is the last thing that happens to the shot in this tick.
static bool carry_out(const flight *job, const outcome *next)
{
    ep_state *state = job->state;
    ep_shot *shot = &state->shots.items[next->shot];
    if (next->kind == HAS_LEFT) {
        ep_announce_shot(state, EP_EVENT_SHOT_CROSSED, shot, &next->course, next->frame);
        return false;
    }
    if (next->kind == ENTERS) {
        enter(job, shot, next->frame);
        return true;
    }
    if (next->kind != EXPIRES) {
        ep_raise_hit(state, &(ep_hit){.shot = shot->id,
                                      .shooter = shot->shooter,
                                      .weapon = shot->weapon,
                                      .account = shot->account,
                                      .from = next->frame,
                                      .at = next->at,
                                      .strike = next->strike});
        ep_push_victim(state, &next->strike, shot->mass);
    }
    EP_PUSH(&job->room->spent, next->shot);
    return true;
}

static int compare_outcomes(const void *left, const void *right)
{
    const outcome *a = left;
    const outcome *b = right;
    return a->id != b->id         ? EP_ORDER(a->id, b->id)
           : a->order != b->order ? EP_ORDER(a->order, b->order)
                                  : EP_ORDER(a->kind, b->kind);
}

static int compare_downward(const void *left, const void *right)
{
    return EP_ORDER(*(const size_t *)right, *(const size_t *)left);
}

void ep_fly_shots(ep_state *state)
{
    ep_shot_room *room = &ep_workspace_of(state)->shot_room;
    flight job = {.state = state, .room = room, .span = 1.0 / ep_state_hz(state)};
    room->pieces.count = room->lines_aboard.count = room->groups.count = room->outcomes.count = room->spent.count = 0;
    room->cruisers.count = 0;
    state->looks += ep_looks_for_shots(&state->shots);
    EP_EACH (sphere, &state->shots.spheres) {
        sphere->frame = sphere->users > 0 ? ep_frame_by_id(state->universe, sphere->id) : NULL;
    }
    for (size_t i = 0; i < state->shots.count; i++) {
        prefetch_after(state, i);
        trace_or_list(&job, i);
    }
    EP_EACH (own, &room->groups) {
        sweep_group(&job, own);
    }
    EP_SORT(&room->outcomes, compare_outcomes);
    ep_id done = 0;
    EP_EACH (next, &room->outcomes) {
        if (next->id != done && carry_out(&job, next)) {
            done = next->id;
        }
    }
    EP_SORT(&room->spent, compare_downward);
    EP_EACH (index, &room->spent) {
        ep_remove_shot(&state->shots, *index);
    }
}
