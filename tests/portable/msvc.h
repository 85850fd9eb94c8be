/* Comes first in each file that clang compiles in MSVC mode. Microsoft's headers cannot be had on
 * Linux, so mingw-w64's stand in, and they need to see GCC. The code that follows does not, and
 * may not use what Microsoft's C lacks. */
#define __USE_MINGW_ANSI_STDIO 0
#define _UCRT

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef __GNUC__
#undef __MINGW32__
#undef __forceinline
#pragma GCC poison __attribute__ __builtin_clz __builtin_ctz __builtin_ctzll __builtin_popcount
#pragma GCC poison __int128 __typeof__ _Atomic max_align_t

/* What Microsoft's run-time library would define. */
#pragma comment(linker, "/alternatename:__chkstk=___chkstk_ms")
__declspec(selectany) int _fltused = 1;
