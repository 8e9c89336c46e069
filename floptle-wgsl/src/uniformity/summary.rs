//! What a function asks of its callers and gives back to them: making that, and using it in a call.

use naga::{Expression, Function, Handle, Span};

use super::graph::{Label, Node, Origin, Search};
use super::{Analysis, explain};
use crate::fault::{self, Faults};

/// Each failure costs a search of the whole graph, so a function reports only so many.
const MAX_FAILURES: usize = 16;

/// Something that a caller supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// Control flow at the call.
    ControlFlow,
    Value(usize),
    /// What a pointer argument points at.
    Contents(usize),
}

/// What a built-in function needs to be uniform.
#[derive(Clone, Copy, Debug)]
pub(super) enum Builtin {
    Derivative,
    Barrier,
    UniformLoadPointer,
}

/// The call of a built-in function that is behind a demand, however many calls away.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub builtin: Builtin,
    pub span: Span,
    /// The condition nearest to it that the demand has passed through.
    pub branch: Option<Span>,
}

/// A node that must be uniform.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub node: Node,
    pub need: Need,
    /// The call that passed the need up, and which of its inputs this is.
    pub through: Option<(Span, Input)>,
}

/// What a value that leaves a function depends on.
#[derive(Clone, Debug, Default)]
struct Sources {
    origin: Option<Origin>,
    inputs: Vec<Input>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    needs: Vec<(Input, Need)>,
    result: Sources,
    /// What each `function` pointer among the parameters holds afterwards.
    outputs: Vec<(usize, Sources)>,
}

impl Analysis<'_> {
    pub(super) fn demand(&mut self, node: Node, builtin: Builtin, span: Span) -> Node {
        let node = self.graph.add(Label::Demanded, [node]);
        self.demands.push(Demand {
            node,
            need: Need { builtin, span, branch: None },
            through: None,
        });
        node
    }

    pub(super) fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
        span: Span,
        flow: Node,
    ) {
        let callee = &self.callees[function.index()];
        let text = self.body.lowered.span(span);
        let at_call = self.graph.add(Label::Plain, [flow]);
        let mut supplied = Vec::with_capacity(arguments.len());
        for (index, &argument) in arguments.iter().enumerate() {
            let value = self.graph.add(Label::Plain, [flow, self.value(argument)]);
            let contents = self.slot(argument).map_or(Node::UNIFORM, |_| {
                let contents =
                    self.contents(argument, argument, self.calls.arguments_after(text, index));
                self.graph.add(Label::Plain, [value, contents])
            });
            supplied.push((value, contents));
        }
        let supply = |input: &Input| match *input {
            Input::ControlFlow => at_call,
            Input::Value(index) => supplied[index].0,
            Input::Contents(index) => supplied[index].1,
        };
        for &(input, need) in &callee.needs {
            self.graph.relabel(supply(&input), Label::Demanded);
            self.demands.push(Demand { node: supply(&input), need, through: Some((span, input)) });
        }
        let mut splice = |label, sources: &Sources| {
            let varying = sources.origin.map(|origin| self.graph.add(Label::Varying(origin), []));
            self.graph.add(label, sources.inputs.iter().map(supply).chain(varying).chain([at_call]))
        };
        if let Some(result) = result {
            self.values[result.index()] = splice(Label::Plain, &callee.result);
        }
        let outputs =
            callee.outputs.iter().map(|(index, it)| (*index, splice(Label::Assignment(span), it)));
        for (index, stored) in outputs.collect::<Vec<_>>() {
            if let Some(slot) = self.slot(arguments[index]) {
                self.side_effects.record(text, slot, self.variables.get(slot));
            }
            self.graph.link(stored, supply(&Input::Value(index)));
            self.store(arguments[index], stored, fault::Span::default());
        }
    }

    /// Reports the demands that cannot be met, and leaves the rest to the callers.
    ///
    /// Where several built-ins could be blamed, the choice is Chromium's: the last that fails or that
    /// depends on an argument, and the first that depends on control flow at the call.
    pub(super) fn summarise(&self, faults: &mut Faults) -> Summary {
        let mut search = Search::new(&self.graph);
        let mut summary = Summary::default();
        let mut undemanded = self.inputs.clone();
        undemanded.retain(|(input, _)| *input != Input::ControlFlow);
        let mut has_failed = false;
        for demand in self.demands.iter().rev() {
            let reached = search.reach(demand.node, |label| !matches!(label, Label::Demanded));
            if !has_failed && let Some((node, origin)) = self.nearest_origin(reached) {
                faults.push(explain::fault(self.body.lowered, demand, &search.path(node), origin));
                has_failed = true;
            }
            for (input, node) in undemanded.extract_if(.., |(_, node)| search.has_reached(*node)) {
                let branch =
                    demand.need.branch.or_else(|| explain::first_branch(&search.path(node)));
                summary.needs.push((input, Need { branch, ..demand.need }));
            }
        }
        if has_failed {
            self.report_all(&mut search, faults);
        }
        summary.needs.sort_by_key(|(input, _)| match *input {
            Input::Contents(index) => (index, 0),
            Input::Value(index) => (index, 1),
            Input::ControlFlow => (usize::MAX, 0),
        });
        let is_on_flow =
            |it: &&Demand| it.through.is_none_or(|(_, input)| input == Input::ControlFlow);
        summary
            .needs
            .extend(self.demands.iter().find(is_on_flow).map(|it| (Input::ControlFlow, it.need)));
        if !self.body.is_entry {
            let mut sources = |node| self.sources(node, &mut search);
            summary.result = sources(self.result);
            summary.outputs = self.outputs.iter().map(|&(at, node)| (at, sources(node))).collect();
        }
        summary
    }

    fn report_all(&self, search: &mut Search, faults: &mut Faults) {
        search.clear();
        let failures = self.demands.iter().rev().filter_map(|demand| {
            let (node, origin) = self.nearest_origin(search.reach(demand.node, |_| true))?;
            let fault = explain::fault(self.body.lowered, demand, &search.path(node), origin);
            search.clear();
            Some(fault)
        });
        failures.take(MAX_FAILURES).for_each(|fault| faults.push(fault));
    }

    fn sources(&self, node: Node, search: &mut Search) -> Sources {
        search.clear();
        let origin = self.nearest_origin(search.reach(node, |_| true)).map(|(_, origin)| origin);
        let inputs = self.inputs.iter().filter(|(_, node)| search.has_reached(*node));
        Sources { origin, inputs: inputs.map(|&(input, _)| input).collect() }
    }

    fn nearest_origin(&self, reached: &[Node]) -> Option<(Node, Origin)> {
        reached.iter().find_map(|&node| match self.graph.label(node) {
            Label::Varying(origin) => Some((node, origin)),
            _ => None,
        })
    }
}
