#ifndef CHIRP_CLI_EXHAUSTION_H
#define CHIRP_CLI_EXHAUSTION_H

/* FFTW aborts when memory runs out, and HDF5 may crash. From this call on, the program then exits
 * as for any other failure. */
void cli_catch_exhaustion(void);

#endif
