//! Worlds that are cut into chunks, which come and go round a point. It is the `chunks` part.
//!
//! What a tick does is bounded by counts and never by time, so it is the same on every platform.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::hint::black_box;
use std::rc::Rc;

use floptle_fs::GamePath;
use floptle_luau::{Data, Host, Location};
use floptle_sim::Error;
use floptle_sim::timers::ScriptValue;
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Asset;
use crate::scripts::{call_kept, destroy};
use crate::timestep::TICKS_PER_SECOND;
use crate::world::{NodeId, Params, Unpacking, WantedScript, World};

static FLOPTLE_PART_CHUNKS: Option<fn(&mut Host<World>, bool)> = Some(step_all);

/// How many plain nodes of levels a tick makes, for each chunk that it may begin.
const NODES_A_CHUNK: usize = 128;
/// Behind a loading screen, a step does this many ticks' work.
const HASTE: usize = 16;
/// So few levels are asked for at once that the nearest are not held up by the rest.
const MOST_AWAITED: usize = 8;
/// A level that failed, as for a dropped connection, is asked for again after this many ticks.
const RETRY_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;
/// In chunks: how far the point moves before a new survey, and how far past the radius one stays.
const SURVEY_STEP: f64 = 0.25;
const MARGIN: f64 = 0.75;

/// A chunk's x and z.
pub(crate) type Cell = [i32; 2];

#[derive(Clone, Default)]
pub(crate) struct Streams(Vec<Stream>);

/// What `node:stream` was given.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) size: f64,
    /// With none, the stream ends once its chunks have gone.
    pub(crate) radius: Option<f64>,
    pub(crate) around: Focus,
    pub(crate) per_tick: usize,
    /// With these, the cells that have none are left empty.
    pub(crate) levels: Option<Rc<BTreeMap<Cell, GamePath>>>,
    pub(crate) is_in_place: bool,
    pub(crate) script: Option<GamePath>,
    pub(crate) load: Option<ScriptValue>,
    pub(crate) unload: Option<ScriptValue>,
    pub(crate) asked_at: Location,
}

#[derive(Clone, Copy)]
pub(crate) enum Focus {
    Node(NodeId),
    Point(DVec3),
}

#[derive(Clone)]
pub(crate) struct Stream {
    owner: NodeId,
    pub(crate) plan: Plan,
    /// Where the last survey was made, in chunks.
    surveyed_at: Option<DVec2>,
    /// The cells to begin, nearest last, and to end, furthest last.
    to_begin: Vec<Cell>,
    to_end: Vec<Cell>,
    /// The chunks that have begun and are not yet whole, oldest first.
    coming: Vec<Coming>,
    chunks: BTreeMap<Cell, NodeId>,
}

#[derive(Clone)]
struct Coming {
    cell: Cell,
    node: NodeId,
    level: Option<GamePath>,
    unpacking: Option<Unpacking>,
    /// The tick at which a level that failed is asked for again.
    retry_at: Option<u64>,
}

impl Streams {
    pub(crate) fn of(&self, owner: NodeId) -> Option<&Stream> {
        self.0.iter().find(|stream| stream.owner == owner)
    }

    fn of_mut(&mut self, owner: NodeId) -> Option<&mut Stream> {
        self.0.iter_mut().find(|stream| stream.owner == owner)
    }

    /// Starts a node's stream, or changes it and keeps its chunks.
    pub(crate) fn set(&mut self, owner: NodeId, plan: Plan) {
        if let Some(stream) = self.of_mut(owner) {
            (stream.plan, stream.surveyed_at) = (plan, None);
        } else {
            let (surveyed_at, to_begin, to_end, coming, chunks) = Default::default();
            self.0.push(Stream { owner, plan, surveyed_at, to_begin, to_end, coming, chunks });
        }
    }

    /// Whether any has more to do, but for trying a level again.
    pub(crate) fn is_busy(&self) -> bool {
        self.0.iter().any(|it| it.surveyed_at.is_none() || it.due() + it.to_end.len() > 0)
    }

    pub(crate) fn name_values(&self, named: &mut Vec<ScriptValue>) {
        named.extend(self.0.iter().flat_map(|it| [it.plan.load, it.plan.unload]).flatten());
    }
}

impl Stream {
    fn awaited(&self) -> usize {
        self.coming.iter().filter(|chunk| chunk.retry_at.is_none()).count()
    }

    fn due(&self) -> usize {
        self.to_begin.len() + self.awaited()
    }

    /// A cell's chunk, once it is whole.
    pub(crate) fn chunk(&self, cell: Cell) -> Option<NodeId> {
        self.chunks.get(&cell).copied()
    }

    /// The share of the chunks in reach of where the point is now that are whole.
    pub(crate) fn progress(&self, world: &World) -> f64 {
        let (Some(radius), Some(at)) = (self.plan.radius, self.focus(world)) else { return 1.0 };
        let (mut whole, mut all) = (0.0, 0.0);
        for (_, cell) in self.cells_within(at, radius / self.plan.size) {
            (whole, all) = (whole + f64::from(self.chunks.contains_key(&cell)), all + 1.0);
        }
        if all == 0.0 { 1.0 } else { whole / all }
    }

    /// Where the point is among the chunks, unless its node has gone.
    fn focus(&self, world: &World) -> Option<DVec2> {
        let tree = &world.state.tree;
        let point = match self.plan.around {
            Focus::Point(point) => point,
            Focus::Node(id) => tree.get(id).map(|_| tree.world_matrix(id).translation)?,
        };
        let at =
            tree.world_matrix(self.owner).inverse().transform_point3(point).xz() / self.plan.size;
        // Past that, cells have no numbers. It is false for a NaN too.
        at.abs().cmplt(DVec2::splat(1e9)).all().then_some(at)
    }

    /// Each with its distance, as bits that sort as the numbers do.
    fn cells_within(&self, at: DVec2, reach: f64) -> impl Iterator<Item = (u64, Cell)> {
        let span = move |at: f64| (at - reach).floor() as i32..=(at + reach).floor() as i32;
        let cells = span(at.x).flat_map(move |x| span(at.y).map(move |z| [x, z]));
        let exists = |cell: &Cell| self.plan.levels.as_ref().is_none_or(|it| it.contains_key(cell));
        let near =
            cells.map(move |cell| (distance(at, cell), cell)).filter(move |it| it.0 <= reach);
        near.filter(move |it| exists(&it.1)).map(|(distance, cell)| (distance.to_bits(), cell))
    }

    /// Lists what is to come and to go, if the point has moved enough.
    fn survey(&mut self, at: Option<DVec2>) {
        if self.surveyed_at.is_some_and(|last| at.is_none_or(|at| at.distance(last) < SURVEY_STEP))
        {
            return;
        }
        // With no point, what there is stays.
        let reach = self.plan.radius.map(|radius| radius / self.plan.size);
        self.surveyed_at = Some(at.unwrap_or(DVec2::INFINITY));
        let mut present = BTreeSet::new();
        present.extend(self.chunks.keys().copied().chain(self.coming.iter().map(|it| it.cell)));
        // A heap sorts with less code than a slice does.
        let (mut to_begin, mut to_end) = (BinaryHeap::new(), BinaryHeap::new());
        if let Some((reach, at)) = reach.zip(at) {
            let near = self.cells_within(at, reach + SURVEY_STEP);
            to_begin.extend(near.filter(|it| !present.contains(&it.1)));
        }
        for cell in present {
            let far = at.map_or(0.0, |at| distance(at, cell));
            if reach.is_none_or(|reach| far > reach + MARGIN) {
                to_end.push((far.to_bits(), cell));
            }
        }
        self.to_begin = to_begin.into_sorted_vec().into_iter().rev().map(|it| it.1).collect();
        self.to_end = to_end.into_sorted_vec().into_iter().map(|it| it.1).collect();
    }
}

/// From a point to the nearest of a cell, in chunks.
fn distance(at: DVec2, cell: Cell) -> f64 {
    let corner = DVec2::from(cell.map(f64::from));
    at.distance(at.clamp(corner, corner + 1.0))
}

/// Does a tick's share of each stream's work, or more while a scene `is_opening`.
pub(crate) fn step(host: &mut Host<World>, is_opening: bool) {
    if let Some(step_all) = black_box(&FLOPTLE_PART_CHUNKS) {
        step_all(host, is_opening);
    }
}

fn step_all(host: &mut Host<World>, is_opening: bool) {
    let owners: Vec<_> = host.world().streams.0.iter().map(|stream| stream.owner).collect();
    for owner in owners {
        step_one(host, owner, if is_opening { HASTE } else { 1 });
    }
    let World { streams, state, .. } = host.world_mut();
    streams.0.retain(|it| {
        let has_ended = it.plan.radius.is_none() && it.chunks.is_empty() && it.coming.is_empty();
        state.tree.get(it.owner).is_some() && !has_ended
    });
}

/// A node's stream, if both are still there after whatever a script has done.
fn alive(world: &mut World, owner: NodeId) -> Option<&mut Stream> {
    world.state.tree.get(owner)?;
    world.streams.of_mut(owner)
}

fn step_one(host: &mut Host<World>, owner: NodeId, haste: usize) -> Option<()> {
    let world = host.world_mut();
    let count = alive(world, owner)?.plan.per_tick * haste;
    let at = world.streams.of(owner)?.focus(world);
    alive(world, owner)?.survey(at);

    for _ in 0..count {
        let Some(cell) = alive(host.world_mut(), owner)?.to_end.pop() else { break };
        end(host, owner, cell);
    }
    let world = host.world_mut();
    for _ in 0..count {
        let stream = alive(world, owner)?;
        let has_room = stream.awaited() < MOST_AWAITED.max(count);
        let Some(cell) = stream.to_begin.pop_if(|_| has_room) else { break };
        let plan = stream.plan.clone();
        match begin(world, owner, &plan, cell) {
            Ok(chunk) => alive(world, owner)?.coming.push(chunk),
            Err(error) => world.blame(plan.asked_at, error.to_string()),
        }
    }

    let stream = alive(world, owner)?;
    let (mut coming, plan) = (std::mem::take(&mut stream.coming), stream.plan.clone());
    let (mut budget, mut whole) = (NODES_A_CHUNK * count, Vec::new());
    coming.retain_mut(|chunk| {
        let is_whole = whole.len() < count && fill(world, chunk, &mut budget, &plan.asked_at);
        if is_whole {
            whole.push((chunk.cell, chunk.node));
        }
        !is_whole
    });
    let stream = alive(world, owner)?;
    stream.coming = coming;
    stream.chunks.extend(whole.iter().copied());
    for ([x, z], node) in whole {
        let world = host.world_mut();
        if world.state.tree.get(node).is_none() {
            continue;
        }
        if let Some(path) = plan.script.clone() {
            let cell =
                Data::record([("x", x), ("z", z)].map(|it| (it.0, Data::Number(it.1.into()))));
            let (params, asked_at) = (Params::Data(cell.into()), plan.asked_at.clone());
            world.give_script(WantedScript { node, path, params, asked_at });
        }
        plan.load.map(|load| call_kept(host, load, (node, x, z)));
    }
    Some(())
}

fn begin(world: &mut World, owner: NodeId, plan: &Plan, cell: Cell) -> Result<Coming, Error> {
    let ([x, z], tick) = (cell, world.state.tick);
    let node = world.state.spawn(&format!("{x},{z}"), owner)?;
    if !plan.is_in_place {
        let corner = DVec3::new(x.into(), 0.0, z.into()) * plan.size;
        world.state.tree[node].motion.set_pos(corner, tick);
    }
    let level = plan.levels.as_ref().and_then(|levels| levels.get(&cell)).cloned();
    Ok(Coming { cell, node, level, unpacking: None, retry_at: None })
}

/// Gives a chunk more of its level, and says whether it has all.
fn fill(world: &mut World, chunk: &mut Coming, budget: &mut usize, asked_at: &Location) -> bool {
    let (Some(path), tick) = (&chunk.level, world.state.tick) else { return true };
    if chunk.retry_at.take_if(|due| *due <= tick).is_some() {
        world.assets.release(path);
    }
    world.assets.request(path, asked_at);
    let unpacking = match (&mut chunk.unpacking, world.assets.outcome(path)) {
        (Some(unpacking), _) => unpacking,
        (none, Some(Ok(Asset::Model(level)))) => {
            none.insert(Unpacking::new(chunk.node, path, level, true))
        }
        (None, outcome) => {
            chunk.retry_at = outcome.map(|_| chunk.retry_at.unwrap_or(tick + RETRY_TICKS));
            return false;
        }
    };
    world.unpack_some(unpacking, budget, asked_at).unwrap_or_else(|error| {
        world.blame(asked_at.clone(), error.to_string());
        true
    })
}

fn end(host: &mut Host<World>, owner: NodeId, cell: Cell) -> Option<()> {
    let stream = alive(host.world_mut(), owner)?;
    let level = stream.plan.levels.as_ref().and_then(|levels| levels.get(&cell)).cloned();
    let (node, unload) = match stream.coming.iter().position(|chunk| chunk.cell == cell) {
        Some(at) => (stream.coming.remove(at).node, None),
        None => (stream.chunks.remove(&cell)?, stream.plan.unload),
    };
    if let Some(unload) = unload.filter(|_| host.world().state.tree.get(node).is_some()) {
        call_kept(host, unload, (node, cell[0], cell[1]));
    }
    destroy(host, node);
    level.map(|level| host.world_mut().assets.release(&level))
}
