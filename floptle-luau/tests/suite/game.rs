//! A small engine for the cases to play with.

use std::collections::BTreeMap;

use floptle_luau::{
    Class, Code, DVec3, Destroyed, Fault, Finite, Host, InstanceId, Library, Limits, Location,
    Modules, Object, ScriptError, ScriptResult, Settings, VectorMode, mlua,
};

pub(super) const MODES: [VectorMode; 2] = [VectorMode::Exact, VectorMode::Fast];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(pub(super) u64);

impl Object for NodeId {
    const CLASS: &'static str = "Node";

    fn to_bits(self) -> u64 {
        self.0
    }

    fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) pos: DVec3,
    pub(super) speed: f64,
    pub(super) parent: Option<NodeId>,
}

#[derive(Clone, Default)]
pub(super) struct World {
    pub(super) nodes: BTreeMap<NodeId, Node>,
    pub(super) printed: Vec<String>,
    pub(super) files: BTreeMap<String, Code>,
    pub(super) asked: Vec<(Location, Vec<String>)>,
    pub(super) timers: Vec<mlua::Function>,
    spawned: u64,
}

impl World {
    pub(super) fn spawn(&mut self, name: &str) -> NodeId {
        self.spawned += 1;
        self.nodes.insert(NodeId(self.spawned), Node { name: name.into(), ..Node::default() });
        NodeId(self.spawned)
    }

    fn node(&self, id: NodeId) -> ScriptResult<&Node> {
        Ok(self.nodes.get(&id).ok_or(Destroyed)?)
    }

    fn edit(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) -> ScriptResult<()> {
        Ok(self.nodes.get_mut(&id).map(change).ok_or(Destroyed)?)
    }
}

fn node_class() -> Class<World, NodeId> {
    Class::<World, NodeId>::new()
        .position(
            "pos",
            |world, id| Some(world.nodes.get(&id)?.pos),
            |world, id, pos| world.edit(id, |node| node.pos = pos),
        )
        .get_direct("speed", |world, id| Some(world.nodes.get(&id)?.speed))
        .set("speed", |world, id, Finite(speed)| world.edit(id, |node| node.speed = speed))
        .get("name", |world, id| Ok(world.node(id)?.name.clone()))
        .set("name", |world, id, name| world.edit(id, |node| node.name = name))
        .get("parent", |world, id| Ok(world.node(id)?.parent))
        .set("parent", |world, id, parent| world.edit(id, |node| node.parent = parent))
        .get("forward", |_, _| Ok(DVec3::NEG_Z))
        .method("moveBy", |call, id| {
            let step: DVec3 = call.arg("step")?;
            call.world.edit(id, |node| node.pos += step)
        })
        .method("destroy", |call, id| {
            call.world.nodes.remove(&id);
            call.retire(id);
            Ok(())
        })
        .liveness("alive")
        .label(|world, id| Some(format!("Node \"{}\"", world.nodes.get(&id)?.name)))
}

fn scene_library() -> Library<World> {
    Library::<World>::new("scene")
        .function("spawn", |call| {
            let options = call.options(&["name", "pos", "parent"])?;
            let (name, parent) = (options.get::<Option<&str>>("name")?, options.get("parent")?);
            let pos = options.get::<Option<DVec3>>("pos")?.unwrap_or_default();
            let id = call.world.spawn(name.unwrap_or("unnamed"));
            call.world.edit(id, |node| (node.pos, node.parent) = (pos, parent))?;
            call.check_position(id, pos);
            Ok(id)
        })
        .function("all", |call| Ok(call.world.nodes.keys().copied().collect::<Vec<_>>()))
        .function("preload", |call| {
            let asked = (call.location(), call.arg("files")?);
            call.world.asked.push(asked);
            Ok(())
        })
        .function("tellAll", |call| {
            let timers = call.world.timers.clone();
            Ok(timers.iter().filter(|timer| call.invoke(timer, "news")).count())
        })
        .function("later", |call| {
            let timer = call.arg("callback")?;
            call.world.timers.push(timer);
            Ok(())
        })
}

struct Files;

impl Modules<World> for Files {
    fn resolve(&self, world: &mut World, _: &str, request: &str) -> ScriptResult<String> {
        let file = format!("{}.luau", request.trim_start_matches("./"));
        let missing = || ScriptError::new(format_args!("no module `{request}`"));
        world.files.contains_key(&file).then_some(file).ok_or_else(missing)
    }

    fn read(&self, world: &mut World, file: &str) -> ScriptResult<Code> {
        Ok(world.files[file].clone())
    }
}

pub(super) struct Game {
    pub(super) host: Host<World>,
    /// Those that it starts with.
    pub(super) limits: Limits,
}

impl Game {
    pub(super) fn new(vectors: VectorMode) -> Self {
        // No case may depend on how busy the machine is, or on whether it runs under valgrind.
        let limits = Limits { call_time: std::time::Duration::MAX, ..Limits::default() };
        let settings = Settings { vectors, limits, seed: 7 };
        let mut host = Host::new(World::default(), settings).expect("Luau starts");
        host.add_class(node_class()).expect("the class is new");
        host.add_library(scene_library()).expect("the library fits");
        host.on_print(|world, line| world.printed.push(line.into()));
        host.set_modules(Files);
        let camera = host.world_mut().spawn("camera");
        host.set_global("camera", camera).expect("the class is known");
        Self { host, limits }
    }

    pub(super) fn with_module(mut self, file: &str, source: &str) -> Self {
        self.host.world_mut().files.insert(file.into(), source.into());
        self
    }

    /// Puts a script on a new node, and runs its top level.
    pub(super) fn add(&mut self, file: &str, code: impl Into<Code>) -> Option<InstanceId> {
        let script = self.host.load(file, code).map_err(|fault| self.host.report(*fault)).ok()?;
        let node = self.host.world_mut().spawn("hero");
        self.host.add_instance(script, node)
    }

    /// Runs `body` once as a callback that has `node`. Its first line is line 1 of `main.luau`.
    pub(super) fn play(&mut self, body: &str) {
        if let Some(instance) = self.add("main.luau", &*format!("function start(node) {body}\nend"))
        {
            self.host.call(instance, "start", ());
        }
    }

    /// What `body` prints. It must not fail.
    #[track_caller]
    pub(super) fn output(&mut self, body: &str) -> String {
        self.play(body);
        assert_eq!(self.host.take_faults(), [], "{:?} vectors:\n{body}", self.host.vectors());
        self.printed()
    }

    /// The one fault that `body` has.
    #[track_caller]
    pub(super) fn fault(&mut self, body: &str) -> Fault {
        self.play(body);
        self.only_fault()
    }

    #[track_caller]
    pub(super) fn only_fault(&mut self) -> Fault {
        let mut faults = self.host.take_faults();
        assert_eq!(faults.len(), 1, "{faults:#?}");
        faults.remove(0)
    }

    pub(super) fn printed(&mut self) -> String {
        std::mem::take(&mut self.host.world_mut().printed).join("\n")
    }
}

/// Checks, in both modes, that each body prints the text beside it.
#[track_caller]
pub(super) fn assert_outputs(cases: &[(&str, &str)]) {
    for mode in MODES {
        for (body, expected) in cases {
            assert_eq!(Game::new(mode).output(body), *expected, "{mode} vectors:\n{body}");
        }
    }
}

/// Checks, in both modes, that each body fails on its last line with the message beside it.
#[track_caller]
pub(super) fn assert_messages(cases: &[(&str, &str)]) {
    for mode in MODES {
        for (body, expected) in cases {
            let mut game = Game::new(mode);
            game.play(body);
            let faults = game.host.take_faults();
            let found: Vec<_> = faults.iter().map(|f| (f.line as usize, &*f.message)).collect();
            assert_eq!(found, [(body.lines().count(), *expected)], "{mode} vectors:\n{body}");
        }
    }
}
