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
    let state = &mut caller.world().state;
    if state.tree.get(top).is_none_or(|node| node.is_dying) {
        return;
    }
    state.free_camera_from(top);
    let (root, family) = (state.root(), state.tree.family(top).collect::<Vec<_>>());
    family.iter().for_each(|&id| state.tree[id].is_dying = true);

    // A callback may destroy an ancestor. That call then makes the rest of these, and removes all.
    for &id in &family {
        let script = caller.world().scripts.get_mut(id);
        if script.is_some_and(|script| !std::mem::replace(&mut script.has_ended, true))
            && let Some(on_destroy) = caller.world().callback(id, "onDestroy")
        {
            caller.tell(&on_destroy, id);
        }
        for (listener, other) in caller.world().state.touching().pairs_with(id) {
            let world = caller.world();
            if world.state.tree.get(listener).is_some_and(|node| !node.is_dying)
                && let Some(on_leave) = world.callback(listener, "onLeave")
                && world.state.touching().note(listener, other, false)
            {
                caller.tell(&on_leave, (listener, other));
            }
        }
    }
    for id in family.into_iter().rev().filter(|&id| id != root) {
        caller.world().remove_family(id);
        caller.forget(id);
    }
}
