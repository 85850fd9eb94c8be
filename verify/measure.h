/* Times an original and a linked pipeline on a Vulkan driver, and collects its statistics. */
#ifndef VERIFY_MEASURE_H
#define VERIFY_MEASURE_H

#include "verify.h"

enum {
    MEASURE_LEAST_ROUNDS = 6, /* fewer cannot tell a difference from noise 19 times in 20 */
    MEASURE_DEFAULT_ROUNDS = 9,
    MEASURE_MOST_ROUNDS = 256,
    MEASURE_MOST_STATISTICS = 256,
    MEASURE_NAME_SIZE = 64
};

typedef enum measure_way { MEASURE_WHOLE, MEASURE_LIBRARIES, MEASURE_WAYS } measure_way;

/* For a compute shader, the last two are many workgroups and few. */
typedef enum measure_task {
    MEASURE_CREATE,
    MEASURE_DENSE,
    MEASURE_COARSE,
    MEASURE_TASKS
} measure_task;

/* In microseconds. `change` is the median, over the rounds, of the linked side's time less the
 * original's, and `noise` the longer arm of its 95% confidence interval. */
typedef struct measure_time {
    bool is_measured, is_within_noise;
    double before, after; /* medians */
    double change, noise;
} measure_time;

typedef struct measure_statistic {
    measure_way way;
    char executable[MEASURE_NAME_SIZE], name[MEASURE_NAME_SIZE];
    bool is_given[2]; /* before and after */
    double values[2];
} measure_statistic;

typedef struct measure_facts {
    bool is_cpu, is_compute;
    bool has_libraries, has_timestamps, has_statistics;
    bool takes_mesh; /* otherwise the stages make their own vertices, for "coarse" alone */
    bool counts_samples;
    uint32_t side;                   /* of the targets, in pixels */
    uint32_t loads[MEASURE_TASKS];   /* primitives or workgroups in one draw */
    uint64_t samples[MEASURE_TASKS]; /* that one draw of the original covered */
} measure_facts;

typedef struct measure_report {
    char problem[512]; /* why the measuring ended early, or "" */
    char device[256];  /* "" if none was opened */
    uint32_t rounds;
    measure_facts facts;
    measure_time times[MEASURE_WAYS][MEASURE_TASKS];
    measure_statistic statistics[MEASURE_MOST_STATISTICS];
    uint32_t statistic_count;
} measure_report;

/* `settings.trials` is the number of rounds. The driver runs in child processes.
 * Returns NULL if memory ran out; the caller frees the report. */
measure_report *measure_pipeline(const verify_request *request);

/* From each side's time in each of `rounds` rounds, of which there are as many as allowed above. */
measure_time measure_compare(const double *before, const double *after, uint32_t rounds);

#endif
