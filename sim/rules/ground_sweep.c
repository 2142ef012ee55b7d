#include "sim/rules/ground_sweep.h"

/// Between two samples, natural ground rises above the line that joins them by less than this share of their distance.
static const double ROUGHNESS = 0.2;
/// Metres. No two samples are nearer than this, nor than a share of the whole arc, unless the ground is between them.
static const double FINEST = 0.25;
static const double FINEST_SHARE = 1.0 / 4096;
static const double PRECISION = 1e-3;

typedef struct probe {
    double fraction;
    ep_vec3 position;
    double height;
} probe;

typedef struct search {
    const ep_body *body;
    const ep_arc *arc;
    double finest;
    ep_sweep_progress *progress;
    double stopped_at; ///< The first fraction that has been left for later.
    ep_universe *universe;
} search;

static probe probe_at(search *job, double fraction)
{
    const ep_arc *arc = job->arc;
    ep_vec3 chord = ep_sub(arc->end, arc->start);
    ep_vec3 bulge = ep_add_scaled(ep_sub(arc->middle, arc->start), chord, -0.5);
    ep_vec3 position = ep_add(arc->start, ep_combine(chord, fraction, bulge, 4 * fraction * (1 - fraction)));
    double ground = job->body->def->radius +
                    ep_terrain_height_with(&job->universe->octaves, &job->body->terrain, ep_unit(position));
    job->universe->samples++;
    return (probe){.fraction = fraction, .position = position, .height = ep_length(position) - ground};
}

/// A falling path is above its chord.
static bool is_above_all(const ep_body *body, ep_vec3 start, ep_vec3 end)
{
    ep_vec3 shift = ep_sub(end, start);
    double square = ep_dot(shift, shift);
    double nearest = square > 0 ? ep_clamp(-ep_dot(start, shift) / square, 0, 1) : 0;
    return ep_length(ep_add_scaled(start, shift, nearest)) > body->def->radius + body->terrain.highest;
}

/// The bank around a pad can be far steeper than any natural ground.
static bool may_hide_bank(const ep_body *body, const probe *from, double length, double height)
{
    ep_vec3 direction = ep_unit(from->position);
    for (size_t i = 0; i < body->def->pad_count; i++) {
        const ep_pad *pad = &body->terrain.pads[i];
        double distance = ep_distance(direction, pad->direction) * body->def->radius;
        bool is_on_bank = distance + length > pad->radius && distance - length < EP_PAD_REACH * pad->radius;
        if (is_on_bank && length > (height > 4 * length ? pad->radius : pad->radius / 16)) {
            return true;
        }
    }
    return false;
}

static bool is_clear(const search *job, const probe *from, const probe *to, double length)
{
    const ep_body *body = job->body;
    double height = (from->height + to->height) / 2 - length * length / (8 * body->def->radius);
    return length <= job->finest || is_above_all(body, from->position, to->position) ||
           (height > ROUGHNESS * length && !may_hide_bank(body, from, length, height));
}

/// `from` is above the ground.
static double first_touch(search *job, const probe *from, const probe *to)
{
    double length = ep_distance(from->position, to->position);
    if (to->fraction <= job->progress->swept || (to->height > 0 && is_clear(job, from, to, length))) {
        return INFINITY;
    }
    if (from->fraction > job->progress->wanted) {
        job->stopped_at = ep_min(job->stopped_at, from->fraction);
        return INFINITY;
    }
    if (length <= PRECISION || to->fraction - from->fraction < 1e-12) {
        return to->height > 0 ? INFINITY : from->fraction;
    }
    probe middle = probe_at(job, (from->fraction + to->fraction) / 2);
    double touch = first_touch(job, from, &middle);
    return isfinite(touch) ? touch : first_touch(job, &middle, to);
}

double ep_sweep_ground_on(ep_universe *universe, const ep_body *body, const ep_arc *arc, ep_sweep_progress *progress)
{
    if (is_above_all(body, arc->start, arc->middle) && is_above_all(body, arc->middle, arc->end)) {
        progress->swept = 1;
        return INFINITY;
    }
    search job = {.body = body,
                  .arc = arc,
                  .universe = universe,
                  .finest = ep_max(FINEST, FINEST_SHARE * ep_distance(arc->start, arc->end)),
                  .progress = progress,
                  .stopped_at = 1};
    probe start = probe_at(&job, 0);
    probe end = probe_at(&job, 1);
    double touch = start.height > 0 ? first_touch(&job, &start, &end) : 0;
    progress->swept = isfinite(touch) ? 1 : job.stopped_at;
    return touch;
}

double ep_sweep_ground(ep_universe *universe, const ep_body *body, const ep_arc *arc)
{
    return ep_sweep_ground_on(universe, body, arc, &(ep_sweep_progress){.wanted = 1});
}
