// Shots, rays and the radius query, against trying every collider of every entity. HIT_SEEDS=500 is a longer run.
#include "sim/lookup/lookup.h"
#include "tests/support/armoury.h"
#include "tests/support/random.h"

enum {
    TARGETS = 48,
    SHOTS = 30,
    RAYS = 150
};

/// Metres by which a path may be off. Within that of an edge, a hit and a miss are both right.
static const double SLACK = 0.03;

static uint64_t seed_count(void)
{
    const char *asked = getenv("HIT_SEEDS");
    return asked != NULL ? strtoull(asked, NULL, 10) : 6;
}

static bool is_inside(const ep_entity *hull, ep_vec3 local, double margin)
{
    const ep_geometry *geometry = &ep_model_of(hull->class)->geometry;
    for (size_t i = 0; i < geometry->count; i++) {
        const ep_collider *collider = &geometry->colliders[i];
        if (ep_is_solid(collider, hull->cold->open_doors) && ep_box_contains(&collider->placed, local, margin)) {
            return true;
        }
    }
    return false;
}

/// The shot's exact conic, in the axes of a hull that coasts and tumbles.
static ep_pose seen_from_hull(ep_state *state, const ep_course *path, const ep_entity *hull, double time)
{
    ep_instant at = ep_instant_from_seconds(time, ep_state_hz(state));
    return ep_pose_from_parent(ep_pose_at(state, hull, at), ep_pose_of(ep_course_at(path, ep_state_clock(state), at)));
}

/// The first time at which it is well inside a collider, in steps of a centimetre wherever it is near.
static double march(ep_state *state, const ep_course *path, const ep_entity *hull, double until)
{
    double closing = ep_distance(path->point.velocity, hull->course.point.velocity) + 100;
    for (double time = 0; time < until;) {
        ep_vec3 local = seen_from_hull(state, path, hull, time).position;
        double gap = ep_length(local) - ep_model_of(hull->class)->extent;
        if (gap < 0 && is_inside(hull, local, -SLACK)) {
            return time;
        }
        time += fmax(gap, 0.01) / closing;
    }
    return INFINITY;
}

static void scatter_targets(test_world *place, ep_random *random, ep_point centre)
{
    static const char *const CLASSES[] = {"probe", "shuttle", "station"};
    for (int i = 0; i < TARGETS; i++) {
        // A lattice keeps them from colliding.
        ep_vec3 cell = vec(i % 4 - 1.5, (i >> 2) % 4 - 1.5, (i >> 4) - 1);
        ep_vec3 drift = any_vector(random, 0.1, 10);
        ep_vec3 spin = any_vector(random, 0.01, 0.5);
        SPAWN(place, "'class': '%s', 'position': %s, 'velocity': %s, 'angular_velocity': %s, 'rotation_deg': %s",
              CLASSES[i % 3], vector_text(ep_add_scaled(centre.position, cell, 150)),
              vector_text(ep_add(centre.velocity, drift)), vector_text(spin), vector_text(any_vector(random, 90, 180)));
    }
}

static ep_course fire_at_random(test_world *place, ep_random *random, ep_point centre, int index)
{
    ep_state *state = &place->world->state;
    double speed = scaled_between(random, 300, 30000);
    const char *class = text("gun%d", index);
    call(place, "class.set", "'class': {'name': '%s', 'weapons': [{'name': 'gun', 'speed': %.17g, 'range': %.17g}]}",
         class, speed, 2 * speed);
    // It flies away from the rest, so that it meets nothing.
    ep_vec3 out = any_direction(random);
    ep_point start = {.position = ep_add_scaled(centre.position, out, between(random, 420, 420 + 0.3 * speed))};
    start.velocity = ep_add_scaled(centre.velocity, out, between(random, 0, speed / 4));
    const char *id = text_at(SPAWN(place, "'class': '%s', 'position': %s, 'velocity': %s, 'rotation_deg': [0, 0, 0]",
                                   class, vector_text(start.position), vector_text(start.velocity)),
                             "id");
    const ep_entity *target = ep_entities_get(&state->entities, 1 + (ep_id)between(random, 0, TARGETS));
    ep_vec3 mark = ep_add(target->course.point.position, any_vector(random, 1, 15));
    ep_vec3 way = ep_unit(ep_sub(mark, start.position));
    ep_vec3 across = ep_flatten(ep_sub(target->course.point.velocity, start.velocity), way);
    ep_vec3 aim = ep_add_scaled(across, way, sqrt(speed * speed - ep_dot(across, across)));
    fire(place, id, "gun", aim);
    start.velocity = ep_add(start.velocity, aim);
    return ep_course_falling(target->course.frame, ep_at_tick(0), start);
}

static const cJSON *hit_of(const test_world *place, int shot)
{
    for (const cJSON *event = place->events->child; event != NULL; event = event->next) {
        if (strcmp(text_at(event, "event"), "hit") == 0 && strcmp(text_at(event, "shot"), text("%d", shot + 1)) == 0) {
            return event;
        }
    }
    return NULL;
}

Test(brute_force_hits, a_shot_hits_the_first_collider_on_its_conic)
{
    static const int RATES[] = {20, 60, 64};
    int hits = 0;
    int misses = 0;
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        size_t kept = count_kept();
        ep_random random = {seed};
        test_world *place = open_test_world("'tick_hz': %d, " TERRA, RATES[seed % 3]);
        ep_point centre = {.position = ep_scale(any_direction(&random), 6.8e6)};
        centre.velocity = ep_scale(ep_perpendicular(ep_unit(centre.position)), 7660);
        scatter_targets(place, &random, centre);
        ep_course paths[SHOTS];
        for (int i = 0; i < SHOTS; i++) {
            paths[i] = fire_at_random(place, &random, centre, i);
        }
        run_every_way(place, 2.1);
        EXPECT_EQUAL(count_events(place, "collision"), 0);
        ep_state *state = &place->world->state;
        for (int i = 0; i < SHOTS; i++) {
            in_case("seed %llu, shot %d", (unsigned long long)seed, i);
            const cJSON *hit = hit_of(place, i);
            double end = hit != NULL ? number_at(hit, "time") : 2;
            for (ep_id id = 1; id <= TARGETS; id++) {
                double touch = march(state, &paths[i], ep_entities_get(&state->entities, id), end);
                REQUIRE(isinf(touch), "it went through entity %d at %.9g s", (int)id, touch);
            }
            if (hit != NULL) {
                const ep_entity *victim = ep_entities_lookup(&state->entities, text_at(hit, "entity"));
                ep_pose local = seen_from_hull(state, &paths[i], victim, end);
                ep_instant at = ep_instant_from_seconds(end, ep_state_hz(state));
                EXPECT(is_inside(victim, local.position, SLACK));
                EXPECT_VECTOR(vector_at(hit, "point"), ep_course_at(&paths[i], ep_state_clock(state), at).position,
                              SLACK);
                EXPECT_NEAR(number_at(hit, "speed") / ep_length(local.velocity), 1, 0.02);
            }
            hits += hit != NULL;
            misses += hit == NULL;
        }
        release_kept(kept);
    }
    EXPECT(hits > misses / 3 && misses > hits / 3);
}

/// A carrier on its pad, with shuttles in its hangar and people in those, others outside, and ships overhead.
static test_world *open_port(ep_random *random)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'carrier', 'surface': {'body': 'Earth', 'pad': 'Cape', 'yaw_deg': %f}",
          between(random, 0, 360));
    const char *ground = text("%s", frame_of(place, "1"));
    for (int i = 0; i < 3; i++) {
        const char *id = text_at(SPAWN(place, "'class': 'shuttle', 'frame': 'i:1'"), "id");
        call(place, "door.set", "'entity': '%s', 'door': 'ramp', 'open': %s", id, i == 0 ? "false" : "true");
        SPAWN(place, "'class': 'character', 'frame': 'i:%s'", id);
        SPAWN(place, "'class': 'crate', 'frame': 'i:%s'", id);
    }
    for (int i = 0; i < 8; i++) {
        ep_vec3 spot = ep_add_scaled(entity(place, "1").pose.position, vec(cos(i * 0.7), 0, sin(i * 0.7)), 110);
        SPAWN(place, "'class': '%s', 'frame': '%s', 'position': %s", i % 2 ? "character" : "crate", ground,
              vector_text(spot));
        SPAWN(place, "'class': 'shuttle', 'frame': '%s', 'position': %s, 'rotation_deg': %s", ground,
              vector_text(ep_add(spot, vec(0, 90, 0))), vector_text(any_vector(random, 10, 180)));
    }
    run_to(place, 0.5);
    return place;
}

static ep_entity *any_entity(ep_state *state, ep_random *random)
{
    return ep_entities_get(&state->entities, 1 + (ep_id)between(random, 0, (double)state->entities_made));
}

/// The entity that the ray meets first, or 0.
static ep_id cast_at_all(ep_state *state, ep_frame *frame, ep_ray *ray)
{
    ep_id first = 0;
    EP_EACH (entry, &state->entities.entries) {
        const ep_geometry *geometry = &ep_model_of(entry->entity->class)->geometry;
        ep_pose pose = ep_pose_in(state, entry->entity, frame);
        for (size_t i = 0; i < geometry->count; i++) {
            ep_placed_shape placed = ep_place_shape(&geometry->colliders[i].placed, &pose);
            if (ep_is_solid(&geometry->colliders[i], entry->entity->cold->open_doors) && ep_cast_ray(ray, &placed)) {
                first = entry->id;
            }
        }
    }
    return first;
}

static void check_near(test_world *place, ep_frame *frame, ep_vec3 centre, double radius)
{
    ep_state *state = &place->world->state;
    cJSON *near = call(place, "entity.near", "'frame': '%s', 'position': %s, 'radius': %.17g", frame->id,
                       vector_text(centre), radius);
    int inside = 0;
    EP_EACH (entry, &state->entities.entries) {
        inside += ep_distance(ep_pose_in(state, entry->entity, frame).position, centre) <= radius;
    }
    EXPECT_EQUAL(count_at(near, "entities"), inside);
    double last = 0;
    for (const cJSON *item = json_at(near, "entities")->child; item != NULL; item = item->next) {
        EXPECT_VECTOR(vector_at(item, "position"), pose_in(place, text_at(item, "id"), frame->id).position, 1e-6);
        EXPECT_BETWEEN(number_at(item, "distance"), last, radius);
        last = number_at(item, "distance");
    }
}

Test(brute_force_hits, a_ray_and_a_radius_find_what_is_there_in_any_frame)
{
    int across_frames = 0;
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        size_t kept = count_kept();
        ep_random random = {seed};
        test_world *place = open_port(&random);
        ep_state *state = &place->world->state;
        for (int i = 0; i < RAYS; i++) {
            in_case("seed %llu, ray %d", (unsigned long long)seed, i);
            ep_frame *frame = any_entity(state, &random)->course.frame;
            ep_pose from = ep_pose_in(state, any_entity(state, &random), frame);
            ep_vec3 mark = ep_pose_in(state, any_entity(state, &random), frame).position;
            ep_ray ray = {.origin = ep_add(from.position, ep_rotate(from.orientation, vec(1.1, 1.3, 0))),
                          .length = 400};
            ray.direction = ep_unit(ep_sub(ep_add(mark, any_vector(&random, 0.01, 3)), ray.origin));
            ep_ray_query query = {.frame = frame->id,
                                  .origin = ray.origin,
                                  .direction = ray.direction,
                                  .range = 400,
                                  .through_frames = true};
            ep_ray_hit hit;
            EXPECT(ep_world_cast_ray(place->world, &query, &hit, &(ep_error){0}));
            ep_id first = cast_at_all(state, frame, &ray);
            if (hit.is_hit && hit.entity == 0) {
                ep_body *earth = ep_body_of(ep_entities_get(&state->entities, 1)->course.frame);
                ep_vec3 spot = ep_reframe_position(hit.position, frame, &earth->fixed, ep_now(state));
                EXPECT_NEAR(ep_length(spot), earth->def->radius + ep_terrain_height(&earth->terrain, ep_unit(spot)),
                            2e-3);
                EXPECT(hit.distance < ray.length + 2e-3);
            } else {
                EXPECT_EQUAL(hit.entity, first);
                EXPECT_NEAR(hit.distance, ray.length, 1e-5);
                EXPECT_VECTOR(hit.normal, ray.normal, 1e-4);
                across_frames += first != 0 && ep_entities_get(&state->entities, first)->course.frame != frame;
            }
            check_near(place, frame, ray.origin, scaled_between(&random, 1, 300));
        }
        release_kept(kept);
    }
    EXPECT(across_frames > RAYS);
}

Test(brute_force_hits, no_shot_passes_the_walls_of_a_ship_that_lurches_and_tumbles)
{
    static const int RATES[] = {20, 60, 64};
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        in_case("seed %llu", (unsigned long long)seed);
        size_t kept = count_kept();
        ep_random random = {seed};
        test_world *place = open_test_world("'tick_hz': %d, " TERRA, RATES[seed % 3]);
        double speed = scaled_between(&random, 5, 5000);
        const char *gun = text("{'name': 'gun', 'speed': %f, 'range': %f, 'interval': 0.001}", speed, 3 * speed);
        arm(place, "character", gun);
        arm(place, "probe", gun);
        SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'orbit': {'altitude': 4e5}");
        SPAWN(place, "'name': 'inside', 'class': 'character', 'frame': 'i:1'");
        for (int tick = 0; tick < 150; tick++) {
            const char *thrust = vector_text(any_vector(&random, 0.5, 1));
            call(place, "entity.control", "'entity': 'ship', 'thrust': %s, 'torque': %s", thrust,
                 tick < 100 ? "[1, 1, 1]" : vector_text(any_direction(&random)));
            fire(place, "inside", "gun", any_direction(&random));
            // One outside fires at the crew, and is gone before it can be hit itself.
            ep_pose crew = pose_in(place, "inside", frame_of(place, "ship"));
            ep_vec3 out = any_direction(&random);
            SPAWN(place, "'name': 'outside', 'position': %s, 'velocity': %s, 'rotation_deg': [0, 0, 0]",
                  vector_text(ep_add_scaled(crew.position, out, 19)), vector_text(crew.velocity));
            fire(place, "outside", "gun", ep_scale(out, -1));
            call(place, "entity.remove", "'entity': 'outside'");
            run_ticks(place, 1);
        }
        run_for(place, 3.1);
        int from_inside = 0;
        for (const cJSON *event = place->events->child; event != NULL; event = event->next) {
            if (strcmp(text_at(event, "event"), "hit") == 0) {
                EXPECT_TEXT(text_at(event, "entity"), "1");
                from_inside += strcmp(text_at(event, "other"), "2") == 0;
            }
        }
        EXPECT_EQUAL(from_inside, 150);
        release_kept(kept);
    }
}
