//! The order of evaluation within one statement.
//!
//! WGSL looks at the `x` of `f(&x, g(&x))` or of `x[0] = g(&x)` before it calls `g`. In the IR the
//! call comes first, so what it overwrote is remembered here, by where it stands in the source.

use naga::FastHashMap;

use super::graph::Node;
use super::variables::Slot;
use crate::fault::Span;
use crate::syntax::{Ast, ExprId, ExprKind};

/// The arguments of each call of the author's own functions, by the offset at which it starts.
pub(super) struct Calls<'a> {
    ast: &'a Ast<'a>,
    arguments: FastHashMap<usize, &'a [ExprId]>,
}

impl<'a> Calls<'a> {
    pub(super) fn of(ast: &'a Ast<'a>) -> Self {
        let is_declared =
            |callee: ExprId| matches!(ast.exprs[callee].kind, ExprKind::Name { decl: Some(_), .. });
        let calls = ast.exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Call { callee, arguments } if is_declared(*callee) => {
                Some((expr.span.start, &arguments[..]))
            }
            _ => None,
        });
        Self { ast, arguments: calls.collect() }
    }

    /// The text of the arguments of `call` that follow the one at `index`.
    pub(super) fn arguments_after(&self, call: Span, index: usize) -> Span {
        let end = |argument: &ExprId| self.ast.exprs[*argument].span.end;
        let text = |all: &&[ExprId]| Some(Span::new(end(all.get(index)?), end(all.last()?)));
        self.arguments.get(&call.start).and_then(text).unwrap_or_default()
    }
}

/// Each write that a call has made through a pointer: where, to what, and what it replaced.
#[derive(Default)]
pub(super) struct SideEffects(Vec<(usize, Slot, Node)>);

impl SideEffects {
    pub(super) fn record(&mut self, call: Span, slot: Slot, replaced: Node) {
        self.0.push((call.start, slot, replaced));
    }

    /// What `slot` held before `text`, which has just been evaluated, if a call in there wrote it.
    pub(super) fn before(&self, text: Span, slot: Slot) -> Option<Node> {
        let inside = self.0.iter().rev().take_while(|(at, ..)| (text.start..text.end).contains(at));
        inside.filter(|(_, written, _)| *written == slot).last().map(|&(.., replaced)| replaced)
    }
}
