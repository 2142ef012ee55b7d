#include "server/cluster/node.h"

#include "server/cluster/crossings.h"
#include "server/cluster/exchange.h"
#include "server/cluster/mail.h"
#include "server/cluster/notices.h"
#include "server/cluster/shared_clock.h"

#include <math.h>
#include <stdlib.h>

ep_node *ep_node_create(const ep_context *context)
{
    ep_node *node = EP_NEW(ep_node);
    *node = (ep_node){.wants_exchange = true,
                      .exchanged_at = -INFINITY,
                      .roster_at = -INFINITY,
                      .rate = context->order.rate,
                      .until = context->order.until};
    return node;
}

void ep_node_destroy(ep_node *node)
{
    if (node == NULL) {
        return;
    }
    EP_EACH (member, &node->members) {
        EP_EACH (letter, &(*member)->inbox) {
            free(*letter);
        }
        free((*member)->inbox.items);
        free(*member);
    }
    free(node->members.items);
    ep_map_free(&node->members_by_name);
    cJSON_Delete(node->roster);
    cJSON_Delete(node->moves);
    cJSON_Delete(node->moves_sent);
    free(node->crossings.items);
    free(node->expected.items);
    free(node);
}

double ep_keep_node(ep_context *context)
{
    ep_announce_changes(context);
    if (context->is_stopping) {
        return INFINITY;
    }
    double due = ep_watch_shared_clock(context);
    if (ep_save_fault(context) == NULL) {
        due = fmin(due, ep_receive_letters(context));
        ep_send_emigrants(context);
        due = fmin(due, ep_finish_crossings(context));
        // The script may have answered any of that with a patch.
        ep_announce_changes(context);
    }
    ep_store_mail(context);
    return fmin(due, ep_keep_exchanging(context));
}
