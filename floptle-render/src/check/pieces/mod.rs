//! Has naga read a long function in pieces, since its time grows with the square of their length.
//!
//! The module is read first with each long body left out. Each piece of one is then read as a
//! function of its own at the end of that same module, so the module's handles hold in it. The
//! locals that it takes from earlier pieces are declared ahead of it, and a marker stands in each
//! gap that it leaves for a later one.

mod graft;
mod text;

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, FastHashMap, Function, Handle, Module};

use super::fault::Span;
use super::syntax::{self, Ast, DeclId, DeclKind, ExprKind, Tail};

/// The usual bytes in a piece. At this length, naga's time is still mostly linear.
const PIECE_BYTES: usize = 16 << 10;

/// Reads WGSL with naga.
type Read<'a> = &'a dyn Fn(&str) -> Option<Module>;

/// Whether any function is long enough to gain from being cut.
pub(super) fn is_worthwhile(ast: &Ast) -> bool {
    long_functions(ast, PIECE_BYTES).next().is_some()
}

/// The module that `read` would make of `source`, apart from the order of its handles. There is
/// none if `source` has a fault, or if a piece needs a type that has no name.
pub(super) fn read(source: &str, read: Read) -> Option<Module> {
    read_by(PIECE_BYTES, source, read)
}

fn read_by(piece_bytes: usize, source: &str, read: Read) -> Option<Module> {
    // naga would miss a redefinition that fell in another piece.
    let (ast, _) = syntax::parse(source).ok().filter(|(ast, _)| !ast.has_redefinition)?;
    let named = |expr: &syntax::Expr| match expr.kind {
        ExprKind::Name { decl: Some(decl), .. } => Some((expr.span.start, decl)),
        _ => None,
    };
    let mut uses: Vec<_> = ast.exprs.iter().filter_map(named).collect();
    uses.sort_unstable();
    let bodies: Vec<_> = long_functions(&ast, piece_bytes).collect();
    let mut plan = Plan { ast: &ast, uses, rest: String::new(), piece_bytes, read };
    let (in_place, rest) = plan.without(bodies.iter().map(|(_, body)| body.span))?;
    // The rest is read again with every piece, so a longer one calls for fewer of them.
    plan.piece_bytes = piece_bytes * (rest.len() / PIECE_BYTES).isqrt().max(1);
    plan.rest = rest;

    let mut module = read(&in_place)?;
    for (name, body) in bodies {
        let function = function_named(&mut module, name)?.clone();
        let (locals, types) = Default::default();
        let mut joiner = Joiner { plan: &plan, module: &mut module, function, locals, types };
        joiner.function.body = joiner.join(body)?;
        *function_named(&mut module, name)? = { joiner }.function;
    }
    Some(module)
}

fn long_functions<'a>(ast: &Ast<'a>, piece_bytes: usize) -> impl Iterator<Item = (&'a str, Tail)> {
    ast.globals.iter().map(|global| &ast.decls[global.decl]).filter_map(move |decl| {
        let DeclKind::Function { end, .. } = decl.kind else { return None };
        let body = ast.tails_within(Span::new(decl.span.end, end.start)).first()?;
        (body.span.len() > 2 * piece_bytes).then_some((decl.name, *body))
    })
}

fn function_named<'a>(module: &'a mut Module, name: &str) -> Option<&'a mut Function> {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    let mut all = module.functions.iter_mut().map(|(_, function)| function).chain(entries);
    all.find(|function| function.name.as_deref() == Some(name))
}

/// What all the pieces share.
struct Plan<'a> {
    ast: &'a Ast<'a>,
    /// Each use of a declaration, in order of offset.
    uses: Vec<(usize, DeclId)>,
    /// The module without its long bodies.
    rest: String,
    piece_bytes: usize,
    read: Read<'a>,
}

/// One long function, as far as it has been put together.
struct Joiner<'a> {
    plan: &'a Plan<'a>,
    module: &'a mut Module,
    function: Function,
    /// The value of each `let`, and the address of each `var`, that a piece has passed on.
    locals: FastHashMap<DeclId, Handle<Expression>>,
    types: Typifier,
}

impl Joiner<'_> {
    /// The statements of `tail`, with their expressions added to the function.
    fn join(&mut self, tail: Tail) -> Option<naga::Block> {
        let piece = self.plan.piece(tail);
        let taken: Vec<_> = piece.taken.iter().map(|&it| self.local(it)).collect::<Option<_>>()?;
        let (handles, types): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
        let result = self.function.result.as_ref();
        let result = result.map(|result| self.module.to_ctx().type_to_string(result.ty));
        let (text, map) = self.plan.text_of(&piece, &types, result);
        graft::graft(self, (self.plan.read)(&text)?, &piece, &handles, &map)
    }

    /// The expression for a local of an earlier piece, and its type as WGSL.
    fn local(&mut self, id: DeclId) -> Option<(Handle<Expression>, String)> {
        let (Function { arguments, local_variables, expressions, .. }, decl) =
            (&self.function, &self.plan.ast.decls[id]);
        let handle = self.locals.get(&id).copied().or_else(|| {
            let index = arguments.iter().position(|it| it.name.as_deref() == Some(decl.name))?;
            Some(expressions.iter().nth(index)?.0)
        })?;
        let names = self.module.to_ctx();
        if let (DeclKind::Var, &Expression::LocalVariable(var)) = (&decl.kind, &expressions[handle])
        {
            return Some((handle, names.type_to_string(local_variables[var].ty)));
        }
        let context = ResolveContext::with_locals(self.module, local_variables, arguments);
        self.types.grow(handle, expressions, &context).ok()?;
        Some((handle, names.type_resolution_to_string(&self.types[handle])))
    }
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    /// With pieces of one byte, every statement is one.
    fn cut_finely(source: &str) -> Option<Module> {
        read_by(1, source, &|text| naga::front::wgsl::parse_str(text).ok())
    }

    #[test]
    fn every_kind_of_local_and_statement_crosses_a_cut() {
        let module = cut_finely(include_str!("sample.wgsl")).expect("no piece is refused");
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
    }

    #[test]
    fn what_only_the_whole_shows_to_be_wrong_is_left_to_the_whole() {
        for source in [
            "fn f() { let a = 1; _ = 2; let a = 3; }",
            "fn f(a: f32) { _ = 2; let a = 3; }",
            "fn f() { _ = 1; g(); } fn g() { _ = 2; f(); }",
        ] {
            assert!(cut_finely(source).is_none(), "{source}");
        }
    }
}
