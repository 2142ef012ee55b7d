#include "sim/state/swarm.h"

enum {
    MOST_LOOSE = 32, ///< Balls at the head of a chain, before they are bundled.
    LEAF = 8,
    AXES = 6 ///< Of a position, and then of a velocity.
};

typedef EP_ARRAY(ep_chain) heap;

static ep_ball *ball_at(const ep_swarm *swarm, ep_chain chain)
{
    return &swarm->balls.items[chain - 1];
}

static ep_point point_at(const ep_swarm *swarm, const ep_ball *ball, int64_t now)
{
    ep_point point = ball->point;
    point.position = ep_add_scaled(point.position, point.velocity, (double)(now - ball->tick) * swarm->tick_seconds);
    return point;
}

void ep_swarm_add(ep_swarm *swarm, ep_chain *chain, ep_id id, int64_t tick, ep_point point, double radius)
{
    EP_PUSH(&swarm->balls, (ep_ball){id, tick, point, radius, *chain, .count = 1});
    *chain = swarm->balls.count;
}

static double along(ep_point point, int axis)
{
    ep_vec3 v = axis < 3 ? point.position : point.velocity;
    return axis % 3 == 0 ? v.x : axis % 3 == 1 ? v.y : v.z;
}

/// A bundle that is not yet linked to anything. `axis` receives the one along which its balls lie farthest apart.
static ep_ball bundle_around(const ep_swarm *swarm, const ep_chain *balls, size_t count, int64_t now, int *axis)
{
    ep_ball bundle = {.tick = now, .count = count};
    for (size_t i = 0; i < count; i++) {
        ep_point point = point_at(swarm, ball_at(swarm, balls[i]), now);
        bundle.point.position = ep_add_scaled(bundle.point.position, point.position, 1 / (double)count);
        bundle.point.velocity = ep_add_scaled(bundle.point.velocity, point.velocity, 1 / (double)count);
    }
    double seconds = (double)(swarm->expiry - now + 1) * swarm->tick_seconds;
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        ep_point point = point_at(swarm, ball_at(swarm, balls[i]), now);
        ep_point apart = {ep_sub(point.position, bundle.point.position),
                          ep_scale(ep_sub(point.velocity, bundle.point.velocity), seconds)};
        double reach = ep_length(apart.position) + ep_length(apart.velocity) + ball_at(swarm, balls[i])->radius;
        bundle.radius = ep_max(bundle.radius, reach);
        for (int j = 0; j < AXES; j++) {
            *axis = fabs(along(apart, j)) > widest ? j : *axis;
            widest = ep_max(widest, fabs(along(apart, j)));
        }
    }
    // Far more than rounding can take away.
    bundle.radius += 1e-12 * (bundle.radius + ep_largest(bundle.point.position) + ep_largest(bundle.point.velocity));
    return bundle;
}

/// Moves the balls that lie below a bundle's centre to the front, and returns their count: never none or all.
static size_t partition(const ep_swarm *swarm, ep_chain *balls, const ep_ball *bundle, int axis)
{
    size_t below = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        ep_chain ball = balls[i];
        if (along(point_at(swarm, ball_at(swarm, ball), bundle->tick), axis) < along(bundle->point, axis)) {
            balls[i] = balls[below];
            balls[below++] = ball;
        }
    }
    return below > 0 && below < bundle->count ? below : bundle->count / 2;
}

/// Makes a tree of the balls, and returns it as the head of the chain `next`.
static ep_chain bundled(ep_swarm *swarm, ep_chain *balls, size_t count, int64_t now, ep_chain next)
{
    int axis = 0;
    ep_ball bundle = bundle_around(swarm, balls, count, now, &axis);
    if (count > LEAF) {
        size_t below = partition(swarm, balls, &bundle, axis);
        bundle.held = bundled(swarm, balls, below, now, bundled(swarm, balls + below, count - below, now, 0));
    }
    for (size_t i = 0; count <= LEAF && i < count; i++) {
        ball_at(swarm, balls[i])->next = bundle.held;
        bundle.held = balls[i];
    }
    bundle.next = next;
    EP_PUSH(&swarm->balls, bundle);
    return swarm->balls.count;
}

static void unpack(const ep_swarm *swarm, ep_chain at, heap *out)
{
    const ep_ball *ball = ball_at(swarm, at);
    if (ball->id != 0) {
        EP_PUSH(out, at);
    }
    for (ep_chain inner = ball->held; inner != 0; inner = ball_at(swarm, inner)->next) {
        unpack(swarm, inner, out);
    }
}

/// A new tree takes in those that are no larger than itself, so a ball is bundled only a logarithmic number of times.
static void tidy(ep_swarm *swarm, ep_chain *chain, int64_t now)
{
    size_t loose = 0;
    for (ep_chain at = *chain; at != 0 && ball_at(swarm, at)->id != 0; at = ball_at(swarm, at)->next) {
        loose++;
    }
    if (loose <= MOST_LOOSE) {
        return;
    }
    heap balls = {0};
    ep_chain rest = *chain;
    for (; rest != 0 && ball_at(swarm, rest)->count <= balls.count + 1; rest = ball_at(swarm, rest)->next) {
        unpack(swarm, rest, &balls);
    }
    *chain = bundled(swarm, balls.items, balls.count, now, rest);
    free(balls.items);
}

static bool touches(const ep_swarm *swarm, const ep_ball *ball, const ep_sweep *sweep)
{
    ep_vec3 offset = ep_sub(point_at(swarm, ball, sweep->now).position, sweep->point.position);
    ep_vec3 drift = ep_sub(ball->point.velocity, sweep->point.velocity);
    double nearest = ep_dot(drift, drift) > 0
                         ? ep_clamp(-ep_dot(offset, drift) / ep_dot(drift, drift), -swarm->tick_seconds, sweep->seconds)
                         : 0;
    return ep_length(ep_add_scaled(offset, drift, nearest)) <= ball->radius + sweep->radius;
}

static bool walk(const ep_swarm *swarm, ep_chain chain, const ep_sweep *sweep)
{
    for (; chain != 0; chain = ball_at(swarm, chain)->next) {
        const ep_ball *ball = ball_at(swarm, chain);
        if (touches(swarm, ball, sweep) &&
            (ball->id != 0 ? sweep->visit(sweep->context, ball->id) : walk(swarm, ball->held, sweep))) {
            return true;
        }
    }
    return false;
}

bool ep_swarm_sweep(ep_swarm *swarm, ep_chain *chain, const ep_sweep *sweep)
{
    tidy(swarm, chain, sweep->now);
    return walk(swarm, *chain, sweep);
}

bool ep_swarm_sweep_all(const ep_swarm *swarm, const ep_sweep *sweep)
{
    EP_EACH (ball, &swarm->balls) {
        if (ball->id != 0 && touches(swarm, ball, sweep) && sweep->visit(sweep->context, ball->id)) {
            return true;
        }
    }
    return false;
}
