#include "sim/cluster/addresses.h"

#include "sim/base/text.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/// The hops, the node and the owner, with a space after each of the first two.
typedef struct forwarding_text {
    char text[2 * EP_MAX_NAME_BYTES + 24];
} forwarding_text;

static forwarding_text text_of(uint64_t hops, const char *node, const char *owner)
{
    forwarding_text value;
    ep_format(value.text, sizeof value.text, "%" PRIu64 " %s %s", hops, node, owner != NULL ? owner : "");
    return value;
}

static bool parse(const char *value, ep_forwarding *address)
{
    int64_t hops = 0;
    const char *node = value != NULL ? ep_parse_integer(value, &hops) : NULL;
    const char *owner = node != NULL && *node == ' ' ? strchr(node + 1, ' ') : NULL;
    *address = (ep_forwarding){0};
    if (owner != NULL) {
        address->hops = (uint64_t)hops;
        ep_format(address->node, sizeof address->node, "%.*s", (int)(owner - node - 1), node + 1);
        ep_format(address->owner, sizeof address->owner, "%s", owner + 1);
    }
    return owner != NULL;
}

ep_addressee ep_account_addressee(const char *account)
{
    ep_addressee addressee;
    ep_format(addressee.text, sizeof addressee.text, ":%s", account);
    return addressee;
}

bool ep_get_forwarding(const ep_world *world, const char *addressee, ep_forwarding *address)
{
    return parse(ep_ledger_get(world, EP_LEDGER_ADDRESSES, addressee), address);
}

const ep_entity *ep_followed_entity(const ep_world *world, const char *account)
{
    ep_entities owned = ep_entities_owned(&world->state.entities, account);
    const ep_entity *oldest = NULL;
    EP_EACH (entity, &owned) {
        if ((*entity)->is_avatar) {
            return *entity;
        }
        if (oldest == NULL || (*entity)->id < oldest->id) {
            oldest = *entity;
        }
    }
    ep_forwarding address;
    bool is_elsewhere = oldest != NULL && ep_get_forwarding(world, ep_account_addressee(account).text, &address) &&
                        strcmp(address.node, ep_node_name(world)) != 0;
    return world->definition.players.spawn == NULL && !is_elsewhere ? oldest : NULL;
}

void ep_forward(ep_world *world, const char *addressee, const char *owner, const char *node, ep_bytes *letter)
{
    ep_forwarding before;
    ep_get_forwarding(world, addressee, &before);
    forwarding_text value = text_of(before.hops + 1, node, owner);
    ep_ledger_set(world, EP_LEDGER_ADDRESSES, addressee, value.text);
    ep_put_text(letter, addressee);
    ep_put_text(letter, value.text);
}

static bool is_followed(const ep_world *world, const ep_entity *entity)
{
    return entity->cold->owner != NULL && ep_followed_entity(world, entity->cold->owner) == entity;
}

void ep_forward_entity(ep_world *world, const ep_entity *entity, const char *node, ep_bytes *letter)
{
    const char *owner = entity->cold->owner;
    ep_forward(world, ep_id_as_text(entity->id).text, owner, node, letter);
    if (entity->name != NULL) {
        ep_forward(world, entity->name, owner, node, letter);
    }
    if (is_followed(world, entity)) {
        ep_forward(world, ep_account_addressee(owner).text, NULL, node, letter);
    }
}

void ep_leave_to_home(ep_world *world, const ep_entity *entity)
{
    if (entity->name != NULL) {
        ep_ledger_set(world, EP_LEDGER_ADDRESSES, entity->name, text_of(0, "", entity->cold->owner).text);
    }
}

void ep_write_addresses(const ep_world *world, ep_bytes *letter)
{
    for (ep_ledger_entry entry = {0}; ep_ledger_next(world, EP_LEDGER_ADDRESSES, &entry);) {
        ep_put_text(letter, entry.key);
        ep_put_text(letter, entry.value);
    }
}

/// With no world, it only checks them.
static bool read_addresses(ep_world *world, ep_reader in)
{
    while (in.left > 0 && !in.failed) {
        char *addressee = ep_get_text(&in);
        char *value = ep_get_text(&in);
        ep_forwarding given;
        ep_forwarding own;
        in.failed |= addressee == NULL || ep_text_has_control(addressee) || !parse(value, &given);
        if (!in.failed && world != NULL && (!ep_get_forwarding(world, addressee, &own) || given.hops > own.hops)) {
            ep_ledger_set(world, EP_LEDGER_ADDRESSES, addressee, value);
        }
        free(addressee);
        free(value);
    }
    return !in.failed;
}

bool ep_are_addresses(ep_reader in)
{
    return read_addresses(NULL, in);
}

void ep_take_addresses(ep_world *world, ep_reader in)
{
    read_addresses(world, in);
}

void ep_register_newcomer(ep_world *world, ep_id id)
{
    const ep_entity *entity = ep_entities_get(&world->state.entities, id);
    if (entity != NULL && is_followed(world, entity) && ep_is_other_node(world, ep_home_node(world))) {
        ep_bytes letter = ep_begin_letter(EP_LETTER_ADDRESSES);
        ep_forward(world, ep_account_addressee(entity->cold->owner).text, NULL, ep_node_name(world), &letter);
        ep_post_letter(world, ep_home_node(world), &letter);
    }
}

bool ep_has_register(const ep_world *world)
{
    return ep_ledger_get(world, EP_LEDGER_SELF, "register") != NULL;
}

void ep_hold_register(ep_world *world)
{
    ep_ledger_set(world, EP_LEDGER_SELF, "register", "held");
}

void ep_pass_register(ep_world *world, const char *heir)
{
    ep_bytes letter = ep_begin_letter(EP_LETTER_REGISTER);
    ep_put_text(&letter, heir);
    ep_write_addresses(world, &letter);
    EP_EACH (entry, &world->state.entities.entries) {
        if (entry->entity != NULL) {
            ep_forward_entity(world, entry->entity, ep_node_name(world), &letter);
        }
    }
    ep_ledger_set(world, EP_LEDGER_SELF, "register", NULL);
    ep_post_letter(world, EP_EVERY_NODE, &letter);
}
