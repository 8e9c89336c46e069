//! All that scripts can see and change. None of it needs a GPU.

mod animation;
mod animator;
mod app;
mod attachments;
mod camera;
mod level;
mod look;
mod models;
mod motion;
mod node;
mod pending;
pub(crate) mod physics;
mod sounds;
mod state;
pub(crate) mod timers;
pub(crate) mod transform;
mod tree;

use floptle_luau::{Fault, FaultKind, Location, mlua};
use floptle_render::{Line, ObjectId, Ui};

use animation::Animations;
pub(crate) use animator::{Animator, Playing};
use app::{App, Time};
use attachments::Attached;
pub(crate) use attachments::{Attachments, Particles, Sprite, Surface};
use camera::Camera;
pub(crate) use look::Look;
use models::Models;
pub(crate) use models::WantedModel;
pub(crate) use motion::Motion;
pub(crate) use node::{Node, NodeId, RunningScript};
use pending::Pending;
pub(crate) use pending::{Message, Params, WantedScript};
use physics::Physics;
use sounds::Sounds;
use timers::Timers;
pub(crate) use transform::Transform;
use tree::{Tree, TreeError};

use crate::assets::Assets;
use crate::digest::Hasher;
use crate::input::Input;
use crate::online::Online;
use crate::page_calls::PageCalls;
use crate::save::Saves;
use crate::timestep::DT;
use crate::ui::Interface;
use crate::{Console, Event, Manifest, Quality, Request};

/// The game's state, which a host's [`Library`](crate::Library) is called with and cannot see into.
pub struct World {
    /// How many ticks have begun. It is 0 while the game opens.
    pub(crate) tick: u64,
    pub(crate) time: Time,
    pub(crate) app: App,
    pub(crate) input: Input,
    pub(crate) assets: Assets,
    pub(crate) saves: Saves,
    pub(crate) console: Box<dyn Console>,
    printed: Hasher,
    pub(crate) lua: Option<mlua::WeakLua>,
    pub(crate) pending: Pending,
    pub(crate) page: PageCalls,
    pub(crate) online: Online,

    pub(crate) tree: Tree,
    nodes_made: u64,
    models: Models,
    pub(crate) animations: Animations,
    pub(crate) attached: Attached,
    /// Those that have outlived their nodes.
    pub(crate) stray_particles: Vec<Particles>,
    /// How many more may be born.
    particle_room: usize,
    pub(crate) physics: Physics,
    pub(crate) timers: Timers,
    pub(crate) sounds: Sounds,

    pub(crate) camera: Camera,
    pub(crate) look: Look,
    /// What each scene starts with.
    retro_height: Option<u32>,
    /// For this tick only, as is the interface.
    pub(crate) lines: Vec<Line>,
    pub(crate) ui: Interface,
    /// Measures text, and draws nothing.
    pub(crate) ruler: Ui,
    /// Nodes that must be drawn anew, each once. Some may be gone.
    pub(crate) changed: Vec<NodeId>,
    /// What showed the nodes destroyed since the last frame.
    pub(crate) removed: Vec<ObjectId>,
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("tick", &self.tick).finish_non_exhaustive()
    }
}

/// What a world is given from outside.
pub(crate) struct Surroundings {
    pub(crate) assets: Assets,
    pub(crate) saves: Saves,
    pub(crate) console: Box<dyn Console>,
    pub(crate) online: Online,
    pub(crate) is_web: bool,
    pub(crate) size: [u32; 2],
    pub(crate) quality: Quality,
}

impl World {
    pub(crate) fn new(manifest: &Manifest, around: Surroundings) -> Self {
        let Surroundings { assets, saves, console, online, is_web, size, quality } = around;
        let (input, mut ui) = (Input::new(size), Interface::default());
        ui.begin_tick(&input);
        Self {
            tick: 0,
            time: Time::default(),
            app: App::new(is_web, quality),
            input,
            assets,
            saves,
            console,
            printed: Hasher::default(),
            lua: None,
            pending: Pending::default(),
            page: PageCalls::default(),
            online,
            tree: Tree::new(Node::new("root", 0, Motion::new(Transform::default(), 0))),
            nodes_made: 0,
            models: Models::default(),
            animations: Animations::default(),
            attached: Attached::new(),
            stray_particles: Vec::new(),
            particle_room: attachments::MAX_PARTICLES,
            physics: Physics::new(manifest.physics),
            timers: Timers::default(),
            sounds: Sounds::default(),
            camera: Camera::new(0),
            look: Look::new(manifest.retro_height),
            retro_height: manifest.retro_height,
            lines: Vec::new(),
            ui,
            ruler: Ui::default(),
            changed: Vec::new(),
            removed: Vec::new(),
        }
    }

    pub(crate) fn begin_tick(&mut self, events: &[Event]) {
        // While the tick that moved a node lasts, its body can tell a teleport from a glide.
        self.sync_bodies();
        self.tick += 1;
        self.time.dt = if self.time.is_paused { 0.0 } else { DT * self.time.scale };
        self.time.now += self.time.dt;
        self.sounds.hear(events);
        self.input.begin_tick(events);
        for event in events {
            if let Event::Quality(quality) = *event {
                self.app.quality = quality;
            }
        }
        self.ui.begin_tick(&self.input);
        self.lines.clear();
        (self.pending.messages_sent, self.timers.has_overflowed) = (0, false);
    }

    /// In place of a tick's work while the game is paused: forgets what belonged to the nodes that
    /// have gone since.
    pub(crate) fn idle(&mut self) {
        self.cancel_orphaned_timers();
        self.animations.forget_gone(&self.tree);
        self.idle_physics();
    }

    /// Puts back what a scene's scripts may have changed, once its other nodes have gone.
    pub(crate) fn begin_scene(&mut self) {
        let root = self.tree.root();
        self.strip(root);
        self.nodes_made += 1;
        let fresh =
            Node::new("root", self.nodes_made, Motion::new(Transform::default(), self.tick));
        let old = std::mem::replace(&mut self.tree[root], fresh);
        self.pending.finished.extend(old.script.map(|script| script.instance));
        self.timers
            .all
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|id| self.timers.cancel(id));
        self.pending.messages.clear();
        self.pending.calls.clear();
        self.stray_particles.clear();
        self.physics.reset();
        (self.camera, self.look) = (Camera::new(self.tick), Look::new(self.retro_height));
        (self.time.is_paused, self.time.scale, self.app.loading) = (false, 1.0, None);
        self.assets.begin_scene();
        for font in &self.ui.theme.look.fonts {
            self.assets.request(font, &Location::default());
        }
    }

    /// An empty node at its parent's origin.
    pub(crate) fn spawn(&mut self, name: &str, parent: NodeId) -> Result<NodeId, TreeError> {
        self.nodes_made += 1;
        let motion = Motion::new(Transform::default(), self.tick);
        self.tree.insert(Node::new(name, self.nodes_made, motion), parent)
    }

    /// Removes a node that has no children left.
    pub(crate) fn remove(&mut self, id: NodeId) {
        if self.tree.get(id).is_none() {
            return;
        }
        self.strip(id);
        self.physics.touching.forget(id);
        let script = self.tree.remove_leaf(id).and_then(|node| node.script);
        self.pending.finished.extend(script.map(|script| script.instance));
        // With no screen, nothing else empties the list.
        if self.changed.len() > 2 * self.tree.len() + 64 {
            self.changed.retain(|&id| self.tree.get(id).is_some());
        }
    }

    /// Removes a node that no script has seen, with all that is inside it.
    pub(crate) fn discard(&mut self, top: NodeId) {
        self.attached.remove(&self.tree[top].serial);
        self.tree.family(top).collect::<Vec<_>>().into_iter().rev().for_each(|id| self.remove(id));
    }

    fn strip(&mut self, id: NodeId) {
        self.detach(id);
        self.remove_body(id);
        self.models.forget(id);
        self.removed.extend(self.tree[id].object.take());
    }

    /// A node whose place is about to change.
    #[inline]
    pub(crate) fn moving(&mut self, id: NodeId) -> Option<&mut Node> {
        let node = self.tree.get_mut(id)?;
        if !std::mem::replace(&mut node.is_changed, true) {
            self.changed.push(id);
        }
        if std::mem::take(&mut node.is_watched) {
            self.physics.moved.push(id);
        }
        Some(node)
    }

    /// Has a node drawn again. Unlike a move, that is no news to the game's state.
    pub(crate) fn redraw(&mut self, id: NodeId) {
        if self.tree.get_mut(id).is_some_and(|node| !std::mem::replace(&mut node.is_changed, true))
        {
            self.changed.push(id);
        }
    }

    /// A node whose look is about to change.
    pub(crate) fn restyling(&mut self, id: NodeId) -> Option<&mut Node> {
        let node = self.moving(id)?;
        node.is_restyled = true;
        Some(node)
    }

    /// A living node whose model or material is about to change.
    pub(crate) fn redressing(&mut self, id: NodeId) -> &mut Node {
        self.restyling(id);
        self.tree[id].is_redressed = true;
        &mut self.tree[id]
    }

    pub(crate) fn print(&mut self, line: &str) {
        self.printed.text(line);
        self.console.print(line);
    }

    /// Reports what went wrong after the call that asked for it had returned.
    pub(crate) fn blame(&mut self, place: Location, message: impl Into<String>) {
        self.pending.faults.push(Fault::new(FaultKind::Error, place, message));
    }

    pub(crate) fn ask(&mut self, request: Request) {
        let is_alike = |other: &Request| match (other, &request) {
            (Request::Rumble { pad, .. }, Request::Rumble { pad: same, .. }) => pad == same,
            _ => std::mem::discriminant(other) == std::mem::discriminant(&request),
        };
        self.app.requests.retain(|other| !is_alike(other));
        self.app.requests.push(request);
    }
}
