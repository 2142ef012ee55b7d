#include "server/cli/offline_script.h"

#include "server/cli/progress.h"
#include "server/rpc/script_queries.h"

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
