#include "sim/state/model.h"

#include "epicycle/conventions.h"
#include "sim/base/error.h"

static ep_placed_shape outline_of(const ep_class_def *def)
{
    ep_vec3 half = ep_scale(def->size, 0.5);
    if (def->kind == EP_CLASS_CHARACTER || def->shape != EP_SHAPE_BOX) {
        return (ep_placed_shape){.shape = {.half = {0, half.y - half.x, 0}, .radius = half.x},
                                 .orientation = EP_IDENTITY};
    }
    ep_vec3 gear = ep_class_is_hull(def) ? *def->gear : half;
    return (ep_placed_shape){.shape = {.half = {ep_max(half.x, gear.x), (half.y + gear.y) / 2, ep_max(half.z, gear.z)}},
                             .position = {0, (half.y - gear.y) / 2, 0},
                             .orientation = EP_IDENTITY};
}

static bool make_volume(ep_model *model, const ep_interior_def *interior, ep_arena *arena, ep_error *error)
{
    ep_box_def whole = {.size = model->def.size};
    ep_collider_list boxes = {0};
    bool is_given = interior->volume_count > 0;
    bool is_sound = ep_add_colliders(&boxes, is_given ? interior->volume : &whole,
                                     is_given ? interior->volume_count : 1, "volume", arena, error);
    ep_placed_shape *volume = ep_arena_allocate(arena, boxes.count * sizeof *volume);
    for (size_t i = 0; i < boxes.count; i++) {
        volume[i] = boxes.items[i].placed;
        model->extent = ep_max(model->extent, ep_farthest_from_origin(&volume[i]));
    }
    model->volume = volume;
    model->volume_count = boxes.count;
    free(boxes.items);
    return is_sound;
}

static bool add_door(ep_collider_list *list, const ep_box_def *box, size_t index, bool when_open, ep_error *error)
{
    ep_collider door = {.placed = {.shape.half = ep_scale(box->size, 0.5), .position = box->position},
                        .door = (uint64_t)1 << index,
                        .when_open = when_open};
    bool is_sound = ep_read_rotation(box->rotation_deg, box->orientation, &door.placed.orientation, error);
    EP_PUSH(list, door);
    return is_sound || EP_WITHIN(error, "doors[%zu].%s", index, when_open ? "open" : "closed");
}

static bool make_geometry(ep_model *model, ep_collider_list *list, ep_arena *arena, ep_error *error)
{
    const ep_interior_def *interior = model->def.interior;
    bool is_sound = ep_add_colliders(list, interior->colliders, interior->collider_count, "colliders", arena, error);
    for (size_t i = 0; is_sound && i < interior->door_count; i++) {
        const ep_door_def *door = &interior->doors[i];
        is_sound = add_door(list, &door->closed, i, false, error) &&
                   (door->open == NULL || add_door(list, door->open, i, true, error));
    }
    if (is_sound) {
        model->geometry = ep_geometry_build(list->items, list->count, arena);
    }
    return is_sound;
}

/// Sets `swept` to hold the part wherever it can be. It goes straight between any poses of its stops.
static bool make_part(ep_part_model *part, const ep_part_def *def, bool is_turret, ep_collider_list *list,
                      ep_bounds *swept, ep_arena *arena, ep_error *error)
{
    if (def->collider_count == 0 || def->stop_count == 0) {
        return EP_INVALID(error, def->stop_count == 0 ? "stops" : "colliders", "a part needs at least one");
    }
    list->count = 0;
    if (!ep_check_part_names(ep_stops_of(def), error) ||
        !ep_add_colliders(list, def->colliders, def->collider_count, "colliders", arena, error)) {
        return false;
    }
    ep_pose *stops = ep_arena_allocate(arena, def->stop_count * sizeof *stops);
    *part = (ep_part_model){.geometry = ep_geometry_build(list->items, list->count, arena), .stops = stops};
    bool turns = is_turret;
    for (size_t i = 0; i < def->stop_count; i++) {
        stops[i].position = def->stops[i].position;
        if (!ep_read_rotation(def->stops[i].rotation_deg, def->stops[i].orientation, &stops[i].orientation, error)) {
            return EP_WITHIN(error, "stops[%zu]", i);
        }
        turns |= !ep_is_zero(ep_rotation_vector(ep_compose(stops[i].orientation, ep_inverse(stops[0].orientation))));
    }
    ep_placed_shape around = ep_box_of_bounds(part->geometry.tree.nodes[0].bounds);
    if (turns) {
        around = (ep_placed_shape){.shape.radius = part->geometry.extent, .orientation = EP_IDENTITY};
    }
    *swept = EP_NO_BOUNDS;
    for (size_t i = 0; i < def->stop_count; i++) {
        ep_placed_shape placed = ep_place_shape(&around, &stops[i]);
        *swept = ep_bounds_union(*swept, ep_shape_bounds(&placed, EP_ZERO, 0));
    }
    return true;
}

static bool make_parts(ep_model *model, ep_collider_list *list, ep_arena *arena, ep_error *error)
{
    const ep_interior_def *interior = model->def.interior;
    ep_part_model *parts = ep_arena_allocate(arena, interior->part_count * sizeof *parts);
    ep_bounds *swept = ep_arena_allocate(arena, interior->part_count * sizeof *swept);
    for (size_t i = 0; i < interior->part_count; i++) {
        bool is_turret = ep_is_turret_part(&model->def, interior->parts[i].name);
        if (!make_part(&parts[i], &interior->parts[i], is_turret, list, &swept[i], arena, error)) {
            return EP_WITHIN(error, "parts[%zu]", i);
        }
        ep_placed_shape box = ep_box_of_bounds(swept[i]);
        model->extent = ep_max(model->extent, ep_farthest_from_origin(&box));
    }
    model->parts = parts;
    model->part_tree = ep_tree_build(swept, interior->part_count, arena);
    return ep_check_part_names(ep_parts_of(&model->def), error);
}

static bool make_zones(ep_model *model, ep_arena *arena, ep_error *error)
{
    ep_placed_shape *zones = ep_arena_allocate(arena, model->def.zone_count * sizeof *zones);
    for (size_t i = 0; i < model->def.zone_count; i++) {
        const ep_zone_def *def = &model->def.zones[i];
        zones[i] = (ep_placed_shape){.shape = {.half = ep_scale(def->size, 0.5), .radius = def->radius},
                                     .position = def->position};
        bool has_one_size = ep_is_zero(def->size) == (def->radius > 0) ||
                            EP_INVALID(error, "", "give exactly one of \"size\" and \"radius\"");
        if (!has_one_size || !ep_read_rotation(def->rotation_deg, def->orientation, &zones[i].orientation, error)) {
            return EP_WITHIN(error, "zones[%zu]", i);
        }
        model->zone_extent = ep_max(model->zone_extent, ep_farthest_from_origin(&zones[i]));
    }
    model->zones = zones;
    return ep_check_part_names(ep_zones_of(&model->def), error);
}

/// A floor may be the very edge of the volume.
static bool check_spot(const ep_model *model, ep_vec3 position, const char *list, size_t index, ep_error *error)
{
    return ep_model_holds(model, position, 0.01) ||
           EP_INVALID(error, "position", "it is outside the interior's volume") ||
           EP_WITHIN(error, "%s[%zu]", list, index);
}

static bool make_interior(ep_model *model, const ep_interior_def *interior, ep_arena *arena, ep_error *error)
{
    if (interior->spun && interior->gravity != NULL) {
        return EP_INVALID(error, "gravity", "a spun interior has only the gravity of its spin");
    }
    if (interior->collider_count == 0) {
        return EP_INVALID(error, "", "an interior needs \"colliders\": a floor, at least");
    }
    ep_collider_list list = {0};
    bool is_sound = make_volume(model, interior, arena, error) && make_geometry(model, &list, arena, error) &&
                    make_parts(model, &list, arena, error) && ep_check_part_names(ep_doors_of(&model->def), error) &&
                    ep_check_part_names(ep_seats_of(&model->def), error);
    free(list.items);
    for (size_t i = 0; is_sound && i < interior->seat_count; i++) {
        is_sound = check_spot(model, interior->seats[i].position, "seats", i, error);
    }
    for (size_t i = 0; is_sound && i < interior->spawn_point_count; i++) {
        is_sound = check_spot(model, interior->spawn_points[i].position, "spawn_points", i, error);
    }
    return is_sound;
}

static bool make_convex_outline(ep_model *model, ep_arena *arena, ep_error *error)
{
    return ep_make_convex(model->def.points, model->def.point_count, &model->outline.shape, arena, error) &&
           (ep_shape_core(model->outline.shape) >= 0.005 ||
            EP_INVALID(error, "points",
                       "a prop's centre of mass is its origin, which must be at least 5 mm inside them"));
}

const ep_model *ep_model_make(const ep_class_def *def, ep_arena *arena, ep_error *error)
{
    ep_model *model = ep_arena_allocate(arena, sizeof *model);
    *model = (ep_model){.def = *def, .outline = outline_of(def)};
    if (!ep_check_part_names(ep_ports_of(def), error) || !make_zones(model, arena, error) ||
        (def->points != NULL && !make_convex_outline(model, arena, error)) ||
        !(def->interior == NULL || make_interior(model, def->interior, arena, error) || EP_WITHIN(error, "interior"))) {
        return NULL;
    }
    model->weapons = ep_weapon_models_make(def, arena, error);
    if (model->weapons == NULL) {
        return NULL;
    }
    if (def->interior == NULL) {
        model->geometry = ep_geometry_build(&(ep_collider){.placed = model->outline}, 1, arena);
    }
    model->inverse_inertia = ep_divide((ep_vec3){1, 1, 1}, ep_shape_inertia(model->outline.shape));
    model->extent = ep_max(model->extent, ep_max(model->geometry.extent, ep_farthest_from_origin(&model->outline)));
    return model;
}

bool ep_model_holds(const ep_model *model, ep_vec3 point, double margin)
{
    for (size_t i = 0; i < model->volume_count; i++) {
        if (ep_box_contains(&model->volume[i], point, margin)) {
            return true;
        }
    }
    return false;
}
