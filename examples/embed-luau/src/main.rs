//! A fireworks engine with Luau scripts: `cargo run -p embed-luau`.

use std::collections::BTreeMap;
use std::error::Error;

use floptle_luau::{
    Class, Code, DVec3, Destroyed, Host, Library, Modules, Object, ScriptError, ScriptResult,
    Settings, VectorMode,
};

/// Scripts hold these ids. They are never reused, so a stale one finds nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RocketId(u64);

impl Object for RocketId {
    const CLASS: &'static str = "Rocket";

    fn to_bits(self) -> u64 {
        self.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

struct Rocket {
    name: String,
    pos: DVec3,
}

/// The engine's state. The host owns it, and lends it to each getter, setter and function.
#[derive(Default)]
struct Sky {
    rockets: BTreeMap<RocketId, Rocket>,
    made: u64,
    /// Instances are added and removed between batches, so scripts leave their requests here.
    launched: Vec<RocketId>,
    burst: Vec<RocketId>,
}

impl Sky {
    fn add(&mut self, name: &str, pos: DVec3) -> RocketId {
        self.made += 1;
        self.rockets.insert(RocketId(self.made), Rocket { name: name.to_owned(), pos });
        RocketId(self.made)
    }
}

fn rocket_class() -> Class<Sky, RocketId> {
    Class::<Sky, RocketId>::new()
        .position(
            "pos",
            |sky, id| Some(sky.rockets.get(&id)?.pos),
            |sky, id, pos| {
                sky.rockets.get_mut(&id).ok_or(Destroyed)?.pos = pos;
                Ok(())
            },
        )
        .get("name", |sky, id| Ok(sky.rockets.get(&id).ok_or(Destroyed)?.name.clone()))
        .method("burst", |call, id| {
            call.world.rockets.remove(&id);
            call.world.burst.push(id);
            call.retire(id);
            Ok(())
        })
}

fn sky_library() -> Library<Sky> {
    Library::<Sky>::new("sky").function("launch", |call| {
        let options = call.options(&["name", "pos"])?;
        let pos: Option<DVec3> = options.get("pos")?;
        let id = call.world.add(options.get("name")?, pos.unwrap_or_default());
        call.world.launched.push(id);
        Ok(id)
    })
}

/// Serves `require`. A real engine would read its project's files.
struct BuiltIn;

impl Modules<Sky> for BuiltIn {
    fn resolve(&self, _: &mut Sky, _from: &str, request: &str) -> ScriptResult<String> {
        match request {
            "rules" => Ok("rules.luau".to_owned()),
            _ => {
                Err(ScriptError::new(format_args!("no module `{request}`; there is only `rules`")))
            }
        }
    }

    fn read(&self, _: &mut Sky, _file: &str) -> ScriptResult<Code> {
        Ok(include_str!("../scripts/rules.luau").into())
    }
}

/// Plays five seconds.
fn play() -> Result<Host<Sky>, Box<dyn Error>> {
    let settings = Settings { vectors: VectorMode::Fast, seed: 1, ..Settings::default() };
    let mut host = Host::new(Sky::default(), settings)?;
    host.add_class(rocket_class())?;
    host.add_library(sky_library())?;
    host.set_modules(BuiltIn);
    host.on_print(|_, line| println!("{line}"));

    // A binding written for mlua works beside the others.
    let shout = host.lua().create_function(|_, text: String| Ok(text.to_uppercase()))?;
    host.lua().globals().set("shout", shout)?;

    let launcher = host.load("launcher.luau", include_str!("../scripts/launcher.luau"))?;
    let mistake = host.load("mistake.luau", include_str!("../scripts/mistake.luau"))?;
    let rocket = host.load("rocket.luau", include_str!("../scripts/rocket.luau"))?;
    let pad = host.world_mut().add("pad", DVec3::ZERO);
    host.add_instance(launcher, pad);
    host.add_instance(mistake, pad);

    let mut instances = BTreeMap::new();
    for _tick in 0..300 {
        host.call_all("update", 1.0 / 60.0);
        for id in std::mem::take(&mut host.world_mut().launched) {
            instances.extend(host.add_instance(rocket, id).map(|instance| (id, instance)));
        }
        for id in std::mem::take(&mut host.world_mut().burst) {
            if let Some(instance) = instances.remove(&id) {
                host.remove_instance(instance);
            }
        }
        for fault in host.take_faults() {
            eprintln!("{fault}");
        }
    }
    Ok(host)
}

fn main() -> Result<(), Box<dyn Error>> {
    for fault in play()?.faults().iter().filter(|fault| fault.count > 1) {
        eprintln!("{}:{} failed {} times", fault.file, fault.line, fault.count);
    }
    Ok(())
}

#[test]
fn every_rocket_bursts_although_one_script_keeps_failing() {
    let host = play().unwrap();
    assert_eq!((host.world().made, host.world().rockets.len()), (4, 1));
    let faults: Vec<_> = host.faults().into_iter().map(|fault| (fault.file, fault.count)).collect();
    assert_eq!(faults, [("mistake.luau".to_owned(), 300)]);
}
