#include "sim/base/bytes.h"

#include "sim/base/text.h"

#include <math.h>
#include <string.h>

void ep_put_bytes(ep_bytes *out, const void *bytes, size_t size)
{
    if (size > 0) {
        EP_RESERVE(out, out->count + size);
        memcpy(out->items + out->count, bytes, size);
        out->count += size;
    }
}

void ep_put_uint(ep_bytes *out, uint64_t value, size_t size)
{
    EP_RESERVE(out, out->count + size);
    uint8_t *bytes = out->items + out->count;
    out->count += size;
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(value >> (8 * i));
    }
}

void ep_put_zigzag(ep_bytes *out, int64_t value)
{
    ep_put_varint(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void ep_put_double(ep_bytes *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    ep_put_uint(out, bits, sizeof bits);
}

void ep_put_vec3(ep_bytes *out, ep_vec3 value)
{
    ep_put_double(out, value.x);
    ep_put_double(out, value.y);
    ep_put_double(out, value.z);
}

void ep_put_pose(ep_bytes *out, const ep_pose *pose)
{
    ep_put_vec3(out, pose->position);
    ep_put_vec3(out, pose->velocity);
    ep_put_double(out, pose->orientation.w);
    ep_put_vec3(out, (ep_vec3){pose->orientation.x, pose->orientation.y, pose->orientation.z});
    ep_put_vec3(out, pose->angular_velocity);
}

void ep_put_text(ep_bytes *out, const char *text)
{
    size_t length = text != NULL ? strlen(text) : 0;
    ep_put_varint(out, text != NULL ? length + 1 : 0);
    ep_put_bytes(out, text, length);
}

const uint8_t *ep_get_bytes(ep_reader *in, size_t size)
{
    if (in->failed || in->next == NULL || size > in->left) {
        in->failed = true;
        return NULL;
    }
    in->next += size;
    in->left -= size;
    return in->next - size;
}

uint64_t ep_get_uint(ep_reader *in, size_t size)
{
    const uint8_t *bytes = ep_get_bytes(in, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes != NULL && i < size; i++) {
        value |= (uint64_t)bytes[i] << (8 * i);
    }
    return value;
}

uint64_t ep_get_varint(ep_reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = ep_get_uint(in, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    in->failed = true;
    return 0;
}

int64_t ep_get_zigzag(ep_reader *in)
{
    uint64_t bits = ep_get_varint(in);
    return (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
}

uint64_t ep_get_below(ep_reader *in, uint64_t limit)
{
    uint64_t value = ep_get_varint(in);
    in->failed |= value >= limit;
    return in->failed ? 0 : value;
}

double ep_get_double(ep_reader *in)
{
    uint64_t bits = ep_get_uint(in, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    in->failed |= !isfinite(value);
    return in->failed ? 0 : value;
}

// C leaves the order of the calls in an initialiser open, so these two read in statements.

ep_vec3 ep_get_vec3(ep_reader *in)
{
    ep_vec3 value;
    value.x = ep_get_double(in);
    value.y = ep_get_double(in);
    value.z = ep_get_double(in);
    return value;
}

ep_pose ep_get_pose(ep_reader *in)
{
    ep_pose pose;
    pose.position = ep_get_vec3(in);
    pose.velocity = ep_get_vec3(in);
    double w = ep_get_double(in);
    ep_vec3 axis = ep_get_vec3(in);
    pose.orientation = (ep_quat){w, axis.x, axis.y, axis.z};
    pose.angular_velocity = ep_get_vec3(in);
    return pose;
}

char *ep_get_text(ep_reader *in)
{
    size_t size = (size_t)ep_get_below(in, (uint64_t)in->left + 1);
    const char *bytes = size > 0 ? (const char *)ep_get_bytes(in, size - 1) : NULL;
    if (bytes == NULL) {
        return NULL;
    }
    if (memchr(bytes, '\0', size - 1) != NULL || ep_utf8_prefix(bytes, size - 1) < size - 1) {
        in->failed = true;
        return NULL;
    }
    return memcpy(ep_allocate(size), bytes, size - 1);
}
