/* The memory that the CPU workers of all the process's engines share. */
#ifndef CHIRP_ENGINE_CPU_MEMORY_H
#define CHIRP_ENGINE_CPU_MEMORY_H

#include <stddef.h>

size_t chirp_cpu_machine_bytes(void);

/* Memory aligned for any vector. NULL if there is none, or if more than CHIRP_MEMORY_SHARE of the
 * machine's would then be taken: the kernel would promise it, and kill the process later. */
void *chirp_cpu_allocate(size_t bytes);
void chirp_cpu_release(void *memory); /* accepts NULL */

#endif
