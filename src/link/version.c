#include <spvlink/spvlink.h>

const char *spvlink_version(void)
{
    return SPVLINK_VERSION;
}
