/* The unit that a table's header gives a column. */
#ifndef CHIRP_CORE_UNITS_H
#define CHIRP_CORE_UNITS_H

/* Where the unit starts in "distance (Mpc)" or "distance_mpc", or else the end of the name. After
 * an underscore, only a unit that physicists give these columns counts. */
const char *chirp_unit_start(const char *name);

/* If the text, with or without brackets, is a unit that chirpd does not use: the one that it does.
 * Otherwise NULL. */
const char *chirp_unit_instead(const char *unit);

#endif
