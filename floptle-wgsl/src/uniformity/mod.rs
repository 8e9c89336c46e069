//! WGSL's uniformity analysis: derivatives and barriers must be reached by all invocations together.
//!
//! Each function becomes a graph. A node is a value, or control flow at some point, and an edge
//! says that one node is uniform only if another is. A built-in such as `textureSample` demands
//! that a node be uniform, and it is an error if that node leads to something that varies, such as
//! a fragment's position. What leads to the function's parameters instead goes into a [`Summary`],
//! which its callers splice into their own graphs. So each function is visited once.

mod explain;
mod expressions;
mod graph;
mod sequence;
mod statements;
mod summary;
mod variables;

use naga::FastHashMap;

use self::graph::{Graph, Node};
use self::sequence::{Calls, SideEffects};
use self::summary::{Demand, Input, Summary};
use self::variables::Variables;

use super::fault::Faults;
use super::lower::{Body, Lowered};

pub(super) fn check(lowered: &Lowered) -> Result<(), Faults> {
    let ast = lowered.ast;
    let bodies: FastHashMap<_, _> = lowered
        .bodies()
        .enumerate()
        .map(|(index, body)| (body.function.name.as_deref(), (index, body)))
        .collect();
    let calls = Calls::of(ast);
    let mut summaries = vec![Summary::default(); bodies.len()];
    let mut faults = Faults::default();
    // Callees come before callers here too, and this is the order in which Chromium finds faults.
    for global in &ast.globals {
        if let Some(&(index, body)) = bodies.get(&Some(ast.decls[global.decl].name)) {
            summaries[index] = Analysis::of(body, &summaries, &calls).summarise(&mut faults);
        }
    }
    faults.finish()
}

/// The graph of one function, while it is built.
struct Analysis<'a> {
    body: Body<'a>,
    /// The summaries of all the functions that this one can call.
    callees: &'a [Summary],
    calls: &'a Calls<'a>,
    graph: Graph,
    /// The node of each expression evaluated so far. It leaves out the control flow at that
    /// point, which every statement that uses a value adds for itself.
    values: Vec<Node>,
    variables: Variables,
    side_effects: SideEffects,
    /// The loops and switches around the current statement, outermost first.
    enclosing: Vec<statements::Enclosing>,
    demands: Vec<Demand>,
    /// The nodes that stand for what a caller supplies.
    inputs: Vec<(Input, Node)>,
    result: Node,
    /// For each `function` pointer among the parameters, what it holds on return.
    outputs: Vec<(usize, Node)>,
}

impl<'a> Analysis<'a> {
    fn of(body: Body<'a>, callees: &'a [Summary], calls: &'a Calls<'a>) -> Self {
        let function = body.function;
        let mut graph = Graph::new();
        let start = graph.add(graph::Label::Plain, []);
        let mut analysis = Self {
            body,
            callees,
            calls,
            side_effects: SideEffects::default(),
            result: graph.add(graph::Label::Plain, []),
            graph,
            values: vec![Node::UNIFORM; function.expressions.len()],
            variables: Variables::new(function.arguments.len() + function.local_variables.len()),
            enclosing: Vec::new(),
            demands: Vec::new(),
            inputs: vec![(Input::ControlFlow, start)],
            outputs: Vec::new(),
        };
        analysis.parameters();
        analysis.block(&function.body, start);
        // Chromium counts what pointers hold at the closing brace, even if every path returns before it.
        analysis.leave_function(None, start);
        analysis
    }
}
