// Forced into every Luau source file. It removes the three ways in which a script's results depend
// on the platform: the C maths library, casts of large numbers, and addresses. It also makes the
// time limit as cheap in a page as on the desktop.
#pragma once

// These come first, so that the renaming below cannot reach their declarations.
#include <cmath>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

// 1. Maths. src/vm/math.rs defines these. Luau calls them from `^`, the `math` and `vector`
// libraries, fast calls and constant folding.
#define FLOPTLE_MATH(name, ...) \
    extern "C" double floptle_luau_##name(__VA_ARGS__); \
    namespace std { using ::floptle_luau_##name; }

FLOPTLE_MATH(acos, double)
FLOPTLE_MATH(asin, double)
FLOPTLE_MATH(atan, double)
FLOPTLE_MATH(atan2, double, double)
FLOPTLE_MATH(cos, double)
FLOPTLE_MATH(cosh, double)
FLOPTLE_MATH(exp, double)
FLOPTLE_MATH(log, double)
FLOPTLE_MATH(log10, double)
FLOPTLE_MATH(log2, double)
FLOPTLE_MATH(pow, double, double)
FLOPTLE_MATH(sin, double)
FLOPTLE_MATH(sinh, double)
FLOPTLE_MATH(tan, double)
FLOPTLE_MATH(tanh, double)

#define acos floptle_luau_acos
#define asin floptle_luau_asin
#define atan floptle_luau_atan
#define atan2 floptle_luau_atan2
#define cos floptle_luau_cos
#define cosh floptle_luau_cosh
#define exp floptle_luau_exp
#define log floptle_luau_log
#define log10 floptle_luau_log10
#define log2 floptle_luau_log2
#define pow floptle_luau_pow
#define sin floptle_luau_sin
#define sinh floptle_luau_sinh
#define tan floptle_luau_tan
#define tanh floptle_luau_tanh

// The rest concerns the virtual machine, whose headers only its own files can see.
#if __has_include("../src/lstate.h") && __has_include("lua.h")
#include "../src/lstate.h"
#include "../src/ltable.h"

#include "../src/lgc.h"
#include "../src/lnumutils.h"

// 2. Casts. C leaves `int(1e99)` undefined: x86 gives the least int, where wasm and ARM saturate.
// `text:sub(1, math.huge)` depends on it.
inline int floptle_saturate(double number)
{
    if (number > double(INT_MIN) && number < double(INT_MAX))
        return int(number);
    return number > 0 ? INT_MAX : number < 0 ? INT_MIN : 0;
}

#undef luai_num2int
#define luai_num2int(i, d) ((i) = floptle_saturate(d))
#undef luai_num2unsigned
#define luai_num2unsigned(i, n) ((i) = fabs(n) < 0x1p63 ? unsigned((long long)(n)) : 0u)

// 3. The order of a table's keys.
#include "table_order.h"

// 4. The interrupt of src/vm/limits.rs nearly always just counts down, and in wasm the indirect
// call costs more than that. So the counting is done where Luau would make the call.
extern "C" void floptle_luau_interrupt(lua_State* L, int collector);

static LUAU_FORCEINLINE bool floptle_count_down(void (*hook)(lua_State*, int), lua_State* L, int collector)
{
    if (collector >= 0 || hook != floptle_luau_interrupt)
        return false;
    // The main thread's data is the `Vm`, which starts with a pointer to the countdown.
    int* countdown = *static_cast<int**>(L->global->mainthread->userdata);
    return *countdown > 0 && (--*countdown, true);
}

// Luau calls the hook through a local variable of this name.
#define interrupt(L, collector) \
    (floptle_count_down(interrupt, L, collector) ? (void)0 : (interrupt)(L, collector))
#endif
