//! The world becomes something to draw.

use floptle_render::{Camera, Color, Effects, ObjectId, Pose, Scene};
use glam::DAffine3;
use slotmap::SecondaryMap;

use crate::timestep::DT;
use crate::world::{Node, NodeId, World};

/// The game as it should look now, ready for floptle-render.
#[derive(Default)]
pub struct Stage {
    /// What there is to draw.
    pub scene: Scene,
    /// Where it is seen from.
    pub camera: Camera,
    /// How the picture is finished.
    pub effects: Effects,
    objects: SecondaryMap<NodeId, ObjectId>,
    /// Nodes that will be somewhere else in the next frame, even if no tick comes first.
    in_motion: Vec<NodeId>,
    poses: [Pose; 2],
}

/// What a node hands down to its children.
#[derive(Clone, Copy)]
struct Inherited {
    /// `None` stands for the identity, which is what most nodes inherit.
    matrix: Option<DAffine3>,
    is_visible: bool,
}

impl Inherited {
    const NOTHING: Self = Self { matrix: None, is_visible: true };

    fn through(&self, node: &Node, tick: u64, fraction: f64) -> Self {
        let own = node.motion.drawn(tick, fraction).matrix();
        let matrix = self.matrix.map_or(own, |outer| outer * own);
        Self {
            matrix: Some(matrix).filter(|matrix| *matrix != DAffine3::IDENTITY),
            is_visible: self.is_visible && node.is_visible,
        }
    }
}

impl Stage {
    pub(crate) fn forget_removed(&mut self, world: &mut World) {
        for object in world.removed.drain(..).filter_map(|id| self.objects.remove(id)) {
            self.scene.remove(object);
        }
    }

    /// Shows the world `fraction` of the way through its last tick. Nodes at rest cost nothing.
    pub(crate) fn update(&mut self, world: &mut World, fraction: f64) {
        let mut changed = std::mem::take(&mut world.changed);
        let mut last_parent = None;
        for id in changed.drain(..) {
            if !world.tree.get(id).is_some_and(|node| node.is_changed) {
                continue;
            }
            // Placing a node places its children, so begin at the highest that changed.
            let top = world.tree.lineage(id).filter(|&id| world.tree[id].is_changed).last();
            let top = top.unwrap_or(id);
            let parent = world.tree[top].links.parent();
            let inherited = match last_parent {
                Some((known, inherited)) if known == parent => inherited,
                _ => last_parent.insert((parent, handed_down(world, parent, fraction))).1,
            };
            self.place(world, top, &inherited, fraction);
        }
        world.changed = changed;
        for id in self.in_motion.drain(..) {
            world.moving(id);
        }

        for &id in &world.models.animated {
            if let Some(node) = world.tree.get(id) {
                self.pose(id, node, fraction);
            }
        }
        self.camera = world.camera.seen_from(world.camera.motion.drawn(world.tick, fraction));
        self.scene.time = (world.tick as f64 - 1.0 + fraction) * DT;
    }

    fn place(&mut self, world: &mut World, id: NodeId, outer: &Inherited, fraction: f64) {
        let node = &mut world.tree[id];
        node.is_changed = false;
        if std::mem::take(&mut node.is_restyled) {
            self.restyle(id, node);
        }
        if node.motion.is_moving(world.tick) {
            self.in_motion.push(id);
        }
        let inherited = outer.through(node, world.tick, fraction);
        if let Some(&object) = self.objects.get(id) {
            self.scene.set_matrix(object, inherited.matrix.as_ref().unwrap_or(&DAffine3::IDENTITY));
            self.scene.set_visible(object, inherited.is_visible);
        }

        let mut child = node.links.first_child();
        while let Some(id) = child {
            self.place(world, id, &inherited, fraction);
            child = world.tree[id].links.next_sibling();
        }
    }

    fn restyle(&mut self, id: NodeId, node: &Node) {
        let Some(model) = &node.model else { return };
        let object = self.objects.get(id).copied().unwrap_or_else(|| self.scene.add(model));
        self.objects.insert(id, object);
        let [r, g, b] = node.color.as_vec3().to_array();
        self.scene.set_tint(object, Color::srgb(r, g, b).with_alpha(node.opacity as f32));
        self.pose(id, node, 1.0);
    }

    fn pose(&mut self, id: NodeId, node: &Node, fraction: f64) {
        let (Some(model), Some(animator)) = (&node.model, &node.animator) else { return };
        let Some(&object) = self.objects.get(id) else { return };
        let [pose, scratch] = &mut self.poses;
        animator.pose(model, (1.0 - fraction) * DT, pose, scratch);
        self.scene.set_pose(object, pose);
    }
}

fn handed_down(world: &World, by: Option<NodeId>, fraction: f64) -> Inherited {
    let Some(id) = by else { return Inherited::NOTHING };
    let node = &world.tree[id];
    handed_down(world, node.links.parent(), fraction).through(node, world.tick, fraction)
}
