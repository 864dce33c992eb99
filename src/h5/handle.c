#include "h5/handle.h"

#include "core/hd.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int lock_depth;

/* Also silences HDF5's error stack, which is a setting of each thread. */
void chirp_h5_lock(void)
{
    if (lock_depth++ > 0)
        return;
    pthread_mutex_lock(&library_lock);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void chirp_h5_unlock(void)
{
    if (--lock_depth > 0)
        return;
    H5Eclear2(H5E_DEFAULT); /* a thread that ends would leak what is left on its stack */
    pthread_mutex_unlock(&library_lock);
}

int chirp_h5_leave_lock(void)
{
    const int depth = lock_depth;
    while (lock_depth > 0)
        chirp_h5_unlock();
    return depth;
}

void chirp_h5_return_to_lock(int depth)
{
    while (lock_depth < depth)
        chirp_h5_lock();
}

void chirp_h5_release(hid_t id)
{
    if (id >= 0)
        H5Idec_ref(id);
}

static void close_recent(chirp_h5_recent *recent)
{
    if (recent->name[0])
        chirp_h5_release(recent->id);
    recent->name[0] = '\0';
}

void chirp_h5_close_recent(chirp_h5 *file)
{
    for (size_t i = 0; i < CHIRP_COUNT(file->recent); i++)
        close_recent(&file->recent[i]);
}

hid_t chirp_h5_open_object(chirp_h5 *file, const char *name)
{
    for (size_t i = 0; i < CHIRP_COUNT(file->recent) && name[0]; i++)
        if (strcmp(file->recent[i].name, name) == 0) {
            H5Iinc_ref(file->recent[i].id);
            return file->recent[i].id;
        }
    const hid_t id = H5Oopen(file->id, name, H5P_DEFAULT);
    chirp_h5_recent *oldest = &file->recent[file->recent_count % CHIRP_COUNT(file->recent)];
    if (id >= 0 && strlen(name) < sizeof oldest->name) {
        close_recent(oldest);
        memcpy(oldest->name, name, strlen(name) + 1);
        H5Iinc_ref(oldest->id = id);
        file->recent_count++;
    }
    return id;
}

hid_t chirp_h5_native(chirp_h5_type type)
{
    const hid_t types[] = {[CHIRP_H5_F32] = H5T_NATIVE_FLOAT,
                           [CHIRP_H5_F64] = H5T_NATIVE_DOUBLE,
                           [CHIRP_H5_U32] = H5T_NATIVE_UINT32,
                           [CHIRP_H5_I64] = H5T_NATIVE_INT64};
    return types[type];
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *cause)
{
    if (entry->min_num == H5E_TRUNCATED)
        chirp_error_set(cause, "it is truncated");
    else if (entry->min_num == H5E_NOTHDF5)
        chirp_error_set(cause, "it is not an HDF5 file");
    else if (depth == 0 && entry->desc)
        chirp_error_set(cause, "%.*s", (int)strcspn(entry->desc, "\n"), entry->desc);
    return 0;
}

void chirp_h5_explain(const chirp_h5 *file, const char *action, const char *object,
                      chirp_error *err)
{
    chirp_error cause = {"HDF5 gave no cause"};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    chirp_error_set(err, "%s: cannot %s %s: %s", file->path.text, action, object, cause.message);
}

/* Opening a pipe would wait for a writer, with the lock held. */
static chirp_status check_readable(const char *path, chirp_error *err)
{
    struct stat info;
    if (stat(path, &info) != 0 || access(path, R_OK) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: not a regular file", path);
    if (info.st_size == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: the file is empty", path);
    return CHIRP_OK;
}

bool chirp_h5_recognise(const char *path)
{
    chirp_error ignored;
    if (check_readable(path, &ignored) != CHIRP_OK)
        return false;
    chirp_h5_lock();
    const bool recognised = H5Fis_hdf5(path) > 0;
    chirp_h5_unlock();
    return recognised;
}

static chirp_status open_for_reading(chirp_h5 *file, chirp_error *err)
{
    CHIRP_TRY(check_readable(file->path.text, err));
    file->id = H5Fopen(file->path.text, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file->id >= 0)
        return CHIRP_OK;
    chirp_h5_explain(file, "open", "the file", err);
    return CHIRP_ERR_INPUT;
}

/* The file is built in memory, because HDF5 cannot close one safely once the disk is full. */
static chirp_status open_for_writing(chirp_h5 *file, chirp_error *err)
{
    enum { GROWTH_BYTES = 1 << 16 }; /* each step is cleared, however little of it is used */
    chirp_path label;
    CHIRP_TRY(chirp_file_temporary(file->path.text, &label, err));
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, GROWTH_BYTES, false);
    file->id = H5Fcreate(label.text, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    if (file->id < 0)
        chirp_h5_explain(file, "create", "the file", err);
    chirp_h5_release(access);
    return file->id >= 0 ? CHIRP_OK : CHIRP_ERR_IO;
}

static chirp_status new_handle(const char *path, chirp_status (*start)(chirp_h5 *, chirp_error *),
                               chirp_h5 **out, chirp_error *err)
{
    *out = NULL;
    chirp_h5 *file = calloc(1, sizeof *file);
    if (!file)
        return chirp_fail_memory(err, path);
    file->kept = H5I_INVALID_HID;
    chirp_status status = chirp_path_format(&file->path, err, "%s", path);
    if (status == CHIRP_OK) {
        chirp_h5_lock();
        status = start(file, err);
        chirp_h5_unlock();
    }
    if (status == CHIRP_OK)
        *out = file;
    else
        free(file);
    return status;
}

chirp_status chirp_h5_open(const char *path, chirp_h5 **out, chirp_error *err)
{
    return new_handle(path, open_for_reading, out, err);
}

chirp_status chirp_h5_create(const char *path, chirp_h5 **out, chirp_error *err)
{
    return new_handle(path, open_for_writing, out, err);
}

static chirp_status copy_image(const chirp_h5 *file, void **bytes, ssize_t *size, chirp_error *err)
{
    *size = H5Fflush(file->id, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(file->id, NULL, 0);
    if (*size > 0 && !(*bytes = malloc(*size)))
        return chirp_fail_memory(err, file->path.text);
    if (*size > 0 && H5Fget_file_image(file->id, *bytes, *size) == *size)
        return CHIRP_OK;
    chirp_h5_explain(file, "finish", "the file", err);
    return CHIRP_ERR_IO;
}

chirp_status chirp_h5_image(chirp_h5 *file, void **bytes, size_t *size, chirp_error *err)
{
    *bytes = NULL;
    *size = 0;
    if (file->write_status != CHIRP_OK)
        return chirp_fail(err, file->write_status, "%s", file->write_error.message);
    ssize_t length;
    chirp_h5_lock();
    const chirp_status status = copy_image(file, bytes, &length, err);
    chirp_h5_unlock();
    *size = (size_t)length;
    return status;
}

chirp_status chirp_h5_commit(chirp_h5 *file, chirp_error *err)
{
    void *bytes;
    size_t size;
    chirp_status status = chirp_h5_image(file, &bytes, &size, err);
    if (status == CHIRP_OK)
        status = chirp_file_write(file->path.text, bytes, size, err);
    free(bytes);
    return status;
}

void chirp_h5_close(chirp_h5 *file)
{
    if (!file)
        return;
    chirp_h5_lock();
    chirp_h5_chunks_free(file->chunks);
    chirp_h5_close_recent(file);
    chirp_h5_release(file->kept);
    H5Fclose(file->id);
    chirp_h5_unlock();
    free(file);
}
