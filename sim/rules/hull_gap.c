#include "sim/rules/hull_gap.h"

#include "sim/contact/collide.h"
#include "sim/rules/attachment.h"
#include "sim/rules/hull_pieces.h"
#include "sim/rules/steering.h"
#include "sim/state/parts.h"

/// Metres. To look farther would gather more pieces, and save few looks.
static const double FARTHEST = 2;

/// Metres that are kept in hand, for the solver's own margin and for rounding.
static const double KEPT = 3 * EP_CONTACT_MARGIN;

static const ep_list *guests_of(const ep_entity *hull)
{
    return &(hull->interior != NULL ? ep_occupants_of(&hull->interior->frame) : &ep_no_occupants)->hulls;
}

/// Whether it goes on turning as it does now, and nothing of it or of its guests moves, or has a zone to be entered.
static bool is_steady(const ep_entity *entity)
{
    EP_LIST_EACH (link, guests_of(entity)) {
        if (!is_steady(ep_hull_of(link))) {
            return false;
        }
    }
    return !ep_is_steering(entity) && !entity->is_locked && entity->maneuvers.count == 0 &&
           entity->cold->autopilot == NULL && !ep_has_moving_part(entity) && !ep_is_berthing(entity) &&
           ep_is_zero(entity->thrust) && entity->class->zone_count == 0;
}

/// Cuts `gap` down until the character's centre is that far outside the volumes of the hull and its guests.
static double gap_to_volumes(const ep_state *state, const ep_entity *character, const ep_entity *hull, double gap)
{
    if (hull->interior == NULL) {
        return gap;
    }
    ep_vec3 centre = ep_pose_in(state, character, &hull->interior->frame).position;
    while (gap > KEPT && ep_model_holds(ep_model_of(hull->class), centre, gap)) {
        gap /= 2;
    }
    EP_LIST_EACH (link, guests_of(hull)) {
        gap = gap_to_volumes(state, character, ep_hull_of(link), gap);
    }
    return gap;
}

static double gap_to_pieces(ep_state *state, const ep_entity *character, const ep_entity *hull, double gap)
{
    ep_pose pose = ep_pose_from_parent(ep_pose_now(state, hull), ep_pose_now(state, character));
    ep_placed_shape placed = ep_place_shape(&ep_model_of(character->class)->outline, &pose);
    ep_scene_builder builder = ep_scene_builder_in(state);
    const ep_pieces *pieces = ep_hull_pieces(&builder, hull, ep_shape_bounds(&placed, EP_ZERO, gap));
    EP_EACH (piece, pieces) {
        gap = ep_min(gap, ep_part_from_round(&piece->placed, &placed, FARTHEST, &(ep_vec3){0}));
    }
    ep_scene_builder_free(&builder);
    return gap;
}

double ep_gap_to_hull(ep_state *state, const ep_entity *character, const ep_entity *hull)
{
    if (character->cold->walk.is_grounded || !is_steady(hull) || !is_steady(character)) {
        return 0;
    }
    double gap = gap_to_volumes(state, character, hull, FARTHEST);
    return gap > KEPT ? ep_max(gap_to_pieces(state, character, hull, gap) - KEPT, 0) : 0;
}
