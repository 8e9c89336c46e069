// Sends each state's blocks through src/vm/patched/heap.rs, which can then copy them all.
#pragma once

#include "lua.h"

#include <stdint.h>

// The result takes the place of `ud`, as `floptle_luau_allocate` does of `allocator`.
extern "C" void* floptle_luau_open_heap(lua_Alloc allocator, void* ud);
extern "C" void* floptle_luau_allocate(void* heap, void* block, size_t oldsize, size_t newsize);

struct lua_Heap
{
    // What the state was made with, which `lua_getallocf` still gives.
    lua_Alloc allocator;
    void* allocatorud;

    // Counts the changes that mlua also records outside the heap, which a restore cannot undo.
    uint64_t epoch;

    // The rest is zero in a state that no host has set up.
    bool haspayloads; // see lpayloads.h
    int failurelength; // of the userdata that carries an error out of one of mlua's callbacks

    // See src/vm/patched/handles.rs. Their sizes are none of the scripts' doing.
    lua_State* handles;
    lua_State* savedhandles;
};
