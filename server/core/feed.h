// What the server knows that one client's replica holds, and the jobs that keep it up.
//
// Definitions and labels go once, on the stream. States go in packets, as deltas against what was acknowledged.
#pragma once

#include "server/core/flow.h"
#include "server/core/session.h"

/// An entity that is, or was just now, in the client's view.
typedef struct ep_known {
    ep_id id;
    char key[24];
    uint64_t handle; ///< 0 until the client has been told of it.
    uint64_t labels; ///< A hash of what it was told.
    uint64_t survey; ///< The last that had it in view.
    double seen_at, sent_at;
    double distance, priority;
    double share;                    ///< Of the rounds, in which it is due.
    uint64_t version, acked_version; ///< Of its records, from 1.
    ep_record sent, acked;
} ep_known;

typedef struct ep_known_frame {
    uint64_t index;
    double gm;
    const char *id;
} ep_known_frame;

typedef struct ep_feed {
    ep_flow flow;
    uint16_t input; ///< The last that was applied.
    bool has_input;
    uint64_t survey, notices, handles;
    double survey_due;
    char surveyed_from[EP_FRAME_ID_SIZE];
    double allowance, allowed_at; ///< Bytes that may be sent, and when that was so.
    EP_ARRAY(ep_known *) entities;
    EP_ARRAY(const ep_known_frame *) frames;
    ep_map entities_by_id, frames_by_id, classes;
    ep_arena arena; ///< Holds the frames.
    bool has_definition;
    uint64_t excerpt_hash;
    double excerpt_at;
} ep_feed;

// interest.c: what is in view.

/// Finds what the watch sees, if it is time to, and returns the estimated cost in seconds.
double ep_feed_survey(ep_core *core, ep_session *session, const ep_watch *watch);
/// The entity whose interior has this frame id, or 0.
ep_id ep_host_in(const char *frame);

// feed.c: choosing what to send.

/// Sends a round of the session's binary watch, and returns its estimated cost in seconds.
double ep_feed_round(ep_core *core, ep_session *session, const ep_watch *watch);

/// Takes in a client's report, from after its kind.
void ep_feed_hear(ep_core *core, ep_session *session, ep_reader payload);

// notices.c: what goes on the stream. Each charges the allowance.

ep_known *ep_feed_find(const ep_feed *feed, ep_id id);
ep_known *ep_feed_add(ep_feed *feed, ep_id id);

/// Defines a frame, after those above it, unless the client has it.
const ep_known_frame *ep_define_frame(ep_core *core, ep_session *session, const char *id);

/// Defines every body of the system around a frame.
void ep_define_map(ep_core *core, ep_session *session, const char *id);

uint64_t ep_labels_hash(const ep_entity_info *entity);
void ep_introduce(ep_core *core, ep_session *session, ep_known *known, const ep_entity_info *entity);

/// Tells of each entity that is gone, or has been out of view for long enough, and forgets it.
void ep_see_off(ep_core *core, ep_session *session);

/// Sends what the client needs to predict the entity, if that has changed.
void ep_send_excerpt(ep_core *core, ep_session *session, ep_id entity);

/// Has both ends forget every entity and definition.
void ep_feed_reset(ep_core *core, ep_session *session);

/// `feed` may be NULL.
void ep_feed_free(ep_feed *feed);
