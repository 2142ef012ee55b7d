#include "proto/wire/record.h"

#include "sim/math/quaternion.h"
#include "sim/orbit/conic.h"

ep_pose ep_record_pose(const ep_record *record, double gm, double seconds)
{
    ep_pose pose = record->pose;
    ep_point point = {.position = ep_add_scaled(pose.position, pose.velocity, seconds), .velocity = pose.velocity};
    if (record->motion == EP_MOTION_COASTING && gm > 0 && !ep_is_zero(pose.position)) {
        point = ep_propagate(gm, (ep_point){.position = pose.position, .velocity = pose.velocity}, seconds);
    }
    return (ep_pose){.position = point.position,
                     .velocity = point.velocity,
                     .orientation = ep_spin(ep_normalise(pose.orientation), pose.angular_velocity, seconds),
                     .angular_velocity = pose.angular_velocity};
}
