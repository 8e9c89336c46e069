//! The dependency graph, and searches through it.

use naga::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

impl Node {
    /// Whatever depends on nothing, such as a constant.
    pub(super) const UNIFORM: Self = Self(0);

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Why a value can differ between invocations.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    StageInput,
    StageInputStruct,
    MutableGlobal,
    WritableTexture,
    Derivative,
    Atomic,
}

/// Where a non-uniform value is made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub cause: Cause,
    pub span: Span,
}

/// What a node means to the author, for explaining a path.
#[derive(Clone, Copy, Debug)]
pub(super) enum Label {
    Plain,
    /// Control flow that has passed this condition.
    Branch(Span),
    /// A variable after this assignment or call.
    Assignment(Span),
    Varying(Origin),
    /// Something that must be uniform, and is checked for that by itself.
    Demanded,
}

pub(super) struct Graph {
    /// Each node's label, and the newest of its edges.
    nodes: Vec<(Label, Option<u32>)>,
    /// Each edge's target, and the edge before it from the same node.
    edges: Vec<(Node, Option<u32>)>,
}

impl Graph {
    pub(super) fn new() -> Self {
        Self { nodes: vec![(Label::Plain, None)], edges: Vec::new() }
    }

    pub(super) fn add(&mut self, label: Label, depends_on: impl IntoIterator<Item = Node>) -> Node {
        let node = Node(self.nodes.len() as u32);
        self.nodes.push((label, None));
        depends_on.into_iter().for_each(|target| self.link(node, target));
        node
    }

    pub(super) fn link(&mut self, node: Node, depends_on: Node) {
        if depends_on != Node::UNIFORM {
            let previous = self.nodes[node.index()].1.replace(self.edges.len() as u32);
            self.edges.push((depends_on, previous));
        }
    }

    /// A node that depends on both. Most expressions need no new one.
    pub(super) fn both(&mut self, a: Node, b: Node) -> Node {
        match (a, b) {
            (Node::UNIFORM, only) | (only, Node::UNIFORM) => only,
            _ if a == b => a,
            _ => self.add(Label::Plain, [a, b]),
        }
    }

    pub(super) fn relabel(&mut self, node: Node, label: Label) {
        self.nodes[node.index()].0 = label;
    }

    pub(super) fn label(&self, node: Node) -> Label {
        self.nodes[node.index()].0
    }

    fn dependencies(&self, node: Node) -> impl Iterator<Item = Node> {
        let edge = |index: Option<u32>| index.map(|index| self.edges[index as usize]);
        let newest = edge(self.nodes[node.index()].1);
        std::iter::successors(newest, move |&(_, before)| edge(before)).map(|(target, _)| target)
    }
}

/// A breadth-first search that can be continued from further starting points.
pub(super) struct Search<'a> {
    graph: &'a Graph,
    /// For each node reached, the one it was reached from. A starting point has itself.
    came_from: Vec<Option<Node>>,
    reached: Vec<Node>,
}

impl<'a> Search<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, came_from: vec![None; graph.nodes.len()], reached: Vec::new() }
    }

    /// Returns what `start` depends on that no earlier start did, the nearest first.
    /// It goes only through nodes whose label `passes`.
    pub(super) fn reach(&mut self, start: Node, passes: fn(Label) -> bool) -> &[Node] {
        let graph = self.graph;
        let first = self.reached.len();
        self.visit(start, start);
        let mut next = first;
        while let Some(&node) = self.reached.get(next) {
            let targets = graph.dependencies(node).filter(|&target| passes(graph.label(target)));
            targets.for_each(|target| self.visit(target, node));
            next += 1;
        }
        &self.reached[first..]
    }

    fn visit(&mut self, node: Node, from: Node) {
        if self.came_from[node.index()].is_none() {
            self.came_from[node.index()] = Some(from);
            self.reached.push(node);
        }
    }

    /// The labels on the way from a starting point to `end`, which has been reached.
    pub(super) fn path(&self, end: Node) -> Vec<Label> {
        let back = |&node: &Node| self.came_from[node.index()].filter(|&from| from != node);
        let mut path: Vec<Label> =
            std::iter::successors(Some(end), back).map(|node| self.graph.label(node)).collect();
        path.reverse();
        path
    }

    pub(super) fn has_reached(&self, node: Node) -> bool {
        self.came_from[node.index()].is_some()
    }

    pub(super) fn clear(&mut self) {
        self.reached.drain(..).for_each(|node| self.came_from[node.index()] = None);
    }
}
