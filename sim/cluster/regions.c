#include "sim/cluster/regions.h"

#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/state/occupants.h"

#include <string.h>

bool ep_find_region(ep_world *world, const char *reference, const char *key, char id[EP_FRAME_ID_SIZE], ep_error *error)
{
    ep_enter(world);
    if (strcmp(reference, EP_HOME_REGION) == 0) {
        ep_format(id, EP_FRAME_ID_SIZE, EP_HOME_REGION);
        return true;
    }
    const ep_body *body = ep_find_body(&world->directory, reference, key, error);
    if (body != NULL) {
        memcpy(id, body->inertial.id, EP_FRAME_ID_SIZE);
    }
    return body != NULL;
}

const char *ep_home_node(const ep_world *world)
{
    return ep_ledger_get(world, EP_LEDGER_REGIONS, EP_HOME_REGION);
}

static const char *host_or(const ep_world *world, const ep_frame *frame, const char *outer_host)
{
    const char *host = ep_centre_of(frame) != NULL ? ep_ledger_get(world, EP_LEDGER_REGIONS, frame->id) : NULL;
    return host != NULL ? host : outer_host;
}

const char *ep_host_node(const ep_world *world, const ep_frame *frame)
{
    return frame != NULL ? host_or(world, frame, ep_host_node(world, frame->parent)) : ep_home_node(world);
}

bool ep_is_other_node(const ep_world *world, const char *node)
{
    return node != NULL && strcmp(node, ep_node_name(world)) != 0;
}

/// Sees a frame that has entities in it or on its ground, with the node that hosts it.
typedef void place_visitor(void *context, const ep_frame *frame, const char *node);

static void visit_places(const ep_world *world, const ep_frame *frame, const char *outer_host, place_visitor *visit,
                         void *context)
{
    const char *host = host_or(world, frame, outer_host);
    const ep_body *body = ep_centre_of(frame);
    size_t own = frame->population;
    for (size_t i = 0; body != NULL && i < body->def->body_count; i++) {
        const ep_frame *inner = &body->children[i].inertial;
        own -= inner->population;
        if (inner->population > 0) {
            visit_places(world, inner, host, visit, context);
        }
    }
    if (own > 0 && ep_is_other_node(world, host)) {
        visit(context, frame, host);
    }
}

static void visit_foreign_places(const ep_world *world, place_visitor *visit, void *context)
{
    const char *home = ep_home_node(world);
    EP_LIST_EACH (link, &world->universe.root.peopled) {
        visit_places(world, EP_CONTAINER(link, ep_frame, among_peopled), home, visit, context);
    }
}

static void note_node(void *context, const ep_frame *frame, const char *node)
{
    (void)frame;
    ep_node_names *nodes = context;
    EP_EACH (known, nodes) {
        if (strcmp(*known, node) == 0) {
            return;
        }
    }
    EP_PUSH(nodes, node);
}

void ep_list_destinations(const ep_world *world, ep_node_names *nodes)
{
    visit_foreign_places(world, note_node, nodes);
}

typedef struct roll_call {
    const char *node;
    ep_entities *emigrants;
} roll_call;

static void list_members(void *context, const ep_frame *frame, const char *node)
{
    const roll_call *call = context;
    if (strcmp(node, call->node) != 0) {
        return;
    }
    EP_LIST_EACH (link, &ep_occupants_of(frame)->members) {
        EP_PUSH(call->emigrants, ep_entity_of(link));
    }
    EP_LIST_EACH (link, &ep_occupants_of(frame)->coasts) {
        EP_PUSH(call->emigrants, ep_entity_of(link));
    }
    EP_LIST_EACH (link, &frame->peopled) {
        const ep_frame *inner = EP_CONTAINER(link, ep_frame, among_peopled);
        if (inner->kind == EP_FRAME_BODY_FIXED || inner->kind == EP_FRAME_SURFACE) {
            list_members(context, inner, node);
        }
    }
}

void ep_list_emigrants(const ep_world *world, const char *node, ep_entities *emigrants)
{
    visit_foreign_places(world, list_members, &(roll_call){.node = node, .emigrants = emigrants});
}
