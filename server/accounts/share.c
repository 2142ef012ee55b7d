#include "server/accounts/share.h"

#include "sim/base/assert.h"
#include "sim/base/memory.h"
#include "sim/base/text.h"

#include <math.h>

double ep_bucket_level(const ep_bucket *bucket, double rate, double now)
{
    return fmax(bucket->level - (now - bucket->measured_at) * rate, 0);
}

void ep_bucket_add(ep_bucket *bucket, double rate, double now, double amount)
{
    *bucket = (ep_bucket){.level = ep_bucket_level(bucket, rate, now) + amount, .measured_at = now};
}

bool ep_bucket_admit(ep_bucket *bucket, double rate, double size, double now, double amount)
{
    bool fits = ep_bucket_level(bucket, rate, now) + amount <= size;
    if (fits) {
        ep_bucket_add(bucket, rate, now, amount);
    }
    return fits;
}

ep_share *ep_share_take(ep_shares *shares, const char *key)
{
    ep_share *share = key != NULL ? ep_map_get(&shares->by_key, key) : NULL;
    if (share == NULL) {
        share = EP_NEW(ep_share);
        share->key = ep_text_copy(key);
        ep_list_add(&shares->all, &share->link);
        if (key != NULL) {
            ep_map_add(&shares->by_key, share->key, share);
        }
    }
    share->holders++;
    return share;
}

static void forget(ep_shares *shares, ep_share *share)
{
    if (share->key != NULL) {
        ep_map_remove(&shares->by_key, share->key);
    }
    ep_list_remove(&shares->all, &share->link);
    free(share->key);
    free(share);
}

void ep_share_release(ep_shares *shares, ep_share *share)
{
    assert(share->holders > 0);
    if (--share->holders == 0) {
        assert(share->output_bytes == 0 && share->mailed_bytes == 0 && share->strangers + share->guests == 0);
        if (share->key == NULL) {
            forget(shares, share);
        }
    }
}

static bool has_drained(const ep_share *share, double now)
{
    return ep_bucket_level(&share->replay_work, EP_OWN_REPLAY_SHARE, now) == 0 &&
           ep_bucket_level(&share->work, EP_WORK_SHARE, now) == 0 &&
           ep_bucket_level(&share->requests, EP_MAX_REQUESTS_PER_SECOND, now) == 0 &&
           ep_bucket_level(&share->messages, EP_MESSAGE_BYTES_PER_SECOND, now) == 0;
}

void ep_shares_sweep(ep_shares *shares, double now)
{
    for (ep_link *link = shares->all.first; link != NULL;) {
        ep_share *share = EP_CONTAINER(link, ep_share, link);
        link = link->next;
        if (share->holders == 0 && has_drained(share, now)) {
            forget(shares, share);
        }
    }
}

void ep_shares_free(ep_shares *shares)
{
    ep_shares_sweep(shares, INFINITY);
    assert(shares->all.first == NULL);
    ep_map_free(&shares->by_key);
}

void ep_share_charge(ep_share *share, double now, double seconds)
{
    ep_bucket_add(&share->work, EP_WORK_SHARE, now, seconds);
}

double ep_share_clear_at(const ep_share *share, double debt)
{
    return share->work.level > debt ? share->work.measured_at + (share->work.level - debt) / EP_WORK_SHARE : -INFINITY;
}
