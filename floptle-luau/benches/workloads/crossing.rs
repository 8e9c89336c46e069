//! Reads and writes a node's position from a script, a million times.

use std::cell::RefCell;
use std::rc::Rc;

use floptle_luau::mlua::{
    self, AnyUserData, FromLua, Function, Lua, MetaMethod, UserData, UserDataFields,
    UserDataMethods, Vector,
};
use floptle_luau::{Class, DVec3, Destroyed, Host, Object, VectorMode};

use super::{Runner, settings};

const SCRIPT: &str = "
    function update(n, dt)
        local v = vec3(1, 2, 3)
        n.pos = vec3(0, 0, 0)
        for _ = 1, 1e6 do
            n.pos = n.pos + v * dt
        end
    end";

const DT: f64 = 1.0 / 60.0;

#[derive(Clone, Copy)]
pub(super) struct NodeId {
    pub(super) index: u32,
    pub(super) generation: u32,
}

impl Object for NodeId {
    const CLASS: &'static str = "Node";

    fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

pub(super) const NODE: NodeId = NodeId { index: 0, generation: 1 };

/// Both sides keep their nodes here, so both check a generation at each access.
pub(super) struct Arena(Vec<(u32, DVec3)>);

impl Arena {
    pub(super) fn new() -> Self {
        Self(vec![(NODE.generation, DVec3::ZERO)])
    }

    pub(super) fn grow(&mut self, nodes: u32) {
        self.0.resize(nodes as usize, self.0[0]);
    }

    pub(super) fn get(&self, id: NodeId) -> Option<DVec3> {
        self.0.get(id.index as usize).filter(|slot| slot.0 == id.generation).map(|slot| slot.1)
    }

    pub(super) fn set(&mut self, id: NodeId, pos: DVec3) -> Result<(), Destroyed> {
        let slot = self.0.get_mut(id.index as usize).filter(|slot| slot.0 == id.generation);
        slot.map(|slot| slot.1 = pos).ok_or(Destroyed)
    }

    pub(super) fn result(&self) -> f64 {
        self.0[0].1.z
    }
}

pub(super) fn host(vectors: VectorMode) -> Host<Arena> {
    let mut host = Host::new(Arena::new(), settings(vectors)).expect("Luau starts");
    let class = Class::new().position("pos", Arena::get, |arena, id, pos| Ok(arena.set(id, pos)?));
    host.add_class(class).expect("the class is new");
    host
}

pub(super) fn ours(vectors: VectorMode) -> Runner {
    let mut host = host(vectors);
    let script = host.load("crossing.luau", SCRIPT).expect("the script is valid");
    host.add_instance(script, NODE);
    Box::new(move || {
        assert!(host.call_all("update", DT), "{:?}", host.faults());
        host.world().result()
    })
}

/// The peer's `exact` vector. Each operator takes only the types that the script uses.
#[derive(Clone, Copy)]
struct Wide(DVec3);

impl UserData for Wide {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Add, |_, a, b: Self| Ok(Self(a.0 + b.0)));
        methods.add_meta_method(MetaMethod::Mul, |_, a, b: f64| Ok(Self(a.0 * b)));
    }
}

impl FromLua for Wide {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        Ok(*AnyUserData::from_lua(value, lua)?.borrow::<Self>()?)
    }
}

struct PeerNode<const EXACT: bool>(Rc<RefCell<Arena>>, NodeId);

impl<const EXACT: bool> PeerNode<EXACT> {
    fn get(&self) -> mlua::Result<DVec3> {
        self.0.borrow().get(self.1).ok_or_else(|| mlua::Error::external(Destroyed))
    }

    fn set(&self, pos: DVec3) -> mlua::Result<()> {
        self.0.borrow_mut().set(self.1, pos).map_err(mlua::Error::external)
    }
}

impl UserData for PeerNode<true> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("pos", |_, node| node.get().map(Wide));
        fields.add_field_method_set("pos", |_, node, pos: Wide| node.set(pos.0));
    }
}

impl UserData for PeerNode<false> {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("pos", |_, node| {
            node.get().map(|pos| Vector::new(pos.x as f32, pos.y as f32, pos.z as f32))
        });
        fields.add_field_method_set("pos", |_, node, pos: Vector| {
            node.set([pos.x(), pos.y(), pos.z()].map(f64::from).into())
        });
    }
}

/// A bare mlua state that has run the script, and the script's `update`.
fn peer_script(vectors: VectorMode) -> mlua::Result<(Lua, Function)> {
    let lua = Lua::new();
    let vec3 = match vectors {
        VectorMode::Exact => lua.create_function(|_, (x, y, z)| Ok(Wide(DVec3::new(x, y, z))))?,
        VectorMode::Fast => lua.load("vector.create").eval()?,
    };
    lua.globals().set("vec3", vec3)?;
    lua.load(SCRIPT).exec()?;
    let update = lua.globals().get("update")?;
    Ok((lua, update))
}

pub(super) fn user_data(vectors: VectorMode) -> Runner {
    let (lua, update) = peer_script(vectors).expect("the script is valid");
    let arena = Rc::new(RefCell::new(Arena::new()));
    Box::new(move || {
        let node = match vectors {
            VectorMode::Exact => lua.create_userdata(PeerNode::<true>(Rc::clone(&arena), NODE)),
            VectorMode::Fast => lua.create_userdata(PeerNode::<false>(Rc::clone(&arena), NODE)),
        };
        node.and_then(|node| update.call::<()>((node, DT))).expect("the script runs");
        arena.borrow().result()
    })
}

pub(super) fn plain_table() -> Runner {
    let (lua, update) = peer_script(VectorMode::Fast).expect("the script is valid");
    let run = move || {
        let node = lua.create_table()?;
        update.call::<()>((&node, DT))?;
        node.get::<Vector>("pos")
    };
    Box::new(move || run().expect("the script runs").z().into())
}
