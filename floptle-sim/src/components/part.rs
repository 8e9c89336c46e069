use std::sync::Arc;

use floptle_model::Model;

use crate::suggestion::suggest;
use crate::{Component, Edit, Error, NodeId, Setter, State, component};

component! {
    /// Makes the node stand for a part of its parent's model. Its `color`, `opacity`, `visible` and
    /// material then apply to that part. `node:part(name)` makes such a node.
    pub struct Part("part") {
        /// A node of the model, with all below it, or else one of its materials.
        name: Arc<str> = "".into(),
    }
}

impl Part {
    /// For each of the rig's parts, whether this names it.
    pub fn choose(&self, model: &Model) -> Vec<bool> {
        let nodes = &model.data().nodes;
        let is_node = nodes.iter().any(|node| node.name == *self.name);
        // Each answer is kept, as a chain of nodes can be very long.
        let (mut known, mut chain) = (vec![None; nodes.len()], Vec::new());
        let mut is_below = |node: usize| {
            let mut next = Some(node);
            let answer = loop {
                let Some(at) = next else { break false };
                if let Some(answer) = known[at].or((nodes[at].name == *self.name).then_some(true)) {
                    break answer;
                }
                chain.push(at);
                next = nodes[at].parent;
            };
            chain.drain(..).for_each(|at| known[at] = Some(answer));
            answer
        };
        let is_named = |part: &floptle_model::Part| {
            if is_node {
                is_below(part.node)
            } else {
                model.primitive(part).material.name == self.name
            }
        };
        model.rig().parts().iter().map(is_named).collect()
    }

    /// Checks that a model has it.
    ///
    /// # Errors
    /// If it names nothing that is drawn.
    pub fn check(&self, model: &Model) -> Result<(), Error> {
        let of_part = |part: &floptle_model::Part| {
            [&model.primitive(part).material.name[..], &model.data().nodes[part.node].name[..]]
        };
        let hint = || {
            suggest(
                &self.name,
                model.rig().parts().iter().flat_map(of_part).filter(|it| !it.is_empty()),
            )
        };
        match self.choose(model).contains(&true) {
            true => Ok(()),
            false => Err(format!("the model has no part `{}`{}", self.name, hint()).into()),
        }
    }
}

impl Component for Part {
    const SETTER: Setter = Setter::Single;

    fn prepare(
        &mut self,
        _: Option<&Self>,
        Edit { state, node, .. }: Edit<'_>,
    ) -> Result<(), Error> {
        match state.tree[node].parent().map(|owner| &state.tree[owner]) {
            Some(owner) if owner.awaits_model => Ok(()),
            owner => self.check(
                &owner
                    .and_then(|it| it.model.as_ref())
                    .ok_or("there is no model, and so no parts")?
                    .model,
            ),
        }
    }
}

impl State {
    /// The child that stands for a part of a node's model, which is made if there is none.
    ///
    /// # Errors
    /// If the model has no such part.
    pub fn part(&mut self, id: NodeId, name: &str) -> Result<NodeId, Error> {
        let is_it = |&child: &NodeId| {
            self.tree[child].component().is_some_and(|it: &Part| *it.name == *name)
        };
        if let Some(child) = self.tree.children(id).find(is_it) {
            return Ok(child);
        }
        let child = self.spawn(name, id)?;
        self.set_named(child, "part", [("name", name.into())])
            .inspect_err(|_| self.remove_family(child))?;
        Ok(child)
    }
}
