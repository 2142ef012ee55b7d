// A client's copy of what it can see, kept up by a binary watch. It holds still between polls, so all that one of the
// game's frames asks of it agrees.
#pragma once

#include "epicycle/limits.h"
#include "epicycle/types.h"

typedef struct ep_replica ep_replica;

typedef struct ep_sighting {
    char frame[EP_FRAME_ID_SIZE];
    ep_motion motion;
    ep_pose pose;
    uint64_t reserved[4]; ///< Room for the members of later versions.
} ep_sighting;

/// The world time that poses are given for. It runs smoothly, a tenth of a second behind the newest snapshot.
EP_API double ep_replica_time(const ep_replica *replica);

/// Seconds, as the server measures it.
EP_API double ep_replica_round_trip(const ep_replica *replica);

/// Fills `ids` with up to `capacity` of the entities in view, and returns how many there are.
EP_API size_t ep_replica_entities(const ep_replica *replica, ep_id *ids, size_t capacity);

/// An entity's record without its motion, as JSON, or NULL. It lasts until the next poll.
EP_API const char *ep_replica_facts(const ep_replica *replica, ep_id entity);

/// An entity in its own frame if `frame` is NULL, or else in the known frame with that id. False if either is unknown.
EP_API bool ep_replica_get(const ep_replica *replica, ep_id entity, const char *frame, ep_sighting *sighting);

/// The pose of one of a hull's moving parts, in the hull's own axes. False if either is unknown.
EP_API bool ep_replica_part(const ep_replica *replica, ep_id hull, const char *part, ep_pose *pose);

/// The column-major matrix from the axes of a sighting, or of any pose in a known frame, to those of a camera. It is
/// worked out in doubles, so that the floats are precise near the camera wherever that is.
EP_API bool ep_replica_matrix(const ep_replica *replica, const ep_sighting *object, const ep_sighting *camera,
                              float matrix[16]);

typedef struct ep_shot_sighting {
    ep_id id;
    ep_id shooter;      ///< 0 if it is hidden.
    const char *weapon; ///< It lasts until the next poll.
    ep_sighting where;  ///< The shot, or the start of a beam, with its frame's axes.
    bool is_beam;
    ep_vec3 end;          ///< Of a beam, in the same frame.
    uint64_t reserved[4]; ///< Room for the members of later versions.
} ep_shot_sighting;

/// Fills `shots` with up to `capacity` of those that are in flight at the time shown, and returns how many there are.
/// A beam is among them for a tenth of a second.
EP_API size_t ep_replica_shots(const ep_replica *replica, ep_shot_sighting *shots, size_t capacity);

/// The whole of one entity's controls. It is rounded, numbered, and repeated until the server has it.
typedef struct ep_input {
    ep_id entity;
    bool walks;   ///< Then it is a `character.control`. Otherwise it is an `entity.control`.
    ep_vec3 move; ///< Or the thrust.
    ep_vec3 torque;
    bool run, jump;
    bool turns; ///< Whether the two angles are given.
    double yaw_deg, pitch_deg;
    /// A bit for each of the entity's weapons, which fires for as long as it is set. For a character in a seat that
    /// has turrets, the bits are those of the turrets.
    uint32_t triggers;
    float aim[3];         ///< In the entity's axes, or zeros for the way that each weapon points.
    double seen_at;       ///< The world time that the screen shows. If it is 0, `ep_replica_time` is used.
    uint64_t reserved[1]; ///< Zeros: room for the members of later versions.
} ep_input;

EP_API void ep_replica_input(ep_replica *replica, const ep_input *input);

/// Where the watched entity, or a ship that it is aboard, will be when an input that is given now takes effect. It
/// runs the server's own rules on the inputs that are still on their way. It needs a watch with `predict`.
EP_API bool ep_replica_predict(ep_replica *replica, ep_id entity, ep_sighting *sighting);

/// Metres by which the last reconciliation moved what is predicted: how wrong the prediction had been.
EP_API double ep_replica_correction(const ep_replica *replica);
