// What src/vm asks of the patched Luau, beyond its C interface.
#include "lapi.h"
#include "lgc.h"
#include "lstate.h"

extern "C" lua_Meter* floptle_luau_meter(lua_State* L)
{
    return &L->global->meter;
}

// From now on the ordinary collector treats every weak table as strong, but for the host's own at
// `index`. That one must live as long as the state, and no script may see its entries go.
extern "C" void floptle_luau_hold_weak_tables(lua_State* L, int index)
{
    L->global->hostweak = hvalue(luaA_toobject(L, index));
    L->global->hasweak = false;
}

extern "C" bool floptle_luau_has_weak_tables(lua_State* L)
{
    return L->global->hasweak;
}

// A full collection that clears weak tables. It never raises.
extern "C" void floptle_luau_collect(lua_State* L)
{
    global_State* g = L->global;
    // The collector is off while a chunk loads, and when the engine has stopped it.
    if (g->gcdisabled || g->GCthreshold == SIZE_MAX)
        return;
    g->clearsweak = true;
    luaC_fullgc(L);
    g->clearsweak = false;
}
