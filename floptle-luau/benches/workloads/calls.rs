//! Calls a method, a library's function, and one that takes a table of options.

use std::cell::RefCell;
use std::rc::Rc;

use floptle_luau::mlua::{self, Function, Lua, Table, UserData, UserDataMethods, Vector};
use floptle_luau::{Class, DVec3, Destroyed, Host, Library, VectorMode};

use super::crossing::{Arena, NODE, NodeId};
use super::{Runner, settings};

pub(super) const METHOD: &str =
    "local step = vector.create(1, 2, 3) for _ = 1, 1e6 do node:moveBy(step, 0.5) end";
pub(super) const FUNCTION: &str = "for i = 1, 1e6 do engine.push(engine.weigh('KeyD', i)) end";
pub(super) const OPTIONS: &str =
    "local options = { name = 'crate', pos = vector.create(1, 2, 3), weight = 2, visible = true }
    for _ = 1, 1e6 do engine.place(options) end";

fn move_by(arena: &mut Arena, id: NodeId, step: DVec3) -> Result<(), Destroyed> {
    arena.set(id, arena.get(id).ok_or(Destroyed)? + step)
}

fn weigh(name: &str, weight: f64) -> f64 {
    name.len() as f64 * weight
}

/// Runners for the body of an `update`.
pub(super) fn both(body: &str) -> [Runner; 2] {
    let script = format!("function update(node) {body} end");
    [ours(&script), peer(&script).expect("the script is valid")]
}

fn ours(script: &str) -> Runner {
    let mut host = Host::new(Arena::new(), settings(VectorMode::Fast)).expect("Luau starts");
    let class = Class::<Arena, NodeId>::new().method("moveBy", |call, id| {
        let step = call.arg::<DVec3>("step")? * call.arg::<f64>("share")?;
        Ok(move_by(call.world, id, step)?)
    });
    let library = Library::<Arena>::new("engine")
        .function("weigh", |call| Ok(weigh(call.arg("name")?, call.arg("weight")?)))
        .function("push", |call| {
            let step = DVec3::Z * call.arg::<f64>("distance")?;
            Ok(move_by(call.world, NODE, step)?)
        })
        .function("place", |call| {
            let options = call.options(&["name", "pos", "weight", "visible"])?;
            let weight = weigh(options.get("name")?, options.get("weight")?);
            let step =
                options.get::<DVec3>("pos")? * weight * f64::from(options.get::<bool>("visible")?);
            Ok(move_by(call.world, NODE, step)?)
        });
    host.add_class(class).and_then(|()| host.add_library(library)).expect("both are new");
    let script = host.load("calls.luau", script).expect("the script is valid");
    host.add_instance(script, NODE);
    Box::new(move || {
        assert!(host.call_all("update", ()), "{:?}", host.faults());
        host.world().result()
    })
}

#[derive(Clone)]
struct PeerNode(Rc<RefCell<Arena>>);

impl PeerNode {
    fn move_by(&self, step: DVec3) -> mlua::Result<()> {
        move_by(&mut self.0.borrow_mut(), NODE, step).map_err(mlua::Error::external)
    }
}

fn widen(vector: Vector) -> DVec3 {
    [vector.x(), vector.y(), vector.z()].map(f64::from).into()
}

impl UserData for PeerNode {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("moveBy", |_, node, (step, share): (Vector, f64)| {
            node.move_by(widen(step) * share)
        });
    }
}

/// It does not look for unknown options, as ours does.
fn peer(script: &str) -> mlua::Result<Runner> {
    let (lua, node) = (Lua::new(), PeerNode(Rc::new(RefCell::new(Arena::new()))));
    let (engine, [pushed, placed]) = (lua.create_table()?, [node.clone(), node.clone()]);
    let weighing = |_: &Lua, (name, weight): (mlua::BorrowedStr, f64)| Ok(weigh(&name, weight));
    engine.set("weigh", lua.create_function(weighing)?)?;
    engine.set(
        "push",
        lua.create_function(move |_, distance: f64| pushed.move_by(DVec3::Z * distance))?,
    )?;
    let placing = move |_: &Lua, options: Table| {
        let weight = weigh(&options.get::<mlua::BorrowedStr>("name")?, options.get("weight")?);
        placed.move_by(
            widen(options.get("pos")?) * weight * f64::from(options.get::<bool>("visible")?),
        )
    };
    engine.set("place", lua.create_function(placing)?)?;
    lua.globals().set("engine", engine)?;
    lua.load(script).exec()?;
    let (update, object): (Function, _) =
        (lua.globals().get("update")?, lua.create_userdata(node.clone())?);
    Ok(Box::new(move || {
        let _keep_open = &lua;
        update.call::<()>(&object).expect("the script runs");
        node.0.borrow().result()
    }))
}
