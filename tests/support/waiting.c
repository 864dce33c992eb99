#include "support/waiting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int test_count_in_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *whole = NULL;
    size_t size = 0;
    int count = 0;
    if (getdelim(&whole, &size, '\0', file) > 0)
        for (const char *at = whole; (at = strstr(at, text)); at++)
            count++;
    free(whole);
    fclose(file);
    return count;
}

bool test_has_ended(const char *pid_file)
{
    const long pid = strtol(test_read_text(pid_file), NULL, 10);
    assert_true(pid > 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/status", pid);
    return test_count_in_file(path, "State:") == test_count_in_file(path, "(zombie)");
}
