//! Rules on how statements end. They hold in unreachable code too.

use super::ErrorKind;
use super::behaviour::Behaviour;
use super::fault::{Fault, Faults, Span};
use super::syntax::{Ast, DeclKind, ExprKind, Loop, Statement};

pub(super) fn check(ast: &Ast) -> Result<(), Faults> {
    let mut walk = Walk { ast, first_continue: None, faults: Faults::default() };
    for decl in ast.globals.iter().map(|global| &ast.decls[global.decl]) {
        if let DeclKind::Function { body, end } = &decl.kind
            && walk.block(body).may(Behaviour::NEXT)
            && decl.ty.is_some()
        {
            let message = format!("`{}` can reach its end without returning a value", decl.name);
            let cure = "end every path with `return`; `discard` does not leave the function";
            walk.faults.push(Fault::new(ErrorKind::ControlFlow, *end, message).cure(cure));
        }
    }
    walk.faults.finish()
}

struct Walk<'a> {
    ast: &'a Ast<'a>,
    /// The first `continue` so far in the innermost loop.
    first_continue: Option<Span>,
    faults: Faults,
}

impl Walk<'_> {
    fn block(&mut self, block: &[Statement]) -> Behaviour {
        block.iter().fold(Behaviour::NEXT, |so_far, next| so_far.then(self.statement(next)))
    }

    fn either(&mut self, arms: &[Vec<Statement>]) -> Behaviour {
        arms.iter().fold(Behaviour::NEVER_ENDS, |so_far, arm| so_far | self.block(arm))
    }

    fn statement(&mut self, statement: &Statement) -> Behaviour {
        match statement {
            Statement::Block(block) => self.block(block),
            Statement::If(arms) => self.either(arms),
            Statement::Switch(cases) => self.either(cases).switched(),
            Statement::Loop(repeated) => self.repeat(repeated),
            Statement::Break => Behaviour::BREAK,
            Statement::BreakIf => Behaviour::BREAK | Behaviour::NEXT,
            Statement::Return => Behaviour::RETURN,
            Statement::Continue(span) => {
                self.first_continue.get_or_insert(*span);
                Behaviour::CONTINUE
            }
        }
    }

    fn repeat(&mut self, repeated: &Loop) -> Behaviour {
        let outer = self.first_continue.take();
        let body = self.block(&repeated.body);
        if let Some(jump) = self.first_continue {
            self.check_skipped_declarations(repeated, jump);
        }
        let behaviour = body.looped(self.block(&repeated.continuing));
        self.first_continue = outer;
        if behaviour != Behaviour::NEVER_ENDS {
            return behaviour;
        }
        let fault = Fault::new(ErrorKind::ControlFlow, repeated.keyword, "this loop never ends");
        self.faults.push(fault.cure("give it a condition, a `break` or a `return`"));
        Behaviour::RETURN
    }

    fn check_skipped_declarations(&mut self, repeated: &Loop, jump: Span) {
        let skipped = jump.end..repeated.continuing_start;
        for used in &self.ast.exprs[repeated.continuing_exprs.clone()] {
            if let ExprKind::Name { decl: Some(decl), .. } = used.kind
                && let decl = &self.ast.decls[decl]
                && skipped.contains(&decl.span.start)
            {
                let message = format!("this `continue` skips the declaration of `{}`", decl.name);
                let fault = Fault::new(ErrorKind::ControlFlow, jump, message)
                    .note(used.span, "the `continuing` block uses it here")
                    .cure("move the declaration above the `continue`");
                return self.faults.push(fault);
            }
        }
    }
}
