#include "tests/support/health.h"

#include <inttypes.h>
#include <math.h>

#include "epicycle/checkpoint.h"
#include "epicycle/query.h"
#include "sim/base/error.h"
#include "tests/support/rows.h"

static bool is_finite(ep_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static bool check_pose(ep_world *world, ep_id id, ep_error *report)
{
    ep_entity_info info;
    if (!ep_world_get_entity(world, id, NULL, &info, report)) {
        return false;
    }
    ep_quat q = info.pose.orientation;
    return (is_finite(info.pose.position) && is_finite(info.pose.velocity) && is_finite(info.pose.angular_velocity) &&
            fabs(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z - 1) < 1e-3) ||
           EP_INVALID(report, "", "entity %" PRIu64 ", %s in %s, has no sound pose: x %g, vx %g, w %g, spin %g", id,
                      ep_motion_name(info.motion), info.frame, info.pose.position.x, info.pose.velocity.x, q.w,
                      info.pose.angular_velocity.x);
}

const char *sickness_of(ep_world *world, ep_error *report)
{
    for (ep_id id = ep_world_next_entity(world, 0); id != 0; id = ep_world_next_entity(world, id)) {
        if (!check_pose(world, id, report)) {
            return report->message;
        }
    }
    ep_bytes rows = {0};
    ep_checkpoint checkpoint = ep_world_save(world, put_row, &rows);
    row_source source = {{rows.items, rows.count}};
    ep_world *copy = ep_world_restore(ep_world_definition(world), &checkpoint, get_row, &source, report);
    const char *sickness = copy != NULL ? NULL : report->message;
    ep_world_destroy(copy);
    free(rows.items);
    return sickness;
}
