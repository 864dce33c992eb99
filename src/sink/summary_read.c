#include "sink/summary_read.h"

#include "chirp/log.h"
#include "core/hd.h"
#include "sink/folder.h"
#include "sink/summary.h"

#include <unistd.h>

static chirp_status read_file(const char *path, json_t **out, chirp_error *err)
{
    json_error_t cause;
    json_int_t format = 0;
    *out = json_load_file(path, 0, &cause);
    if (!*out ||
        json_unpack_ex(*out, &cause, 0, "{s?I s{}}", "format_version", &format, "analysed") != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, cause.text);
    if (format > CHIRP_OUTPUT_FORMAT)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s has a format that needs a later chirpd", path);
    return CHIRP_OK;
}

static chirp_status add_history(const char *path, json_t *summary, chirp_error *err)
{
    static const char *const kinds[] = {"analysed", "skipped", "gates"};
    json_t *earlier, *list;
    const char *detector;
    chirp_status status = read_file(path, &earlier, err);
    for (size_t i = 0; i < CHIRP_COUNT(kinds) && status == CHIRP_OK; i++) {
        json_t *lists = json_object_get(earlier, kinds[i]);
        json_object_foreach(lists, detector, list)
        {
            if (json_array_extend(json_object_get(json_object_get(summary, kinds[i]), detector),
                                  list) != 0)
                status = chirp_fail(err, CHIRP_ERR_INPUT, "%s: cannot add %s.%s to the summary",
                                    path, kinds[i], detector);
        }
    }
    json_decref(earlier);
    return status;
}

chirp_status chirp_summary_read(const char *folder, json_t **out, chirp_error *err)
{
    chirp_path path, history;
    *out = NULL;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_SUMMARY, &path, err));
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_HISTORY, &history, err));
    if (access(path.text, F_OK) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s is not the output folder of a run: it has no %s", folder,
                          chirp_path_name(path.text));
    CHIRP_TRY(read_file(path.text, out, err));
    for (json_int_t i = 1; i <= json_integer_value(json_object_get(*out, "history")); i++) {
        CHIRP_TRY(chirp_path_format(&path, err, CHIRP_HISTORY_PATH, history.text, (int64_t)i));
        if (access(path.text, F_OK) == 0)
            CHIRP_TRY(add_history(path.text, *out, err));
        else
            chirp_log_warn("%s is missing, so its time and gates are left out", path.text);
    }
    return CHIRP_OK;
}
