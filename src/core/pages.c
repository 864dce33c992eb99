#include "core/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Advice on only a part would split malloc's mapping, and realloc would then have to copy it. */
void chirp_ask_huge_pages(void *memory)
{
    const size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - before, before + malloc_usable_size(memory), MADV_HUGEPAGE);
}
