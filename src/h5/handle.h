/* What the parts of src/h5 share. All but the first two functions need the lock. */
#ifndef CHIRP_H5_HANDLE_H
#define CHIRP_H5_HANDLE_H

#include "core/file.h"
#include "h5/chunks.h"
#include "h5/h5.h"

#include <hdf5.h>

/* An object that stays open, since finding it by name costs more than reading a short one. */
typedef struct {
    char name[64]; /* "" for none */
    hid_t id;
} chirp_h5_recent;

struct chirp_h5 {
    hid_t id;
    hid_t kept;              /* the dataset of chirp_h5_keep_open, or negative */
    chirp_h5_chunks *chunks; /* of that dataset, or NULL */
    chirp_h5_recent recent[4];
    size_t recent_count; /* ever */
    chirp_path path;
    chirp_status write_status; /* of the first write that failed */
    chirp_error write_error;
};

/* Around long work that needs no lock, though a caller may be holding it. */
int chirp_h5_leave_lock(void);
void chirp_h5_return_to_lock(int depth);

/* Drops an identifier of any kind. Accepts the negative result of a failed call. */
void chirp_h5_release(hid_t id);

/* Opens a group or dataset, or gives a negative result. The caller releases it. */
hid_t chirp_h5_open_object(chirp_h5 *file, const char *name);
void chirp_h5_close_recent(chirp_h5 *file);

hid_t chirp_h5_native(chirp_h5_type type);

/* Says "PATH: cannot ACTION OBJECT: " and the cause that HDF5 gave for the call just made. */
void chirp_h5_explain(const chirp_h5 *file, const char *action, const char *object,
                      chirp_error *err);

#endif
