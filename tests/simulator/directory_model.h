// A cluster's directory in memory. It answers exchanges as server/io/directory.sql does, and can be made faulty.
#pragma once

#include <cjson/cJSON.h>
#include <stdint.h>

#include "sim/base/memory.h"

enum {
    MODEL_NODES = 3,
    MODEL_REGIONS = 3,
    THE_LOG = MODEL_NODES
};

typedef enum planted_fault {
    NO_FAULT,
    /// A letter that comes again is given the next seq, which is as if the destination did not check that.
    SEQ_UNCHECKED,
    /// A letter counts as acknowledged once it is posted, so the source clears its outbox then.
    CLEARED_WHEN_POSTED,
} planted_fault;

typedef struct mailbox {
    EP_ARRAY(char *) letters; ///< By seq, from 1. One that is not there is NULL.
    uint64_t acknowledged;
} mailbox;

typedef struct directory_model {
    planted_fault fault;
    mailbox boxes[MODEL_NODES][MODEL_NODES]; ///< By source and destination.
    mailbox log;
    uint64_t notices[MODEL_NODES]; ///< That each has put in the log.
    const char *regions[MODEL_REGIONS];
    int hosts[MODEL_REGIONS];
    int tick_hz;
    double tick, since, rate;
} directory_model;

extern const char *const MODEL_NAMES[MODEL_NODES + 1];

/// The text of the answer, for the caller to free.
char *model_exchange(directory_model *model, double now, const char *request);
/// Loses every letter between nodes that it holds.
void model_lose_mail(directory_model *model);
void model_free(directory_model *model);
