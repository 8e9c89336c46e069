// Keeps the contents of a userdata that has a destructor outside the heap, where no snapshot copies
// them. The userdata keeps its size, and holds their address in place of the destructor's.
#pragma once

#include "lkeys.h"
#include "lstate.h"
#include "ludata.h"

#include <string.h>

// These are in src/vm/patched/payloads.rs.
extern "C" void* floptle_luau_new_payload(void* heap, Udata* owner, size_t size, lua_Destructor destructor);
extern "C" void floptle_luau_drop_payload(void* heap, Udata* owner);
extern "C" void floptle_luau_take_payload(void* heap, Udata* owner, int tag, LuaTable* metatable);

inline bool luaU_haspayload(const global_State* g, const Udata* u)
{
    return u->tag == UTAG_IDTOR && g->heap.haspayloads;
}

inline void* luaU_getpayload(const Udata* u)
{
    void* payload;
    memcpy(&payload, &u->data + u->len - sizeof(payload), sizeof(payload));
    return payload;
}

inline void* luaU_setpayload(Udata* u, void* payload)
{
    memcpy(&u->data + u->len - sizeof(payload), &payload, sizeof(payload));
    return payload;
}

// mlua keeps these in a pool that a restore does not rewind, so the meter must not count them.
inline bool luaU_isfailure(const global_State* g, const Udata* u)
{
    return u->tag == UTAG_IDTOR && u->len == g->heap.failurelength;
}

// mlua changes the tag and the metatable of a userdata as it moves the contents out.
inline void luaU_beforeretag(global_State* g, Udata* u, int tag)
{
    if (luaU_haspayload(g, u))
        floptle_luau_take_payload(g->ud, u, tag, u->metatable);
    else if (!luaK_ishosttag(tag))
        g->heap.epoch++; // it was made in a scope, and any snapshot holds a copy of the contents
}
