#include "sink/retention.h"

#include "chirp/log.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void chirp_delete_old_triggers(const char *folder, double age_s)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    const time_t now = time(NULL);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat info;
        if (fnmatch("*-TRIGGERS*-*-*.h5", entry->d_name, FNM_PERIOD) != 0 ||
            fstatat(dirfd(listing), entry->d_name, &info, 0) != 0 ||
            difftime(now, info.st_mtime) <= age_s)
            continue;
        if (unlinkat(dirfd(listing), entry->d_name, 0) != 0) {
            chirp_log_warn("cannot delete %s/%s: %s", folder, entry->d_name, strerror(errno));
            break;
        }
    }
    closedir(listing);
}
