#include "proto/wire/record.h"

#include "sim/math/quaternion.h"
#include "sim/orbit/conic.h"

ep_pose ep_record_pose(const ep_record *record, double gm, double seconds)
{
    ep_pose pose = record->pose;
    ep_point point = {ep_add_scaled(pose.position, pose.velocity, seconds), pose.velocity};
    if (record->motion == EP_MOTION_COASTING && gm > 0 && !ep_is_zero(pose.position)) {
        point = ep_propagate(gm, (ep_point){pose.position, pose.velocity}, seconds);
    }
    return (ep_pose){point.position, point.velocity,
                     ep_spin(ep_normalise(pose.orientation), pose.angular_velocity, seconds), pose.angular_velocity};
}
