#include "chirp/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void chirp_error_set(chirp_error *err, const char *fmt, ...)
{
    chirp_error next;
    va_list args;
    va_start(args, fmt);
    vsnprintf(next.message, sizeof next.message, fmt, args);
    va_end(args);
    /* What is quoted from a file must neither break the line nor command a terminal. */
    for (char *c = next.message; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    *err = next;
}
