/* Huge pages. Large arrays are then touched for the first time, and strided across, far quicker. */
#ifndef CHIRP_CORE_PAGES_H
#define CHIRP_CORE_PAGES_H

enum { CHIRP_HUGE_PAGE = 2 << 20 };

/* Asks for them under memory from malloc or its kin. The kernel may decline. */
void chirp_ask_huge_pages(void *memory);

#endif
