#include "gwf/gwf.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opening a pipe would wait for a writer, and take its first bytes. */
bool chirp_gwf_recognise(const char *path)
{
    struct stat info;
    const bool is_regular = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    const int descriptor = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    char start[sizeof CHIRP_GWF_SIGNATURE];
    const bool is_whole = read(descriptor, start, sizeof start) == sizeof start;
    close(descriptor);
    return is_whole && memcmp(start, CHIRP_GWF_SIGNATURE, sizeof start) == 0;
}
