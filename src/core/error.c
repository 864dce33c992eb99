#include "chirp/error.h"
#include "core/text.h"

#include <stdarg.h>

void chirp_error_set(chirp_error *err, const char *fmt, ...)
{
    chirp_error next;
    va_list args;
    va_start(args, fmt);
    chirp_line_format(next.message, sizeof next.message, fmt, args);
    va_end(args);
    *err = next;
}
