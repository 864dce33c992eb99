/* What a search of files takes over: from earlier runs in its folder, or from shards. */
#ifndef CHIRP_SEARCH_FILES_RESUME_H
#define CHIRP_SEARCH_FILES_RESUME_H

#include "search/run.h"
#include "sink/chunk.h"

/* Reads the records of the folder and of the shards. If they have the bank that the run would
 * otherwise have to place, it gives the run that. */
chirp_status chirp_resume_open(chirp_run *run, chirp_error *err);

/* Once the run has its bank and stride: finds its chunks and those of them that are stored, and
 * refuses what is stored if that is of another search. It writes nothing. */
chirp_status chirp_resume_check(chirp_run *run, chirp_error *err);

/* Removes all that an earlier run left of what is still to do. */
chirp_status chirp_resume_clear(const chirp_run *run, chirp_error *err);

/* Where one of the portion's chunks is, or will be, stored. */
chirp_chunk_file chirp_resume_chunk(const chirp_run *run, size_t index);

#endif
