#include "server/snapshot/survey.h"

#include "sim/base/hash.h"
#include "sim/math/vector.h"

#include <string.h>

/// The place that has this id, or else the empty one where it would go.
static uint32_t *place_of(const ep_survey *survey, ep_id id)
{
    size_t last = survey->places.count - 1;
    size_t place = ep_spread_id(id) & last;
    while (survey->places.items[place] != 0 && survey->members.items[survey->places.items[place] - 1].id != id) {
        place = (place + 1) & last;
    }
    return &survey->places.items[place];
}

void ep_survey_index(ep_survey *survey)
{
    for (survey->places.count = 16; survey->places.count < 2 * survey->members.count;) {
        survey->places.count *= 2;
    }
    EP_RESERVE(&survey->places, survey->places.count);
    memset(survey->places.items, 0, survey->places.count * sizeof *survey->places.items);
    survey->cabins.count = 0;
    ep_point_trees_clear(&survey->tree);
    for (size_t i = 0; i < survey->members.count; i++) {
        const ep_seen *member = &survey->members.items[i];
        *place_of(survey, member->id) = (uint32_t)i + 1;
        EP_PUSH(&survey->tree.points, (ep_tree_point){.position = survey->positions.items[i], .index = i});
        if (member->has_cargo) {
            EP_PUSH(&survey->cabins, member->id);
        }
    }
    ep_point_tree_build(&survey->tree, 0);
}

const ep_vec3 *ep_survey_position(const ep_survey *survey, ep_id id)
{
    uint32_t found = *place_of(survey, id);
    return found != 0 ? &survey->positions.items[found - 1] : NULL;
}

void ep_survey_free(ep_survey *survey)
{
    free(survey->members.items);
    free(survey->positions.items);
    free(survey->places.items);
    free(survey->cabins.items);
    ep_point_trees_free(&survey->tree);
    free(survey);
}

/// What is aboard is ranked by an index past the survey's members.
static void rank_within(const ep_pick_order *order, double radius, ep_keyed_list *ranking)
{
    ranking->count = 0;
    ep_point_tree_within(&order->survey->tree, 0, order->eye, radius, ranking);
    for (size_t i = 0; i < order->aboard_count && order->aboard[i].distance <= radius; i++) {
        EP_PUSH(ranking, (ep_keyed_id){.key = order->aboard[i].distance, .id = order->survey->members.count + i});
    }
}

bool ep_survey_pick(const ep_pick_order *order, size_t count, double guess, ep_pick_room *room)
{
    const ep_survey *survey = order->survey;
    double farthest = ep_max(survey->reach - ep_length(order->eye), 0);
    double radius = guess > 0 ? ep_min(guess, farthest) : farthest;
    rank_within(order, radius, &room->ranking);
    // A crowd that has thinned a little needs no search of the whole survey.
    for (int tries = 0; room->ranking.count < count && radius < farthest; tries++) {
        radius = tries < 2 ? ep_min(1.5 * radius, farthest) : farthest;
        rank_within(order, radius, &room->ranking);
    }
    ep_keyed_sort(&room->ranking);
    room->seen.count = room->ranking.count < count ? room->ranking.count : count;
    EP_RESERVE(&room->seen, room->seen.count);
    for (size_t i = 0; i < room->seen.count; i++) {
        ep_keyed_id ranked = room->ranking.items[i];
        room->seen.items[i] = ranked.id < survey->members.count ? survey->members.items[ranked.id]
                                                                : order->aboard[ranked.id - survey->members.count];
        room->seen.items[i].distance = ranked.key;
    }
    return room->seen.count == count || isinf(survey->reach);
}

void ep_pick_room_free(ep_pick_room *room)
{
    ep_keyed_list_free(&room->ranking);
    free(room->seen.items);
}
