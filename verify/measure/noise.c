/* Tells a change from noise by the sign test, which assumes nothing about how times scatter.
 * The sides take turns, so whatever drifts cancels in each round's difference. */
#include "measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;

    return (x > y) - (x < y);
}

static double sort_for_median(double *sorted, const double *values, uint32_t count)
{
    qsort(memmove(sorted, values, count * sizeof *values), count, sizeof *values, by_value);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* How many values at each end may lie outside the median's 95% confidence interval. */
static uint32_t outliers_among(uint32_t count)
{
    double term = pow(0.5, count);
    double tail = term;

    for (uint32_t outliers = 0;; outliers++) {
        term *= (double)(count - outliers) / (outliers + 1);
        tail += term;
        if (tail > 0.025)
            return outliers;
    }
}

measure_time measure_compare(const double *before, const double *after, uint32_t rounds)
{
    double sorted[MEASURE_MOST_ROUNDS];
    uint32_t outliers = outliers_among(rounds);
    measure_time time = {.is_measured = true};

    time.before = sort_for_median(sorted, before, rounds);
    time.after = sort_for_median(sorted, after, rounds);
    for (uint32_t i = 0; i < rounds; i++)
        sorted[i] = after[i] - before[i];
    time.change = sort_for_median(sorted, sorted, rounds);
    time.noise = fmax(time.change - sorted[outliers], sorted[rounds - 1 - outliers] - time.change);
    time.is_within_noise = fabs(time.change) <= time.noise;
    return time;
}
