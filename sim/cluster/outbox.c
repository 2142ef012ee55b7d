#include "sim/cluster/outbox.h"

#include "sim/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789abcdef";

typedef struct outbox_key {
    char text[EP_MAX_NAME_BYTES + 24];
} outbox_key;

/// The padding keeps a node's letters in the order of their seqs.
static outbox_key key_of(const char *node, uint64_t seq)
{
    static const uint64_t PADDING = 1000000000000000;
    outbox_key key;
    ep_format(key.text, sizeof key.text, "%s/%" PRIu64, node, PADDING + seq);
    return key;
}

ep_bytes ep_begin_letter(ep_letter_kind kind)
{
    ep_bytes letter = {0};
    ep_put_varint(&letter, kind);
    return letter;
}

void ep_post_letter(ep_world *world, const char *node, ep_bytes *letter)
{
    uint64_t seq = ep_ledger_count(world, EP_LEDGER_SENT, node) + 1;
    char *text = ep_allocate(2 * letter->count + 1);
    for (size_t i = 0; i < letter->count; i++) {
        text[2 * i] = DIGITS[letter->items[i] >> 4];
        text[2 * i + 1] = DIGITS[letter->items[i] & 15];
    }
    ep_ledger_set(world, EP_LEDGER_OUTBOX, key_of(node, seq).text, text);
    ep_ledger_set_count(world, EP_LEDGER_SENT, node, seq);
    free(text);
    free(letter->items);
    *letter = (ep_bytes){0};
}

const char *ep_letter_in_outbox(const ep_world *world, const char *node, uint64_t seq)
{
    return ep_ledger_get(world, EP_LEDGER_OUTBOX, key_of(node, seq).text);
}

uint64_t ep_last_acknowledged(const ep_world *world, const char *node)
{
    outbox_key start = key_of(node, 0);
    ep_ledger_entry first = {.key = start.text};
    size_t length = strlen(node) + 1;
    int64_t seq = 0;
    if (!ep_ledger_next(world, EP_LEDGER_OUTBOX, &first) || strlen(first.key) <= length ||
        memcmp(first.key, start.text, length) != 0) {
        return ep_ledger_count(world, EP_LEDGER_SENT, node);
    }
    // The padding's own digit comes first.
    ep_parse_integer(first.key + length + 1, &seq);
    return (uint64_t)seq - 1;
}

void ep_clear_outbox(ep_world *world, const char *node, uint64_t seq)
{
    for (uint64_t next = ep_last_acknowledged(world, node) + 1; next <= seq; next++) {
        ep_ledger_set(world, EP_LEDGER_OUTBOX, key_of(node, next).text, NULL);
    }
}

/// 16 if it is no digit.
static unsigned value_of(char digit)
{
    if (digit >= 'a' && digit <= 'f') {
        return (unsigned)(digit - 'a' + 10);
    }
    return ep_is_digit(digit) ? (unsigned)(digit - '0') : 16;
}

bool ep_open_letter(const char *text, ep_bytes *letter)
{
    for (; value_of(text[0]) < 16 && value_of(text[1]) < 16; text += 2) {
        EP_PUSH(letter, (uint8_t)(value_of(text[0]) << 4 | value_of(text[1])));
    }
    return text[0] == '\0';
}
