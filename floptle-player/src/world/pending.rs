//! What scripts have asked for that must wait until none of them is running.

use std::borrow::Cow;

use floptle_fs::GamePath;
use floptle_luau::{Data, Fault, InstanceId, Location, mlua};

use super::NodeId;

#[derive(Default)]
pub(crate) struct Pending {
    pub(crate) scripts: Vec<WantedScript>,
    /// The script that is to take the place of everything.
    pub(crate) scene: Option<WantedScript>,
    pub(crate) messages: Vec<Message>,
    /// By scripts, in this tick.
    pub(crate) messages_sent: usize,
    /// Callbacks that are due, each with the node that it is about.
    pub(crate) calls: Vec<(mlua::Function, NodeId)>,
    pub(crate) finished: Vec<InstanceId>,
    pub(crate) faults: Vec<Fault>,
}

impl Pending {
    /// Whether a script is waiting to be run.
    pub(crate) fn has_work(&self) -> bool {
        !(self.scripts.is_empty()
            && self.messages.is_empty()
            && self.calls.is_empty()
            && self.scene.is_none())
    }
}

#[derive(Clone)]
pub(crate) struct WantedScript {
    pub(crate) node: NodeId,
    pub(crate) path: GamePath,
    pub(crate) params: Params,
    pub(crate) asked_at: Location,
}

/// A call of the global function `name` in a node's script.
pub(crate) struct Message {
    pub(crate) node: NodeId,
    pub(crate) name: Cow<'static, str>,
    pub(crate) argument: Params,
}

/// What a callback is given after its node.
#[derive(Clone)]
pub(crate) enum Params {
    Value(mlua::Value),
    Data(Data),
    Node(NodeId),
}
