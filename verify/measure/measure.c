#include "session.h"

#include <stdio.h>
#include <stdlib.h>

struct run {
    verify_request request;
    verify_report outcome;
    struct vf_session session;
};

static bool run_job(struct run *run, vf_job *job)
{
    measure_report *report = &run->session.report;

    vf_run_isolated(job, &run->request, &run->outcome, &run->session, sizeof run->session);
    if (*run->outcome.device)
        snprintf(report->device, sizeof report->device, "%s", run->outcome.device);
    if (run->outcome.verdict != VERIFY_SAME)
        snprintf(report->problem, sizeof report->problem, "%s", run->outcome.reason);
    return run->outcome.verdict == VERIFY_SAME;
}

static bool time_creations(struct run *run)
{
    struct vf_session *s = &run->session;

    for (s->way = MEASURE_WHOLE; s->way < vf_way_count(&s->report.facts); s->way++) {
        double(*times)[MEASURE_MOST_ROUNDS] = s->times[s->way][MEASURE_CREATE];

        for (s->round = 0; s->round < s->report.rounds; s->round++) {
            for (uint32_t turn = 0; turn < 2; turn++) {
                s->side = vf_side_in_turn(s->round, turn);
                if (!run_job(run, vf_time_creation))
                    return false;
            }
        }
        s->report.times[s->way][MEASURE_CREATE] =
            measure_compare(times[VF_ORIGINAL], times[VF_LINKED], s->report.rounds);
    }
    return true;
}

measure_report *measure_pipeline(const verify_request *request)
{
    struct run *run = calloc(1, sizeof *run);
    measure_report *report = run ? malloc(sizeof *report) : NULL;
    uint32_t rounds = request->settings.trials ? request->settings.trials : MEASURE_DEFAULT_ROUNDS;

    if (report) {
        run->request = *request;
        run->session.report.rounds =
            vf_max(MEASURE_LEAST_ROUNDS, vf_min(rounds, MEASURE_MOST_ROUNDS));
        if (run_job(run, vf_survey) && time_creations(run) &&
            run->session.report.facts.has_timestamps)
            run_job(run, vf_time_draws);
        *report = run->session.report;
    }
    free(run);
    return report;
}
