// Hashes a key that is an object by a number of its own, in place of its address.
#pragma once

#include "lstate.h"
#include "ltable.h"

#include <string.h>

// src/vm/patched/key_numbers.rs keeps a number for each address that has been given one.
extern "C" uint32_t floptle_luau_key_number(void* heap, const void* object);
extern "C" void floptle_luau_set_key_number(void* heap, const void* object, uint32_t number);
extern "C" void floptle_luau_drop_key_number(void* heap, const void* object);

// A bit of `marked` that Luau clears in a new object and otherwise leaves alone.
const uint8_t kNumbered = 0x80;

// A key, with the state that numbers it.
struct lua_ObjectKey
{
    global_State* g;
    GCObject* object;
};

// src/vm/object.rs gives host objects the tags from 65 up, and starts their data with a hash.
inline bool luaK_ishosttag(int tag)
{
    return tag >= 65 && tag < LUA_UTAG_LIMIT;
}

inline bool luaK_ishostobject(const GCObject* object)
{
    return object->gch.tt == LUA_TUSERDATA && luaK_ishosttag(object->u.tag);
}

inline uint32_t luaK_hash(global_State* g, const GCObject* key)
{
    uint32_t hash = 0;
    if (luaK_ishostobject(key))
        memcpy(&hash, key->u.data, sizeof(hash));
    else if (key->gch.marked & kNumbered)
        hash = uint32_t((floptle_luau_key_number(g->ud, key) * 0x9e3779b97f4a7c15ull) >> 32);
    return hash;
}

// An object is numbered when it first becomes a key.
inline void luaK_number(global_State* g, GCObject* key)
{
    if (luaK_ishostobject(key) || (key->gch.marked & kNumbered))
        return;
    key->gch.marked |= kNumbered;
    floptle_luau_set_key_number(g->ud, key, ++g->lastkeynumber);
}

inline void luaK_forget(global_State* g, const GCObject* object)
{
    if (object->gch.marked & kNumbered)
        floptle_luau_drop_key_number(g->ud, object);
}

// A dead key keeps its hash, since a later object may get its address.
inline void luaK_setdead(global_State* g, LuaNode* node)
{
    if (ttype(gkey(node)) == LUA_TDEADKEY)
        return;
    gkey(node)->extra[0] = int(luaK_hash(g, gkey(node)->value.gc));
    setttype(gkey(node), LUA_TDEADKEY);
}

// Whether `key` is the dead key of `node`.
inline bool luaK_wasat(global_State* g, const LuaNode* node, const TValue* key)
{
    return ttype(gkey(node)) == LUA_TDEADKEY && iscollectable(key) && gkey(node)->value.gc == gcvalue(key) &&
           gkey(node)->extra[0] == int(luaK_hash(g, gcvalue(key)));
}
