//! Keeps one of the scene's objects for each node that has a model. Nodes at rest cost nothing.

use floptle_render::{Color, Pose, Scene};
use glam::DAffine3;

use super::surfaces::Surfaces;
use crate::world::{Node, NodeId, World};

#[derive(Default)]
pub(super) struct Objects {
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
    pub(super) fn update(&mut self, scene: &mut Scene, world: &mut World, fraction: f64) {
        let (mut changed, tick) = (std::mem::take(&mut world.changed), world.tick);
        // A parent that has not changed, and has no ancestor that has. Siblings come in runs.
        let mut settled: Option<(Option<NodeId>, Drawn)> = None;
        changed.retain(|&id| {
            let Some(node) = world.tree.get_mut(id).filter(|node| node.is_changed) else {
                return false;
            };
            match &settled {
                Some((parent, outer)) if *parent == node.links.parent() => {
                    let has_only_moved = node.motion.is_basis_drawn && !node.is_restyled;
                    if has_only_moved && node.links.first_child().is_none() {
                        return slide(scene, node, outer, tick, fraction);
                    }
                    self.place(scene, world, id, outer, fraction);
                }
                _ => {
                    // Placing a node places its children, so begin at the highest that changed.
                    let changed = world.tree.lineage(id).filter(|&id| world.tree[id].is_changed);
                    let top = changed.last().unwrap_or(id);
                    let parent = world.tree[top].links.parent();
                    let (_, outer) = settled.insert((parent, Drawn::of(world, parent, fraction)));
                    self.place(scene, world, top, outer, fraction);
                }
            }
            false
        });
        world.changed = changed;
        for id in self.in_motion.drain(..) {
            world.redraw(id);
        }

        for &id in &world.animations.running {
            if let Some(node) = world.tree.get(id) {
                self.pose(scene, node, (1.0 - fraction) * world.time.dt);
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
        let node = &mut world.tree[id];
        node.motion.is_basis_drawn = !node.motion.is_turning(world.tick);
        if node.motion.is_moving(world.tick) {
            self.in_motion.push(id);
        }
        let drawn = outer.through(node, world.tick, fraction);
        if let Some(object) = node.object {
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
        let node = &mut world.tree[id];
        let is_redressed = std::mem::take(&mut node.is_redressed);
        if let Some(model) = node.model.as_ref().filter(|_| is_redressed) {
            let surface = node.rare.as_ref().map(|rare| &rare.surface);
            let new = scene.add(&self.surfaces.apply(model, surface, &world.assets));
            node.object.replace(new).inspect(|&old| scene.remove(old));
        }
        let Some(object) = node.object else { return };
        scene.set_tint(object, tint_of(node));
        scene.set_casts_shadow(object, node.casts_shadow);
        scene.set_outline(object, node.rare.as_ref().and_then(|rare| rare.outline));
        self.pose(scene, node, 0.0);
    }

    fn pose(&mut self, scene: &mut Scene, node: &Node, seconds_ago: f64) {
        let (Some(model), Some(animator), Some(object)) =
            (&node.model, &node.animator, node.object)
        else {
            return;
        };
        let [pose, scratch] = &mut self.poses;
        animator.pose(model, seconds_ago, pose, scratch);
        scene.set_pose(object, pose);
    }
}

/// The short way, for a leaf that has only moved. Says whether it is still on its way.
#[inline(always)]
fn slide(scene: &mut Scene, node: &mut Node, outer: &Drawn, tick: u64, fraction: f64) -> bool {
    if let Some(object) = node.object {
        let pos = node.motion.drawn_pos(tick, fraction);
        scene.set_position(object, outer.matrix.as_ref().map_or(pos, |m| m.transform_point3(pos)));
    }
    node.is_changed = node.motion.is_moving(tick);
    node.is_changed
}

pub(super) fn tint_of(node: &Node) -> Color {
    let [r, g, b] = node.color.as_vec3().to_array();
    Color::srgb(r, g, b).with_alpha(node.opacity as f32)
}

#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use floptle_fs::MemoryFiles;

    use super::*;
    use crate::{Game, Options, Platform, Runtime, Transcript};

    const SHUFFLE: &str = "
        local nodes = {}
        for i = 1, 30 do nodes[i] = scene.spawn({ shape = 'box' }) end
        local function any() return vec3(math.random(), math.random(), math.random()) + vec3(1, 1, 1) end
        function update()
            for i, node in nodes do
                local roll = math.random(40)
                if roll < 20 then node.pos = any()
                elseif roll == 20 then node.angles = any()
                elseif roll == 21 then node.scale = any()
                elseif roll == 22 then node:teleport(any())
                elseif roll == 23 then node.parent = if i > 4 then nodes[math.random(4)] else nil
                elseif roll == 24 then node.parent = nil end
            end
        end";

    #[test]
    fn every_short_way_places_an_object_where_the_long_way_would() {
        let files = Arc::new(MemoryFiles::new().with_file("a.luau", SHUFFLE).unwrap());
        let game = Game::of_script(files, "a.luau".parse().unwrap()).unwrap();
        let platform = Platform::new(Transcript::default());
        let mut runtime = Runtime::new(game, platform, Options::real_time(1)).unwrap();
        let mut now = Duration::ZERO;
        for frame in 0..900 {
            now += Duration::from_millis([5, 7, 3, 16, 40, 6, 9][frame % 7]);
            runtime.frame(now, []).unwrap();
            runtime.stage([64, 64]);
            let (scene, world, fraction) = runtime.as_drawn();
            for id in world.tree.family(world.tree.root()).skip(1) {
                let placed = scene.matrix(world.tree[id].object.unwrap()).unwrap();
                let right = Drawn::of(world, Some(id), fraction);
                assert!(placed.abs_diff_eq(*right.matrix(), 1e-5), "frame {frame}");
            }
        }
        assert!(runtime.ticks() > 600 && !runtime.has_failed());
    }
}
