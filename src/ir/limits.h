/* Past any of these a module is refused with SPVLINK_ERROR_LIMIT. */
#ifndef SL_LIMITS_H
#define SL_LIMITS_H

enum {
    SL_MAX_MODULE_WORDS = 1 << 24, /* 64 MiB */
    SL_MAX_ID_BOUND = 4194303,
    SL_MAX_TYPE_DEPTH = 64,
    SL_MAX_CONSTRUCT_DEPTH = 1023,
    SL_MAX_CALL_DEPTH = 256,
    SL_MAX_LOCATIONS = 1024,          /* every location is below this */
    SL_MAX_INTERFACE_VARIABLES = 1024 /* a stage's inputs, or its outputs */
};

#endif
