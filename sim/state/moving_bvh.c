#include "sim/state/moving_bvh.h"

enum {
    MOST_LOOSE = 32, ///< Proxies that are in no box yet.
    LEAF = 12,
    AXES = 6 ///< Of a position, and then of a velocity.
};

/// As a share of a coordinate: far more than rounding can move it.
static const double BLUR = 1e-12;

void ep_bvh_restart(ep_moving_bvh *bvh, double lead, double lifetime)
{
    bvh->lead = lead;
    bvh->lifetime = lifetime;
    bvh->proxies.count = bvh->is_gone.count = bvh->boxes.count = bvh->roots.count = bvh->work = 0;
}

void ep_bvh_free(ep_moving_bvh *bvh)
{
    free(bvh->proxies.items);
    free(bvh->is_gone.items);
    free(bvh->boxes.items);
    free(bvh->roots.items);
}

size_t ep_bvh_add(ep_moving_bvh *bvh, ep_proxy_sphere proxy)
{
    proxy.radius += BLUR * (ep_largest(proxy.point.position) + bvh->lifetime * ep_largest(proxy.point.velocity));
    proxy.serial = bvh->proxies.count;
    EP_PUSH(&bvh->proxies, proxy);
    EP_PUSH(&bvh->is_gone, false);
    return proxy.serial;
}

static void add_box(ep_moving_bvh *bvh, size_t first, size_t count)
{
    const ep_proxy_sphere *proxies = &bvh->proxies.items[first];
    ep_point low = proxies[0].point;
    ep_point high = low;
    double radius = 0;
    double pull = 0;
    for (const ep_proxy_sphere *proxy = proxies; proxy < proxies + count; proxy++) {
        low = (ep_point){.position = ep_least(low.position, proxy->point.position),
                         .velocity = ep_least(low.velocity, proxy->point.velocity)};
        high = (ep_point){.position = ep_most(high.position, proxy->point.position),
                          .velocity = ep_most(high.velocity, proxy->point.velocity)};
        radius = ep_max(radius, proxy->radius);
        pull = ep_max(pull, proxy->pull);
    }
    ep_point middle = {.position = ep_combine(low.position, 0.5, high.position, 0.5),
                       .velocity = ep_combine(low.velocity, 0.5, high.velocity, 0.5)};
    ep_point half = {.position = ep_sub(high.position, middle.position),
                     .velocity = ep_sub(high.velocity, middle.velocity)};
    EP_PUSH(
        &bvh->boxes,
        (ep_bvh_node){.middle = middle, .half = half, .radius = radius, .pull = pull, .first = first, .count = count});
}

static double along(const ep_point *point, int axis)
{
    const ep_vec3 *v = axis < 3 ? &point->position : &point->velocity;
    return axis % 3 == 0 ? v->x : axis % 3 == 1 ? v->y : v->z;
}

static int widest_axis(const ep_moving_bvh *bvh, const ep_bvh_node *box)
{
    ep_point width = {.position = box->half.position, .velocity = ep_scale(box->half.velocity, bvh->lifetime)};
    int widest = 0;
    for (int axis = 1; axis < AXES; axis++) {
        widest = along(&width, axis) > along(&width, widest) ? axis : widest;
    }
    return widest;
}

/// Moves the proxies that lie below the box's middle to its front, and returns their count: never none or all.
static size_t partition(const ep_moving_bvh *bvh, const ep_bvh_node *box)
{
    int axis = widest_axis(bvh, box);
    double middle = along(&box->middle, axis);
    ep_proxy_sphere *proxies = &bvh->proxies.items[box->first];
    size_t below = 0;
    for (size_t i = 0; i < box->count; i++) {
        // Swapping every time costs less than a branch that cannot be predicted.
        bool is_below = along(&proxies[i].point, axis) < middle;
        ep_proxy_sphere proxy = proxies[i];
        proxies[i] = proxies[below];
        proxies[below] = proxy;
        below += is_below;
    }
    return below > 0 && below < box->count ? below : box->count / 2;
}

static void split(ep_moving_bvh *bvh, size_t index)
{
    ep_bvh_node box = bvh->boxes.items[index];
    size_t below = partition(bvh, &box);
    bvh->boxes.items[index].parts = bvh->boxes.count;
    add_box(bvh, box.first, below);
    add_box(bvh, box.first + below, box.count - below);
}

static const ep_bvh_node *last_root(const ep_moving_bvh *bvh)
{
    return bvh->roots.count > 0 ? &bvh->boxes.items[bvh->roots.items[bvh->roots.count - 1]] : NULL;
}

/// Returns the first proxy that is still loose. A new tree takes in those that are no larger than itself, so a proxy
/// changes trees only a logarithmic number of times.
static size_t box_the_loose(ep_moving_bvh *bvh)
{
    size_t first = last_root(bvh) != NULL ? last_root(bvh)->first + last_root(bvh)->count : 0;
    if (bvh->proxies.count - first <= MOST_LOOSE) {
        return first;
    }
    for (; last_root(bvh) != NULL && last_root(bvh)->count <= bvh->proxies.count - first; bvh->roots.count--) {
        first = last_root(bvh)->first;
    }
    EP_PUSH(&bvh->roots, bvh->boxes.count);
    add_box(bvh, first, bvh->proxies.count - first);
    return bvh->proxies.count;
}

typedef struct search {
    ep_moving_bvh *bvh;
    const ep_sweep *sweep;
    double midway, half_span;
    double age;    ///< The sweep's greatest distance from time 0.
    double growth; ///< Of a proxy, for each unit of pull.
} search;

static bool try_proxy(const search *job, const ep_proxy_sphere *proxy)
{
    const ep_sweep *sweep = job->sweep;
    ep_vec3 offset = ep_sub(proxy->point.position, sweep->point.position);
    ep_vec3 drift = ep_sub(proxy->point.velocity, sweep->point.velocity);
    double nearest = job->half_span > 0 && ep_dot(drift, drift) > 0
                         ? ep_clamp(-ep_dot(offset, drift) / ep_dot(drift, drift), sweep->from, sweep->until)
                         : sweep->from;
    ep_vec3 miss = ep_add_scaled(offset, drift, nearest);
    double radius = proxy->radius + proxy->pull * job->growth;
    double reach = radius + sweep->radius;
    return ep_dot(miss, miss) <= reach * reach && !job->bvh->is_gone.items[proxy->serial] &&
           sweep->visit(sweep->context, proxy, ep_length(miss), radius);
}

static bool try_proxies(const search *job, size_t first, size_t end)
{
    job->bvh->work += end - first;
    for (size_t i = first; i < end; i++) {
        if (try_proxy(job, &job->bvh->proxies.items[i])) {
            return true;
        }
    }
    return false;
}

/// No proxy of the box comes nearer than this to the sweep's centre.
static double gap_to(const search *job, size_t index)
{
    const ep_bvh_node *box = &job->bvh->boxes.items[index];
    ep_vec3 drift = ep_sub(box->middle.velocity, job->sweep->point.velocity);
    ep_vec3 offset = ep_add_scaled(ep_sub(box->middle.position, job->sweep->point.position), drift, job->midway);
    ep_vec3 half =
        ep_add(box->half.position, ep_combine(box->half.velocity, job->age, ep_sizes_of(drift), job->half_span));
    ep_vec3 beyond = ep_sub(ep_sizes_of(offset), half);
    // Doubling what is positive and cancelling the rest needs no branch.
    return ep_length(ep_add(beyond, ep_sizes_of(beyond))) / 2 - (box->radius + box->pull * job->growth);
}

/// A large tree is seldom in the processor's cache, and both parts of a box can be on their way at once.
static void prefetch_contents(const search *job, const ep_bvh_node *box, double gap)
{
    if (gap <= job->sweep->radius && box->count <= LEAF) {
        ep_prefetch_all(&job->bvh->proxies.items[box->first], box->count * sizeof(ep_proxy_sphere));
    } else if (gap <= job->sweep->radius) {
        ep_prefetch_all(&job->bvh->boxes.items[box->parts], 2 * sizeof *box + EP_CACHE_LINE - 1);
    }
}

static bool try_box(const search *job, size_t index, double gap)
{
    const ep_bvh_node *box = &job->bvh->boxes.items[index];
    if (gap > job->sweep->radius) {
        return false;
    }
    if (box->count <= LEAF) {
        return try_proxies(job, box->first, box->first + box->count);
    }
    if (box->parts == 0) {
        split(job->bvh, index);
    }
    size_t parts = job->bvh->boxes.items[index].parts;
    job->bvh->work += 2;
    double gaps[] = {gap_to(job, parts), gap_to(job, parts + 1)};
    bool nearer = gaps[1] < gaps[0];
    prefetch_contents(job, &job->bvh->boxes.items[parts + nearer], gaps[nearer]);
    prefetch_contents(job, &job->bvh->boxes.items[parts + !nearer], gaps[!nearer]);
    return try_box(job, parts + nearer, gaps[nearer]) || try_box(job, parts + !nearer, gaps[!nearer]);
}

bool ep_bvh_sweep(ep_moving_bvh *bvh, const ep_sweep *sweep)
{
    double age = ep_max(fabs(sweep->from), fabs(sweep->until));
    search job = {.bvh = bvh,
                  .sweep = sweep,
                  .midway = (sweep->from + sweep->until) / 2,
                  .half_span = (sweep->until - sweep->from) / 2,
                  .age = age,
                  .growth = (age + bvh->lead) * (age + bvh->lead) / 2};
    size_t loose = box_the_loose(bvh);
    if (sweep->favours_newest && try_proxies(&job, loose, bvh->proxies.count)) {
        return true;
    }
    for (size_t i = 0; i < bvh->roots.count; i++) {
        size_t root = bvh->roots.items[sweep->favours_newest ? bvh->roots.count - 1 - i : i];
        if (try_box(&job, root, gap_to(&job, root))) {
            return true;
        }
    }
    return !sweep->favours_newest && try_proxies(&job, loose, bvh->proxies.count);
}
