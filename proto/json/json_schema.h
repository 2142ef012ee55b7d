// The JSON Schema of a world file, for editors. It is made from the tables that the decoder follows.
#pragma once

/// Draft 7, as indented text for the caller to free.
char *ep_world_json_schema(void);
