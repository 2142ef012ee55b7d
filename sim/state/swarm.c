#include "sim/state/swarm.h"

enum {
    MOST_LOOSE = 32, ///< Balls that are in no box yet.
    LEAF = 12,
    AXES = 6 ///< Of a position, and then of a velocity.
};

/// As a share of a coordinate: far more than rounding can move it.
static const double BLUR = 1e-12;

void ep_swarm_restart(ep_swarm *swarm, double lead, double lifetime)
{
    swarm->lead = lead;
    swarm->lifetime = lifetime;
    swarm->balls.count = swarm->is_gone.count = swarm->boxes.count = swarm->roots.count = swarm->work = 0;
}

void ep_swarm_free(ep_swarm *swarm)
{
    free(swarm->balls.items);
    free(swarm->is_gone.items);
    free(swarm->boxes.items);
    free(swarm->roots.items);
}

size_t ep_swarm_add(ep_swarm *swarm, ep_ball ball)
{
    ball.radius += BLUR * (ep_largest(ball.point.position) + swarm->lifetime * ep_largest(ball.point.velocity));
    ball.serial = swarm->balls.count;
    EP_PUSH(&swarm->balls, ball);
    EP_PUSH(&swarm->is_gone, false);
    return ball.serial;
}

static ep_vec3 least(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){ep_min(a.x, b.x), ep_min(a.y, b.y), ep_min(a.z, b.z)};
}

static ep_vec3 most(ep_vec3 a, ep_vec3 b)
{
    return (ep_vec3){ep_max(a.x, b.x), ep_max(a.y, b.y), ep_max(a.z, b.z)};
}

static ep_vec3 sizes(ep_vec3 v)
{
    return (ep_vec3){fabs(v.x), fabs(v.y), fabs(v.z)};
}

static void add_box(ep_swarm *swarm, size_t first, size_t count)
{
    const ep_ball *balls = &swarm->balls.items[first];
    ep_point low = balls[0].point;
    ep_point high = low;
    double radius = 0;
    double pull = 0;
    for (const ep_ball *ball = balls; ball < balls + count; ball++) {
        low = (ep_point){least(low.position, ball->point.position), least(low.velocity, ball->point.velocity)};
        high = (ep_point){most(high.position, ball->point.position), most(high.velocity, ball->point.velocity)};
        radius = ep_max(radius, ball->radius);
        pull = ep_max(pull, ball->pull);
    }
    ep_point middle = {ep_combine(low.position, 0.5, high.position, 0.5),
                       ep_combine(low.velocity, 0.5, high.velocity, 0.5)};
    ep_point half = {ep_sub(high.position, middle.position), ep_sub(high.velocity, middle.velocity)};
    EP_PUSH(&swarm->boxes, (ep_swarm_box){middle, half, radius, pull, first, count});
}

static double along(const ep_point *point, int axis)
{
    const ep_vec3 *v = axis < 3 ? &point->position : &point->velocity;
    return axis % 3 == 0 ? v->x : axis % 3 == 1 ? v->y : v->z;
}

static int widest_axis(const ep_swarm *swarm, const ep_swarm_box *box)
{
    ep_point width = {box->half.position, ep_scale(box->half.velocity, swarm->lifetime)};
    int widest = 0;
    for (int axis = 1; axis < AXES; axis++) {
        widest = along(&width, axis) > along(&width, widest) ? axis : widest;
    }
    return widest;
}

/// Moves the balls that lie below the box's middle to its front, and returns their count: never none or all.
static size_t partition(const ep_swarm *swarm, const ep_swarm_box *box)
{
    int axis = widest_axis(swarm, box);
    double middle = along(&box->middle, axis);
    ep_ball *balls = &swarm->balls.items[box->first];
    size_t below = 0;
    for (size_t i = 0; i < box->count; i++) {
        // Swapping every time costs less than a branch that cannot be predicted.
        bool is_below = along(&balls[i].point, axis) < middle;
        ep_ball ball = balls[i];
        balls[i] = balls[below];
        balls[below] = ball;
        below += is_below;
    }
    return below > 0 && below < box->count ? below : box->count / 2;
}

static void split(ep_swarm *swarm, size_t index)
{
    ep_swarm_box box = swarm->boxes.items[index];
    size_t below = partition(swarm, &box);
    swarm->boxes.items[index].parts = swarm->boxes.count;
    add_box(swarm, box.first, below);
    add_box(swarm, box.first + below, box.count - below);
}

static const ep_swarm_box *last_root(const ep_swarm *swarm)
{
    return swarm->roots.count > 0 ? &swarm->boxes.items[swarm->roots.items[swarm->roots.count - 1]] : NULL;
}

/// Returns the first ball that is still loose. A new tree takes in those that are no larger than itself, so a ball
/// changes trees only a logarithmic number of times.
static size_t box_the_loose(ep_swarm *swarm)
{
    size_t first = last_root(swarm) != NULL ? last_root(swarm)->first + last_root(swarm)->count : 0;
    if (swarm->balls.count - first <= MOST_LOOSE) {
        return first;
    }
    for (; last_root(swarm) != NULL && last_root(swarm)->count <= swarm->balls.count - first; swarm->roots.count--) {
        first = last_root(swarm)->first;
    }
    EP_PUSH(&swarm->roots, swarm->boxes.count);
    add_box(swarm, first, swarm->balls.count - first);
    return swarm->balls.count;
}

typedef struct search {
    ep_swarm *swarm;
    const ep_sweep *sweep;
    double midway, half_span;
    double age;    ///< The sweep's greatest distance from time 0.
    double growth; ///< Of a ball, for each unit of pull.
} search;

static bool try_ball(const search *job, const ep_ball *ball)
{
    const ep_sweep *sweep = job->sweep;
    ep_vec3 offset = ep_sub(ball->point.position, sweep->point.position);
    ep_vec3 drift = ep_sub(ball->point.velocity, sweep->point.velocity);
    double nearest = job->half_span > 0 && ep_dot(drift, drift) > 0
                         ? ep_clamp(-ep_dot(offset, drift) / ep_dot(drift, drift), sweep->from, sweep->until)
                         : sweep->from;
    ep_vec3 miss = ep_add_scaled(offset, drift, nearest);
    double radius = ball->radius + ball->pull * job->growth;
    double reach = radius + sweep->radius;
    return ep_dot(miss, miss) <= reach * reach && !job->swarm->is_gone.items[ball->serial] &&
           sweep->visit(sweep->context, ball, ep_length(miss), radius);
}

static bool try_balls(const search *job, size_t first, size_t end)
{
    job->swarm->work += end - first;
    for (size_t i = first; i < end; i++) {
        if (try_ball(job, &job->swarm->balls.items[i])) {
            return true;
        }
    }
    return false;
}

/// No ball of the box comes nearer than this to the sweep's centre.
static double gap_to(const search *job, size_t index)
{
    const ep_swarm_box *box = &job->swarm->boxes.items[index];
    ep_vec3 drift = ep_sub(box->middle.velocity, job->sweep->point.velocity);
    ep_vec3 offset = ep_add_scaled(ep_sub(box->middle.position, job->sweep->point.position), drift, job->midway);
    ep_vec3 half = ep_add(box->half.position, ep_combine(box->half.velocity, job->age, sizes(drift), job->half_span));
    ep_vec3 beyond = ep_sub(sizes(offset), half);
    // Doubling what is positive and cancelling the rest needs no branch.
    return ep_length(ep_add(beyond, sizes(beyond))) / 2 - (box->radius + box->pull * job->growth);
}

static bool try_box(const search *job, size_t index, double gap)
{
    const ep_swarm_box *box = &job->swarm->boxes.items[index];
    if (gap > job->sweep->radius) {
        return false;
    }
    if (box->count <= LEAF) {
        return try_balls(job, box->first, box->first + box->count);
    }
    if (box->parts == 0) {
        split(job->swarm, index);
    }
    size_t parts = job->swarm->boxes.items[index].parts;
    job->swarm->work += 2;
    double gaps[] = {gap_to(job, parts), gap_to(job, parts + 1)};
    bool nearer = gaps[1] < gaps[0];
    return try_box(job, parts + nearer, gaps[nearer]) || try_box(job, parts + !nearer, gaps[!nearer]);
}

bool ep_swarm_sweep(ep_swarm *swarm, const ep_sweep *sweep)
{
    double age = ep_max(fabs(sweep->from), fabs(sweep->until));
    search job = {swarm,
                  sweep,
                  (sweep->from + sweep->until) / 2,
                  (sweep->until - sweep->from) / 2,
                  age,
                  (age + swarm->lead) * (age + swarm->lead) / 2};
    size_t loose = box_the_loose(swarm);
    if (sweep->favours_newest && try_balls(&job, loose, swarm->balls.count)) {
        return true;
    }
    for (size_t i = 0; i < swarm->roots.count; i++) {
        size_t root = swarm->roots.items[sweep->favours_newest ? swarm->roots.count - 1 - i : i];
        if (try_box(&job, root, gap_to(&job, root))) {
            return true;
        }
    }
    return !sweep->favours_newest && try_balls(&job, loose, swarm->balls.count);
}
