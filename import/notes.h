// Notes to the user.
#pragma once

/// Tells the user, on standard error, of something that does not stop the import.
__attribute__((format(printf, 1, 2))) void ep_note(const char *format, ...);
