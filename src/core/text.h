/* Text that is printed to memory, and then kept or saved. */
#ifndef CHIRP_CORE_TEXT_H
#define CHIRP_CORE_TEXT_H

#include "chirp/error.h"

#include <stdarg.h>
#include <stdio.h>

/* Its stream points into it: do not copy it. */
typedef struct {
    FILE *to;    /* NULL once it has ended */
    char *bytes; /* with a terminator, once it has ended */
    size_t size;
} chirp_text;

/* On failure *out is all zeros. */
chirp_status chirp_text_begin(chirp_text *out, chirp_error *err);
/* Fails if anything that was printed is lost. */
chirp_status chirp_text_end(chirp_text *text, chirp_error *err);
void chirp_text_free(chirp_text *text); /* ended or not; accepts all zeros */

/* Ends it, writes it as chirp_file_write does, and frees it. */
chirp_status chirp_text_save(chirp_text *text, const char *path, chirp_error *err);

/* vsnprintf, but with '?' for each control character: a name or a file that a message quotes must
 * neither break its line nor command a terminal. */
void chirp_line_format(char *out, size_t size, const char *fmt, va_list args)
    __attribute__((format(printf, 3, 0)));

#endif
