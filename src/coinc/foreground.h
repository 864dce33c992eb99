/* The events of the strain as it is, with no slide. */
#ifndef CHIRP_COINC_FOREGROUND_H
#define CHIRP_COINC_FOREGROUND_H

#include "coinc/cluster.h"
#include "coinc/match.h"

/* Adds to `to` the coincidences among the hits from `earliest` on, and the
 * hits that fall where `rings` has only their own detector. */
chirp_status chirp_foreground_find(const chirp_ranker *ranker, const chirp_shelves *store,
                                   const chirp_rings *rings, chirp_gps earliest, chirp_clusters *to,
                                   chirp_error *err);

/* The same two, from a list for each detector. */
chirp_status chirp_foreground_meet(const chirp_ranker *ranker, const chirp_hit_list *lists,
                                   chirp_gps earliest, chirp_clusters *to, chirp_error *err);
chirp_status chirp_foreground_lone(const chirp_ranker *ranker, const chirp_hit_list *lists,
                                   const chirp_rings *rings, chirp_clusters *to, chirp_error *err);

#endif
