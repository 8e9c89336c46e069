use std::sync::Arc;

use crate::suggestion::suggest;
use crate::{Component, Edit, Error, Node, Setter, component};

component! {
    /// Leaves parts of the node's model out, such as a character's spare weapons.
    pub struct Hidden("hidden") {
        /// The names of all the parts to leave out.
        parts: Vec<Arc<str>> = Vec::new(),
    }
}

impl Hidden {
    /// Checks that `node`'s model has each part.
    ///
    /// # Errors
    /// If it lacks one.
    pub fn check(&self, node: &Node) -> Result<(), Error> {
        let nodes = node.model.iter().flat_map(|own| &own.model.data().nodes);
        let names = nodes.filter(|node| node.mesh.is_some()).map(|node| &node.name[..]);
        match self.parts.iter().find(|part| !names.clone().any(|name| *name == ***part)) {
            Some(part) => {
                Err(format!("the model has no part `{part}`{}", suggest(part, names)).into())
            }
            None => Ok(()),
        }
    }
}

impl Component for Hidden {
    const SETTER: Setter = Setter::Single;

    fn prepare(&mut self, _: Option<&Self>, edit: Edit<'_>) -> Result<(), Error> {
        let node = &edit.state.tree[edit.node];
        if node.awaits_model { Ok(()) } else { self.check(node) }
    }
}
