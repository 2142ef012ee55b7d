// Bringing datagrams to the core: from the worker that has read them, or with no workers, from the socket itself.
#include "server/io/adapter.h"

/// In one turn of the loop, so that a flood cannot stop the clock or the snapshots.
enum {
    MOST_DELIVERED = 1024,
    MOST_READS = MOST_DELIVERED / EP_DATAGRAMS_AT_ONCE
};

static void deliver_all(ep_adapter *adapter, const ep_io_event *datagrams, size_t count)
{
    if (adapter->core != NULL) {
        ep_core_foresee(adapter->core, datagrams, count);
    }
    for (size_t i = 0; i < count; i++) {
        ep_deliver(adapter, datagrams[i]);
    }
}

static void on_readable(uv_poll_t *poll, int status, int events);

static void on_pause_over(uv_timer_t *timer)
{
    ep_adapter *adapter = timer->data;
    uv_poll_start(&adapter->datagrams, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    ep_adapter *adapter = poll->data;
    ep_addressed_datagram *room = adapter->receiver.room;
    size_t total = 0;
    size_t count = EP_DATAGRAMS_AT_ONCE;
    for (int reads = 0; count == EP_DATAGRAMS_AT_ONCE && reads < MOST_READS; reads++) {
        count = ep_read_datagrams(adapter->receiver.socket, room);
        total += count;
        for (size_t i = 0; i < count; i++) {
            ep_deliver(adapter, (ep_io_event){.kind = EP_DATAGRAM,
                                              .bytes = room[i].datagram.bytes,
                                              .size = room[i].datagram.size,
                                              .address = room[i].address,
                                              .has_more = i + 1 < count});
        }
    }
    int pause = ep_pause_after_reading(&adapter->read_pacer, ep_seconds_now(), total);
    if (pause > 0 && count < EP_DATAGRAMS_AT_ONCE) {
        uv_poll_stop(poll);
        uv_update_time(&adapter->loop);
        uv_timer_start(&adapter->read_pause, on_pause_over, (uint64_t)pause, 0);
    }
}

void ep_take_from_workers(uv_async_t *news)
{
    ep_adapter *adapter = news->data;
    if (adapter->workers == NULL) {
        return;
    }
    if (ep_workers_take_batch(adapter->workers)) {
        ep_deliver(adapter, (ep_io_event){.kind = EP_ENCODED});
    }
    ep_reader *taken = &adapter->received;
    if (taken->left == 0) {
        *taken = ep_receiver_take(&adapter->receiver);
    }
    for (size_t delivered = 0; taken->left > 0 && delivered < MOST_DELIVERED; delivered += EP_MOST_FORESEEN) {
        ep_io_event datagrams[EP_MOST_FORESEEN];
        size_t count = 0;
        for (; taken->left > 0 && count < EP_MOST_FORESEEN; count++) {
            datagrams[count] = ep_next_received(taken);
            datagrams[count].has_more = taken->left > 0 && delivered + count + 1 < MOST_DELIVERED;
        }
        deliver_all(adapter, datagrams, count);
    }
    if (taken->left > 0 || ep_receiver_has_more(&adapter->receiver)) {
        uv_async_send(news);
    }
}

static void notify_loop(void *context)
{
    uv_async_send(&((ep_adapter *)context)->news);
}

bool ep_datagrams_start(ep_adapter *adapter, ep_error *error)
{
    ep_widen_udp_socket(adapter->receiver.socket);
    if (adapter->hosting->threads <= 1) {
        on_pause_over(&adapter->read_pause);
        return true;
    }
    adapter->workers = ep_workers_start(&(ep_workers_settings){.count = adapter->hosting->threads - 1,
                                                               .receiver = &adapter->receiver,
                                                               .notify = notify_loop,
                                                               .context = adapter},
                                        error);
    return adapter->workers != NULL;
}
