// Forced into Luau's sources by run.sh, to make each mistake in the binding visible to valgrind.
#pragma once

#if __has_include("../src/lgc.h") && __has_include("lua.h")
#include "../src/lgc.h"

#include <valgrind/memcheck.h>

// Luau carves its objects out of large pages, so a freed one looks alive from outside. It has hooks
// to tell AddressSanitizer otherwise, and these pass the news to valgrind.
#define LUAU_ENABLE_ASAN

extern "C" inline void __asan_poison_memory_region(void const volatile* start, size_t size)
{
    VALGRIND_MAKE_MEM_NOACCESS(start, size);
}

extern "C" inline void __asan_unpoison_memory_region(void const volatile* start, size_t size)
{
    VALGRIND_MAKE_MEM_DEFINED(start, size);
}

// The stack moves wherever it could have grown, unless it is too large to copy that often.
#undef condhardstacktests
#define condhardstacktests(move) (L->stacksize < 400 ? (move) : (void)0)

// Wherever Luau may collect, it does: in full while a script runs on a small heap, and otherwise
// by one step, which also tests the write barriers.
inline void floptle_force_collection(lua_State* L)
{
    global_State* g = L->global;
    if (g->GCthreshold == SIZE_MAX)
        return;
    if (g->cb.interrupt && g->totalbytes < 150'000)
        return luaC_fullgc(L);
    if (g->GCthreshold > g->totalbytes)
        g->GCthreshold = g->totalbytes;
    luaC_step(L, true);
}

#undef luaC_checkGC
#define luaC_checkGC(L) \
    { \
        condhardstacktests(luaD_reallocstack(L, L->stacksize - EXTRA_STACK, 0)); \
        floptle_force_collection(L); \
    }
#endif
