// Assertions, which catch our own mistakes and stay on in every build. Bad input gets an `ep_error` instead.
#pragma once

#undef NDEBUG
#include <assert.h>
