#include "proto/client/dial.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdatomic.h>

enum {
    REACHING,
    SECURING,
    DONE,
    ABANDONED ///< Only while it was reaching. The thread then frees it.
};

struct ep_dial {
    ep_errand errand;
    atomic_int phase;
    ep_dial_target target;
    ep_dial_result result;
};

static void reach(const ep_dial_target *target, ep_dial_result *result)
{
    if (!ep_sockets_connect(&result->sockets, &target->server, target->timeout_ms, &result->error)) {
        ep_sockets_close(&result->sockets);
    }
}

static void secure(const ep_dial_target *target, ep_dial_result *result)
{
    if (target->tls && result->sockets.stream >= 0) {
        result->tls = ep_tls_create(target->server.host, target->tls_trust, &result->error);
        if (result->tls == NULL) {
            ep_sockets_close(&result->sockets);
        }
    }
}

ep_dial_result ep_dial_now(const ep_dial_target *target)
{
    ep_dial_result result = {0};
    reach(target, &result);
    secure(target, &result);
    return result;
}

static void destroy(ep_dial *dial)
{
    ep_sockets_close(&dial->result.sockets);
    ep_tls_destroy(dial->result.tls);
    free(dial->target.tls_trust);
    free(dial);
}

static void run(ep_errand *errand)
{
    ep_dial *dial = (ep_dial *)errand;
    reach(&dial->target, &dial->result);
    if (atomic_exchange(&dial->phase, SECURING) == ABANDONED) {
        destroy(dial);
        return;
    }
    secure(&dial->target, &dial->result);
    atomic_store(&dial->phase, DONE);
}

ep_dial *ep_dial_start(const ep_dial_target *target)
{
    ep_dial *dial = EP_NEW(ep_dial);
    dial->errand.run = run;
    dial->target = *target;
    dial->target.tls_trust = ep_text_copy(target->tls_trust);
    dial->result.sockets = EP_NO_SOCKETS;
    atomic_init(&dial->phase, REACHING);
    if (!ep_run_in_background(&dial->errand)) {
        ep_error_set(&dial->result.error, EP_IO_ERROR, "", "cannot start a thread to connect on");
        atomic_store(&dial->phase, DONE);
    }
    return dial;
}

bool ep_dial_finish(ep_dial *dial, ep_dial_result *result)
{
    if (atomic_load(&dial->phase) != DONE) {
        return false;
    }
    *result = dial->result;
    dial->result = (ep_dial_result){.sockets = EP_NO_SOCKETS};
    destroy(dial);
    return true;
}

void ep_dial_abandon(ep_dial *dial)
{
    int reaching = REACHING;
    if (dial == NULL || atomic_compare_exchange_strong(&dial->phase, &reaching, ABANDONED)) {
        return;
    }
    // The program may be about to exit, and OpenSSL must not be torn down under a thread that is in it.
    while (atomic_load(&dial->phase) != DONE) {
        ep_sleep(1);
    }
    destroy(dial);
}
