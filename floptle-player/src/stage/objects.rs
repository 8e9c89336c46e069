//! Keeps one of the scene's objects for each node that has a model. Nodes at rest cost nothing.

use floptle_render::{Color, ObjectId, Pose, Scene};
use glam::DAffine3;
use slotmap::SecondaryMap;

use super::surfaces::Surfaces;
use crate::world::{Node, NodeId, World};

#[derive(Default)]
pub(super) struct Objects {
    ids: SecondaryMap<NodeId, ObjectId>,
    /// Nodes that will be somewhere else in the next frame, even if no tick comes first.
    in_motion: Vec<NodeId>,
    surfaces: Surfaces,
    poses: [Pose; 2],
}

/// Where a node is drawn and whether it is, which is also what it hands down to its children.
#[derive(Clone, Copy)]
pub(super) struct Drawn {
    /// `None` stands for the identity, which is what most nodes inherit.
    matrix: Option<DAffine3>,
    pub(super) is_visible: bool,
}

impl Drawn {
    pub(super) fn of(world: &World, id: Option<NodeId>, fraction: f64) -> Self {
        let Some(node) = id.map(|id| &world.tree[id]) else {
            return Self { matrix: None, is_visible: true };
        };
        let drawn =
            Self::of(world, node.links.parent(), fraction).through(node, world.tick, fraction);
        Self { matrix: drawn.matrix.filter(|matrix| *matrix != DAffine3::IDENTITY), ..drawn }
    }

    pub(super) fn matrix(&self) -> &DAffine3 {
        self.matrix.as_ref().unwrap_or(&DAffine3::IDENTITY)
    }

    #[inline]
    fn through(&self, node: &Node, tick: u64, fraction: f64) -> Self {
        let own = node.motion.drawn(tick, fraction).matrix();
        Self {
            matrix: Some(self.matrix.map_or(own, |outer| outer * own)),
            is_visible: self.is_visible && node.is_visible,
        }
    }
}

impl Objects {
    pub(super) fn forget_removed(&mut self, scene: &mut Scene, world: &mut World) {
        world
            .removed
            .drain(..)
            .filter_map(|id| self.ids.remove(id))
            .for_each(|object| scene.remove(object));
    }

    pub(super) fn update(&mut self, scene: &mut Scene, world: &mut World, fraction: f64) {
        let mut changed = std::mem::take(&mut world.changed);
        // A parent that has not changed, and has no ancestor that has. Siblings come in runs.
        let mut settled: Option<(Option<NodeId>, Drawn)> = None;
        for id in changed.drain(..) {
            let Some(node) = world.tree.get(id).filter(|node| node.is_changed) else { continue };
            let mut top = id;
            if settled.is_none_or(|(parent, _)| parent != node.links.parent()) {
                // Placing a node places its children, so begin at the highest that changed.
                top = world
                    .tree
                    .lineage(id)
                    .filter(|&id| world.tree[id].is_changed)
                    .last()
                    .unwrap_or(id);
                let parent = world.tree[top].links.parent();
                settled = Some((parent, Drawn::of(world, parent, fraction)));
            }
            if let Some((_, outer)) = &settled {
                self.place(scene, world, top, outer, fraction);
            }
        }
        world.changed = changed;
        for id in self.in_motion.drain(..) {
            world.moving(id);
        }

        for &id in &world.animations.running {
            if let Some(node) = world.tree.get(id) {
                self.pose(scene, id, node, (1.0 - fraction) * world.time.dt);
            }
        }
    }

    fn place(
        &mut self,
        scene: &mut Scene,
        world: &mut World,
        id: NodeId,
        outer: &Drawn,
        fraction: f64,
    ) {
        let node = &mut world.tree[id];
        node.is_changed = false;
        if std::mem::take(&mut node.is_restyled) {
            self.restyle(scene, world, id);
        }
        let node = &world.tree[id];
        if node.motion.is_moving(world.tick) {
            self.in_motion.push(id);
        }
        let drawn = outer.through(node, world.tick, fraction);
        if let Some(&object) = self.ids.get(id) {
            scene.set_matrix(object, drawn.matrix());
            scene.set_visible(object, drawn.is_visible);
        }

        let mut child = node.links.first_child();
        while let Some(id) = child {
            self.place(scene, world, id, &drawn, fraction);
            child = world.tree[id].links.next_sibling();
        }
    }

    #[inline(never)]
    fn restyle(&mut self, scene: &mut Scene, world: &mut World, id: NodeId) {
        let is_redressed = std::mem::take(&mut world.tree[id].is_redressed);
        let node = &world.tree[id];
        if let Some(model) = node.model.as_ref().filter(|_| is_redressed) {
            let surface = node.rare.as_ref().map(|rare| &rare.surface);
            let new = scene.add(&self.surfaces.apply(model, surface, &world.assets));
            self.ids.insert(id, new).inspect(|&old| scene.remove(old));
        }
        let Some(&object) = self.ids.get(id) else { return };
        scene.set_tint(object, tint_of(node));
        scene.set_casts_shadow(object, node.casts_shadow);
        scene.set_outline(object, node.rare.as_ref().and_then(|rare| rare.outline));
        self.pose(scene, id, node, 0.0);
    }

    fn pose(&mut self, scene: &mut Scene, id: NodeId, node: &Node, seconds_ago: f64) {
        let (Some(model), Some(animator), Some(&object)) =
            (&node.model, &node.animator, self.ids.get(id))
        else {
            return;
        };
        let [pose, scratch] = &mut self.poses;
        animator.pose(model, seconds_ago, pose, scratch);
        scene.set_pose(object, pose);
    }
}

pub(super) fn tint_of(node: &Node) -> Color {
    let [r, g, b] = node.color.as_vec3().to_array();
    Color::srgb(r, g, b).with_alpha(node.opacity as f32)
}
