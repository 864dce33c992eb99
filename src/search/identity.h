/* What makes two runs the same search: the settings that change results, and the contents of the
 * files that they name. The strain is no part of it. */
#ifndef CHIRP_SEARCH_IDENTITY_H
#define CHIRP_SEARCH_IDENTITY_H

#include "search/run.h"

#include <jansson.h>

/* An object of texts, by name. The run needs its bank. Online, the lists of segments, vetoes and
 * gates are left out. The caller releases *out, even on failure. */
chirp_status chirp_identity_make(const chirp_run *run, json_t **out, chirp_error *err);

/* Adds a digest of the time that each detector's files span `within`. */
chirp_status chirp_identity_add_files(json_t *identity, const chirp_run *run, chirp_segment within,
                                      chirp_error *err);

/* Refuses, naming the first difference, as in "WHERE was made with filter.f_low = 24, not 30".
 * A name that only one of them has, as after an upgrade, is no difference. */
chirp_status chirp_identity_check(json_t *stored, json_t *now, const char *where, chirp_error *err);

#endif
