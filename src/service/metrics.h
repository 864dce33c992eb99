/* /metrics: the numbers of /status in Prometheus's text format. */
#ifndef CHIRP_SERVICE_METRICS_H
#define CHIRP_SERVICE_METRICS_H

#include <jansson.h>
#include <stdio.h>

void chirp_metrics_print(json_t *status, FILE *to);

#endif
