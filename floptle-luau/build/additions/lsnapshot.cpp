// What src/vm/patched needs of Luau's insides in order to save and restore a state.
#include "lapi.h"
#include "lgc.h"
#include "lmem.h"
#include "lpayloads.h"
#include "lstate.h"

#include <initializer_list>

extern "C" void* floptle_luau_heap(lua_State* L)
{
    return L->global->ud;
}

extern "C" uint64_t* floptle_luau_epoch(lua_State* L)
{
    return &L->global->heap.epoch;
}

// The host's own references are saved with the heap, so they leave the epoch as it is.
extern "C" int floptle_luau_ref(lua_State* L, int index)
{
    uint64_t epoch = L->global->heap.epoch;
    int ref = lua_ref(L, index);
    L->global->heap.epoch = epoch;
    return ref;
}

extern "C" void floptle_luau_unref(lua_State* L, int ref)
{
    uint64_t epoch = L->global->heap.epoch;
    lua_unref(L, ref);
    L->global->heap.epoch = epoch;
}

// Notes what lua_Heap is to know of mlua. One of its failures is on top of the stack.
extern "C" void floptle_luau_describe_mlua(lua_State* L, lua_State* handles, lua_State* savedhandles)
{
    lua_Heap& heap = L->global->heap;
    heap.failurelength = uvalue(luaA_toobject(L, -1))->len;
    heap.handles = handles;
    heap.savedhandles = savedhandles;
}

// Turns payloads on, unless a userdata still has a destructor and contents of its own.
extern "C" bool floptle_luau_start_payloads(lua_State* L)
{
    luaC_fullgc(L);
    bool found = false;
    luaM_visitgco(
        L,
        &found,
        [](void* found, lua_Page*, GCObject* o)
        {
            *static_cast<bool*>(found) |= o->gch.tt == LUA_TUSERDATA && o->u.tag == UTAG_IDTOR;
            return false;
        }
    );
    return L->global->heap.haspayloads = !found;
}

// Pushes a new failure with an old payload, and gives its address. This never starts the collector.
extern "C" Udata* floptle_luau_push_failure(lua_State* L, void* payload, LuaTable* metatable)
{
    Udata* u = luaU_newudata(L, L->global->heap.failurelength, UTAG_IDTOR);
    luaU_setpayload(u, payload);
    u->metatable = metatable;
    luaC_threadbarrier(L);
    setuvalue(L, L->top, u);
    L->top++;
    return u;
}

// The userdata at `index`, if it has this metatable.
extern "C" Udata* floptle_luau_userdata_with(lua_State* L, int index, LuaTable* metatable)
{
    const TValue* value = luaA_toobject(L, index);
    return ttisuserdata(value) && uvalue(value)->metatable == metatable ? uvalue(value) : nullptr;
}

// The registry keeps the metatable for good, so this needs no barrier.
extern "C" void floptle_luau_retag(Udata* u, int tag, LuaTable* metatable)
{
    u->tag = uint8_t(tag);
    u->metatable = metatable;
}

// How many values the stack of a thread that is not running has been promised room for.
extern "C" int floptle_luau_stack_room(lua_State* L)
{
    return int(L->ci->top - L->base);
}

// Reports each page that is not full, with the part of it that has never been used.
extern "C" void floptle_luau_visit_gaps(lua_State* L, void (*visit)(lua_State* L, void* page, char* from, char* to))
{
    global_State* g = L->global;
    for (lua_Page** lists : {g->freepages, g->freegcopages})
    {
        for (int sizeClass = 0; sizeClass < LUA_SIZECLASSES; sizeClass++)
        {
            for (lua_Page* page = lists[sizeClass]; page; page = luaM_getnextfreepage(page))
            {
                char *start, *end;
                int busyBlocks, blockSize;
                luaM_getpagewalkinfo(page, &start, &end, &busyBlocks, &blockSize);
                if (start > luaM_getpagedata(page))
                    visit(L, page, luaM_getpagedata(page), start);
            }
        }
    }
}

// In a build with a sanitizer, lets a whole block be copied, with the free places in it.
extern "C" void floptle_luau_unpoison(void* block, size_t size)
{
    luaM_unpoison(block, size);
}
