//! Gives nodes another version of the model that they have.

use std::sync::Arc;

use floptle_fs::GamePath;
use floptle_model::Model;

use crate::components::Body;
use crate::{Error, NodeId, NodeModel, State};

impl State {
    /// The nodes that show all of this very model.
    pub fn nodes_showing(&self, model: &Arc<Model>) -> Vec<NodeId> {
        let shows_it = |own: &NodeModel| Arc::ptr_eq(&own.model, model);
        let nodes = self.tree.iter().filter(|(_, node)| node.model.as_ref().is_some_and(shows_it));
        nodes.map(|(id, _)| id).collect()
    }

    /// Gives a node the next version of its model. Its clips go on, and a body that takes its shape from
    /// the model is made again.
    ///
    /// # Errors
    /// If it is animated and the two have other joints or clips, or the body cannot be made.
    pub fn replace_model(
        &mut self,
        id: NodeId,
        model: Arc<Model>,
        file: &GamePath,
    ) -> Result<(), Error> {
        let node = &mut self.tree[id];
        let is_alike = node.model.as_ref().is_some_and(|old| has_same_rig(&old.model, &model));
        if node.animator.is_some() && !is_alike {
            return Err("its joints or clips have changed, and a node is animated by them".into());
        }
        let animator = node.animator.take();
        self.set_model(id, Some(NodeModel::of_file(model, file)));
        self.tree[id].animator = animator;
        match self.tree[id].shared_component::<Body>().filter(|body| body.needs_model()) {
            Some(body) => self.add_body(id, &body),
            None => Ok(()),
        }
    }
}

fn has_same_rig(old: &Model, new: &Model) -> bool {
    let [old, new] = [old, new].map(|model| {
        let nodes = model.data().nodes.iter().map(|it| (&it.name, it.parent, it.weights.len()));
        (Vec::from_iter(nodes), Vec::from_iter(model.clips().iter().map(|clip| clip.name())))
    });
    old == new
}
