#include "sim/state/model.h"

#include "epicycle/conventions.h"
#include "sim/base/error.h"

ep_quat ep_rotation_of(ep_vec3 pitch_yaw_roll_deg)
{
    return ep_quat_from_euler((ep_euler){pitch_yaw_roll_deg.x, pitch_yaw_roll_deg.y, pitch_yaw_roll_deg.z});
}

static ep_placed_shape outline_of(const ep_class_def *def)
{
    ep_vec3 half = ep_scale(def->size, 0.5);
    if (def->kind == EP_CLASS_CHARACTER || def->shape != EP_SHAPE_BOX) {
        return (ep_placed_shape){.shape = {.half = {0, half.y - half.x, 0}, .radius = half.x},
                                 .orientation = EP_IDENTITY};
    }
    ep_vec3 gear = def->kind == EP_CLASS_HULL ? *def->gear : half;
    return (ep_placed_shape){.shape = {.half = {ep_max(half.x, gear.x), (half.y + gear.y) / 2, ep_max(half.z, gear.z)}},
                             .position = {0, (half.y - gear.y) / 2, 0},
                             .orientation = EP_IDENTITY};
}

static int copies_of(const ep_box_def *box)
{
    return box->copies > 0 ? box->copies : 1;
}

static ep_placed_shape shape_of(const ep_box_def *box, int copy)
{
    ep_placed_shape first = {.shape = {.half = ep_scale(box->size, 0.5)},
                             .position = box->position,
                             .orientation = ep_rotation_of(box->rotation_deg)};
    double turn = box->turn_deg != 0 ? box->turn_deg : 360.0 / copies_of(box);
    return ep_place_shape(&first, &(ep_pose){.orientation = ep_turn_deg(EP_UP, turn * copy)});
}

static bool count_boxes(const ep_box_def *boxes, size_t count, const char *key, size_t *total, ep_error *error)
{
    *total = 0;
    for (size_t i = 0; i < count; i++) {
        *total += (size_t)copies_of(&boxes[i]);
    }
    return *total <= EP_MAX_PARTS_OF_CLASS ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, key, "with their copies there are %zu boxes, and the limit is %d", *total,
                   EP_MAX_PARTS_OF_CLASS);
}

static bool make_volume(ep_model *model, const ep_interior_def *interior, ep_arena *arena, ep_error *error)
{
    ep_box_def whole = {.size = model->def.size};
    const ep_box_def *boxes = interior->volume_count > 0 ? interior->volume : &whole;
    size_t total;
    if (!count_boxes(boxes, interior->volume_count > 0 ? interior->volume_count : 1, "volume", &total, error)) {
        return false;
    }
    ep_placed_shape *shapes = ep_arena_allocate(arena, total * sizeof *shapes);
    for (; model->volume_count < total; boxes++) {
        for (int copy = 0; copy < copies_of(boxes); copy++) {
            shapes[model->volume_count++] = shape_of(boxes, copy);
        }
    }
    model->volume = shapes;
    return true;
}

static bool make_colliders(ep_model *model, const ep_interior_def *interior, ep_arena *arena, ep_error *error)
{
    size_t total;
    if (!count_boxes(interior->colliders, interior->collider_count, "colliders", &total, error)) {
        return false;
    }
    ep_collider *colliders = ep_arena_allocate(arena, (total + 2 * interior->door_count) * sizeof *colliders);
    size_t count = 0;
    for (size_t i = 0; i < interior->collider_count; i++) {
        for (int copy = 0; copy < copies_of(&interior->colliders[i]); copy++) {
            colliders[count++] = (ep_collider){.placed = shape_of(&interior->colliders[i], copy)};
        }
    }
    for (size_t i = 0; i < interior->door_count; i++) {
        const ep_door_def *door = &interior->doors[i];
        colliders[count++] = (ep_collider){.placed = shape_of(&door->closed, 0), .door = (uint64_t)1 << i};
        if (door->open != NULL) {
            colliders[count++] =
                (ep_collider){.placed = shape_of(door->open, 0), .door = (uint64_t)1 << i, .when_open = true};
        }
    }
    model->colliders = colliders;
    model->collider_count = count;
    return true;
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
    bool is_sound = make_volume(model, interior, arena, error) && make_colliders(model, interior, arena, error) &&
                    ep_check_part_names(ep_doors_of(&model->def), error) &&
                    ep_check_part_names(ep_seats_of(&model->def), error);
    for (size_t i = 0; is_sound && i < interior->seat_count; i++) {
        is_sound = check_spot(model, interior->seats[i].position, "seats", i, error);
    }
    for (size_t i = 0; is_sound && i < interior->spawn_point_count; i++) {
        is_sound = check_spot(model, interior->spawn_points[i].position, "spawn_points", i, error);
    }
    return is_sound;
}

static double extent_of(const ep_placed_shape *placed)
{
    ep_vec3 centre = ep_unrotate(placed->orientation, placed->position);
    return ep_length(ep_add((ep_vec3){fabs(centre.x), fabs(centre.y), fabs(centre.z)}, placed->shape.half)) +
           placed->shape.radius;
}

const ep_model *ep_model_make(const ep_class_def *def, ep_arena *arena, ep_error *error)
{
    ep_model *model = ep_arena_allocate(arena, sizeof *model);
    *model = (ep_model){.def = *def, .outline = outline_of(def), .collider_count = 1};
    model->inverse_inertia = ep_divide((ep_vec3){1, 1, 1}, ep_shape_inertia(model->outline.shape));
    model->colliders = ep_arena_copy(arena, &(ep_collider){.placed = model->outline}, sizeof(ep_collider));
    if (!ep_check_part_names(ep_ports_of(def), error) ||
        !(def->interior == NULL || make_interior(model, def->interior, arena, error) || EP_WITHIN(error, "interior"))) {
        return NULL;
    }
    model->extent = extent_of(&model->outline);
    for (size_t i = 0; i < model->collider_count; i++) {
        model->extent = ep_max(model->extent, extent_of(&model->colliders[i].placed));
    }
    for (size_t i = 0; i < model->volume_count; i++) {
        model->extent = ep_max(model->extent, extent_of(&model->volume[i]));
    }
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
