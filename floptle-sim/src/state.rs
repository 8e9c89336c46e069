//! The state, and how nodes come, go and are copied.

use std::sync::Arc;

use crate::animation::Animations;
use crate::components::{Body, BodyKind, Particles};
use crate::files::FileCounts;
use crate::nav::Nav;
use crate::physics::Physics;
use crate::timers::Timers;
use crate::{Changes, Effect, Error, Node, NodeId, NodeModel, Notice, Schema, Time, Tree};

/// A game's whole state, but for its scripts' own.
///
/// `clone` saves it. `clone_from` saves into an earlier copy or restores from one, and passes over
/// the nodes that have not changed. A method that is given a destroyed node may panic.
#[derive(Debug)]
pub struct State {
    /// How many ticks have begun.
    pub tick: u64,
    /// The game's own time.
    pub time: Time,
    /// The nodes.
    pub tree: Tree,
    /// What is to happen later.
    pub timers: Timers,
    /// For the game's logic to take.
    pub notices: Vec<Notice>,
    /// For whatever shows the game to take.
    pub effects: Vec<Effect>,
    pub(crate) schema: Arc<Schema>,
    pub(crate) root: NodeId,
    pub(crate) camera: NodeId,
    pub(crate) nodes_made: u64,
    pub(crate) animations: Animations,
    pub(crate) physics: Physics,
    pub(crate) nav: Nav,
    pub(crate) files: FileCounts,
    /// Each node that has a view, and some that had one.
    pub(crate) views: Vec<NodeId>,
}

impl Default for State {
    /// With the built-in components, and physics if this build has it.
    fn default() -> Self {
        Self::new(Schema::default(), true)
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        self.copy_with(self.tree.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        let mut tree = std::mem::take(&mut self.tree);
        tree.clone_from(&source.tree);
        *self = source.copy_with(tree);
    }
}

impl State {
    /// A root with nothing in it, and a camera.
    pub fn new(schema: Schema, allows_physics: bool) -> Self {
        let mut tree = Tree::default();
        let [root, camera] = ["root", "camera"]
            .map(|name| tree.insert(Node::new(name.into(), 0, 0), None).unwrap_or_default());
        let (schema, physics) = (Arc::new(schema), Physics::new(allows_physics));
        let (time, timers, notices, effects, animations, files) = Default::default();
        let mut state = Self {
            tick: 0,
            time,
            tree,
            timers,
            notices,
            effects,
            schema,
            root,
            camera,
            nodes_made: 0,
            animations,
            physics,
            nav: Nav::default(),
            files,
            views: Vec::new(),
        };
        state.reset_camera();
        state
    }

    fn copy_with(&self, tree: Tree) -> Self {
        Self {
            tree,
            timers: self.timers.clone(),
            notices: self.notices.clone(),
            effects: self.effects.clone(),
            schema: Arc::clone(&self.schema),
            animations: self.animations.clone(),
            physics: self.physics.clone(),
            nav: self.nav.clone(),
            files: self.files.clone(),
            views: self.views.clone(),
            ..*self
        }
    }

    /// Makes `copy` equal to this. Unlike `clone_from` alone, the next copy can then pass over the
    /// nodes that were changed just before this one.
    pub fn save(&mut self, copy: &mut Self) {
        self.tree.close_stamp();
        copy.clone_from(self);
    }

    /// The components that it knows.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// The node that holds all others, and is never destroyed.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The nodes that have no parent: the root, and the camera unless it has been given one.
    pub fn tops(&self) -> impl Iterator<Item = NodeId> + use<> {
        let camera = Some(self.camera).filter(|&id| self.tree[id].parent().is_none());
        std::iter::once(self.root).chain(camera)
    }

    /// Adds an empty node at its parent's origin.
    ///
    /// # Errors
    /// If there are too many nodes, or it would lie too deep.
    pub fn spawn(&mut self, name: &str, parent: NodeId) -> Result<NodeId, Error> {
        self.nodes_made += 1;
        self.tree.insert(Node::new(name.into(), self.nodes_made, self.tick), Some(parent))
    }

    /// Copies `top` and all inside it into `parent`. Gives each node with its copy, parents first.
    ///
    /// # Errors
    /// If there are too many nodes, they would lie too deep, or a copy cannot have a component.
    pub fn clone_family(&mut self, top: NodeId, parent: NodeId) -> Result<Vec<[NodeId; 2]>, Error> {
        // There is one camera, so a family that holds it is copied without it.
        let holds_camera = self.tree.lineage(self.camera).any(|id| id == top);
        let family = self.tree.family(top).filter(|&id| !holds_camera || !self.is_in_camera(id));
        let (mut pairs, mut ancestors) = (Vec::new(), Vec::<[NodeId; 2]>::new());
        let copied = family.collect::<Vec<_>>().into_iter().try_for_each(|id| {
            while ancestors.pop_if(|last| Some(last[0]) != self.tree[id].parent()).is_some() {}
            let copy = self.spawn("", ancestors.last().map_or(parent, |last| last[1]))?;
            ancestors.push([id, copy]);
            pairs.push([id, copy]);
            self.copy_node(id, copy, id != top)
        });
        if let (Err(_), Some(&[_, copy])) = (&copied, pairs.first()) {
            self.remove_family(copy);
        }
        copied?;
        self.remap_animations(&pairs);
        Ok(pairs)
    }

    fn copy_node(&mut self, original: NodeId, id: NodeId, may_be_joint: bool) -> Result<(), Error> {
        let (source, Node { links, serial, .. }) = (self.tree[original].clone(), &self.tree[id]);
        let is_joint = source.is_joint && may_be_joint;
        let (links, serial, is_watched, is_dying) = (*links, *serial, false, false);
        let (tick, node) = (self.tick, &mut self.tree[id]);
        *node = Node { links, serial, is_watched, is_dying, is_joint, ..source };
        node.motion.jump(tick);
        node.model.iter_mut().for_each(|own| own.since = tick as u32);
        self.animations.adopt(id, node);
        let components = node.any_components().to_vec();
        self.count_node(id, FileCounts::hold);
        components.into_iter().try_for_each(|(_, component)| component.attach(self, id))?;
        if self.tree[id].component::<Body>().is_some_and(|body| body.kind == BodyKind::Dynamic) {
            // A body that waits for its model refuses, and starts as it was told to.
            let [velocity, spin] = self.velocities(original);
            drop(self.set_velocity(id, velocity).and_then(|()| self.set_spin(id, spin)));
        }
        Ok(())
    }

    /// Removes a node and all inside it. The root stays, and the camera stays where it is in the world.
    pub fn remove_family(&mut self, top: NodeId) {
        self.free_camera_from(top);
        if self.tree[top].is_joint {
            drop(self.release_joint(top, 0.0));
        }
        self.timers.may_have_orphans = true;
        let family: Vec<_> = self.tree.family(top).collect();
        for id in family
            .into_iter()
            .rev()
            .filter(|id| ![self.root, self.camera].contains(id))
            .collect::<Vec<_>>()
        {
            self.let_go(id);
            self.physics.touching.forget(id);
            self.tree.remove_leaf(id);
        }
    }

    fn let_go(&mut self, id: NodeId) {
        if let Some(particles) = self.tree[id].shared_component::<Particles>() {
            let (serial, matrix) = (self.tree[id].serial, self.tree.world_matrix(id));
            self.effects.push(Effect::EmitterDestroyed { serial, particles, matrix });
        }
        self.count_node(id, FileCounts::release);
        self.discard_body(id);
        self.nav.is_stale = true;
    }

    /// Removes every node, and starts the root, the camera, the timers and physics afresh.
    pub fn end_scene(&mut self) {
        self.remove_family(self.root);
        self.remove_family(self.camera);
        [self.root, self.camera]
            .into_iter()
            .for_each(|id| self.count_node(id, FileCounts::release));
        self.nodes_made += 1;
        self.tree[self.root] = Node::new("root".into(), self.nodes_made, self.tick);
        self.reset_camera();
        self.timers.cancel_all();
        self.physics.reset();
        self.nav = Nav::default();
        self.notices.clear();
        self.effects.push(Effect::SceneEnded);
        (self.time.is_paused, self.time.scale) = (false, 1.0);
    }

    /// Puts a node inside another, with the `pos` that it had. Only the camera may have no parent.
    ///
    /// # Errors
    /// If it would be inside itself or too deep, or it is the root or a joint.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<(), Error> {
        if id == self.root {
            return Err("the root node cannot go inside another".into());
        }
        if self.tree[id].is_joint {
            return Err("this node is a joint of its parent's model, and must stay in it; move what is inside it".into());
        }
        self.tree.set_parent(id, parent.or((id != self.camera).then_some(self.root)))?;
        self.watch_lineage(id);
        let tick = self.tick;
        self.moving(id).into_iter().for_each(|node| node.motion.jump(tick));
        Ok(())
    }

    /// A node whose place is about to change, unless it has been destroyed.
    #[inline(always)]
    pub fn moving(&mut self, id: NodeId) -> Option<&mut Node> {
        let node = self.tree.edit(id, Changes::MOTION)?;
        if std::mem::take(&mut node.is_watched) {
            self.physics.moved.push(id);
        }
        Some(node)
    }

    /// Gives a node a model, or takes its own away. Any clip or pose ends, and it awaits no other.
    pub fn set_model(&mut self, id: NodeId, model: Option<NodeModel>) {
        self.nav.is_stale = true;
        let node = &mut self.tree[id];
        model.iter().flat_map(|new| &new.file).for_each(|path| self.files.hold(path));
        node.model.iter().flat_map(|old| &old.file).for_each(|path| self.files.release(path));
        let since = self.tick as u32;
        (node.model, node.awaits_model) = (model.map(|it| NodeModel { since, ..it }), false);
        node.animator.iter_mut().for_each(|animator| animator.reset());
    }
}
