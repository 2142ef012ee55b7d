#include "server/core/core.h"

#include "server/core/loop.h"
#include "server/core/private_replays.h"
#include "server/session/membership.h"
#include "sim/base/text.h"

#include <math.h>

ep_core *ep_core_create(ep_world *world, const ep_core_settings *settings, double now)
{
    return ep_loop_create(world, settings, now);
}

void ep_core_destroy(ep_core *core)
{
    ep_private_replays_free(core);
    ep_loop_destroy(core);
}

ep_core_output ep_core_handle(ep_core *core, const ep_io_event *event)
{
    const ep_context *context = &core->context;
    ep_loop_handle(core, event);
    if (context->private_replays.count > 0 && !context->is_stopping) {
        double due = ep_serve_private_replays(core, event);
        core->deadline = fmin(core->deadline, fmin(due, context->session_work.first));
    }
    size_t count = event->has_more ? 0 : context->effects.count;
    return (ep_core_output){.effects = context->effects.items, .count = count, .deadline = core->deadline};
}

static const ep_session *sender_of(const ep_core *core, const ep_io_event *datagram)
{
    size_t number = ep_number_of_connection(ep_datagram_connection(datagram->bytes, datagram->size));
    return number < core->context.sessions.count ? core->context.sessions.items[number] : NULL;
}

/// The entity that its next input is likely to be for, or 0.
static ep_id steered_by(const ep_session *session)
{
    return session != NULL && session->client_state != NULL ? session->client_state->steered : 0;
}

/// Each round fetches what the one before it has led to.
void ep_core_foresee(const ep_core *core, const ep_io_event *datagrams, size_t count)
{
    const ep_session *senders[EP_MOST_FORESEEN];
    for (size_t i = 0; i < count; i++) {
        senders[i] = sender_of(core, &datagrams[i]);
        if (senders[i] != NULL) {
            ep_prefetch_all(senders[i], EP_HOT_SESSION_BYTES);
            ep_prefetch(senders[i]->triggers);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (senders[i] != NULL && senders[i]->client_state != NULL) {
            ep_prefetch(senders[i]->share);
            ep_prefetch_all(senders[i]->client_state, offsetof(ep_client_state, wants_reset));
        }
    }
    for (size_t i = 0; i < count; i++) {
        ep_world_prefetch_entity(core->context.world, steered_by(senders[i]));
    }
    for (size_t i = 0; i < count; i++) {
        ep_world_prefetch_details(core->context.world, steered_by(senders[i]));
    }
}

const ep_error *ep_core_fault(const ep_core *core)
{
    return ep_save_fault(&core->context);
}

ep_status ep_core_status(const ep_core *core, double now)
{
    return ep_status_of(&core->context, now);
}

const ep_error *ep_core_dismissal(const ep_core *core)
{
    const ep_node *node = core->context.node;
    return node != NULL && node->dismissal.reason != EP_OK ? &node->dismissal : NULL;
}

bool ep_core_has_member_at(const ep_core *core, const char *server)
{
    const ep_node *node = core->context.node;
    for (size_t i = 0; node != NULL && server[0] != '\0' && i < node->members.count; i++) {
        if (ep_text_equal_ignoring_case(node->members.items[i]->server, server)) {
            return true;
        }
    }
    return false;
}
