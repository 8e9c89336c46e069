// Counts what scripts do and allocate, in units that are the same on every platform.
#pragma once

#include <stdint.h>

// The sizes that the meter counts. None is larger than the real one in a 64-bit build, nor than one
// and a half times that in a 32-bit build.
const int64_t kSlotSize = 16;
const int64_t kNodeSize = 32;
const int64_t kTableSize = 48;
const int64_t kClosureSize = 32;
const int64_t kUpvalueSize = 32;
const int64_t kStringSize = 24;
const int64_t kThreadSize = 1200;
const int64_t kBufferSize = 8;
const int64_t kUserdataSize = 16;

// `Meter` in src/vm/meter.rs has the same layout, and says what the fields mean. In a state that no
// host has set up they are never positive, so the interrupt is called as in any Luau.
struct lua_Meter
{
    int64_t countdown;
    int64_t reserve;
    int64_t allowance;

    // Whether to call the interrupt.
    bool step()
    {
        return --countdown < 0;
    }

    void interruptnext()
    {
        reserve += countdown;
        countdown = 0;
    }

    // Makes the next step free, and keeps it from calling the interrupt.
    void excusestep()
    {
        if (countdown < 0)
            interruptnext();
        countdown++;
    }

    // A library function has gone through this many bytes. 32 take about as long as a step.
    void work(int64_t bytes)
    {
        countdown -= bytes >> 5;
    }

    void allocate(int64_t bytes)
    {
        countdown -= bytes >> 4;
        if ((allowance -= bytes) < 0)
            interruptnext();
    }

    // A string counts even if it exists already, which depends on the collector. Luau and the host
    // make short ones for their own ends, so those are counted only by `..` and `string.format`.
    void allocatestring(int64_t length)
    {
        if (length >= 64)
            allocate(length);
    }
};
