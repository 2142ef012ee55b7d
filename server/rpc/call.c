#include "server/rpc/call.h"

const ep_schema ep_no_params = {0};
