#include "server/cli/offline_script.h"

#include "server/cli/progress.h"
#include "server/rpc/script_queries.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/world/changes.h"

#include <stdio.h>

static void log_to_stream(void *stream, const char *line)
{
    ep_end_progress();
    (void)fflush(stdout);
    (void)fprintf(stream, "%s\n", line);
}

ep_scripting *ep_open_offline_script(ep_world *world, ep_recorder *recorder)
{
    return ep_scripting_create(&(ep_scripting_settings){
        .reach = ep_script_reach_of(world, recorder), .log = log_to_stream, .log_context = stderr});
}

bool ep_check_start(const ep_world *world, ep_error *error)
{
    size_t count;
    const ep_event *events = ep_world_peek_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == EP_EVENT_SCRIPT_FAILED && ep_text_after(events[i].name, "start") != NULL) {
            return EP_FAIL(error, EP_SCRIPT_FAILED, "script", "%s", events[i].error.message);
        }
    }
    return true;
}
