/* The files that a search's inputs name, gathered without opening any strain. */
#ifndef CHIRP_SOURCE_LISTING_H
#define CHIRP_SOURCE_LISTING_H

#include "source/names.h"

typedef struct {
    char *path;
    chirp_ifo ifo;         /* "" if the input named none */
    chirp_segment claimed; /* by its cache line or name; may be empty */
    uint32_t kind;         /* a hash that files named alike, in one folder, share */
    int folder;            /* which of the folders it was found in, or -1 if it was named */
} chirp_listed_file;

/* Start from all zeros. */
typedef struct {
    chirp_listed_file *files, *folders;
    size_t count, capacity, folder_count, folder_capacity;
} chirp_listing;

/* Adds [IFO:]FILE, [IFO:]DIR or [IFO:]LIST. */
chirp_status chirp_listing_add(chirp_listing *listing, const char *text, chirp_error *err);
void chirp_listing_free(chirp_listing *listing);

#endif
