#ifndef VERIFY_JUDGE_H
#define VERIFY_JUDGE_H

#include "process/worker.h"

/* The worker's job. The request has its defaults filled in. */
_Noreturn void vf_judge(const verify_request *request, verify_report *report);

#endif
