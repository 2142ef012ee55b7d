// The narrow phase of shots and rays: the first thing that a line meets.
//
// The line is taken into the axes of each thing that it comes near, at the times when it does. So only their relative
// motion counts, however fast both go.
#pragma once

#include "sim/state/hitboxes.h"
#include "sim/state/state.h"

typedef bool ep_hitbox_filter(const void *context, const ep_hitboxes *set, const ep_hitbox *box);

typedef struct ep_sweep_rules {
    ep_id ignored;
    bool spares_crew;           ///< Pass through what is aboard `ignored` too, but for hulls on its outside.
    bool skips_own_ground;      ///< That of the sphere's own body.
    double overlap;             ///< Metres behind its start at which a wall still stops it.
    ep_hitbox_filter *is_solid; ///< May be NULL.
    const void *context;
    /// The hull that the line starts in, or 0, and the same line in that one's axes. Far from its star a sphere's
    /// coordinates are too coarse for a cabin.
    ep_id host;
    const ep_timed_line *aboard;
} ep_sweep_rules;

typedef struct ep_strike {
    double fraction; ///< Of the line, or infinity if it meets nothing.
    ep_id victim;    ///< 0 for the ground.
    ep_body *ground;
    const char *part; ///< The name of the door or the moving part, or NULL.
    /// In the victim's axes, or the body's fixed ones. The velocity is the line's against the victim, or a ray's is
    /// zero.
    ep_vec3 point, normal, velocity;
    size_t index; ///< Of its hitbox or its ground.

    /// If it meets nothing: the smallest hull that has its end in its volume, or 0.
    ep_id volume;
    double volume_extent;
} ep_strike;

/// The line is in the frame of the set's sphere. Of two things that it meets at once, the older is struck.
ep_strike ep_sweep_hitboxes(ep_hitboxes *set, const ep_timed_line *line, const ep_sweep_rules *rules);

/// The strike's normal in the sphere's frame.
ep_vec3 ep_outer_normal(const ep_hitboxes *set, const ep_strike *strike, double ago);
