// The UDP socket. libuv's own handle takes 32 datagrams in a turn of the loop, and a thousand players send far more.
#include <sys/socket.h>

#include "proto/wire/datagram.h"
#include "server/io/adapter.h"

enum {
    AT_ONCE = 32,
    MOST_READS = 16, ///< In one turn of the loop, so that a flood cannot stop the clock.
    /// The usual buffer holds some 15 ms of a thousand players' reports. The system may grant less than this.
    BUFFER_BYTES = 4 << 20
};

/// Returns how many there were.
static int take_some(ep_adapter *adapter)
{
    struct mmsghdr messages[AT_ONCE];
    struct iovec rooms[AT_ONCE];
    ep_address senders[AT_ONCE] = {0};
    uint8_t bytes[AT_ONCE][EP_MAX_DATAGRAM_BYTES];
    for (int i = 0; i < AT_ONCE; i++) {
        rooms[i] = (struct iovec){bytes[i], sizeof bytes[i]};
        messages[i].msg_hdr = (struct msghdr){
            .msg_name = &senders[i], .msg_namelen = sizeof senders[i], .msg_iov = &rooms[i], .msg_iovlen = 1};
    }
    int count = recvmmsg(adapter->hosting->ports.datagrams, messages, AT_ONCE, MSG_DONTWAIT, NULL);
    for (int i = 0; i < count; i++) {
        ep_deliver(
            adapter,
            (ep_io_event){.kind = EP_DATAGRAM, .bytes = bytes[i], .size = messages[i].msg_len, .address = senders[i]});
    }
    return count;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    for (int reads = 1; take_some(poll->data) == AT_ONCE && reads < MOST_READS; reads++) {
    }
}

int ep_datagrams_start(ep_adapter *adapter)
{
    setsockopt(adapter->hosting->ports.datagrams, SOL_SOCKET, SO_RCVBUF, &(int){BUFFER_BYTES}, sizeof(int));
    return uv_poll_start(&adapter->datagrams, UV_READABLE, on_readable);
}
