//! What scripts have asked of a node's animation before its files are in, and whom to tell of its clips.

use std::collections::BTreeMap;
use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_luau::Location;
use floptle_sim::Error;
use floptle_sim::timers::ScriptValue;

use super::{NodeId, World};

/// Does what a cue asks, given its node and its callback.
type Act = dyn Fn(&mut World, NodeId, Option<ScriptValue>) -> Result<(), Error>;

/// One call of the animation API, which may have to wait.
#[derive(Clone)]
pub(crate) struct Cue {
    /// The function's name, a layer or 0, and what it names. A later cue that is equal in all three replaces it.
    pub(crate) key: (&'static str, u8, Rc<str>),
    /// A file that it waits for, besides the node's model.
    pub(crate) needs: Option<GamePath>,
    pub(crate) callback: Option<ScriptValue>,
    act: Rc<Act>,
}

impl Cue {
    pub(crate) fn new(
        (function, layer, name): (&'static str, u8, &str),
        act: impl Fn(&mut World, NodeId, Option<ScriptValue>) -> Result<(), Error> + 'static,
    ) -> Self {
        Self { key: (function, layer, name.into()), needs: None, callback: None, act: Rc::new(act) }
    }
}

/// When a callback is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClipCallback {
    /// Once, as this layer's clip ends.
    Done(u8),
    /// At each event with this key.
    Event(u64),
}

#[derive(Clone, Default)]
struct Asked {
    cues: Vec<(Cue, Location)>,
    /// Each with the node to give it, which for a level is not the one that plays.
    callbacks: Vec<(ClipCallback, ScriptValue, NodeId)>,
}

#[derive(Clone, Default)]
pub(crate) struct Animations(BTreeMap<NodeId, Asked>);

impl Animations {
    pub(super) fn forget(&mut self, id: NodeId) {
        self.0.remove(&id);
    }

    fn cues(&self, id: NodeId) -> &[(Cue, Location)] {
        self.0.get(&id).map_or(&[], |asked| &asked.cues)
    }

    /// Has a clone wait to do what its original will. Only the original's callbacks are called.
    pub(super) fn wait_as(&mut self, original: NodeId, clone: NodeId) {
        let mut cues = self.cues(original).to_vec();
        if !cues.is_empty() {
            cues.iter_mut().for_each(|it| it.0.callback = None);
            self.0.entry(clone).or_default().cues = cues;
        }
    }

    /// For a node that was given a mesh in place of the model that it waited for.
    pub(super) fn drop_stale_cues(&mut self, id: NodeId) {
        self.0.get_mut(&id).into_iter().for_each(|asked| asked.cues.clear());
    }

    pub(super) fn name_values(&self, named: &mut Vec<ScriptValue>) {
        for Asked { cues, callbacks } in self.0.values() {
            named.extend(cues.iter().filter_map(|it| it.0.callback));
            named.extend(callbacks.iter().map(|it| it.1));
        }
    }

    pub(crate) fn has_callback(&self, id: NodeId) -> bool {
        self.0.get(&id).is_some_and(|asked| !asked.callbacks.is_empty())
    }

    /// Sets or removes what is called with `subject` when the clips of `performer` come to that.
    pub(crate) fn set_callback(
        &mut self,
        [performer, subject]: [NodeId; 2],
        when: ClipCallback,
        callback: Option<ScriptValue>,
    ) {
        if callback.is_some() || self.has_callback(performer) {
            let callbacks = &mut self.0.entry(performer).or_default().callbacks;
            callbacks.retain(|it| it.0 != when);
            callbacks.extend(callback.map(|callback| (when, callback, subject)));
        }
    }
}

impl World {
    /// Whether a cue for this node would wait.
    pub(crate) fn defers(&self, id: NodeId) -> bool {
        self.state.tree[id].awaits_model
            || self.animations.cues(id).iter().any(|it| it.0.needs.is_some())
    }

    fn is_missing(&mut self, file: Option<&GamePath>, asked_at: &Location) -> bool {
        file.is_some_and(|path| {
            self.assets.request(path, asked_at);
            self.assets.outcome(path).is_none()
        })
    }

    /// Acts on a cue now, or in its turn once the files are in. Then an error is blamed on `asked_at`.
    pub(crate) fn cue(&mut self, id: NodeId, cue: Cue, asked_at: Location) -> Result<(), Error> {
        if !self.is_missing(cue.needs.as_ref(), &asked_at) && !self.defers(id) {
            return (cue.act)(self, id, cue.callback);
        }
        self.remember_of(id, &cue.key.2);
        let cues = &mut self.animations.0.entry(id).or_default().cues;
        match cues.iter().position(|it| it.0.key == cue.key) {
            // What adds a name stays ahead of what uses it.
            Some(at) if cue.key.0.starts_with("add") => cues[at] = (cue, asked_at),
            earlier => {
                earlier.map(|at| cues.remove(at));
                cues.push((cue, asked_at));
            }
        }
        Ok(())
    }

    /// Acts on the cues whose files have arrived.
    pub(super) fn take_cues(&mut self) {
        let is_ready = |&(&id, asked): &(&NodeId, &Asked)| {
            !asked.cues.is_empty() && !self.state.tree[id].awaits_model
        };
        let nodes: Vec<_> = self.animations.0.iter().filter(is_ready).map(|it| *it.0).collect();
        for id in nodes {
            let mut cues = std::mem::take(&mut self.animations.0.entry(id).or_default().cues);
            let ready =
                cues.iter().take_while(|it| !self.is_missing(it.0.needs.as_ref(), &it.1)).count();
            self.animations.0.entry(id).or_default().cues = cues.split_off(ready);
            for (cue, asked_at) in cues {
                let outcome = (cue.act)(self, id, cue.callback);
                self.blame_for(&asked_at, outcome);
            }
        }
    }

    /// The clip that a layer is playing, or will when the files are in.
    pub(crate) fn clip(&self, id: NodeId, layer: u8) -> Option<&str> {
        let keys = self.animations.cues(id).iter().map(|it| &it.0.key);
        let mut keys =
            keys.filter(|it| ["play", "stop"].contains(&it.0) && [0, layer].contains(&it.1));
        match keys.next_back().filter(|_| self.defers(id)) {
            Some((function, _, clip)) => (*function == "play").then_some(clip),
            None => self.state.clip(id, layer),
        }
    }

    pub(super) fn call_back(&mut self, performer: NodeId, when: ClipCallback) {
        let Some(Asked { callbacks, .. }) = self.animations.0.get_mut(&performer) else { return };
        self.pending.calls.extend(callbacks.iter().find(|it| it.0 == when).map(|it| (it.1, it.2)));
        if let ClipCallback::Done(_) = when {
            callbacks.retain(|it| it.0 != when);
        }
    }
}
