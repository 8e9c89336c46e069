//! Module-scope declarations may come in any order, but are checked after what they use.

use super::{Ast, ExprKind, Global};

/// The module-scope declarations in source order, except that each comes after those it names.
/// Cycles are left for naga to report.
pub(super) fn dependencies_first(ast: &Ast) -> Vec<Global> {
    let mut unvisited = vec![None; ast.decls.len()];
    ast.globals.iter().for_each(|global| unvisited[global.decl] = Some(global));

    let mut order = Vec::with_capacity(ast.globals.len());
    // An explicit stack, since a chain of declarations can be as long as the module.
    let mut path = Vec::new();
    for root in &ast.globals {
        path.extend(unvisited[root.decl].take().map(|it| (it, it.exprs.clone())));
        while let Some((global, remaining)) = path.last_mut() {
            let Some(expr) = remaining.next() else {
                order.push(global.clone());
                path.pop();
                continue;
            };
            if let ExprKind::Name { decl: Some(decl), .. } = ast.exprs[expr].kind {
                path.extend(unvisited[decl].take().map(|it| (it, it.exprs.clone())));
            }
        }
    }
    order
}
