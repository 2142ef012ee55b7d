#include "sim/universe/system.h"

#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/universe/authored_orbit.h"
#include "sim/universe/galaxy.h"

/// kg/m^3. By default the air ends where it has thinned to this, 139 km up on Earth.
static const double THINNEST_AIR = 1e-7;

typedef struct builder {
    ep_system *system;
    uint64_t seed;
    ep_error *error;
} builder;

double ep_sphere_of_influence(double axis, double mass_ratio, double radius)
{
    return ep_max(axis * ep_exp(0.4 * ep_log(mass_ratio)), 3 * radius);
}

static bool set_orbit(ep_body *body, ep_error *error)
{
    const ep_body_def *def = body->def;
    const ep_body_def *parent = body->parent->def;
    ep_point start;
    if (def->orbit.eccentricity >= 1) {
        return EP_INVALID(error, "orbit.eccentricity", "a body's orbit must be closed, so this must be below 1");
    }
    if (!ep_authored_orbit(&def->orbit, parent->gm + def->gm, parent->radius, 0, &body->orbit, &start, error)) {
        return EP_WITHIN(error, "orbit");
    }
    body->sphere = ep_sphere_of_influence(body->orbit.gm / body->orbit.beta, def->gm / parent->gm, def->radius);
    return true;
}

static bool check_orbit(const ep_body *body, ep_error *error)
{
    const ep_body *parent = body->parent;
    if (body->def->gm > parent->def->gm) {
        return EP_INVALID(error, "gm", "it outweighs %s, which it orbits", ep_body_label(parent));
    }
    if (body->orbit.periapsis <= parent->def->radius + body->def->radius) {
        return EP_INVALID(error, "orbit", "at its periapsis, %.10g m from the centre, it would touch %s",
                          body->orbit.periapsis, ep_body_label(parent));
    }
    if (ep_conic_apoapsis(&body->orbit) >= parent->sphere) {
        return EP_INVALID(error, "orbit", "it reaches %.10g m, outside the %.10g m sphere of influence of %s",
                          ep_conic_apoapsis(&body->orbit), parent->sphere, ep_body_label(parent));
    }
    return ep_conic_speed_at(&body->orbit, body->orbit.periapsis) <= EP_MAX_SPEED ||
           EP_INVALID(error, "orbit", "it would move faster than light");
}

static bool check_surface(const ep_body *body, ep_error *error)
{
    const ep_body_def *def = body->def;
    if (def->giant && (def->relief > 0 || def->sea_level != NULL || def->pad_count > 0)) {
        return EP_INVALID(error, "giant", "a giant has no ground, so it can have no relief, sea or pads");
    }
    if (def->relief > def->radius / 2) {
        return EP_INVALID(error, "relief", "it must be at most half of the radius");
    }
    for (size_t i = 0; i < def->pad_count; i++) {
        if (body->terrain.pads[i].height < -def->radius / 2) {
            ep_error_set(error, EP_INVALID_PARAMS, "height", "it must be less than half of the radius down");
            return EP_WITHIN(error, "pads[%zu]", i);
        }
    }
    if (fabs(ep_body_spin(body)) > EP_MAX_SPIN || fabs(ep_body_spin(body)) * def->radius > EP_MAX_SPEED) {
        return EP_INVALID(error, "rotation_period", "%.10g s is too short for a body of this size",
                          def->rotation_period);
    }
    return ep_body_top(body) < EP_ENTER_AT * body->sphere ||
           EP_INVALID(error, "", "its air or ground reaches %.10g m from its centre, past its sphere of influence",
                      ep_body_top(body));
}

bool ep_body_set_pads(ep_body *body, const ep_pad_def *pads, size_t count, ep_arena *arena, ep_error *error)
{
    ep_body_def *def = (ep_body_def *)body->def;
    ep_body_def old_def = *def;
    ep_terrain old_terrain = body->terrain;
    def->pads = pads;
    def->pad_count = count;
    body->terrain = ep_terrain_make(def, old_terrain.seed, arena);
    bool is_sound = check_surface(body, error);
    if (!is_sound) {
        *def = old_def;
        body->terrain = old_terrain;
    }
    return is_sound;
}

static double air_ceiling(const ep_atmosphere_def *air)
{
    if (air == NULL) {
        return 0;
    }
    return air->ceiling > 0 ? air->ceiling : air->scale_height * ep_log(air->density / THINNEST_AIR);
}

static void add_frames(ep_body *body, size_t index)
{
    body->inertial = (ep_frame){.kind = EP_FRAME_BODY, .evaluate = ep_body_inertial_pose, .source = body};
    body->fixed = (ep_frame){.kind = EP_FRAME_BODY_FIXED, .evaluate = ep_body_fixed_pose, .source = body};
    const char *outer = body->parent->inertial.id;
    if (body->parent->parent == NULL) {
        ep_format(body->inertial.id, EP_FRAME_ID_SIZE, "b:" EP_GALAXY_PATH "%s/b:%zu", outer, index);
    } else {
        ep_format(body->inertial.id, EP_FRAME_ID_SIZE, "%s.%zu", outer, index);
    }
    ep_format(body->fixed.id, EP_FRAME_ID_SIZE, "bf%s", body->inertial.id + 1);
    ep_frame_attach(&body->inertial, &body->parent->inertial);
    ep_frame_attach(&body->fixed, &body->inertial);
}

static bool build_children(builder *build, ep_body *parent);

static bool build_body(builder *build, ep_body *parent, size_t index)
{
    ep_body *body = &parent->children[index];
    const ep_body_def *def = &parent->def->bodies[index];
    *body =
        (ep_body){.def = def, .clock = parent->clock, .parent = parent, .air_ceiling = air_ceiling(def->atmosphere)};
    ep_sincos node = ep_sincos_deg(def->tilt_node_deg);
    body->tilt = ep_turn_deg((ep_vec3){node.cos, 0, -node.sin}, def->tilt_deg);
    add_frames(body, index);
    build->system->frame_count += 2;
    body->terrain =
        ep_terrain_make(def, ep_hash_mix(build->seed, ep_hash_text(body->inertial.id)), &build->system->arena);
    return set_orbit(body, build->error) && check_orbit(body, build->error) && check_surface(body, build->error) &&
           build_children(build, body);
}

static bool build_children(builder *build, ep_body *parent)
{
    size_t count = parent->def->body_count;
    if (count > 0 && parent->inertial.depth > EP_MAX_BODY_DEPTH) {
        return EP_FAIL(build->error, EP_LIMIT_EXCEEDED, "bodies", "bodies may nest only %d deep", EP_MAX_BODY_DEPTH);
    }
    parent->children = ep_arena_allocate(&build->system->arena, count * sizeof *parent->children);
    for (size_t i = 0; i < count; i++) {
        if (!build_body(build, parent, i)) {
            return EP_WITHIN(build->error, "bodies[%zu]", i);
        }
    }
    parent->clearing = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const ep_body *child = &parent->children[i];
        parent->clearing = ep_clamp(0.99 * child->orbit.periapsis - child->sphere, 0, parent->clearing);
    }
    return true;
}

static double default_reach(const ep_body *star)
{
    double reach = EP_DEFAULT_REACH;
    for (size_t i = 0; i < star->def->body_count; i++) {
        reach = ep_max(reach, 2 * ep_conic_apoapsis(&star->children[i].orbit));
    }
    return reach;
}

bool ep_system_build(ep_system *system, const ep_system_def *def, uint64_t seed, ep_clock *clock, ep_error *error)
{
    system->star_def = (ep_body_def){
        .name = def->name != NULL ? def->name : def->id,
        .gm = def->gm,
        .radius = def->radius,
        .giant = true,
        .bodies = def->bodies,
        .body_count = def->body_count,
    };
    system->frame_count = 1;
    ep_body *star = &system->star;
    *star =
        (ep_body){.def = &system->star_def, .clock = clock, .sphere = def->reach > 0 ? def->reach : EP_MAX_REACH / 2};
    star->terrain = ep_terrain_make(star->def, 0, &system->arena);
    star->inertial = (ep_frame){.kind = EP_FRAME_SYSTEM, .source = star, .depth = 1};
    ep_format(star->inertial.id, EP_FRAME_ID_SIZE, "s:%s", def->id);
    if (!build_children(&(builder){.system = system, .seed = seed, .error = error}, star)) {
        return false;
    }
    star->sphere = def->reach > 0 ? def->reach : default_reach(star);
    return def->radius < EP_ENTER_AT * star->sphere || EP_INVALID(error, "reach", "it must lie well outside the star");
}
