#include "server/io/udp_socket.h"

#include <errno.h>
#include <netinet/udp.h>
#include <poll.h>
#include <sys/socket.h>

void ep_send_datagrams(int socket, const ep_datagram_ref *datagrams, size_t count)
{
    enum {
        PATIENCE_MS = 2
    };
    struct mmsghdr messages[EP_DATAGRAMS_AT_ONCE];
    struct iovec pieces[EP_DATAGRAMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        pieces[i] = (struct iovec){.iov_base = (void *)datagrams[i].bytes, .iov_len = datagrams[i].size};
        messages[i].msg_hdr = (struct msghdr){.msg_name = (void *)datagrams[i].address,
                                              .msg_namelen = sizeof(ep_address),
                                              .msg_iov = &pieces[i],
                                              .msg_iovlen = 1};
    }
    bool has_waited = false;
    for (size_t next = 0; next < count;) {
        int sent = sendmmsg(socket, messages + next, (unsigned)(count - next), MSG_DONTWAIT);
        if (sent < 0 && errno == EAGAIN && !has_waited) {
            poll(&(struct pollfd){.fd = socket, .events = POLLOUT}, 1, PATIENCE_MS);
            has_waited = true;
        } else {
            next += sent > 0 ? (size_t)sent : 1;
        }
    }
}

/// By segmentation offload, with which datagrams of one size go through the network stack as one.
static bool send_segments(int socket, const ep_datagram_ref *datagrams, size_t count)
{
    struct iovec pieces[EP_DATAGRAMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        pieces[i] = (struct iovec){.iov_base = (void *)datagrams[i].bytes, .iov_len = datagrams[i].size};
    }
    uint16_t size = (uint16_t)datagrams[0].size;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof size)] = {0};
    struct msghdr message = {.msg_name = (void *)datagrams[0].address,
                             .msg_namelen = sizeof(ep_address),
                             .msg_iov = pieces,
                             .msg_iovlen = count,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *option = CMSG_FIRSTHDR(&message);
    *option = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof size), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
    memcpy(CMSG_DATA(option), &size, sizeof size);
    return sendmsg(socket, &message, MSG_DONTWAIT) >= 0;
}

void ep_send_datagrams_to(int socket, const ep_address *address, const ep_addressed_datagram *datagrams, size_t count)
{
    bool is_sent[EP_DATAGRAMS_AT_ONCE] = {0};
    for (size_t first = 0; first < count; first++) {
        ep_datagram_ref alike[EP_DATAGRAMS_AT_ONCE];
        size_t found = 0;
        for (size_t i = is_sent[first] ? count : first; i < count; i++) {
            const ep_datagram *next = &datagrams[i].datagram;
            if (next->size == datagrams[first].datagram.size) {
                alike[found++] = (ep_datagram_ref){.address = address, .bytes = next->bytes, .size = next->size};
                is_sent[i] = true;
            }
        }
        // Not every network device can do it.
        if (found > 0 && !send_segments(socket, alike, found)) {
            ep_send_datagrams(socket, alike, found);
        }
    }
}

size_t ep_read_datagrams(int socket, ep_addressed_datagram *datagrams)
{
    struct mmsghdr messages[EP_DATAGRAMS_AT_ONCE];
    struct iovec rooms[EP_DATAGRAMS_AT_ONCE];
    for (size_t i = 0; i < EP_DATAGRAMS_AT_ONCE; i++) {
        datagrams[i].address = (ep_address){0};
        rooms[i] = (struct iovec){.iov_base = datagrams[i].datagram.bytes, .iov_len = EP_MAX_DATAGRAM_BYTES};
        messages[i].msg_hdr = (struct msghdr){.msg_name = &datagrams[i].address,
                                              .msg_namelen = sizeof(ep_address),
                                              .msg_iov = &rooms[i],
                                              .msg_iovlen = 1};
    }
    int count = recvmmsg(socket, messages, EP_DATAGRAMS_AT_ONCE, MSG_DONTWAIT, NULL);
    for (int i = 0; i < count; i++) {
        datagrams[i].datagram.size = messages[i].msg_len;
    }
    return count > 0 ? (size_t)count : 0;
}

int ep_pause_after_reading(ep_read_pacer *pacer, double now, size_t count)
{
    static const double WINDOW = 0.1;
    /// Datagrams a second, which is some hundred players.
    static const double BUSY_RATE = 3000;
    enum {
        PAUSE_MS = 2
    };
    pacer->count += count;
    if (now >= pacer->counted_since + WINDOW) {
        *pacer = (ep_read_pacer){.counted_since = now,
                                 .is_busy = (double)pacer->count > BUSY_RATE * (now - pacer->counted_since)};
    }
    return pacer->is_busy ? PAUSE_MS : 0;
}

void ep_widen_udp_socket(int socket)
{
    static const int BYTES = 8 << 20;
    setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &BYTES, sizeof BYTES);
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &BYTES, sizeof BYTES);
}
