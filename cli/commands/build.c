#include "cli/build/build.h"
#include "commands.h"

int command_build(const struct arguments *arguments)
{
    return build_all(arguments);
}
