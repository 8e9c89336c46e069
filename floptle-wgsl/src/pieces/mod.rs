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
use naga::proc::{ResolveContext, TypeResolution};
use naga::{Expression, FastHashMap, Function, Handle, Module};

use super::fault::Span;
use super::syntax::{self, Ast, DeclId, DeclKind, ExprKind, Tail};

/// The usual bytes in a piece. At this length, naga's time is still mostly linear.
const PIECE_BYTES: usize = 16 << 10;

/// Reads WGSL with naga.
type Read<'a> = &'a dyn Fn(&str) -> Option<Module>;

/// Whether any function is long enough to gain from being cut.
pub(super) fn is_worthwhile(ast: &Ast) -> bool {
    !choose_bodies(ast, PIECE_BYTES).1.is_empty()
}

/// The module that `read` would make of `source`, apart from the order of its handles. There is
/// none if `source` has a fault, or if a piece needs what cannot be declared for it.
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
    let (piece_bytes, bodies) = choose_bodies(&ast, piece_bytes);
    let mut plan = Plan { ast: &ast, uses, rest: String::new(), piece_bytes, read };
    let in_place;
    (in_place, plan.rest) = plan.without(bodies.iter().map(|(_, body)| body.span))?;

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

/// The bytes in a piece, and the bodies to cut. The rest of the module is read again with every
/// piece, so a longer rest calls for longer pieces, which may leave more bodies in the rest.
fn choose_bodies<'a>(ast: &Ast<'a>, least_bytes: usize) -> (usize, Vec<(&'a str, Tail)>) {
    let mut piece_bytes = least_bytes;
    loop {
        let bodies: Vec<_> = long_functions(ast, piece_bytes).collect();
        let rest = ast.source.len() - bodies.iter().map(|it| it.1.span.len()).sum::<usize>();
        let wanted = least_bytes * (2 * rest / PIECE_BYTES).isqrt();
        if wanted <= piece_bytes || bodies.is_empty() {
            return (piece_bytes, bodies);
        }
        piece_bytes = wanted;
    }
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

/// A local of an earlier piece. For a `var`, the handle is its address and the type is its value's.
type Local = (Handle<Expression>, TypeResolution);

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
        let piece = self.plan.piece(tail)?;
        let taken: Vec<_> = piece.taken.iter().map(|&it| self.local(it)).collect::<Option<_>>()?;
        let names = self.module.to_ctx();
        let types: Vec<_> =
            taken.iter().map(|(_, ty)| names.type_resolution_to_string(ty)).collect();
        let result = self.function.result.as_ref().map(|result| names.type_to_string(result.ty));
        let (text, map) = self.plan.text_of(&piece, &types, result);
        graft::graft(self, (self.plan.read)(&text)?, &piece, &taken, &map)
    }

    fn local(&mut self, id: DeclId) -> Option<Local> {
        let (Function { arguments, local_variables, expressions, .. }, decl) =
            (&self.function, &self.plan.ast.decls[id]);
        let handle = self.locals.get(&id).copied().or_else(|| {
            let index = arguments.iter().position(|it| it.name.as_deref() == Some(decl.name))?;
            Some(expressions.iter().nth(index)?.0)
        })?;
        if let (DeclKind::Var, &Expression::LocalVariable(var)) = (&decl.kind, &expressions[handle])
        {
            return Some((handle, TypeResolution::Handle(local_variables[var].ty)));
        }
        let context = ResolveContext::with_locals(self.module, local_variables, arguments);
        self.types.grow(handle, expressions, &context).ok()?;
        Some((handle, self.types[handle].clone()))
    }
}

#[cfg(test)]
mod tests {
    use naga::Statement;
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;
    use crate::lower::each_statement;

    /// With pieces of one byte, every statement is one.
    fn cut_finely(source: &str) -> Option<Module> {
        read_by(1, source, &|text| naga::front::wgsl::parse_str(text).ok())
    }

    /// The kind and place of each statement that the author wrote.
    fn outline(module: &Module) -> Vec<(std::mem::Discriminant<Statement>, naga::Span)> {
        let entries = module.entry_points.iter().map(|entry| &entry.function);
        let mut outline = Vec::new();
        for function in module.functions.iter().map(|it| it.1).chain(entries) {
            each_statement(&function.body, &mut |statement, span| {
                if span.is_defined() && !matches!(statement, Statement::Emit(_)) {
                    outline.push((std::mem::discriminant(statement), span));
                }
            });
        }
        outline
    }

    #[test]
    fn every_kind_of_local_and_statement_crosses_a_cut() {
        let source = include_str!("sample.wgsl");
        let joined = cut_finely(source).expect("no piece is refused");
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&joined).unwrap();
        assert_eq!(outline(&joined), outline(&naga::front::wgsl::parse_str(source).unwrap()));
    }

    #[test]
    fn what_pieces_would_misjudge_is_left_to_the_whole() {
        for source in [
            "fn f() { let a = 1; _ = 2; let a = 3; }",
            "fn f(a: f32) { _ = 2; let a = 3; }",
            "fn f() { _ = 1; g(); } fn g() { _ = 2; f(); }",
            "alias T = vec3f; fn f() { var a: array<T, 2>; var b = a; }",
            "alias f32 = i32; fn f() { var v = 1.0; let b: i32 = v; }",
            "alias f32 = i32; fn f() { let v = 1.0; let b: i32 = v; }",
        ] {
            assert!(cut_finely(source).is_none(), "{source}");
        }
    }

    #[test]
    fn nothing_is_cut_where_that_would_be_slower() {
        let lines = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
        let chain = lines(3000, |n| format!("const a{} = a{n} * 0.5;\n", n + 1));
        let chain = format!("fn f() {{ const a0 = 1.0; {chain} }}");
        let (ast, _) = syntax::parse(&chain).unwrap();
        assert!(
            is_worthwhile(&ast)
                && read(&chain, &|it| naga::front::wgsl::parse_str(it).ok()).is_none()
        );

        let crowd =
            lines(20, |n| format!("fn f{n}() {{ _ = 1;{} }}", " ".repeat(30_000 + n * 300)));
        assert!(!is_worthwhile(&syntax::parse(&crowd).unwrap().0));
    }
}
