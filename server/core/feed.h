// What the server knows that one client's replica holds, and the jobs that keep it up.
//
// Definitions and facts go once, on the stream. States go in packets, as deltas against what was acknowledged.
#pragma once

#include "server/core/acquaintance.h"
#include "server/core/flow.h"
#include "server/core/session.h"

typedef struct ep_known_frame {
    uint64_t index;
    double gm;
    const char *id;
} ep_known_frame;

/// Rounds between looks at the farthest.
#define EP_LONGEST_PERIOD 32

typedef struct ep_feed {
    ep_flow flow;
    uint16_t input; ///< The last that was applied.
    bool has_input;
    uint64_t notices, handles;
    uint32_t survey, round;
    double survey_due, glimpse_due;     ///< A glimpse is a survey of the nearest alone.
    double survey_reach, glimpse_reach; ///< How far the last of each had to look.
    char surveyed_from[EP_FRAME_ID_SIZE];
    double allowance, allowed_at; ///< Bytes that may be sent, and when that was so.
    ep_acquaintance entities;
    EP_ARRAY(ep_mention) nearest;                ///< Due in every round, and first. It starts with the watched entity.
    EP_ARRAY(ep_mention) newcomers;              ///< In view and never sent, nearest first.
    size_t next_near, next_newcomer, next_other; ///< Where the last round ran out of budget.
    EP_ARRAY(const ep_known_frame *) frames;
    ep_map frames_by_id, classes;
    ep_arena arena; ///< Holds the frames.
    bool has_definition;
    uint64_t excerpt_hash;
    double excerpt_at;
} ep_feed;

// interest.c: what is in view.

/// Finds what the watch sees, if it is time to, and returns the estimated cost in seconds.
double ep_feed_survey(ep_core *core, ep_session *session, const ep_watch *watch);

// feed.c: choosing what to send.

/// Sends a round of the session's binary watch, and returns its estimated cost in seconds.
double ep_feed_round(ep_core *core, ep_session *session, const ep_watch *watch);

// reports.c: what comes back.

/// Notes the records that reports have acknowledged. That waits for the client's next round, which needs the same
/// memory: a thousand clients' is far more than a processor's cache holds.
void ep_feed_take_stock(ep_feed *feed, double now);

/// Takes in a client's report, from after its kind.
void ep_feed_hear(ep_core *core, ep_session *session, ep_reader payload);

/// The same from base64, as it comes on the stream. False if that is NULL or no report.
bool ep_take_report(ep_core *core, ep_session *session, const char *data);

// notices.c: what goes on the stream. Each charges the allowance.

/// Defines a frame, after those above it, unless the client has it.
const ep_known_frame *ep_define_frame(ep_core *core, ep_session *session, const char *id);

/// Defines every body of the system around a frame.
void ep_define_map(ep_core *core, ep_session *session, const char *id);

/// Tells the client of an entity for the first time, or of new facts about it.
void ep_introduce(ep_core *core, ep_session *session, ep_known *known);

/// Tells of each entity that is gone, or has been out of view for long enough, and forgets it.
void ep_see_off(ep_core *core, ep_session *session);

/// Sends what the client needs to predict the entity, if that has changed.
void ep_send_excerpt(ep_core *core, ep_session *session, ep_id entity);

/// Has both ends forget every entity and definition.
void ep_feed_reset(ep_core *core, ep_session *session);

/// `feed` may be NULL.
void ep_feed_free(ep_feed *feed, ep_board *board);
