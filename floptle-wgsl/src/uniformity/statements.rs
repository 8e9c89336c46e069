//! The graph's rules for statements. Each takes the control flow before it, and gives that after.

use naga::{Block, Expression, Handle, Span, Statement, SwitchCase};

use super::Analysis;
use super::graph::{Cause, Label, Node};
use super::summary::Builtin;
use super::variables::{Meeting, Slot};
use crate::behaviour::Behaviour;
use crate::lower::each_statement;

/// Where `break` and `continue` lead in one loop or switch.
pub(super) struct Enclosing {
    exit: Meeting,
    continuing: Option<Meeting>,
}

type Outcome = (Node, Behaviour);

impl Analysis<'_> {
    /// Unreachable statements are left out of the graph.
    pub(super) fn block(&mut self, block: &Block, mut flow: Node) -> Outcome {
        let mut behaviour = Behaviour::NEXT;
        for (statement, &span) in block.span_iter() {
            let (after, next) = self.statement(statement, span, flow);
            (flow, behaviour) = (after, behaviour.then(next));
            if !behaviour.may(Behaviour::NEXT) {
                break;
            }
        }
        (flow, behaviour)
    }

    fn statement(&mut self, statement: &Statement, span: Span, flow: Node) -> Outcome {
        match *statement {
            Statement::Block(ref block) => return self.nested_block(block, flow),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, [accept, reject], flow);
            }
            Statement::Switch { selector, ref cases } => return self.switch(selector, cases, flow),
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(body, continuing, break_if, span, flow);
            }
            Statement::Break => {
                self.leave();
                return (flow, Behaviour::BREAK);
            }
            Statement::Continue => {
                self.reach_continuing();
                return (flow, Behaviour::CONTINUE);
            }
            Statement::Return { value } => {
                self.leave_function(value, flow);
                return (flow, Behaviour::RETURN);
            }
            Statement::Emit(ref range) => range.clone().for_each(|it| self.evaluate(it, flow)),
            Statement::Store { pointer, value } => self.assign(pointer, value, span, flow),
            Statement::Call { function, ref arguments, result } => {
                self.call(function, arguments, result, span, flow);
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {
                self.demand(flow, Builtin::Barrier, span);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.values[result.index()] = self.demand(flow, Builtin::Barrier, span);
                self.demand(self.value(pointer), Builtin::UniformLoadPointer, span);
            }
            Statement::Atomic { result: Some(result), .. } => {
                self.values[result.index()] = self.varying(Cause::Atomic, result);
            }
            // This includes `discard`: the invocation goes on as a helper, in step with the rest.
            _ => {}
        }
        (flow, Behaviour::NEXT)
    }

    fn nested_block(&mut self, block: &Block, flow: Node) -> Outcome {
        let before = self.variables.mark();
        let (after, behaviour) = self.block(block, flow);
        if !behaviour.may(Behaviour::NEXT) {
            self.variables.restore(before);
        }
        (after, behaviour)
    }

    fn assign(
        &mut self,
        pointer: Handle<Expression>,
        value: Handle<Expression>,
        span: Span,
        flow: Node,
    ) {
        let (expressions, mut right_side) =
            (&self.body.function.expressions, self.body.lowered.span(span));
        right_side.start = right_side.start.max(self.body.span(pointer).end);
        let assigned = match expressions[value] {
            Expression::Binary { right, .. } if expressions.get_span(value) == span => right,
            _ => value,
        };
        // A call's result already depends on control flow, by a path that lays the blame on the call.
        let is_call = matches!(
            expressions[assigned],
            Expression::CallResult(_) | Expression::WorkGroupUniformLoadResult { .. }
        ) && (right_side.start..right_side.end)
            .contains(&self.body.span(assigned).start);
        let flow = if is_call && !self.is_partial(pointer) { Node::UNIFORM } else { flow };
        let inputs = [flow, self.value(pointer), self.value(value)];
        let stored = self.graph.add(Label::Assignment(span), inputs);
        self.store(pointer, stored, right_side);
    }

    /// Control flow that has tested `condition`.
    fn test(&mut self, condition: Handle<Expression>, flow: Node) -> Node {
        let span = self.body.function.expressions.get_span(condition);
        self.graph.add(Label::Branch(span), [flow, self.value(condition)])
    }

    fn branch(&mut self, condition: Handle<Expression>, arms: [&Block; 2], flow: Node) -> Outcome {
        let tested = self.test(condition, flow);
        let mut end = self.variables.split();
        let (mut after, mut behaviour) = (tested, Behaviour::NEVER_ENDS);
        for arm in arms {
            let before = self.variables.mark();
            let (arm_flow, arm_behaviour) = self.block(arm, tested);
            if arm_behaviour.may(Behaviour::NEXT) {
                self.variables.arrive(&mut end, &mut self.graph);
            }
            self.variables.restore(before);
            (after, behaviour) = (self.graph.both(after, arm_flow), behaviour | arm_behaviour);
        }
        self.variables.resume(end);
        reconverge(flow, after, behaviour)
    }

    fn switch(
        &mut self,
        selector: Handle<Expression>,
        cases: &[SwitchCase],
        flow: Node,
    ) -> Outcome {
        let tested = self.test(selector, flow);
        self.enclosing.push(Enclosing { exit: self.variables.split(), continuing: None });
        let (mut after, mut behaviour) = (tested, Behaviour::NEVER_ENDS);
        // naga spells `case 1, 2` as an empty case that falls through.
        for case in cases.iter().filter(|case| !case.fall_through) {
            let before = self.variables.mark();
            let (case_flow, case_behaviour) = self.block(&case.body, tested);
            if case_behaviour.may(Behaviour::NEXT) {
                self.leave();
            }
            self.variables.restore(before);
            (after, behaviour) = (self.graph.both(after, case_flow), behaviour | case_behaviour);
        }
        self.resume_at_exit();
        reconverge(flow, after, behaviour.switched())
    }

    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        span: Span,
        flow: Node,
    ) -> Outcome {
        // In two places below, Chromium follows a path that no invocation can take, and so is stricter
        // than the specification.
        let lowered = self.body.lowered;
        let is_written = |keyword| lowered.span(span).text(lowered.ast.source).starts_with(keyword);

        // Control flow and variables at the top also depend on how the round before ended.
        let top = self.graph.add(Label::Plain, [flow]);
        let carried = self.carry_variables([body, continuing]);
        let (exit, next_round) = (self.variables.split(), self.variables.split());
        self.enclosing.push(Enclosing { exit, continuing: Some(next_round) });

        let (mut after, behaviour) = self.block(body, top);
        let is_bare = is_written("loop") && continuing.is_empty() && break_if.is_none();
        if behaviour.may(Behaviour::NEXT) || is_bare {
            self.reach_continuing();
        }
        let next_round = self.enclosing.last_mut().and_then(|this| this.continuing.take());
        let mut tail = Behaviour::NEXT;
        if let Some(next_round) = next_round.filter(|_| behaviour.repeats()) {
            self.variables.resume(next_round);
            (after, tail) = self.block(continuing, after);
            if let Some(condition) = break_if {
                (after, tail) = (self.test(condition, after), tail | Behaviour::BREAK);
                self.leave();
            }
            self.graph.link(top, after);
            for (slot, at_top) in carried {
                self.graph.link(at_top, self.variables.get(slot));
            }
        } else if is_written("while") {
            self.graph.link(top, after);
        }
        self.resume_at_exit();
        reconverge(flow, after, behaviour.looped(tail))
    }

    /// Gives a fresh node to each variable that `blocks` may change.
    fn carry_variables(&mut self, blocks: [&Block; 2]) -> Vec<(Slot, Node)> {
        let mut slots = Vec::new();
        let mut note = |statement: &Statement, _| match statement {
            Statement::Store { pointer, .. } => slots.extend(self.slot(*pointer)),
            Statement::Call { arguments, .. } => {
                slots.extend(arguments.iter().filter_map(|&argument| self.slot(argument)));
            }
            _ => {}
        };
        blocks.into_iter().for_each(|block| each_statement(block, &mut note));
        slots.sort_unstable();
        slots.dedup();
        let carry = |slot| {
            let at_top = self.graph.add(Label::Plain, [self.variables.get(slot)]);
            self.variables.set(slot, at_top);
            (slot, at_top)
        };
        slots.into_iter().map(carry).collect()
    }

    /// Records a path out of the innermost loop or switch.
    fn leave(&mut self) {
        if let Some(innermost) = self.enclosing.last_mut() {
            self.variables.arrive(&mut innermost.exit, &mut self.graph);
        }
    }

    fn reach_continuing(&mut self) {
        if let Some(meeting) = self.enclosing.iter_mut().rev().find_map(|it| it.continuing.as_mut())
        {
            self.variables.arrive(meeting, &mut self.graph);
        }
    }

    fn resume_at_exit(&mut self) {
        if let Some(innermost) = self.enclosing.pop() {
            self.variables.resume(innermost.exit);
        }
    }

    pub(super) fn leave_function(&mut self, value: Option<Handle<Expression>>, flow: Node) {
        if let Some(value) = value {
            self.graph.link(self.result, flow);
            self.graph.link(self.result, self.value(value));
        }
        for &(slot, output) in &self.outputs {
            self.graph.link(output, self.variables.get(slot));
        }
    }
}

/// Invocations that part in a statement meet after it, unless some can leave it another way.
fn reconverge(before: Node, after: Node, behaviour: Behaviour) -> Outcome {
    (if behaviour == Behaviour::NEXT { before } else { after }, behaviour)
}
