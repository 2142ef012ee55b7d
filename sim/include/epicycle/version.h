// The version of these headers. The build reads it from here.
#pragma once

#define EP_VERSION "0.2.0"
