/* Clustering over templates: keeps the events that outrank all others within a window either side.
 * The result does not depend on the order in which events are added, or on how they are batched. */
#ifndef CHIRP_COINC_CLUSTER_H
#define CHIRP_COINC_CLUSTER_H

#include "coinc/event.h"

typedef struct chirp_clusters chirp_clusters; /* one thread at a time may use it */

/* `window` is positive. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_clusters_create(chirp_gps window, chirp_clusters **out, chirp_error *err);
void chirp_clusters_free(chirp_clusters *clusters); /* accepts NULL */

/* Promises that no event before `horizon` will be added from now on. Appends to `out` the winners
 * that this makes final, and forgets what can no longer matter. Call it before the first add and
 * after a gap: memory goes with the time from the horizon to the latest event. */
chirp_status chirp_clusters_advance(chirp_clusters *clusters, chirp_gps horizon, chirp_events *out,
                                    chirp_error *err);

chirp_status chirp_clusters_add(chirp_clusters *clusters, const chirp_event *event,
                                chirp_error *err);

/* Empty clusters for another thread to add to, which the caller frees. Merging them back is like
 * adding all their events, but quicker. */
chirp_status chirp_clusters_fork(const chirp_clusters *clusters, chirp_clusters **out,
                                 chirp_error *err);
chirp_status chirp_clusters_merge(chirp_clusters *clusters, const chirp_clusters *fork,
                                  chirp_error *err);

/* Appends the winners so far, final or not. No event is ever handed out twice. */
chirp_status chirp_clusters_take(chirp_clusters *clusters, chirp_events *out, chirp_error *err);

/* Appends what chirp_clusters_take would, but does not count them as handed out. */
chirp_status chirp_clusters_peek(const chirp_clusters *clusters, chirp_events *out,
                                 chirp_error *err);

#endif
