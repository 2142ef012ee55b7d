#include "sim/rules/sweep.h"

#include "sim/rules/ground_sweep.h"
#include "sim/state/parts.h"
#include "sim/universe/directory.h"

enum {
    MOST_CHORDS = 32
};

/// Metres by which a chord may stray from the curve that it stands for.
static const double MOST_BULGE = 0.005;

typedef struct search {
    ep_hitboxes *set;
    const ep_sweep_rules *rules;
    ep_strike *best;
} search;

/// A part of the whole line, in some thing's axes.
typedef struct stretch {
    ep_timed_line line;
    double from, to; ///< Fractions of the whole.
} stretch;

static ep_vec3 seen_from(const ep_pose *pose, ep_vec3 point, double ago)
{
    ep_pose then = ep_pose_before(*pose, ago);
    return ep_unrotate(then.orientation, ep_sub(point, then.position));
}

/// A turning thing bends the line, so only the stretch that is near it is taken into its axes.
static stretch stretch_in(const ep_pose *pose, const stretch *outer, double enter, double leave)
{
    const ep_timed_line *line = &outer->line;
    double start_ago = ep_between(line->start_ago, line->end_ago, enter);
    double end_ago = ep_between(line->start_ago, line->end_ago, leave);
    return (stretch){.line = {.start = seen_from(pose, ep_along_line(line, enter), start_ago),
                              .end = seen_from(pose, ep_along_line(line, leave), end_ago),
                              .start_ago = start_ago,
                              .end_ago = end_ago},
                     .from = ep_between(outer->from, outer->to, enter),
                     .to = ep_between(outer->from, outer->to, leave)};
}

static ep_ray ray_along(const ep_timed_line *line, double overlap)
{
    ep_vec3 direction = ep_unit(ep_sub(line->end, line->start));
    return (ep_ray){.origin = ep_add_scaled(line->start, direction, -overlap),
                    .direction = direction,
                    .length = ep_distance(line->start, line->end) + overlap};
}

static ep_vec3 velocity_along(const ep_timed_line *line)
{
    double seconds = line->start_ago - line->end_ago;
    return seconds > 0 ? ep_scale(ep_sub(line->end, line->start), 1 / seconds) : EP_ZERO;
}

/// For a ray along the stretch, which a hit has cut short.
static ep_strike strike_of(const stretch *part, const ep_ray *ray, double overlap)
{
    double share = ep_clamp((ray->length - overlap) / ep_distance(part->line.start, part->line.end), 0, 1);
    return (ep_strike){.fraction = ep_between(part->from, part->to, share),
                       .point = ep_add_scaled(ray->origin, ray->direction, ray->length),
                       .normal = ray->normal,
                       .velocity = velocity_along(&part->line)};
}

/// A point is inside a convex shape if rays from both sides enter the shape before they reach it.
static bool starts_inside(const ep_ray *ray, const ep_placed_shape *shape)
{
    double far = 2 * ep_shape_reach(shape->shape);
    ep_ray onward = {
        .origin = ep_add_scaled(ray->origin, ray->direction, -far), .direction = ray->direction, .length = far};
    ep_ray back = {.origin = ep_add_scaled(ray->origin, ray->direction, far),
                   .direction = ep_scale(ray->direction, -1),
                   .length = far};
    return ep_cast_ray(&onward, shape) && ep_cast_ray(&back, shape);
}

static ep_strike strike_outline(const ep_model *model, const stretch *part, bool starts_near)
{
    ep_ray ray = ray_along(&part->line, 0);
    if (!ep_cast_ray(&ray, &model->outline)) {
        if (!starts_near || !starts_inside(&ray, &model->outline)) {
            return (ep_strike){.fraction = INFINITY};
        }
        ray.length = 0;
        ray.normal = ep_scale(ray.direction, -1);
    }
    return strike_of(part, &ray, 0);
}

static const char *door_name(const ep_model *model, uint64_t bit)
{
    for (size_t i = 0; bit != 0 && i < model->def.interior->door_count; i++) {
        if (bit >> i == 1) {
            return model->def.interior->doors[i].name;
        }
    }
    return NULL;
}

static ep_strike strike_geometry(const ep_hitbox *box, const ep_geometry *geometry, const stretch *part, double overlap)
{
    ep_ray ray = ray_along(&part->line, overlap);
    const ep_collider *struck = NULL;
    for (uint32_t cursor = 0, item;
         !ep_is_zero(ray.direction) && ep_tree_next_along(&geometry->tree, &ray, &cursor, &item);) {
        const ep_collider *collider = &geometry->colliders[item];
        if (ep_is_solid(collider, box->open_doors) && ep_cast_ray(&ray, &collider->placed)) {
            struck = collider;
        }
    }
    if (struck == NULL) {
        return (ep_strike){.fraction = INFINITY};
    }
    ep_strike strike = strike_of(part, &ray, overlap);
    strike.part = door_name(box->model, struck->door);
    return strike;
}

static ep_strike strike_part(const search *job, const ep_hitbox *box, size_t index, const stretch *part)
{
    const ep_hitboxes *set = job->set;
    const ep_part_state *state =
        box->part_count > 0 ? ep_find_part_state(set->parts.items + box->first_part, box->part_count, index) : NULL;
    ep_pose pose = ep_pose_of_part(&box->model->parts[index], state, set->tick, ep_state_hz(set->state));
    stretch own = stretch_in(&pose, part, 0, 1);
    ep_strike strike = strike_geometry(box, &box->model->parts[index].geometry, &own, job->rules->overlap);
    if (isfinite(strike.fraction)) {
        double share = own.to > own.from ? (strike.fraction - own.from) / (own.to - own.from) : 0;
        pose = ep_pose_before(pose, ep_between(own.line.start_ago, own.line.end_ago, share));
        strike.point = ep_add(pose.position, ep_rotate(pose.orientation, strike.point));
        strike.normal = ep_rotate(pose.orientation, strike.normal);
        strike.velocity = ep_rotate(pose.orientation, strike.velocity);
        strike.part = box->model->def.interior->parts[index].name;
    }
    return strike;
}

static ep_strike strike_hull(const search *job, const ep_hitbox *box, const stretch *part)
{
    ep_strike first = strike_geometry(box, &box->model->geometry, part, job->rules->overlap);
    ep_ray ray = ray_along(&part->line, job->rules->overlap);
    for (uint32_t cursor = 0, index; ep_tree_next_along(&box->model->part_tree, &ray, &cursor, &index);) {
        ep_strike strike = strike_part(job, box, index, part);
        if (strike.fraction < first.fraction) {
            first = strike;
        }
    }
    return first;
}

static void try_solid(const search *job, size_t index, const stretch *part, bool starts_near)
{
    const ep_hitbox *box = &job->set->boxes.items[index];
    const ep_sweep_rules *rules = job->rules;
    if (ep_distance(part->line.start, part->line.end) == 0) {
        return;
    }
    ep_strike strike =
        box->model->def.interior != NULL ? strike_hull(job, box, part) : strike_outline(box->model, part, starts_near);
    bool is_first = strike.fraction < job->best->fraction || (strike.fraction == job->best->fraction &&
                                                              isfinite(strike.fraction) && box->id < job->best->victim);
    if (is_first && (rules->is_solid == NULL || rules->is_solid(rules->context, job->set, box))) {
        strike.victim = box->id;
        strike.index = index;
        *job->best = strike;
    }
}

static void try_volume(ep_strike *best, const ep_hitbox *box, ep_vec3 point)
{
    double extent = box->model->extent;
    bool is_smaller =
        best->volume == 0 || extent < best->volume_extent || (extent == best->volume_extent && box->id < best->volume);
    if (is_smaller && ep_model_holds(box->model, point, 0)) {
        best->volume = box->id;
        best->volume_extent = extent;
    }
}

static bool is_spared(const search *job, const ep_hitbox *box)
{
    const ep_hitbox *host = box->parent != EP_NO_HITBOX ? &job->set->boxes.items[box->parent] : NULL;
    if (!job->rules->spares_crew || host == NULL || host->id != job->rules->ignored) {
        return false;
    }
    return box->motion != EP_MOTION_DOCKED &&
           (box->motion != EP_MOTION_LANDED || ep_model_holds(host->model, box->pose.position, 0));
}

static void sweep_tree(const search *job, size_t root, const stretch *outer);

static void try_stretch(const search *job, size_t index, const stretch *part, bool starts_near)
{
    const ep_hitbox *box = &job->set->boxes.items[index];
    if (box->id != 0 && box->id != job->rules->ignored) {
        try_solid(job, index, part, starts_near);
        if (part->to == 1) {
            try_volume(job->best, box, part->line.end);
        }
    }
    if (box->contents != EP_NO_HITBOX) {
        sweep_tree(job, box->contents, part);
    }
}

/// In the axes of something that turns, a moving point follows a curve. This is how many chords will do for it.
static int count_chords(const ep_pose *pose, const stretch *part)
{
    double turn = ep_length(pose->angular_velocity) * (part->line.start_ago - part->line.end_ago);
    double bulge = turn * ep_distance(part->line.start, part->line.end) / 4;
    return 1 + (int)ep_min(sqrt(bulge / MOST_BULGE), MOST_CHORDS - 1);
}

static void try_hitbox(const search *job, ep_overlap overlap, const stretch *outer)
{
    const ep_hitbox *box = ep_hitbox_at(job->set, overlap.index);
    bool is_solid = box->id != 0 && box->id != job->rules->ignored;
    if (is_spared(job, box) || (!is_solid && box->contents == EP_NO_HITBOX)) {
        return;
    }
    if (box->id != 0 && box->id == job->rules->host) {
        try_stretch(job, overlap.index, &(stretch){.line = *job->rules->aboard, .from = 0, .to = 1}, true);
        return;
    }
    if (box->id == 0) {
        // The size of a surface frame's ball follows from how fast things moved when it was made. It decides nothing.
        overlap = (ep_overlap){.index = overlap.index, .enter = 0, .leave = 1};
    }
    // Filling in what it holds may move it in memory.
    ep_pose pose = box->pose;
    stretch part = stretch_in(&pose, outer, overlap.enter, overlap.leave);
    int chords = count_chords(&pose, &part);
    for (int i = 0; i < chords; i++) {
        if (chords > 1) {
            part = stretch_in(&pose, outer, ep_between(overlap.enter, overlap.leave, (double)i / chords),
                              ep_between(overlap.enter, overlap.leave, (double)(i + 1) / chords));
        }
        if (part.from <= job->best->fraction) {
            try_stretch(job, overlap.index, &part, overlap.enter == 0 && i == 0);
        }
    }
}

static void sweep_tree(const search *job, size_t root, const stretch *outer)
{
    ep_overlaps *found = &job->set->overlaps;
    size_t first = found->count;
    ep_forest_search(&job->set->forest, root, &outer->line, 0, found);
    job->set->state->universe->visits += found->count - first;
    for (size_t i = first; i < found->count; i++) {
        if (ep_between(outer->from, outer->to, found->items[i].enter) <= job->best->fraction) {
            try_hitbox(job, found->items[i], outer);
        }
    }
    found->count = first;
}

/// It looks no farther than what has been struck already, since terrain is costly.
static void try_ground(const search *job, size_t index, const stretch *whole)
{
    const ep_nearby_ground *ground = &job->set->grounds.items[index];
    ep_universe *universe = job->set->state->universe;
    ep_body *body = ep_centre_of(ep_frame_by_id(universe, ground->body));
    stretch part = stretch_in(&ground->pose, whole, 0, ep_min(job->best->fraction, 1));
    ep_arc arc = {.start = part.line.start, .middle = ep_along_line(&part.line, 0.5), .end = part.line.end};
    double touch = ep_sweep_ground(universe, body, &arc);
    // As with any other solid, a line that starts inside does not enter it.
    if (touch > 0 && isfinite(touch)) {
        ep_vec3 point = ep_along_line(&part.line, touch);
        *job->best = (ep_strike){.fraction = touch * part.to,
                                 .ground = body,
                                 .point = point,
                                 .normal = ep_terrain_ground(&body->terrain, ep_unit(point)).normal,
                                 .velocity = velocity_along(&part.line),
                                 .index = index};
    }
}

ep_strike ep_sweep_hitboxes(ep_hitboxes *set, const ep_timed_line *line, const ep_sweep_rules *rules)
{
    ep_strike best = {.fraction = INFINITY};
    search job = {.set = set, .rules = rules, .best = &best};
    stretch whole = {.line = *line, .from = 0, .to = 1};
    set->overlaps.count = 0;
    sweep_tree(&job, set->root, &whole);
    for (size_t i = 0; i < set->grounds.count; i++) {
        if (!rules->skips_own_ground || !set->grounds.items[i].is_own) {
            try_ground(&job, i, &whole);
        }
    }
    return best;
}

ep_vec3 ep_outer_normal(const ep_hitboxes *set, const ep_strike *strike, double ago)
{
    ep_pose pose = strike->victim != 0 ? ep_hitbox_pose(set, strike->index, ago)
                                       : ep_pose_before(set->grounds.items[strike->index].pose, ago);
    return ep_rotate(pose.orientation, strike->normal);
}
