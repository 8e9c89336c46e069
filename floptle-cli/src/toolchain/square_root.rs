//! Gives `libm`'s square roots wasm's own instruction.
//!
//! On stable Rust, `libm` works them out with 128-bit integers, which is a sixth of a tick in a game
//! with physics. IEEE 754 fixes the result, so the instruction gives the same bits.

use walrus::ir::UnaryOp;
use walrus::{FunctionKind, Module, ValType};

/// Replaces the bodies of `libm::sqrt` and `libm::sqrtf`, if the module has them.
pub(super) fn use_instruction(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let is_root = function.name.as_deref().is_some_and(is_square_root);
        let (true, FunctionKind::Local(body)) = (is_root, &mut function.kind) else { continue };
        let signature = module.types.get(body.ty());
        let instruction = match (signature.params(), signature.results()) {
            ([ValType::F32], [ValType::F32]) => UnaryOp::F32Sqrt,
            ([ValType::F64], [ValType::F64]) => UnaryOp::F64Sqrt,
            _ => continue,
        };
        let (entry, argument) = (body.entry_block(), body.args[0]);
        body.block_mut(entry).instrs.clear();
        body.builder_mut().func_body().local_get(argument).unop(instruction);
    }
}

/// By a demangled name, which has a hash after the crate or at the end.
fn is_square_root(name: &str) -> bool {
    let path: Vec<_> = name.split("::").collect();
    matches!(path[..], [krate, "math", "sqrt", "sqrt" | "sqrtf", ..]
        if krate.split('[').next() == Some("libm"))
}

#[cfg(test)]
mod tests {
    use walrus::FunctionBuilder;
    use walrus::ir::Instr;

    use super::*;

    #[test]
    fn only_libms_square_roots_are_replaced() {
        for (name, is_replaced) in [
            ("libm::math::sqrt::sqrt::h1f945c005864ec74", true),
            ("libm[e24a2770]::math::sqrt::sqrt", true),
            ("libm::math::sin::sin::h1f945c005864ec74", false),
            ("libmine::math::sqrt::sqrt::h1f945c005864ec74", false),
        ] {
            let (mut module, number) = (Module::default(), [ValType::F64]);
            let mut builder = FunctionBuilder::new(&mut module.types, &number, &number);
            builder.name(name.into()).func_body().f64_const(0.0);
            let id = builder.finish(vec![module.locals.add(ValType::F64)], &mut module.funcs);
            use_instruction(&mut module);
            let body = module.funcs.get(id).kind.unwrap_local();
            let instructions = &body.block(body.entry_block()).instrs[..];
            let is_root = matches!(instructions, [(Instr::LocalGet(_), _), (Instr::Unop(_), _)]);
            assert_eq!(is_root, is_replaced, "{name}");
        }
    }
}
