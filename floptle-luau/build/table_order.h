// Makes the order of a table's keys depend only on what the script did. As Luau comes, it also
// depends on addresses, and on whether a collection fell between removing a key and putting it back.
#pragma once

// src/vm/key_numbers.rs keeps a number for each address that has been given one.
extern "C" uint32_t floptle_luau_key_number(const void* object);
extern "C" void floptle_luau_set_key_number(const void* object, uint32_t number);
extern "C" void floptle_luau_drop_key_number(const void* object);

// A bit of `marked` that Luau clears in a new object and otherwise leaves alone.
const uint8_t floptle_numbered = 0x80;

inline uint32_t floptle_number_of(const GCObject* object)
{
    return object->gch.marked & floptle_numbered ? floptle_luau_key_number(object) : 0;
}

inline void floptle_set_number(GCObject* object, uint32_t number)
{
    object->gch.marked |= floptle_numbered;
    floptle_luau_set_key_number(object, number);
}

// src/vm/object.rs gives host objects the tags from 65 up, and starts their data with a hash.
inline bool floptle_is_host_object(const GCObject* object)
{
    return object->gch.tt == LUA_TUSERDATA && object->u.tag >= 65 && object->u.tag < LUA_UTAG_LIMIT;
}

// ltable.cpp has a `hashpointer` for `const void*`. This overload fits collectable keys better, so
// it is the one chosen for them.
inline LuaNode* hashpointer(const LuaTable* table, const GCObject* key)
{
    uint32_t hash;
    if (floptle_is_host_object(key))
        memcpy(&hash, key->u.data, sizeof(hash));
    else
        hash = uint32_t((floptle_number_of(key) * 0x9e3779b97f4a7c15ull) >> 32);
    LuaNode* first = gnode(table, lmod(hash, sizenode(table)));

    // A removed key that is put back takes its old place unless a collection has declared it dead.
    // Declaring it dead now gives one outcome.
    for (LuaNode* node = first;; node += gnext(node))
    {
        if (ttisnil(gval(node)) && iscollectable(gkey(node)) && gcvalue(gkey(node)) == key)
            setttype(gkey(node), LUA_TDEADKEY);
        if (gnext(node) == 0)
            return first;
    }
}

// The macros at the end wrap four of Luau's functions. `Wrap()` is a value where the function is
// called, which picks the wrapper here. Where it is defined, it is a parameter that takes nullptr.
struct Wrap
{
};

TValue* floptle_newkey(lua_State* L, LuaTable* table, const TValue* key, Wrap());

// An object is numbered when it first becomes a key. The registry's number is the last one given.
inline TValue* floptle_newkey(lua_State* L, LuaTable* table, const TValue* key, Wrap)
{
    if (iscollectable(key) && !ttisstring(key) && !floptle_is_host_object(gcvalue(key)) && !(gcvalue(key)->gch.marked & floptle_numbered))
    {
        GCObject* counter = gcvalue(&L->global->registry);
        floptle_set_number(counter, floptle_number_of(counter) + 1);
        floptle_set_number(gcvalue(key), floptle_number_of(counter));
    }
    return floptle_newkey(L, table, key, nullptr);
}

template<typename Object>
void floptle_freeobj(lua_State* L, Object* object, lua_Page* page, Wrap)
{
    if (object->gch.marked & floptle_numbered)
        floptle_luau_drop_key_number(object);
    floptle_freeobj(L, object, page, nullptr);
}

// Lookups by string are too hot to check for removed keys, so those get the other outcome: a string
// key is never declared dead, and lives until its place is reused.
inline bool floptle_keep_string_key(LuaNode* node)
{
    if (!ttisstring(gkey(node)))
        return false;
    uint8_t& marked = gcvalue(gkey(node))->gch.marked;
    marked = uint8_t((marked & ~WHITEBITS) | bitmask(BLACKBIT));
    return true;
}

template<typename Node>
void floptle_removeentry(Node* node, Wrap)
{
    if (!floptle_keep_string_key(node))
        floptle_removeentry(node, nullptr);
}

// The collector skips the empty entries of a wholly weak table, which may yet be made strong.
template<typename Table>
const char* floptle_gettablemode(global_State* g, Table* table, Wrap)
{
    const char* mode = floptle_gettablemode(g, table, nullptr);
    for (int index = 0; mode && index < sizenode(table); index++)
        floptle_keep_string_key(gnode(table, index));
    return mode;
}

#define luaH_newkey(L, table, key) floptle_newkey(L, table, key, Wrap())
#define freeobj(L, object, page) floptle_freeobj(L, object, page, Wrap())
#define removeentry(node) floptle_removeentry(node, Wrap())
#define gettablemode(g, table) floptle_gettablemode(g, table, Wrap())
