#include "server/io/receiver.h"

#include <string.h>

enum {
    MOST_READS = 16,
    /// Past this many bytes the world's thread is far behind, and more would only be stale.
    LONGEST_QUEUE = 1 << 20
};

void ep_receiver_init(ep_receiver *receiver, int socket)
{
    receiver->socket = socket;
    uv_mutex_init(&receiver->key_lock);
    uv_mutex_init(&receiver->queue_lock);
}

void ep_receiver_free(ep_receiver *receiver)
{
    uv_mutex_destroy(&receiver->key_lock);
    uv_mutex_destroy(&receiver->queue_lock);
    free(receiver->keys.items);
    free(receiver->queue.items);
    free(receiver->taken.items);
}

void ep_receiver_set_key(ep_receiver *receiver, size_t number, const ep_receiving_key *key)
{
    uv_mutex_lock(&receiver->key_lock);
    while (receiver->keys.count <= number) {
        EP_PUSH(&receiver->keys, (ep_receiving_key){0});
    }
    receiver->keys.items[number] = key != NULL ? *key : (ep_receiving_key){0};
    uv_mutex_unlock(&receiver->key_lock);
}

/// Leaves a size of 0 in each that is not genuine.
static void decrypt_all(ep_receiver *receiver, size_t count)
{
    ep_receiving_key keys[EP_DATAGRAMS_AT_ONCE];
    uv_mutex_lock(&receiver->key_lock);
    for (size_t i = 0; i < count; i++) {
        const ep_datagram *datagram = &receiver->room[i].datagram;
        size_t number = ep_number_of_connection(ep_datagram_connection(datagram->bytes, datagram->size));
        keys[i] = number < receiver->keys.count ? receiver->keys.items[number] : (ep_receiving_key){0};
    }
    uv_mutex_unlock(&receiver->key_lock);
    for (size_t i = 0; i < count; i++) {
        ep_datagram *datagram = &receiver->room[i].datagram;
        if (keys[i].connection == 0 || keys[i].connection != ep_datagram_connection(datagram->bytes, datagram->size) ||
            !ep_datagram_decrypt(keys[i].key, datagram->bytes, datagram->size)) {
            datagram->size = 0;
        }
    }
}

static void queue_all(ep_receiver *receiver, size_t count)
{
    uv_mutex_lock(&receiver->queue_lock);
    for (size_t i = 0; i < count && receiver->queue.count < LONGEST_QUEUE; i++) {
        const ep_addressed_datagram *next = &receiver->room[i];
        if (next->datagram.size > 0) {
            ep_put_bytes(&receiver->queue, &next->address, sizeof next->address);
            ep_put_varint(&receiver->queue, next->datagram.size);
            ep_put_bytes(&receiver->queue, next->datagram.bytes, next->datagram.size);
        }
    }
    uv_mutex_unlock(&receiver->queue_lock);
}

size_t ep_receiver_read(ep_receiver *receiver)
{
    size_t total = 0;
    size_t count = EP_DATAGRAMS_AT_ONCE;
    for (int reads = 0; count == EP_DATAGRAMS_AT_ONCE && reads < MOST_READS; reads++) {
        count = ep_read_datagrams(receiver->socket, receiver->room);
        decrypt_all(receiver, count);
        queue_all(receiver, count);
        total += count;
    }
    return total;
}

ep_reader ep_receiver_take(ep_receiver *receiver)
{
    ep_bytes spare = receiver->taken;
    spare.count = 0;
    uv_mutex_lock(&receiver->queue_lock);
    receiver->taken = receiver->queue;
    receiver->queue = spare;
    uv_mutex_unlock(&receiver->queue_lock);
    return (ep_reader){.next = receiver->taken.items, .left = receiver->taken.count};
}

bool ep_receiver_has_more(ep_receiver *receiver)
{
    uv_mutex_lock(&receiver->queue_lock);
    bool has_more = receiver->queue.count > 0;
    uv_mutex_unlock(&receiver->queue_lock);
    return has_more;
}

ep_io_event ep_next_received(ep_reader *taken)
{
    ep_io_event event = {.kind = EP_DATAGRAM, .is_opened = true};
    memcpy(&event.address, ep_get_bytes(taken, sizeof event.address), sizeof event.address);
    event.size = ep_get_varint(taken);
    event.bytes = ep_get_bytes(taken, event.size);
    return event;
}
