/* Cleaning up when the process is asked to end, but never in the middle of a held step. */
#include "native.h"

#include <stdlib.h>

static void (*_Atomic cleaner)(void);
static atomic_ulong owner; /* a forked child must leave its parent's files alone */
static atomic_uint holders;
static atomic_bool is_ending;

void os_on_interrupt(void (*clean_up)(void))
{
    owner = os_process_id();
    cleaner = clean_up;
    os_catch_interrupts();
}

static _Noreturn void wait_for_the_end(void)
{
    for (;;)
        os_pause_briefly();
}

void os_hold_signals(bool hold)
{
    if (!hold) {
        holders--;
        os_block_interrupts(false);
        return;
    }
    os_block_interrupts(true);
    holders++;
    if (is_ending) {
        holders--;
        wait_for_the_end();
    }
}

void os_wind_down(void)
{
    if (owner != os_process_id())
        return;
    if (atomic_exchange(&is_ending, true))
        wait_for_the_end();
    while (holders)
        os_pause_briefly();
    cleaner();
}

void os_abandon(int status)
{
    os_block_interrupts(true);
    os_wind_down();
    _Exit(status);
}
