#include "engine/cpu/memory.h"

#include "core/pages.h"
#include "engine/backend.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_size_t taken_bytes;

size_t chirp_cpu_machine_bytes(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

void *chirp_cpu_allocate(size_t bytes)
{
    /* Long transforms stride across far more small pages than the TLB holds. */
    const size_t alignment = bytes >= CHIRP_HUGE_PAGE ? CHIRP_HUGE_PAGE : 64;
    void *memory;
    if (posix_memalign(&memory, alignment, bytes) != 0)
        return NULL;
    const size_t usable = malloc_usable_size(memory);
    const size_t taken = atomic_fetch_add(&taken_bytes, usable) + usable;
    if ((double)taken > CHIRP_MEMORY_SHARE * (double)chirp_cpu_machine_bytes()) {
        chirp_cpu_release(memory);
        return NULL;
    }
    if (alignment == CHIRP_HUGE_PAGE)
        chirp_ask_huge_pages(memory);
    return memory;
}

void chirp_cpu_release(void *memory)
{
    atomic_fetch_sub(&taken_bytes, malloc_usable_size(memory));
    free(memory);
}
