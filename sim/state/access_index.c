#include "sim/state/access_index.h"

#include "epicycle/limits.h"
#include "sim/base/text.h"

typedef struct ep_grantee {
    char *account;
    ep_list grants;
} grantee;

static grantee *grantee_on(ep_access_index *index, const char *line)
{
    char account[EP_MAX_NAME_BYTES + 1];
    ep_format(account, sizeof account, "%.*s", (int)strcspn(line, "\n"), line);
    grantee *found = ep_map_get(&index->grantees, account);
    if (found == NULL) {
        found = EP_NEW(grantee);
        found->account = ep_text_copy(account);
        ep_map_add(&index->grantees, found->account, found);
    }
    return found;
}

static ep_access_group *add_group(ep_access_index *index, const char *access)
{
    ep_access_group *group = EP_NEW(ep_access_group);
    group->access = ep_text_copy(access);
    ep_map_add(&index->groups, group->access, group);
    for (const char *line = access; strchr(line, '\n') != NULL; line = strchr(line, '\n') + 1) {
        EP_PUSH(&group->grants, (ep_grant){.group = group, .grantee = grantee_on(index, line)});
    }
    // The array no longer moves.
    EP_EACH (grant, &group->grants) {
        ep_list_add(&grant->grantee->grants, &grant->link);
    }
    return group;
}

static void remove_group(ep_access_index *index, ep_access_group *group)
{
    EP_EACH (grant, &group->grants) {
        ep_list_remove(&grant->grantee->grants, &grant->link);
        if (grant->grantee->grants.first == NULL) {
            ep_map_remove(&index->grantees, grant->grantee->account);
            free(grant->grantee->account);
            free(grant->grantee);
        }
    }
    ep_map_remove(&index->groups, group->access);
    free(group->grants.items);
    free(group->access);
    free(group);
}

void ep_access_index_add(ep_access_index *index, ep_entity *entity)
{
    if (entity->cold->access == NULL) {
        return;
    }
    ep_access_group *group = ep_map_get(&index->groups, entity->cold->access);
    if (group == NULL) {
        group = add_group(index, entity->cold->access);
    }
    ep_list_add(&group->members, &ep_edit_cold(entity)->in_access_group);
    group->member_count++;
}

void ep_access_index_remove(ep_access_index *index, const ep_entity *entity)
{
    if (entity->cold->access == NULL) {
        return;
    }
    ep_access_group *group = ep_map_get(&index->groups, entity->cold->access);
    ep_list_remove(&group->members, &ep_edit_cold(entity->cold->entity)->in_access_group);
    if (--group->member_count == 0) {
        remove_group(index, group);
    }
}

ep_list ep_grants_to(const ep_access_index *index, const char *account)
{
    const grantee *found = ep_map_get(&index->grantees, account);
    return found != NULL ? found->grants : (ep_list){0};
}

void ep_access_index_free(ep_access_index *index)
{
    ep_map_free(&index->groups);
    ep_map_free(&index->grantees);
}
