// Answers mlua's `luau-jit` feature, which any crate in a program can turn on. Native code would not
// count its steps as the patched interpreter does, so there is none.
#include "lua.h"

extern "C" int luau_codegen_supported()
{
    return 0;
}

extern "C" void luau_codegen_create(lua_State*) {}

extern "C" void luau_codegen_compile(lua_State*, int) {}

extern "C" void luau_enable_jit_inliner(lua_State*) {}

extern "C" void luau_disable_jit_inliner(lua_State*) {}
