//! Ends nodes, from inside a script's call or between calls.

use floptle_luau::Host;
use floptle_luau::mlua::Function;

use crate::api::Call;
use crate::world::{NodeId, World};

pub(crate) trait Caller {
    fn world(&mut self) -> &mut World;
    fn tell(&mut self, callback: &Function, node: NodeId);
    fn forget(&mut self, node: NodeId);
}

impl Caller for Call<'_> {
    fn world(&mut self) -> &mut World {
        self.world
    }

    fn tell(&mut self, callback: &Function, node: NodeId) {
        self.invoke(callback, node);
    }

    fn forget(&mut self, node: NodeId) {
        self.retire(node);
    }
}

impl Caller for Host<World> {
    fn world(&mut self) -> &mut World {
        self.world_mut()
    }

    fn tell(&mut self, callback: &Function, node: NodeId) {
        self.call_function(callback, node);
    }

    fn forget(&mut self, node: NodeId) {
        self.retire(node);
    }
}

/// Calls `onDestroy` while the whole family can still be read, then removes all but the root.
pub(crate) fn destroy(caller: &mut dyn Caller, top: NodeId) {
    let tree = &mut caller.world().tree;
    if tree[top].is_dying {
        return;
    }
    let (root, family) = (tree.root(), tree.family(top).collect::<Vec<_>>());
    let mut untold = family.clone();
    untold.retain(|&id| !std::mem::replace(&mut tree[id].is_dying, true));

    // An `onDestroy` may destroy an ancestor, and with it all of these.
    for id in untold {
        let script = caller.world().tree.get(id).and_then(|node| node.script.as_ref());
        if let Some(on_destroy) = script.and_then(|script| script.function("onDestroy")) {
            caller.tell(&on_destroy, id);
        }
    }
    for id in family.into_iter().rev().filter(|&id| id != root) {
        caller.world().remove(id);
        caller.forget(id);
    }
}
