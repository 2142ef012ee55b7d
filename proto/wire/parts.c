#include "proto/wire/parts.h"

#include <string.h>

void ep_write_part(const ep_bytes *whole, uint64_t number, size_t index, ep_bytes *payload)
{
    size_t left = whole->count - index * EP_PART_BYTES;
    payload->count = 0;
    ep_put_uint(payload, EP_DATAGRAM_PART, 1);
    ep_put_uint(payload, number, 8);
    ep_put_uint(payload, index, 1);
    ep_put_uint(payload, ep_part_count(whole->count), 1);
    ep_put_bytes(payload, whole->items + index * EP_PART_BYTES, left < EP_PART_BYTES ? left : EP_PART_BYTES);
}

bool ep_assemble(ep_assembly *assembly, ep_reader part)
{
    uint64_t number = ep_get_uint(&part, 8);
    size_t index = (size_t)ep_get_uint(&part, 1);
    size_t count = (size_t)ep_get_uint(&part, 1);
    bool is_last = index + 1 == count;
    if (part.failed || number < assembly->number || index >= count || count > EP_MAX_PARTS ||
        (is_last ? part.left > EP_PART_BYTES : part.left != EP_PART_BYTES)) {
        return false;
    }
    if (number > assembly->number) {
        assembly->number = number;
        assembly->count = count;
        assembly->missing = (uint32_t)(((uint64_t)1 << count) - 1);
    }
    if (count != assembly->count || (assembly->missing >> index & 1) == 0) {
        return false;
    }
    memcpy(assembly->bytes + index * EP_PART_BYTES, part.next, part.left);
    assembly->size = is_last ? index * EP_PART_BYTES + part.left : assembly->size;
    assembly->missing &= ~((uint32_t)1 << index);
    return assembly->missing == 0;
}
