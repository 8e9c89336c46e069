// What src/vm/patched/swap.rs needs to put one version of a file's functions in place of another.
#include "lapi.h"
#include "lfunc.h"
#include "lgc.h"
#include "lmem.h"
#include "lstate.h"
#include "ltable.h"

#include <string.h>
#include <vector>

// A full collection comes first, so each object is alive, and white, and needs no barrier.
static std::vector<GCObject*> everyobject(lua_State* L)
{
    luaC_fullgc(L);
    std::vector<GCObject*> all = {obj2gco(L->global->mainthread)};
    luaM_visitgco(
        L,
        &all,
        [](void* all, lua_Page*, GCObject* o)
        {
            if (o->gch.tt != LUA_TSTRING)
                static_cast<std::vector<GCObject*>*>(all)->push_back(o);
            return false;
        }
    );
    return all;
}

static bool isof(Proto* p, const char* source)
{
    return p->source && strcmp(getstr(p->source), source) == 0;
}

// Gives each function of a file its number in the next version, or -1, and moves its lines.
extern "C" void floptle_luau_renumber(lua_State* L, const char* source, const int (*successors)[2], int count)
{
    for (GCObject* o : everyobject(L))
    {
        if (o->gch.tt != LUA_TPROTO || !isof(&o->p, source))
            continue;
        Proto* p = &o->p;
        bool isknown = p->bytecodeid >= 0 && p->bytecodeid < count;
        int shift = isknown ? successors[p->bytecodeid][1] : 0;
        p->bytecodeid = isknown ? successors[p->bytecodeid][0] : -1;
        p->linedefined += shift;
        for (int i = 0; p->lineinfo && i <= (p->sizecode - 1) >> p->linegaplog2; ++i)
            p->abslineinfo[i] += shift;
    }
}

// Pushes a list of a file's closures: all, or those that some coroutine is in the middle of.
extern "C" void floptle_luau_push_closures(lua_State* L, const char* source, bool running)
{
    std::vector<Closure*> found;
    for (GCObject* o : everyobject(L))
    {
        if (!running && o->gch.tt == LUA_TFUNCTION && !o->cl.isC && isof(o->cl.l.p, source))
            found.push_back(&o->cl);
        if (running && o->gch.tt == LUA_TTHREAD && o->th.status == LUA_YIELD)
            for (CallInfo* ci = o->th.base_ci + 1; ci <= o->th.ci; ++ci)
                if (isLua(ci) && isof(ci_func(ci)->l.p, source))
                    found.push_back(ci_func(ci));
    }
    lua_createtable(L, int(found.size()), 0);
    LuaTable* list = hvalue(L->top - 1);
    for (size_t i = 0; i < found.size(); ++i)
        setclvalue(L, &list->array[i], found[i]);
    luaC_barrierfast(L, list);
}

static Proto* findproto(Proto* p, int number)
{
    Proto* found = p->bytecodeid == number ? p : nullptr;
    for (int i = 0; !found && i < p->sizep; ++i)
        found = findproto(p->p[i], number);
    return found;
}

// Pushes a closure, whose upvalues are nil, of the function with this number in a chunk, if there is one.
extern "C" bool floptle_luau_push_blank(lua_State* L, int chunk, int number, int globals)
{
    Proto* p = findproto(clvalue(luaA_toobject(L, chunk))->l.p, number);
    if (!p)
        return false;
    TValue blank;
    setclvalue(L, &blank, luaF_newLclosure(L, p->nups, hvalue(luaA_toobject(L, globals)), p));
    luaC_threadbarrier(L);
    luaA_pushvalue(L, &blank);
    return true;
}

// Makes upvalue `n` of one closure the same variable as upvalue `m` of another. Both count from 1.
extern "C" void floptle_luau_join(lua_State* L, int to, int n, int from, int m)
{
    Closure* source = clvalue(luaA_toobject(L, from));
    TValue* shared = &source->l.uprefs[m - 1];
    // Luau copies a variable that nothing assigns to, and the new version may.
    if (!ttisupval(shared))
    {
        UpVal* cell = luaM_newgco(L, UpVal, sizeof(UpVal), L->activememcat, LUA_TUPVAL);
        luaC_init(L, cell, LUA_TUPVAL);
        cell->markedopen = 0;
        cell->v = &cell->u.value;
        setobj(L, cell->v, shared);
        setupvalue(L, shared, cell);
        luaC_barrier(L, source, shared);
    }
    Closure* target = clvalue(luaA_toobject(L, to));
    setobj(L, &target->l.uprefs[n - 1], shared);
    luaC_barrier(L, target, shared);
}

// Wherever a key of the table at `index` is held, puts its value. A running call keeps its function.
extern "C" void floptle_luau_replace(lua_State* L, int index)
{
    LuaTable* successors = hvalue(luaA_toobject(L, index));
    auto replace = [&](TValue* held)
    {
        const TValue* successor = ttisfunction(held) ? luaH_get(L, successors, held) : luaO_nilobject;
        if (!ttisnil(successor))
            setobj(L, held, successor);
        return !ttisnil(successor);
    };
    for (GCObject* o : everyobject(L))
    {
        if (o->gch.tt == LUA_TTABLE && &o->h != successors)
        {
            LuaTable* t = &o->h;
            std::vector<TValue> moved;
            for (int i = 0; i < t->sizearray; ++i)
                replace(&t->array[i]);
            for (int i = 0; i < sizenode(t); ++i)
            {
                LuaNode* node = gnode(t, i);
                if (ttisnil(gval(node)))
                    continue;
                replace(gval(node));
                TValue key;
                getnodekey(L, &key, node);
                if (replace(&key))
                {
                    moved.insert(moved.end(), {key, *gval(node)});
                    setnilvalue(gval(node));
                }
            }
            for (size_t i = 0; i < moved.size(); i += 2)
                setobj(L, luaH_set(L, t, &moved[i]), &moved[i + 1]);
        }
        else if (o->gch.tt == LUA_TFUNCTION)
        {
            for (int i = 0; i < o->cl.nupvalues; ++i)
                replace(o->cl.isC ? &o->cl.c.upvals[i] : &o->cl.l.uprefs[i]);
        }
        else if (o->gch.tt == LUA_TUPVAL && !upisopen(&o->uv))
        {
            replace(o->uv.v);
        }
        else if (o->gch.tt == LUA_TTHREAD)
        {
            CallInfo* ci = o->th.base_ci;
            for (StkId slot = o->th.stack; slot < o->th.top; ++slot)
            {
                while (ci < o->th.ci && ci->func < slot)
                    ++ci;
                if (slot != ci->func)
                    replace(slot);
            }
        }
    }
}
