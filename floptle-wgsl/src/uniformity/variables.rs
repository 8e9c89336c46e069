//! Which node each local variable holds, as control flow splits and meets again.
//!
//! Copying every variable at every branch would take quadratic time. Instead each change goes into
//! a journal, and a branch or a meeting costs only as much as what has changed since the last.

use naga::FastIndexMap;

use super::graph::{Graph, Label, Node};

/// A pointer parameter's index, or a local variable's index after those of the parameters.
pub(super) type Slot = usize;

/// A moment to which the variables can be returned.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

pub(super) struct Variables {
    current: Vec<Node>,
    /// Each change, with the node that it replaced. Undoing a change is a change too.
    journal: Vec<(Slot, Node)>,
}

/// A point that several paths lead to, such as the end of an `if` or the exit of a loop.
pub(super) struct Meeting {
    /// When the last path arrived, or when the paths split if none has.
    last: Mark,
    is_reached: bool,
    /// A node for each variable that has changed, depending on its value along every path.
    merged: FastIndexMap<Slot, Node>,
}

impl Variables {
    pub(super) fn new(count: usize) -> Self {
        Self { current: vec![Node::UNIFORM; count], journal: Vec::new() }
    }

    pub(super) fn get(&self, slot: Slot) -> Node {
        self.current[slot]
    }

    pub(super) fn set(&mut self, slot: Slot, node: Node) {
        let old = std::mem::replace(&mut self.current[slot], node);
        if old != node {
            self.journal.push((slot, old));
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.journal.len())
    }

    /// Each variable changed since `mark`, with what it held then.
    fn changes_since(&self, mark: Mark) -> FastIndexMap<Slot, Node> {
        let mut changes = FastIndexMap::default();
        for &(slot, old) in &self.journal[mark.0..] {
            changes.entry(slot).or_insert(old);
        }
        changes
    }

    pub(super) fn restore(&mut self, mark: Mark) {
        self.changes_since(mark).into_iter().for_each(|(slot, old)| self.set(slot, old));
    }

    /// Opens a meeting for paths that split here.
    pub(super) fn split(&self) -> Meeting {
        Meeting { last: self.mark(), is_reached: false, merged: FastIndexMap::default() }
    }

    /// Records that the current path leads to `meeting`.
    pub(super) fn arrive(&self, meeting: &mut Meeting, graph: &mut Graph) {
        for (slot, old) in self.changes_since(meeting.last) {
            // A variable that changes for the first time held `old` on every earlier path.
            let earlier = meeting.is_reached.then_some(old);
            let merged =
                *meeting.merged.entry(slot).or_insert_with(|| graph.add(Label::Plain, earlier));
            graph.link(merged, self.get(slot));
        }
        meeting.last = self.mark();
        meeting.is_reached = true;
    }

    /// Goes on from `meeting`, once every path has arrived.
    pub(super) fn resume(&mut self, meeting: Meeting) {
        self.restore(meeting.last);
        meeting.merged.into_iter().for_each(|(slot, node)| self.set(slot, node));
    }
}
