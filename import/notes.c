#include "import/notes.h"

#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdarg.h>
#include <stdio.h>

void ep_note(const char *format, ...)
{
    char text[512];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof text, format, values);
    va_end(values);
    ep_make_printable(text);
    (void)fprintf(stderr, "epicycle: note: %s\n", text);
}
