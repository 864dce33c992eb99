/* Counting statistics. */
#ifndef CHIRP_REPORT_POISSON_H
#define CHIRP_REPORT_POISSON_H

/* The least count whose cumulative probability reaches `probability`, which is inside 0 to 1. Above
 * a mean of 10^4 it is scaled from that mean's, which is good to 0.02%. */
double chirp_poisson_quantile(double mean, double probability);

#endif
