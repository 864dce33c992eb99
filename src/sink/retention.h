/* Deleting old trigger files. */
#ifndef CHIRP_SINK_RETENTION_H
#define CHIRP_SINK_RETENTION_H

/* Deletes the folder's trigger files that were written more than age_s ago. One that cannot be
 * deleted is logged. The clock decides, so a frame with a wrong GPS time deletes nothing. */
void chirp_delete_old_triggers(const char *folder, double age_s);

#endif
