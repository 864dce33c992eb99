#include "report/poisson.h"

#include <math.h>

static double exact_quantile(double mean, double probability)
{
    double count = floor(fmax(0, mean - 7 * sqrt(mean))); /* fewer are too rare to matter */
    double term = exp(count * log(mean) - mean - lgamma(count + 1)), sum = term;
    while (sum < probability && term > 0) {
        term *= mean / ++count;
        sum += term;
    }
    return count;
}

double chirp_poisson_quantile(double mean, double probability)
{
    const double most = 1e4;
    if (mean <= most)
        return exact_quantile(mean, probability);
    return mean + (exact_quantile(most, probability) - most) * sqrt(mean / most);
}
