#include "server/snapshot/survey.h"

#include "server/snapshot/recipient.h"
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

void ep_survey_fill(ep_survey *survey, const ep_seen *seen, size_t count, ep_history_table *histories)
{
    for (survey->places.count = 16; survey->places.count < 2 * count;) {
        survey->places.count *= 2;
    }
    EP_RESERVE(&survey->places, survey->places.count);
    memset(survey->places.items, 0, survey->places.count * sizeof *survey->places.items);
    for (size_t i = 0; i < count; i++) {
        EP_PUSH(&survey->members, ep_finding_of(&seen[i], ep_history_acquire(histories, seen[i].id), 0));
        *place_of(survey, seen[i].id) = (uint32_t)i + 1;
        EP_PUSH(&survey->tree.points, (ep_tree_point){.position = survey->positions.items[i], .index = i});
        if (seen[i].has_cargo) {
            EP_PUSH(&survey->cabins, seen[i].id);
        }
    }
    ep_point_tree_build(&survey->tree, 0);
}

void ep_survey_refresh(ep_survey *survey, const ep_history_table *histories)
{
    EP_EACH (member, &survey->members) {
        const ep_entity_history *history = ep_history_find(histories, member->id);
        member->group = history->group;
        member->place = history->place;
    }
}

void ep_survey_clear(ep_survey *survey, ep_history_table *histories)
{
    EP_EACH (member, &survey->members) {
        ep_history_release(histories, member->group->members[member->place]);
    }
    survey->members.count = survey->cabins.count = 0;
    ep_point_trees_clear(&survey->tree);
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

bool ep_survey_pick(const ep_pick_order *order, const ep_history_table *histories, size_t count, double guess,
                    ep_pick_room *room)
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
    ep_keyed_sort_roughly(&room->ranking, EP_NEAREST, (size_t[]){order->limit, count}, order->is_nearest_only ? 0 : 2);
    ep_finding_list *found = &room->found;
    found->count = room->ranking.count < count ? room->ranking.count : count;
    EP_RESERVE(found, found->count);
    for (size_t i = 0; i < found->count; i++) {
        ep_keyed_id ranked = room->ranking.items[i];
        if (ranked.id < survey->members.count) {
            found->items[i] = survey->members.items[ranked.id];
            found->items[i].distance = ranked.key;
        } else {
            const ep_seen *aboard = &order->aboard[ranked.id - survey->members.count];
            found->items[i] = ep_finding_of(aboard, ep_history_find(histories, aboard->id), order->cabin);
        }
    }
    return found->count == count || isinf(survey->reach);
}

void ep_pick_room_free(ep_pick_room *room)
{
    ep_keyed_list_free(&room->ranking);
    free(room->found.items);
}
