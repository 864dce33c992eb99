/* A block that outlasts the next filling of its original. */
#ifndef CHIRP_CONDITION_COPY_H
#define CHIRP_CONDITION_COPY_H

#include "chirp/condition.h"

/* Copies all but the lists of skipped time and gates. The caller frees *to, even on failure. */
chirp_status chirp_conditioned_copy(const chirp_conditioned *from, chirp_conditioned *to,
                                    chirp_error *err);

#endif
