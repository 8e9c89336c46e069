//! Ends nodes, from inside a script's call or between calls.

use floptle_luau::mlua::Function;
use floptle_luau::{Host, IntoScript};

use crate::api::Call;
use crate::world::{NodeId, World};

pub(crate) trait Caller {
    fn world(&mut self) -> &mut World;
    fn tell(&mut self, callback: &Function, about: impl IntoScript);
    fn forget(&mut self, node: NodeId);
}

impl Caller for Call<'_> {
    fn world(&mut self) -> &mut World {
        self.world
    }

    fn tell(&mut self, callback: &Function, about: impl IntoScript) {
        self.invoke(callback, about);
    }

    fn forget(&mut self, node: NodeId) {
        self.retire(node);
    }
}

impl Caller for Host<World> {
    fn world(&mut self) -> &mut World {
        self.world_mut()
    }

    fn tell(&mut self, callback: &Function, about: impl IntoScript) {
        self.call_function(callback, about);
    }

    fn forget(&mut self, node: NodeId) {
        self.retire(node);
    }
}

/// Calls `onDestroy`, and the `onLeave` of what it touched, while the whole family can still be
/// read. Then removes all but the root.
pub(crate) fn destroy(caller: &mut impl Caller, top: NodeId) {
    let tree = &mut caller.world().tree;
    if tree[top].is_dying {
        return;
    }
    let (root, family) = (tree.root(), tree.family(top).collect::<Vec<_>>());
    family.iter().for_each(|&id| tree[id].is_dying = true);

    // A callback may destroy an ancestor. That call then makes the rest of these, and removes all.
    for &id in &family {
        let script = caller.world().tree.get_mut(id).and_then(|node| node.script.as_mut());
        if let Some(script) = script.filter(|script| !script.has_ended) {
            script.has_ended = true;
            if let Some(on_destroy) = script.function("onDestroy") {
                caller.tell(&on_destroy, id);
            }
        }
        for (listener, other) in caller.world().physics.touching.pairs_with(id) {
            let World { tree, physics, .. } = caller.world();
            let staying = tree.get(listener).filter(|node| !node.is_dying);
            if let Some(on_leave) =
                staying.and_then(|node| node.script.as_ref()?.function("onLeave"))
                && physics.touching.note(listener, other, false)
            {
                caller.tell(&on_leave, (listener, other));
            }
        }
    }
    for id in family.into_iter().rev().filter(|&id| id != root) {
        caller.world().remove(id);
        caller.forget(id);
    }
}
