// Clears the registers of unfinished calls that hold only leftovers.
//
// A register that its function has yet to write holds what an earlier call left there, or nil if a
// collection came in between. Such a leftover must not decide whether a weak table keeps an entry.
#include "lfunc.h"
#include "lgc.h"
#include "lstate.h"

#include "Luau/BytecodeUtils.h"

#include <stdlib.h>

enum class Use
{
    None,
    Read,
    Overwrite,
};

// What the instruction at `pc` does first with a register.
static Use getuse(const Instruction* pc, int reg)
{
    int a = LUAU_INSN_A(*pc), b = LUAU_INSN_B(*pc), c = LUAU_INSN_C(*pc);
    // A negative count means all up to the top of the stack.
    auto among = [reg](int first, int count)
    {
        return reg >= first && (count < 0 || reg < first + count);
    };
    auto use = [](bool reads, bool writes)
    {
        return reads ? Use::Read : writes ? Use::Overwrite : Use::None;
    };

    switch (LUAU_INSN_OP(*pc))
    {
    // A fast call uses the same registers as the ordinary call that follows it.
    case LOP_FASTCALL:
    case LOP_FASTCALL1:
    case LOP_FASTCALL2:
    case LOP_FASTCALL2K:
    case LOP_FASTCALL3:
    case LOP_FASTPCALL:
    // A register that is captured is kept in any case.
    case LOP_CLOSEUPVALS:
    case LOP_NOP:
    case LOP_COVERAGE:
    case LOP_JUMP:
    case LOP_JUMPBACK:
    case LOP_JUMPX:
        return Use::None;

    case LOP_LOADNIL:
    case LOP_LOADB:
    case LOP_LOADN:
    case LOP_LOADK:
    case LOP_LOADKX:
    case LOP_GETGLOBAL:
    case LOP_GETUPVAL:
    case LOP_GETIMPORT:
    case LOP_NEWTABLE:
    case LOP_DUPTABLE:
    case LOP_NEWCLOSURE:
    case LOP_DUPCLOSURE:
        return use(false, reg == a);

    case LOP_MOVE:
    case LOP_GETTABLEKS:
    case LOP_GETUDATAKS:
    case LOP_GETTABLEN:
    case LOP_ADDK:
    case LOP_SUBK:
    case LOP_MULK:
    case LOP_DIVK:
    case LOP_IDIVK:
    case LOP_MODK:
    case LOP_POWK:
    case LOP_ANDK:
    case LOP_ORK:
    case LOP_NOT:
    case LOP_MINUS:
    case LOP_LENGTH:
        return use(reg == b, reg == a);

    case LOP_SUBRK:
    case LOP_DIVRK:
        return use(reg == c, reg == a);

    case LOP_GETTABLE:
    case LOP_ADD:
    case LOP_SUB:
    case LOP_MUL:
    case LOP_DIV:
    case LOP_IDIV:
    case LOP_MOD:
    case LOP_POW:
    case LOP_AND:
    case LOP_OR:
        return use(reg == b || reg == c, reg == a);

    case LOP_SETGLOBAL:
    case LOP_SETUPVAL:
    case LOP_JUMPIF:
    case LOP_JUMPIFNOT:
    case LOP_JUMPXEQKNIL:
    case LOP_JUMPXEQKB:
    case LOP_JUMPXEQKN:
    case LOP_JUMPXEQKS:
        return use(reg == a, false);

    case LOP_SETTABLEKS:
    case LOP_SETUDATAKS:
    case LOP_SETTABLEN:
        return use(reg == a || reg == b, false);

    case LOP_SETTABLE:
        return use(reg == a || reg == b || reg == c, false);

    case LOP_JUMPIFEQ:
    case LOP_JUMPIFLE:
    case LOP_JUMPIFLT:
    case LOP_JUMPIFNOTEQ:
    case LOP_JUMPIFNOTLE:
    case LOP_JUMPIFNOTLT:
        return use(reg == a || reg == int(pc[1]), false);

    case LOP_NAMECALL:
    case LOP_NAMECALLUDATA:
        return use(reg == b, among(a, 2));

    case LOP_CALL:
    case LOP_CALLFB:
        return use(among(a, b == 0 ? -1 : b), reg >= a);

    case LOP_RETURN:
        return use(among(a, b - 1), false);

    case LOP_GETVARARGS:
        return use(false, among(a, b - 1));

    case LOP_CONCAT:
        return use(among(b, c - b + 1), reg == a);

    case LOP_SETLIST:
        return use(reg == a || among(b, c - 1), false);

    case LOP_CAPTURE:
        return use(a != LCT_UPVAL && reg == b, false);

    case LOP_FORNPREP:
    case LOP_FORNLOOP:
    case LOP_FORGPREP:
    case LOP_FORGPREP_NEXT:
    case LOP_FORGPREP_INEXT:
        return use(among(a, 3), false);

    case LOP_FORGLOOP:
        return use(among(a, 3), among(a + 3, uint8_t(pc[1])));

    default:
        return Use::Read;
    }
}

static int getlength(Instruction insn)
{
    return Luau::getOpLength(LuauOpcode(LUAU_INSN_OP(insn)));
}

// Whether some path from the instruction at `start` reads a register before writing it.
static bool islive(const Proto* p, int start, int reg)
{
    // A list of the instructions still to visit: each holds the next plus 2, or 0 until it is reached.
    int* links = static_cast<int*>(calloc(p->sizecode, sizeof(int)));
    if (!links)
        return true;

    int pending = -1;
    auto reach = [&](int pc)
    {
        if (pc >= 0 && pc < p->sizecode && links[pc] == 0)
        {
            links[pc] = pending + 2;
            pending = pc;
        }
    };

    Use use = Use::None;
    for (reach(start); pending >= 0 && use != Use::Read;)
    {
        int pc = pending;
        pending = links[pc] - 2;
        use = getuse(p->code + pc, reg);
        if (use != Use::None)
            continue;

        Instruction insn = p->code[pc];
        LuauOpcode op = LuauOpcode(LUAU_INSN_OP(insn));
        if (!Luau::isFastCall(op))
            reach(Luau::getJumpTarget(insn, pc));
        if (Luau::isFallthrough(op))
            reach(pc + getlength(insn));
    }

    free(links);
    return use == Use::Read;
}

// The start of the instruction that a call is in the middle of.
static int getrunning(const CallInfo* ci)
{
    const Instruction* code = ci->p->code;
    int pc = 0;
    while (code + pc + getlength(code[pc]) < ci->savedpc)
        pc += getlength(code[pc]);
    return pc;
}

void luaC_clearstaleregisters(lua_State* L)
{
    // Like the open upvalues, the walk goes down from the top of the stack.
    UpVal* uv = L->openupval;
    for (CallInfo* ci = L->ci; ci > L->base_ci; ci--)
    {
        if (!isLua(ci) || !ci->savedpc)
            continue;

        const Proto* p = ci->p;
        int pc = getrunning(ci);
        StkId end = ci == L->ci ? L->top : (ci + 1)->func;

        // A method call has stored its object by the time that `__index` runs.
        int op = LUAU_INSN_OP(p->code[pc]);
        int self = op == LOP_NAMECALL || op == LOP_NAMECALLUDATA ? int(LUAU_INSN_A(p->code[pc])) + 1 : -1;

        for (int reg = p->maxstacksize - 1; reg >= 0; reg--)
        {
            StkId slot = ci->base + reg;
            while (uv && uv->v > slot)
                uv = uv->u.open.threadnext;
            if (slot >= end || !iscollectable(slot) || reg == self || (uv && uv->v == slot))
                continue;

            // A local keeps its value for all of its scope, used or not.
            if (!luaF_findlocal(p, reg, pc) && !islive(p, pc, reg))
                setnilvalue(slot);
        }
    }
}
