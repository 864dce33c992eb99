/* A shard's list of inputs, from which a merge opens the strain again. */
#ifndef CHIRP_SINK_SHARD_INPUTS_H
#define CHIRP_SINK_SHARD_INPUTS_H

#include "h5/h5.h"

/* Each takes the output folder. The paths are stored as absolute ones; not as JSON, since a path
 * need not be UTF-8. */
chirp_status chirp_shard_inputs_write(const char *const *inputs, size_t count, const char *folder,
                                      chirp_error *err);
chirp_status chirp_shard_inputs_read(const char *folder, chirp_h5_strings *out, chirp_error *err);

#endif
